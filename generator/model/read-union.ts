import { looksNumeric } from "../source/integers.js";
import { asMapping, asScalar, type Entry, type Mapping, type Scalar } from "../source/nodes.js";
import { complain, giveUp, mapAll, refuse } from "../source/refusal.js";
import type { Span } from "../source/source-file.js";
import { quote } from "../source/wording.js";
import { readIntegerOfWidth, readValue } from "./constants.js";
import { gather, type Finding } from "./derived.js";
import type { TypeContext } from "./field-type.js";
import { isIdentifier } from "./identifiers.js";
import { isFlat, refuseFills, type Property } from "./members.js";
import type {
  FixedField,
  FixedType,
  Formula,
  RecordModel,
  Reference,
  TagRange,
  UnionCase,
  UnionModel,
  UnionTag,
} from "./model.js";
import { named, type Namespace } from "./namespace.js";
import { surroundingsOfAll } from "./outer.js";
import {
  checkPlain,
  fixedPartOf,
  leafFieldOf,
  limitsOf,
  readFormula,
  readValueOf,
  solve,
  spellAmount,
  valueTypeOf,
} from "./references.js";
import { spellType, storedAs } from "./reprs.js";
import { byLowest, checkTagType, inferTagType, joinTags, readTags, tagValueOf } from "./union-tags.js";

const HEADER_PREFIX = "header.";

/** Where a union that does not hold its own tag learns the tag's type. */
export interface TagSource {
  /** The type of a record header's field, as the topics that use this union have it. */
  readonly header?: (field: string) => FixedType | undefined;
  /** The tag of the first field that is this union. */
  readonly field?: Reference | undefined;
}

interface Case {
  readonly key: Scalar;
  readonly reference: Scalar;
  readonly record: RecordModel;
}

export const isTaggedInHeader = (body: Mapping): boolean => body.scalar("tag")?.word.startsWith(HEADER_PREFIX) ?? false;

export function asTagField({ field, range }: Property, at: Span): FixedField {
  if (range) refuse(at, `a tag must be a whole field, and ${quote(range.name)} is a bit range`);
  const { kind } = storedAs(field.type);
  if (kind === "int" || kind === "char") return field;
  refuse(at, `a tag must be an integer, an enum or a char, and ${quote(field.name)} is ${spellType(field.type)}`);
}

function readCases(written: Mapping, context: TypeContext): Case[] {
  if (written.entries.size === 0) refuse(written, "a union needs at least one case");
  return mapAll(written.entries.values(), ({ key, value }) => {
    const reference = asScalar(value);
    const record = context.record(context.names.find(reference, ["record"], "record"), reference);
    refuseFills(record, reference, "a union's case");
    return { key, reference, record };
  });
}

const offsetOf = ({ path, offset }: Reference): number => (path[0] as FixedField).offset + offset;

function describePlace(reference: Reference): string {
  const { type, range } = reference;
  const look =
    type.kind === "int" && type.asNumber
      ? " as a number"
      : type.kind === "string" && type.pad === "space"
        ? " with pad: space"
        : "";
  const bits = range ? `${range.signed ? "signed " : ""}bits ${range.low}-${range.high} of ` : "";
  return `${bits}${spellType(type)}${look} at ${offsetOf(reference)}`;
}

/** Checks that what `find` gives lies at the same place in every case, and returns the first case's. */
function sharedByAll<T extends { reference: Reference }>(
  cases: readonly Case[],
  role: string,
  find: (item: Case) => T,
): T {
  let first: { found: T; record: RecordModel } | undefined;
  mapAll(cases, (item) => {
    const found = find(item);
    first ??= { found, record: item.record };
    const [here, there] = [describePlace(found.reference), describePlace(first.found.reference)];
    if (here === there) return;
    const places = `${here} in ${quote(item.record.name)}, but ${there} in ${quote(first.record.name)}`;
    refuse(item.reference, `${role} ${quote(found.reference.name)} must be the same in every case; it is ${places}`);
  });
  return first!.found;
}

function readPayloadTag(tag: Scalar, cases: readonly Case[]): UnionTag {
  const { reference } = sharedByAll(cases, "the tag", ({ reference: at, record }) => {
    const reference = fixedPartOf(record)(tag);
    const name = quote(record.name);
    if (reference.range) refuse(tag, `a tag must be a whole field, and ${quote(reference.name)} is a bit range`);
    checkTagType(reference, tag);
    if (record.packing === "union") refuse(at, `${name} has packing: union, so its fields would overwrite the tag`);
    checkPlain(reference, tag, "a tag");
    if ("cap" in leafFieldOf(reference)) refuse(tag, "a tag takes no cap");
    const [cause] = record.derived.find((each) => each.reference.name === reference.name)?.causes ?? [];
    if (cause)
      refuse(
        at,
        `${name} uses the tag ${quote(reference.name)} as a ${cause.kind === "count" || cause.kind === "tag" ? cause.kind : "length"}`,
      );
    return { reference };
  });
  const leaf = leafFieldOf(reference) as FixedField;
  return {
    in: "payload",
    field: reference.path.length === 1 ? leaf : { ...leaf, offset: offsetOf(reference) },
    reference,
  };
}

