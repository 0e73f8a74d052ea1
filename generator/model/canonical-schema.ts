// The text that a ring in layoutgen's own format carries. It is stored data that other programs compare byte for byte,
// so the form of a schema that could be written before may never change.
// "Canonical form" in docs/schema.md specifies it.
import { spellValue } from "./constants.js";
import {
  type Keys,
  rangeKeys,
  spellBlockLength,
  spellFieldValue,
  spellRepr,
  tailKeys,
  wireKeys,
} from "./declaration.js";
import { memoize, partsOf, reachedBy, type TypeModel } from "./members.js";
import type { EnumModel, Field, FixedField, PayloadModel, RecordModel, TailField, UnionModel } from "./model.js";
import { spellAmount, spellCondition } from "./references.js";
import { byLowest, spellTags, tagTypeOf } from "./union-tags.js";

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
const unlessEmpty = (members: Members): Members | undefined => (members.length > 0 ? members : undefined);
const asJson = (keys: Keys | string): Json => (typeof keys === "string" ? keys : Object.entries(keys));

function describeField({ type, expect, bits, checksum }: Field, placement: Keys): Members {
  const ranges = bits.toSorted((a, b) => a.low - b.low);
  return [
    ["repr", spellRepr(type)],
    ...Object.entries({ ...placement, ...wireKeys(type) }),
    ["expect", expect === undefined ? undefined : spellFieldValue(expect, type)],
    ["checksum", checksum],
    ["bits", unlessEmpty(ranges.map((range) => [range.name, asJson(rangeKeys(range))]))],
  ];
}

/** Fields that are appended after the rest change what the rest is, so the two forms must differ in more than those. */
const leaving = ({ leaves }: TailField): Keys => ({ "x-leaves": leaves });

function describeFields({ packing, fields, constants, tail }: RecordModel): Members {
  const placeOf = ({ offset, overlaps, when }: FixedField): Keys => ({
    at: offset,
    overlaps: overlaps && packing !== "union" ? "true" : undefined,
    if: when && spellCondition(when),
  });
  const fixed = fields.toSorted((a, b) => a.offset - b.offset || compare(a.name, b.name));
  // Without the mark, a field of a fixed size would be read back as part of the fixed part.
  const afterBlock = tail[0] && "size" in tail[0].type && !tail[0].condition ? tail[0] : undefined;
  return [
    ...fixed.map((field) => [field.name, describeField(field, placeOf(field))] as const),
    ...constants
      .toSorted((a, b) => compare(a.name, b.name))
      .map(
        ({ name, type, value }) =>
          [name, asJson({ repr: spellRepr(type), ...wireKeys(type), const: spellFieldValue(value, type) })] as const,
      ),
    ...tail.map((field) => {
      const placement = {
        after_block: field === afterBlock ? "true" : undefined,
        ...tailKeys(field),
        ...leaving(field),
      };
      return [field.name, describeField(field, placement)] as const;
    }),
  ];
}

/** The padding at the end of a whole payload is optional to readers, so it matters only where a record is nested. */
function describeRecord(record: RecordModel, isNested: boolean): Members {
  const { size, fields, block, byteLength, endAlign } = record;
  // A C union with a struct inline has fields past 0, which only `overlaps` can say.
  const packing = fields.some(({ offset }) => offset > 0) ? "packed" : record.packing;
  return [
    ["packing", packing === "union" ? packing : undefined],
    ["size", size],
    ["align", endAlign > 1 && (isNested || byteLength) ? endAlign : undefined],
    ["byte_length", byteLength && spellAmount(byteLength)],
    ["block_length", block && spellBlockLength(block)],
    ["min_block_length", block?.least],
    ["truncated", block?.cut === "zeros" ? "zeros" : undefined],
    ["align_from", record.alignsFromOuter && "outer"],
    ["fields", describeFields({ ...record, packing })],
  ];
}

const describeEnum = ({ repr, values }: EnumModel): Members => [
  ["repr", spellRepr(repr)],
  [
    "values",
    values.toSorted((a, b) => compare(a.value, b.value)).map(({ name, value }) => [name, spellValue(value, repr)]),
  ],
];

function describeUnion(union: UnionModel): Members {
  const { tag, byteLength } = union;
  const cases = union.cases.flatMap(({ tags, record }) => tags.map((range) => ({ ...range, record }))).sort(byLowest);
  return [
    ["tag", tag.in === "payload" ? tag.reference.name : tag.in === "header" ? `header.${tag.name}` : undefined],
    ["byte_length", byteLength && spellAmount(byteLength)],
    ["cases", cases.map((each) => [spellTags(each, tagTypeOf(union)), each.record.name])],
  ];
}

function section<T extends TypeModel>(models: readonly T[], describe: (model: T) => Members): Members | undefined {
  return unlessEmpty(models.toSorted((a, b) => compare(a.name, b.name)).map((model) => [model.name, describe(model)]));
}

/** The records that lie within another, or behind a union's length. */
function nestedIn(payload: TypeModel, models: readonly TypeModel[]): Set<TypeModel> {
  const holders = models.filter((model) => model !== payload || model.kind !== "union" || model.byteLength);
  return new Set(holders.flatMap(partsOf));
}

/** A schema file that holds the payload's wire layout and nothing else, the same however the payload was written. */
export const canonicalSchema: (payload: PayloadModel) => string = memoize((payload) => {
  const models = payload.kind === "bytes" ? [] : [...reachedBy(payload)];
  const nested = payload.kind === "bytes" ? new Set() : nestedIn(payload, models);
  return print([
    ["layoutgen", 1],
    ["x-payload", payload.kind === "bytes" ? "bytes" : payload.name],
    [
      "enums",
      section(
        models.filter((model) => model.kind === "enum"),
        describeEnum,
      ),
    ],
    [
      "records",
      section(
        models.filter((model) => model.kind === "record"),
        (record) => describeRecord(record, nested.has(record)),
      ),
    ],
    [
      "unions",
      section(
        models.filter((model) => model.kind === "union"),
        describeUnion,
      ),
    ],
  ]);
});
