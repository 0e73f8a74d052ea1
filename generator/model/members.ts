// Look-ups by name, indexed so that many references to one large definition stay linear.
import type { Scalar } from "../source/nodes.js";
import { refuse } from "../source/refusal.js";
import { didYouMean } from "../source/suggest.js";
import { quote } from "../source/wording.js";
import type { BitRange, EnumModel, FixedField, FixedType, RecordModel } from "./model.js";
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

export const valuesOf = memoize((model: EnumModel) => new Map(model.values.map((value) => [value.name, value])));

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

export const countFieldsOf = memoize(
  ({ variableFields }: RecordModel) =>
    new Set(variableFields.flatMap(({ count }) => (count.kind === "field" ? count.field : []))),
);

export const filledFieldsOf = memoize((record: RecordModel) => record.fields.filter((field) => field.fill));

/** Refuses a record with `fill` anywhere but as a record header. `role` is as in "a payload". */
export function refuseFills(record: RecordModel, reference: Scalar, role: string): void {
  const [filled] = filledFieldsOf(record);
  if (!filled) return;
  const cause = `its field ${quote(filled.name)} has fill, which works only in a ring's record header`;
  refuse(reference, `${quote(record.name)} cannot be ${role}: ${cause}`);
}

export const isFlat = (record: RecordModel): boolean => record.variableFields.length === 0;

/** The type of each field, or of its elements if it is an array. */
export function leafTypesOf({ fields, variableFields }: RecordModel): FixedType[] {
  const elements = variableFields.flatMap(({ content }) => (content.kind === "array" ? [content.element] : []));
  return [...fields.map(({ type }) => type), ...elements].map(innermost);
}
