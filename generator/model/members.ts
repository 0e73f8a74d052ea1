// Questions about definitions, indexed so that many references to one large definition stay linear.
import type { Scalar } from "../source/nodes.js";
import { refuse } from "../source/refusal.js";
import { didYouMean } from "../source/suggest.js";
import { quote } from "../source/wording.js";
import type {
  BitRange,
  Bounds,
  Derived,
  EnumModel,
  Field,
  FixedField,
  FixedType,
  RecordModel,
  Type,
  UnionModel,
  VariableType,
} from "./model.js";
import { innermost } from "./reprs.js";

/** A fixed field, or one of its bit ranges. */
export interface Property {
  readonly field: FixedField;
  readonly range?: BitRange;
}

export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key)!;
  };
}

/** By name, aliases included. */
export const valuesOf = memoize(
  ({ values, aliases }: EnumModel) => new Map([...values, ...aliases].map((value) => [value.name, value])),
);

export const propertiesOf = memoize((record: RecordModel): ReadonlyMap<string, Property> => {
  const properties = new Map<string, Property>();
  for (const field of record.fields) {
    properties.set(field.name, { field });
    for (const range of field.bits) properties.set(range.name, { field, range });
  }
  return properties;
});

export function findProperty(record: RecordModel, name: Scalar): Property {
  const properties = propertiesOf(record);
  const property = properties.get(name.text);
  if (property) return property;
  const fix = didYouMean(name, properties.keys());
  refuse(name, `the record ${quote(record.name)} has no fixed field ${quote(name.text)}${fix}`);
}

export const filledFieldsOf = memoize((record: RecordModel) => record.fields.filter((field) => field.fill));

/** Refuses a record with `fill` anywhere but as a record header. `role` is as in "a payload". */
export function refuseFills(record: RecordModel, reference: Scalar, role: string): void {
  const [filled] = filledFieldsOf(record);
  if (!filled) return;
  const cause = `its field ${quote(filled.name)} has fill, which works only in a ring's record header`;
  refuse(reference, `${quote(record.name)} cannot be ${role}: ${cause}`);
}

export const isFlat = ({ tail, block, byteLength }: Pick<RecordModel, "tail" | "block" | "byteLength">): boolean =>
  tail.length === 0 && !block && !byteLength;

export const isFixed = (type: Type): type is FixedType => "size" in type;

/** Whether the range reads as a boolean. */
export const isFlag = (range: BitRange): boolean => range.low === range.high && !range.signed && !range.enum;

export const boundsOf = (type: Type): Bounds => (isFixed(type) ? { minSize: type.size, maxSize: type.size } : type);

/** A packed record of fields that are already placed. */
export function flatRecord(name: string, size: number, fields: readonly FixedField[]): RecordModel {
  const nothingElse = {
    constants: [],
    tail: [],
    derived: [],
    imposed: [],
    needs: [],
    outerAlign: 1,
    endAlign: 1,
    openEnded: false,
  };
  return {
    kind: "record",
    name,
    packing: "packed",
    size,
    minSize: size,
    maxSize: size,
    align: 1,
    fields,
    ...nothingElse,
  };
}

/** What a type holds in the end, through every array and stated length. A counted string or `bytes` is its own. */
export function leafOf(type: Type): Type {
  if (isFixed(type)) return innermost(type);
  if (type.kind === "sized") return leafOf(type.inner);
  return type.kind === "sequence" && type.content.kind === "array" ? leafOf(type.content.element) : type;
}

/** The type whose values a leaf has. For a varint that is its integer. */
export const valueLeafOf = (type: Type): Type => {
  const leaf = leafOf(type);
  return leaf.kind === "varint" ? leaf.value : leaf;
};

/** The first thing in a type that is neither a record nor an array, and its offset. */
export function firstMemberOf(type: FixedType): { type: FixedType; offset: number } {
  const leaf = innermost(type);
  const [first] = leaf.kind === "record" ? leaf.record.fields.toSorted((a, b) => a.offset - b.offset) : [];
  if (!first) return { type: leaf, offset: 0 };
  const member = firstMemberOf(first.type);
  return { ...member, offset: first.offset + member.offset };
}

