// The values that writers work out: counts, lengths, flags and tags.
import { layersOf } from "./members.js";
import type { Cause, Derived, Formula, RecordModel, Reference, TailField } from "./model.js";
import { isFlagReference, leafFieldOf, solve } from "./references.js";

export type Finding = readonly [Reference, Cause];

const blockCause = (formula: Formula, size: number): Extract<Cause, { kind: "blockLength" }> => ({
  kind: "blockLength",
  formula,
  value: solve(formula, size)!,
});

function* causesIn(field: TailField): Generator<Finding> {
  const { condition } = field;
  if (condition && isFlagReference(condition.reference) && leafFieldOf(condition.reference).expect === undefined) {
    yield [condition.reference, { kind: "presence", field, whenPresent: condition.operator === "!=" }];
  }
  for (const type of layersOf(field.type)) {
    if (type.kind === "sized" && typeof type.byteLength !== "number") {
      yield [type.byteLength.reference, { kind: "byteLength", field, formula: type.byteLength }];
    } else if (type.kind === "sequence" && type.count.kind === "amount" && typeof type.count.amount !== "number") {
      yield [type.count.amount.reference, { kind: "count", field, formula: type.count.amount }];
    } else if (type.kind === "nested" && type.blockLength) {
      yield [type.blockLength.reference, { ...blockCause(type.blockLength, type.record.size), field }];
    } else if (type.kind === "choice" && type.tag) {
      yield [type.tag, { kind: "tag", field }];
    }
  }
}

/** Each value once, with all its causes. */
export function gather(findings: Iterable<Finding>): Derived[] {
  const derived = new Map<string, { reference: Reference; causes: Cause[] }>();
  for (const [reference, cause] of findings) {
    if (!derived.has(reference.name)) derived.set(reference.name, { reference, causes: [] });
    derived.get(reference.name)!.causes.push(cause);
  }
  return [...derived.values()];
}

const findingsIn = (tail: readonly TailField[], isOuter: boolean): Finding[] =>
  tail.flatMap((field) => [...causesIn(field)]).filter(([{ outer }]) => (outer !== undefined) === isOuter);

export const imposedOn = (tail: readonly TailField[]): Derived[] => gather(findingsIn(tail, true));

export function derivedIn({
  size,
  tail,
  block,
  byteLength,
}: Pick<RecordModel, "size" | "tail" | "block" | "byteLength">): Derived[] {
  const findings = findingsIn(tail, false);
  if (block && typeof block.length === "object")
    findings.push([block.length.reference, blockCause(block.length, size)]);
  if (byteLength) findings.push([byteLength.reference, { kind: "byteLength", formula: byteLength }]);
  return gather(findings);
}
