import { looksNumeric } from "../source/integers.js";
import { asMapping, asScalar, type Entry, type Mapping, type Scalar } from "../source/nodes.js";
import { giveUp, mapAll, refuse } from "../source/refusal.js";
import type { Span } from "../source/source-file.js";
import { quote } from "../source/wording.js";
import { readIntegerOfWidth, readValue } from "./constants.js";
import { isIdentifier } from "./identifiers.js";
import { countFieldsOf, findProperty, refuseFills, type Property } from "./members.js";
import type { FixedField, FixedType, RecordModel, UnionModel } from "./model.js";
import { named, type Namespace } from "./namespace.js";
import { spellType, storedAs } from "./reprs.js";

const HEADER_PREFIX = "header.";

interface Case {
  readonly key: Scalar;
  readonly reference: Scalar;
  readonly record: RecordModel;
}

export function asTagField({ field, range }: Property, at: Span): FixedField {
  if (range) refuse(at, `a tag must be a whole field, and ${quote(range.name)} is a bit range`);
  const { kind } = storedAs(field.type);
  if (kind === "int" || kind === "char") return field;
  refuse(at, `a tag must be an integer, an enum or a char, and ${quote(field.name)} is ${spellType(field.type)}`);
}

function readCases(written: Mapping, names: Namespace): Case[] {
  if (written.entries.size === 0) refuse(written, "a union needs at least one case");
  const seen = new Set<RecordModel>();
  return mapAll(written.entries.values(), ({ key, value }) => {
    const reference = asScalar(value);
    const record = names.model(reference, "record");
    if (seen.has(record)) {
      refuse(reference, `${quote(record.name)} is already a case, so a writer could not tell which tag to give it`);
    }
    seen.add(record);
    refuseFills(record, reference, "a union's case");
    return { key, reference, record };
  });
}

const describeTag = ({ type, offset }: FixedField): string =>
  `${spellType(type)}${type.kind === "int" && type.asNumber ? " as a number" : ""} at ${offset}`;

/** The tag's field in each case. */
function payloadTags(tag: Scalar, cases: readonly Case[]): FixedField[] {
  let first: { field: FixedField; record: RecordModel } | undefined;
  return mapAll(cases, ({ reference, record }) => {
    const field = asTagField(findProperty(record, tag), tag);
    const name = quote(record.name);
    if (record.packing === "union")
      refuse(reference, `${name} has packing: union, so its fields would overwrite the tag`);
    if (countFieldsOf(record).has(field)) {
      refuse(reference, `${name} uses the tag ${quote(field.name)} as a count`);
    }
    first ??= { field, record };
    if (describeTag(field) !== describeTag(first.field)) {
      const found = `${describeTag(field)} in ${name}, but ${describeTag(first.field)} in ${quote(first.record.name)}`;
      refuse(reference, `the tag ${quote(field.name)} must be the same in every case; it is ${found}`);
    }
    return field;
  });
}

function checkConstantTag({ name, expect }: FixedField, value: bigint, { key, record }: Case): void {
  if (expect === undefined || (typeof expect === "string" ? BigInt(expect.charCodeAt(0)) : expect) === value) return;
  refuse(key, `${quote(record.name)} expects ${quote(name)} to be ${quote(`${expect}`)}, not ${quote(key.text)}`);
}

/** For a union that no topic in its file uses, whose tag's repr is therefore unknown. */
function readUntypedKey(key: Scalar, names: Namespace): bigint {
  if (looksNumeric(key.text)) return readIntegerOfWidth(key, 128, key.text.startsWith("-"), "the widest integer");
  if (key.text.length === 1) return readValue(key, { kind: "char", size: 1 });
  if (names.incomplete) giveUp();
  refuse(
    key,
    `${quote(key.text)} is not an integer, and no topic in this file has a layout that gives the tag an enum`,
  );
}

/** `headerTagType` gives the type of a record header's field, as the topics that use this union have it. */
export function readUnion(
  { key, value }: Entry,
  names: Namespace,
  headerTagType: (field: string) => FixedType | undefined,
): UnionModel {
  const body = asMapping(value);
  const cases = readCases(body.requiredMapping("cases"), names);
  const tag = body.requiredScalar("tag");
  const inHeader = tag.word.startsWith(HEADER_PREFIX);
  const name = inHeader ? tag.text.slice(HEADER_PREFIX.length) : tag.text;
  if (!isIdentifier(name)) refuse(tag, `a tag is a field's name or header.<field>, not ${quote(tag.text)}`);
  const fields = inHeader ? [] : payloadTags(tag, cases);
  const type = inHeader ? headerTagType(name) : fields[0]!.type;

  const keys = new Map<bigint, Scalar>();
  const values = mapAll(cases.entries(), ([index, item]) => {
    const value = type ? readValue(item.key, type) : readUntypedKey(item.key, names);
    const twin = keys.get(value);
    if (twin) refuse(item.key, `${quote(item.key.text)} is the same tag as ${quote(twin.text)}`);
    keys.set(value, item.key);
    if (!inHeader) checkConstantTag(fields[index]!, value, item);
    return { value, record: item.record };
  });
  return {
    kind: "union",
    ...named(key, body),
    tag: inHeader ? { in: "header", name } : { in: "payload", field: fields[0]! },
    cases: values,
  };
}