/** Whether a flat record within a type has a field that passes the test, however deep. */
export function holdsField(test: (field: FixedField) => boolean): (type: FixedType) => boolean {
  const inRecord = memoize((record: RecordModel) => record.fields.some((field) => test(field) || inType(field.type)));
  function inType(type: FixedType): boolean {
    const leaf = innermost(type);
    return leaf.kind === "record" && inRecord(leaf.record);
  }
  return inType;
}

export const holdsChecksum = holdsField(({ checksum }) => checksum !== undefined);
export const holdsChecked = holdsField(({ checksum, expect }) => (checksum ?? expect) !== undefined);

/** A record's fixed part as a type. */
export const asType = (record: RecordModel): FixedType => ({ kind: "record", size: record.size, record });

/** The fixed types among the leaves of the record's fields. */
export const leafTypesOf = ({ fields, tail }: RecordModel): FixedType[] =>
  [...fields, ...tail].map(({ type }) => leafOf(type)).filter(isFixed);

export type TypeModel = EnumModel | RecordModel | UnionModel;

export function definitionOf(leaf: Type): TypeModel | undefined {
  if (leaf.kind === "enum") return leaf.enum;
  return "record" in leaf ? leaf.record : leaf.kind === "choice" ? leaf.union : undefined;
}

/** The enums, records and unions that a definition names itself, each once. */
export const partsOf = memoize((model: TypeModel): readonly TypeModel[] => {
  if (model.kind !== "record") return model.kind === "union" ? model.cases.map(({ record }) => record) : [];
  const ranges = [...model.fields, ...model.tail].flatMap(({ bits }) => bits);
  const leaves = [...model.fields, ...model.constants, ...model.tail].map(({ type }) => leafOf(type));
  return [
    ...new Set([...leaves.flatMap((leaf) => definitionOf(leaf) ?? []), ...ranges.flatMap((range) => range.enum ?? [])]),
  ];
});

/** The definition and all that it needs, directly or not. */
export function reachedBy(model: TypeModel): Set<TypeModel> {
  const reached = new Set([model]);
  // A set's iterator also visits what is added on the way.
  for (const each of reached) for (const part of partsOf(each)) reached.add(part);
  return reached;
}

export function isOpenEnded(type: Type): boolean {
  if (type.kind === "sequence") return type.count.kind === "rest";
  return type.kind === "nested" ? type.record.openEnded : type.kind === "choice" && type.union.openEnded;
}

/** The type and those within it, outermost first, as far as the records and unions that it names. */
export function layersOf(type: Type): VariableType[] {
  if (isFixed(type)) return [];
  if (type.kind === "sized") return [type, ...layersOf(type.inner)];
  return type.kind === "sequence" && type.content.kind === "array" ? [type, ...layersOf(type.content.element)] : [type];
}

const derivedNames = memoize((derived: readonly Derived[]) => new Set(derived.map(({ reference }) => reference.name)));

const isSelfSufficient: (record: RecordModel) => boolean = memoize((record) =>
  record.fields.every((field) => mayOmit(field, [])),
);

/**
 * Whether writers have a value for a field that an input omits. `prefix` leads from the holder of `derived` to the
 * record that has the field, as in `hd.`.
 */
export function mayOmit(field: Field, derived: readonly Derived[], prefix = ""): boolean {
  if (field.default !== undefined || field.expect !== undefined || field.checksum) return true;
  if ("optional" in field && "nullValue" in leafOf(field.type)) return true;
  const names = derivedNames(derived);
  if (names.has(prefix + field.name)) return true;
  if (field.bits.length > 0) return field.bits.every(({ name }) => names.has(prefix + name));
  if (field.type.kind !== "record") return false;
  const inner = `${prefix}${field.name}.`;
  if (!derived.some(({ reference }) => reference.name.startsWith(inner))) return isSelfSufficient(field.type.record);
  return field.type.record.fields.every((each) => mayOmit(each, derived, inner));
}
