// The values by which one field of a record describes another: where they lie, who uses them and who works them out.
import { memoize } from "../../model/members.js";
import type {
  Amount,
  Cause,
  Derived,
  Field,
  RecordModel,
  Reference,
  TailField,
  VarintType,
} from "../../model/model.js";
import { leafFieldOf, widthOf } from "../../model/references.js";
import { bitsIn, integerIn } from "./scalars.js";
import { isInTail } from "./tail-shape.js";

/** From the start of the record for a reference into the fixed part, and else from the start of its field. */
export const offsetOf = ({ path: [root], offset }: Reference): number => offset + (isInTail(root) ? 0 : root.offset);

/** Which bits of its field a reference is. */
export function bitsOf(reference: Reference): { low: number; high: number; signed: boolean } {
  const { bits, signed } = widthOf(reference);
  const low = reference.range?.low ?? 0;
  return { low, high: low + bits - 1, signed };
}

/** The value of a reference to a field with `expect`, which writers store whatever the caller gave. */
export function expectedAt(reference: Reference): bigint | undefined {
  const { expect } = leafFieldOf(reference);
  return expect === undefined ? undefined : bitsIn(bitsOf(reference), integerIn(expect));
}

export const mayBeNegative = (amount: Amount): boolean =>
  typeof amount !== "number" && (amount.scale < 0 || amount.addend < 0 || widthOf(amount.reference).signed);

/** A cause, and the value that it gives. Of several that give one value, the first leads and the others must agree. */
export interface Effect {
  readonly reference: Reference;
  readonly cause: Cause;
  readonly leads: boolean;
}

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.has(key)) lists.set(key, []);
  lists.get(key)!.push(item);
}

const indexOf = memoize(({ fields, tail, derived, imposed }: RecordModel) => {
  const effects = new Map<TailField | undefined, Effect[]>();
  for (const { reference, causes } of derived) {
    for (const cause of causes) append(effects, cause.field, { reference, cause, leads: cause === causes[0] });
  }
  for (const { reference, causes } of imposed) {
    for (const cause of causes) append(effects, cause.field, { reference, cause, leads: false });
  }
  const conditions = [...fields.map(({ when }) => when), ...tail.map(({ condition }) => condition)];
  const used = [
    ...[...derived, ...imposed, ...conditions].flatMap((user) => user?.reference ?? []),
    ...tail.flatMap(({ supplies = [] }) => supplies),
  ];
  const rootNamed = new Map([...fields, ...tail].map((field) => [field.name, field]));
  const held = new Map<Field, Reference[]>();
  for (const reference of new Map(used.map((each) => [each.name, each])).values()) {
    if (reference.outer === undefined) append(held, rootNamed.get(reference.path[0].name)!, reference);
  }
  return { effects, held, derived: new Map([...derived, ...imposed].map((each) => [each.reference.name, each])) };
});

/** Why writers work out the value with this dotted name, or check an outer one, if they do. */
export const derivedAt = (record: RecordModel, name: string): Derived | undefined => indexOf(record).derived.get(name);

export const isDerived = (record: RecordModel, { name }: Reference): boolean => derivedAt(record, name) !== undefined;

/** The values in this field that the record's fields refer to, each once. */
export const referencesIn = (record: RecordModel, root: Field): readonly Reference[] =>
  indexOf(record).held.get(root) ?? [];

/** The values that a field of the tail gives to earlier ones, or without a field, those that the whole record gives. */
export const effectsOf = (record: RecordModel, field?: TailField): readonly Effect[] =>
  indexOf(record).effects.get(field) ?? [];

/** The references that a field of the tail makes. */
export const referencesOf = (record: RecordModel, field: TailField): Reference[] => [
  ...[field.condition ?? [], effectsOf(record, field)].flat().map(({ reference }) => reference),
  ...(field.supplies ?? []),
];

export const varintAt = ({ path: [{ type }] }: Reference): VarintType | undefined =>
  type.kind === "varint" ? type : undefined;

/** Writers always store a whole block, so these references take these values. */
export const blockLengthsOf = (record: RecordModel, field?: TailField): { reference: Reference; value: bigint }[] =>
  effectsOf(record, field).flatMap(({ reference, cause }) =>
    cause.kind === "blockLength" ? { reference, value: cause.value } : [],
  );

/** The flag that writers set by whether the field is there, if its condition is one. */
export const presenceFlagOf = (
  record: RecordModel,
  field: TailField,
): { reference: Reference; whenPresent: boolean; leads: boolean } | undefined =>
  effectsOf(record, field).flatMap(({ reference, cause, leads }) =>
    cause.kind === "presence" ? { reference, whenPresent: cause.whenPresent, leads } : [],
  )[0];

/** The varints that writers work out. Each may need more room than a first try left for it. */
export const derivedVarintsOf = ({ derived }: RecordModel): Reference[] =>
  derived.map(({ reference }) => reference).filter(varintAt);
