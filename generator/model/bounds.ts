// The least and the greatest size of whatever varies. Emitters and ring rules take these, and compute none.
import { boundsOf, isOpenEnded } from "./members.js";
import type { Amount, Bounds, ChoiceType, Content, Count, RecordModel, Type, UnionModel } from "./model.js";
import { largestValue } from "./constants.js";
import { limitsOf } from "./references.js";
import { unitSizeOf } from "./reprs.js";

export const roundUp = (value: number, multiple: number): number => Math.ceil(value / multiple) * multiple;

const between = (minSize: number, maxSize: number): Bounds => ({
  minSize,
  maxSize: maxSize > Number.MAX_SAFE_INTEGER ? Infinity : maxSize,
});

const times = (count: number, size: number): number => (count === 0 || size === 0 ? 0 : count * size);

export function sequenceBounds(content: Content, count: Count): Bounds {
  const unitSize = content.kind === "string" ? unitSizeOf(content) : 1;
  const { minSize, maxSize } = content.kind === "array" ? boundsOf(content.element) : between(unitSize, unitSize);
  switch (count.kind) {
    case "prefix": {
      const { size, signed } = count.type.kind === "int" ? count.type : count.type.value;
      const prefix = boundsOf(count.type);
      return between(prefix.minSize, prefix.maxSize + times(Number(largestValue(size * 8, signed)), maxSize));
    }
    case "until":
      return between(count.mark.length / 2, Infinity);
    case "amount": {
      const [least, most] = limitsOf(count.amount);
      return between(times(least, minSize), times(most, maxSize));
    }
    case "rest":
      return between(0, Infinity);
    case "terminator":
      return between(unitSize, Infinity);
  }
}

/** `inner` may be a choice that holds an unlisted case, which is as long as its length says. */
export function sizedBounds(byteLength: Amount, inner: Type): Bounds {
  const [least, most] = limitsOf(byteLength);
  const { minSize, maxSize } = boundsOf(inner);
  return between(Math.max(least, minSize), Math.min(most, Math.max(least, isOpenEnded(inner) ? Infinity : maxSize)));
}

export function choiceBounds(union: UnionModel, unlisted: ChoiceType["unlisted"]): Bounds {
  if (unlisted !== "refused") return between(union.minSize, union.maxSize);
  const least = union.cases.reduce((size, { record }) => Math.min(size, record.minSize), Infinity);
  return between(least, union.maxSize);
}

export function recordBounds(
  record: Pick<RecordModel, "size" | "tail" | "block" | "byteLength" | "endAlign" | "alignsFromOuter">,
): Bounds {
  let least = record.block?.least ?? record.size;
  let most = record.size;
  for (const { type, align, condition } of record.tail) {
    const { minSize, maxSize } = boundsOf(type);
    if (!condition) least = (record.alignsFromOuter ? least : roundUp(least, align)) + minSize;
    most = (record.alignsFromOuter ? most + align - 1 : roundUp(most, align)) + maxSize;
  }
  const [leastStated, mostStated] = record.byteLength ? limitsOf(record.byteLength) : [0, Infinity];
  return between(Math.max(least, leastStated), Math.min(roundUp(most, record.endAlign), mostStated));
}
