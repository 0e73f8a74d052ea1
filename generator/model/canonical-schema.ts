// The text that a ring in layoutgen's own format carries. It is stored data that other programs compare byte for byte,
// so nothing here may change. "Canonical form" in docs/schema.md specifies it.
import { spellVariable } from "./declaration.js";
import { leafTypesOf, memoize } from "./members.js";
import type {
  EnumModel,
  FixedField,
  FixedType,
  PayloadModel,
  RecordModel,
  UnionModel,
  VariableField,
} from "./model.js";
import { spellRange } from "./read-bits.js";
import { innermost, spellType } from "./reprs.js";

/** Members in order, since an object would move keys that look like integers. An undefined value is left out. */
type Members = readonly (readonly [key: string, value: Json | undefined])[];
type Json = string | number | Members;

function print(value: Json): string {
  if (typeof value === "object") {
    return `{${value.flatMap(([key, member]) => (member === undefined ? [] : `${print(key)}:${print(member)}`)).join(",")}}`;
  }
  if (typeof value === "number") return `${value}`;
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `"${value.replace(/["\\]/g, "\\$&").replace(/[^ -~]/g, escape)}"`;
}

const compare = <T>(a: T, b: T): number => (a < b ? -1 : a > b ? 1 : 0);
const byValue = <T extends { value: bigint }>(items: readonly T[]): T[] =>
  items.toSorted((a, b) => compare(a.value, b.value));
const unlessEmpty = (members: Members): Members | undefined => (members.length > 0 ? members : undefined);

function spellValue(value: bigint, type: FixedType): string {
  return type.kind === "char" ? String.fromCharCode(Number(value)) : `${value}`;
}

/** An enum's value goes by its name if it has one, because a lone character could be taken for another's name. */
function valueSpeller(type: FixedType): (value: bigint) => string {
  if (type.kind !== "enum") return (value) => spellValue(value, type);
  return (value) => namesOf(type.enum).get(value) ?? spellValue(value, type.enum.repr);
}

const namesOf = memoize((model: EnumModel) => new Map(model.values.map(({ name, value }) => [value, name])));

function spellExpect({ type, expect }: FixedField): string | undefined {
  if (expect === undefined || type.kind === "string") return expect as string | undefined;
  return valueSpeller(type)(typeof expect === "string" ? BigInt(expect.charCodeAt(0)) : expect);
}

function padOf(type: FixedType): string | undefined {
  const leaf = innermost(type);
  return leaf.kind === "string" && leaf.pad === "space" ? "space" : undefined;
}

const describeFixed = (field: FixedField): Members => [
  ["repr", spellType(field.type)],
  ["at", field.offset],
  ["pad", padOf(field.type)],
  ["expect", spellExpect(field)],
  ["bits", unlessEmpty(field.bits.toSorted((a, b) => a.low - b.low).map((range) => [range.name, spellRange(range)]))],
];

const describeVariable = (field: VariableField): Members => [
  ["repr", spellVariable(field)],
  ["len_prefix", field.count.kind === "prefix" ? spellType(field.count.type) : undefined],
  ["pad", field.content.kind === "array" ? padOf(field.content.element) : undefined],
];

function describeRecord({ packing, size, fields, variableFields }: RecordModel): Members {
  const fixed = fields.toSorted((a, b) => a.offset - b.offset || compare(a.name, b.name));
  return [
    ["packing", packing === "union" ? packing : undefined],
    ["size", size],
    [
      "fields",
      [
        ...fixed.map((field) => [field.name, describeFixed(field)] as const),
        ...variableFields.map((field) => [field.name, describeVariable(field)] as const),
      ],
    ],
  ];
}

const describeEnum = ({ repr, values }: EnumModel): Members => [
  ["repr", spellType(repr)],
  ["values", byValue(values).map(({ name, value }) => [name, spellValue(value, repr)])],
];

function describeUnion({ name, tag, cases }: UnionModel): Members {
  if (tag.in === "header") throw new TypeError(`${name} is tagged in a record header, so it has no canonical schema`);
  const spell = valueSpeller(tag.field.type);
  return [
    ["tag", tag.field.name],
    ["cases", byValue(cases).map(({ value, record }) => [spell(value), record.name])],
  ];
}

function reachedBy(payload: PayloadModel): { enums: Set<EnumModel>; records: Set<RecordModel> } {
  const enums = new Set<EnumModel>();
  const records = new Set<RecordModel>(payload.kind === "record" ? [payload] : []);
  if (payload.kind === "union") for (const { record } of payload.cases) records.add(record);
  // A set's iterator also visits what is added on the way.
  for (const record of records) {
    for (const leaf of leafTypesOf(record)) {
      if (leaf.kind === "enum") enums.add(leaf.enum);
      if (leaf.kind === "record") records.add(leaf.record);
    }
  }
  return { enums, records };
}

function section<T extends { name: string }>(
  models: Iterable<T>,
  describe: (model: T) => Members,
): Members | undefined {
  return unlessEmpty([...models].sort((a, b) => compare(a.name, b.name)).map((model) => [model.name, describe(model)]));
}

/** A schema file that holds the payload's wire layout and nothing else, the same however the payload was written. */
export const canonicalSchema: (payload: PayloadModel) => string = memoize((payload) => {
  const { enums, records } = reachedBy(payload);
  return print([
    ["layoutgen", 1],
    ["x-payload", payload.kind === "bytes" ? "bytes" : payload.name],
    ["enums", section(enums, describeEnum)],
    ["records", section(records, describeRecord)],
    ["unions", section(payload.kind === "union" ? [payload] : [], describeUnion)],
  ]);
});
