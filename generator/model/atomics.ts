// Questions about `atomic` fields.
import { isFixed, leafOf, memoize } from "./members.js";
import type { FixedField, RecordModel, Type } from "./model.js";
import { innermost } from "./reprs.js";

/** Whether the field's values are atomic. It may be an array of them. */
export const isAtomic = (type: Type): boolean => "atomic" in leafOf(type);

/** The size of the widest atomic field in a type, or 0 if it has none. */
export function atomicAlign(type: Type): number {
  const leaf = isFixed(type) ? innermost(type) : undefined;
  if (leaf?.kind === "record") return atomicAlignOf(leaf.record);
  return leaf && isAtomic(leaf) ? leaf.size : 0;
}

/** The same for a record's fixed part. */
export const atomicAlignOf: (record: RecordModel) => number = memoize(({ fields }) =>
  fields.reduce((most, { type }) => Math.max(most, atomicAlign(type)), 0),
);

export const holdsAtomic = (type: Type): boolean => atomicAlign(type) > 0;

/** The path to an atomic field that is not aligned, in a record that is. */
export const findAskew: (record: RecordModel) => string | undefined = memoize(({ fields }) => {
  for (const { name, type, offset } of fields) {
    const [align, leaf] = [atomicAlign(type), innermost(type)];
    if (align === 0) continue;
    if (offset % align !== 0 || (type.size > leaf.size && leaf.size % align !== 0)) return name;
    const within = leaf.kind === "record" ? findAskew(leaf.record) : undefined;
    if (within !== undefined) return `${name}.${within}`;
  }
  return undefined;
});

/** Whether a record has atomic fields other than those at these offsets. */
export function hasAtomicsBut(fields: readonly FixedField[], offsets: readonly number[]): boolean {
  return fields.some(({ type, offset }) => {
    const within = offsets.map((at) => at - offset).filter((at) => at >= 0 && at < type.size);
    if (within.length === 0 || type.kind === "array") return holdsAtomic(type);
    return type.kind === "record" && hasAtomicsBut(type.record.fields, within);
  });
}