function checkConstantTag(tag: Scalar, { low, high }: TagRange, { key, record }: Case): void {
  const { expect, type } = leafFieldOf(fixedPartOf(record)(tag)) as FixedField;
  if (expect === undefined || (low === high && tagValueOf(expect, type) === low)) return;
  refuse(key, `${quote(record.name)} expects ${quote(tag.text)} to be ${quote(`${expect}`)}, not ${quote(key.text)}`);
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

/** The cases by record, in the order in which each is first named. */
function groupCases(cases: readonly Case[], read: (item: Case) => TagRange): UnionCase[] {
  const tagged = mapAll(cases.entries(), ([order, item]) => ({ ...item, order, tags: read(item) }));
  const inOrder = tagged.toSorted((a, b) => byLowest(a.tags, b.tags));
  let furthest = inOrder[0]!;
  mapAll(inOrder.slice(1), (next) => {
    const [first, second] = furthest.order < next.order ? [furthest, next] : [next, furthest];
    const isShared = next.tags.low <= furthest.tags.high;
    if (next.tags.high > furthest.tags.high) furthest = next;
    const areSingle = [first, second].every(({ tags }) => tags.low === tags.high);
    if (isShared)
      refuse(
        second.key,
        `${quote(second.key.text)} ${areSingle ? "is the same tag as" : "shares a tag with"} ${quote(first.key.text)}`,
      );
  });
  const byRecord = new Map<RecordModel, TagRange[]>(cases.map(({ record }) => [record, []]));
  for (const { record, tags } of inOrder) byRecord.get(record)!.push(tags);
  return Array.from(byRecord, ([record, tags]) => ({ value: tags[0]!.low, tags: joinTags(tags), record }));
}

function readTagAndCases(
  body: Mapping,
  cases: readonly Case[],
  names: Namespace,
  source: TagSource,
): Pick<UnionModel, "tag" | "cases"> {
  const written = body.scalar("tag");
  if (!written) {
    const { field } = source;
    const type = field ? valueTypeOf(field) : inferTagType(cases.map(({ key }) => key));
    const read = field && ((end: Scalar) => readValueOf(end, field));
    return { tag: { in: "field", type }, cases: groupCases(cases, ({ key }) => readTags(key, type, read)) };
  }
  const inHeader = isTaggedInHeader(body);
  const name = inHeader ? written.text.slice(HEADER_PREFIX.length) : written.text;
  if (!(inHeader ? [name] : name.split(".")).every(isIdentifier)) {
    refuse(written, `a tag is a field's name, a dotted path or header.<field>, not ${quote(written.text)}`);
  }
  const tag: UnionTag = inHeader ? { in: "header", name } : readPayloadTag(written, cases);
  const type = tag.in === "payload" ? tag.field.type : source.header?.(name);
  const read = (item: Case): TagRange => {
    if (!type) return readTags(item.key, { kind: "char", size: 1 }, (end) => readUntypedKey(end, names));
    const tags = readTags(item.key, type);
    if (!inHeader) checkConstantTag(written, tags, item);
    return tags;
  };
  return { tag, cases: groupCases(cases, read) };
}

function readByteLength(scalar: Scalar, cases: readonly Case[], tag: UnionTag): Formula {
  return sharedByAll(cases, "the length", ({ reference: at, record }) => {
    const formula = readFormula(scalar, fixedPartOf(record), "byte_length");
    const [name, spelled] = [quote(record.name), quote(spellAmount(formula))];
    if (tag.in === "payload" && tag.reference.name === formula.reference.name) {
      refuse(scalar, `${quote(tag.reference.name)} cannot be both the tag and the length`);
    }
    if (isFlat(record) ? solve(formula, record.size) === undefined : limitsOf(formula)[1] < record.minSize) {
      refuse(at, `${spelled} cannot express the ${record.minSize} bytes of ${name}`);
    }
    if (record.byteLength && spellAmount(record.byteLength) !== spellAmount(formula)) {
      complain(at, `${name} has another byte_length than the union's, ${spelled}`);
    }
    return formula;
  });
}

export function readUnion({ key, value }: Entry, context: TypeContext, source: TagSource): UnionModel {
  const body = asMapping(value);
  const written = readCases(body.requiredMapping("cases"), context);
  const { tag, cases } = readTagAndCases(body, written, context.names, source);
  const stated = body.scalar("byte_length");
  const byteLength = stated && readByteLength(stated, written, tag);
  const findings: Finding[] = [];
  if (tag.in === "payload") findings.push([tag.reference, { kind: "tag" }]);
  if (byteLength) findings.push([byteLength.reference, { kind: "byteLength", formula: byteLength }]);
  const [leastStated, mostStated] = byteLength ? limitsOf(byteLength) : [0, Infinity];
  const largest = cases.reduce((most, { record }) => Math.max(most, record.maxSize), 0);
  return {
    kind: "union",
    ...named(key, body),
    tag,
    cases,
    ...(byteLength && { byteLength }),
    minSize: Math.max(leastStated, ...findings.map(([reference]) => offsetOf(reference) + reference.type.size)),
    maxSize: Math.min(largest, mostStated),
    openEnded: !byteLength && cases.some(({ record }) => record.openEnded),
    derived: gather(findings),
    ...surroundingsOfAll(
      cases.map(({ record }) => record),
      key,
    ),
  };
}

/**
 * The first key that would mean another tag as a value of `type`, if there is one. A union is read once, with the tag
 * of its first use, and every other use must agree.
 */
export function differingKey(
  { value, model }: Entry & { model?: UnionModel | undefined },
  type: FixedType,
  read?: (end: Scalar) => bigint,
): Scalar | undefined {
  const tagsOf = new Map(model!.cases.map(({ record, tags }) => [record.name, tags]));
  const differs = mapAll(asMapping(value).members("cases"), ({ key, value: record }) => {
    const here = readTags(key, type, read);
    const known = tagsOf.get(asScalar(record).text)!;
    return known.some(({ low, high, text }) => low <= here.low && here.high <= high && text === here.text)
      ? undefined
      : key;
  });
  return differs.find(Boolean);
}
