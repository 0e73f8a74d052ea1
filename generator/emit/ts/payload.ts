// The runtime's `Payload`: how one topic's records are checked, lent and written.
import { isFlat } from "../../model/members.js";
import type { RecordModel, UnionCase, UnionModel } from "../../model/model.js";
import { hasOneTag } from "../shared/union-shape.js";
import { checkConstants } from "./constants.js";
import { inPlace } from "./in-place.js";
import { lenderClass } from "./lender.js";
import { Place } from "./place.js";
import { recordToObject } from "./record.js";
import { block, type Code, indent, method, object, quote } from "./syntax.js";
import { firstTag, switchOnTag, tagType } from "./tags.js";
import { sizeOfRecord } from "./tail/measure.js";
import { recordEnd } from "./tail/walk.js";
import { readTag, tagField, type TopicParts } from "./topic-parts.js";
import { switchOnType, unionToObject, writeCase } from "./union.js";
import { writeRecord } from "./write.js";

/** A statement that throws unless a record of at least its least size is whole. */
function checkWhole({ scope }: TopicParts, record: RecordModel): string | undefined {
  if (!isFlat(record)) return `${recordEnd(scope, record)}(data, start, end);`;
  const check = checkConstants(scope, record);
  return check && `${check}(data, start);`;
}

const unlessThrown = (...body: Code[]): Code => ["try {", indent(body), block("} catch", "return false;")];

function storeCall(writer: string, record: RecordModel): string {
  return `${writer}(lease.data, at, value${isFlat(record) ? "" : ", at + size"})`;
}

function bytesMembers(): Code[] {
  return [
    'name: "bytes"',
    "minSize: 0",
    "toObject: (view) => view.toBytes()",
    'sizeOf: (value) => $.bytesLength("the payload", value)',
    'store: (lease, at, size, value) => $.setBytes("the payload", lease.data, at, size, value)',
  ];
}

function recordMembers(parts: TopicParts, record: RecordModel): Code[] {
  const { scope } = parts;
  const flat = isFlat(record);
  const check = checkWhole(parts, record);
  return [
    `name: ${quote(record.name)}`,
    `minSize: ${record.minSize}`,
    flat && `maxSize: ${record.size}`,
    flat && "flat: true",
    check && block(`fits(data, start${flat ? "" : ", end"})`, unlessThrown(check, "return true;")),
    `toObject: ${recordToObject(scope, record)}`,
    `sizeOf: ${flat ? `() => ${record.size}` : sizeOfRecord(scope, record)}`,
    `store: (lease, at, ${flat ? "_size" : "size"}, value) => ${storeCall(writeRecord(scope, record), record)}`,
  ];
}

function unionFits(parts: TopicParts, union: UnionModel): string {
  const listed = ({ record }: UnionCase): Code => {
    const check = checkWhole(parts, record);
    if (!check) return `return end - start >= ${record.size};`;
    return [isFlat(record) && `if (end - start < ${record.size}) return false;`, check, "return true;"];
  };
  const body = [
    union.byteLength && `end = ${parts.scope.codec(union)}.limit(data, start, end);`,
    `const tag = ${readTag(parts, union, new Place("data", "start"), "header")};`,
    switchOnTag(union, tagType(tagField(parts, union)), listed, "return true;"),
  ];
  const mayThrow = union.byteLength || union.cases.some(({ record }) => checkWhole(parts, record));
  const given = ["data", "start", "end", ...(union.tag.in === "header" ? ["header"] : [])];
  return method("fits", given, mayThrow ? unlessThrown(body) : body);
}

const byType = (union: UnionModel, listed: (each: UnionCase) => string, otherwise: string): Code =>
  switchOnType(union, "value", (each) => `return ${listed(each)};`, `return ${otherwise};`);

function headerTag(parts: TopicParts, union: UnionModel): string {
  const field = tagField(parts, union);
  const tagOf = (each: UnionCase): string => {
    const first = firstTag(each, tagType(field));
    return hasOneTag(each)
      ? first
      : `${parts.scope.codec(union)}.lists(${quote(each.record.name)}, given) ? given : ${first}`;
  };
  const given = union.cases.every(hasOneTag) ? ["value"] : ["value", "given?: unknown"];
  const of = block(`of(${given.join(", ")})`, byType(union, tagOf, "value.$tag"));
  return `headerTag: ${object([`field: ${quote(field.name)}`, of])}`;
}

function unionMembers(parts: TopicParts, union: UnionModel): Code[] {
  const { scope } = parts;
  const { tag } = union;
  const records = union.cases.map(({ record }) => record);
  const codec = scope.codec(union);
  const sizeOf = byType(
    union,
    ({ record }) =>
      isFlat(record)
        ? String(record.size)
        : `${sizeOfRecord(scope, record)}(value${union.derived.length > 0 ? " as never" : ""})`,
    `${codec}.sizeOf(value)`,
  );
  const store = byType(
    union,
    (each) => storeCall(writeCase(scope, union, each), each.record),
    `${codec}.write(lease.data, at, value, at + size)`,
  );
  return [
    `name: ${quote(union.name)}`,
    `minSize: ${union.minSize}`,
    records.every(isFlat) && `maxSize: ${records.reduce((most, { size }) => Math.max(most, size), 0)}`,
    unionFits(parts, union),
    `toObject: ${unionToObject(scope, union)}`,
    block("sizeOf(value)", sizeOf),
    block("store(lease, at, size, value)", store),
    tag.in === "header" && headerTag(parts, union),
  ];
}

/** The name of the topic's `Payload`. */
export function declarePayload(parts: TopicParts): string {
  const { scope, name: topic, payload } = parts;
  return scope.helper(`${topic}$payload`, (name) => {
    const members = [
      ...(payload.kind === "bytes" ? bytesMembers() : []),
      ...(payload.kind === "record" ? recordMembers(parts, payload) : []),
      ...(payload.kind === "union" ? unionMembers(parts, payload) : []),
      `lender: (run, header) => new ${lenderClass(parts)}(run, header)`,
      `inPlace: ${inPlace(parts)}`,
    ];
    return `const ${name}: $topics.Payload<${topic}> = ${object(members)};`;
  });
}
