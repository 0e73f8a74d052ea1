// The runtime's `Payload`: how one topic's records are checked, lent and written.
import { isFlat } from "../../model/members.js";
import type { RecordModel, UnionCase, UnionModel } from "../../model/model.js";
import { checkConstants } from "./constants.js";
import { HEADER } from "./frame.js";
import { batchIterator, lendRun, payloadView } from "./lender.js";
import { Place } from "./place.js";
import { readRecord } from "./read.js";
import { arrow, block, call, type Code, declareFunction, indent, method, object, quote } from "./syntax.js";
import { switchOnTag, tagType } from "./tags.js";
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

function recordMembers(parts: TopicParts, record: RecordModel): Code[] {
  const flat = isFlat(record);
  const check = checkWhole(parts, record);
  return [
    `name: ${quote(record.name)}`,
    `minSize: ${record.minSize}`,
    flat && `maxSize: ${record.size}`,
    flat && "flat: true",
    check && method("fits", ["data", "start", "end"], unlessThrown(check, "return true;")),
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
    `const tag = ${readTag(parts, union, new Place("data", "start"), HEADER)};`,
    switchOnTag(union, tagType(tagField(parts, union)), listed, "return true;"),
  ];
  const mayThrow = union.byteLength || union.cases.some(({ record }) => checkWhole(parts, record));
  return method("fits", ["data", "start", "end", "headers", "headerAt"], mayThrow ? unlessThrown(body) : body);
}

export const byType = (union: UnionModel, listed: (each: UnionCase) => string, otherwise: string): Code =>
  switchOnType(union, "value", (each) => `return ${listed(each)};`, `return ${otherwise};`);

/** A view may be longer than its case, by the length that the union states, and the runtime copies all of it. */
const ofViews = ({ byteLength }: UnionModel, result: string): Code =>
  byteLength && `if ((value as object) instanceof $.RecordView) return ${result};`;

function unionMembers(parts: TopicParts, union: UnionModel): Code[] {
  const records = union.cases.map(({ record }) => record);
  return [
    `name: ${quote(union.name)}`,
    `minSize: ${union.minSize}`,
    records.every(isFlat) && `maxSize: ${records.reduce((most, { size }) => Math.max(most, size), 0)}`,
    unionFits(parts, union),
  ];
}

/** A function from a value to its size. */
export function sizeOfPayload({ scope, name, payload }: TopicParts): string {
  if (payload.kind === "record") return isFlat(payload) ? `() => ${payload.size}` : sizeOfRecord(scope, payload);
  return scope.helper(`${name}$sizeOf`, (helper) => {
    const declare = (body: Code) => declareFunction(helper, { value: `${name}["input"]` }, "number", body);
    if (payload.kind === "bytes") return declare('return $.bytesLength("the payload", value);');
    const value = payload.derived.length > 0 ? "value as never" : "value";
    const sizeOf = ({ record }: UnionCase): string =>
      isFlat(record) ? String(record.size) : `${sizeOfRecord(scope, record)}(${value})`;
    const general = `${scope.codec(payload)}.sizeOf(value)`;
    return declare([ofViews(payload, general), byType(payload, sizeOf, general)]);
  });
}

const storeCall = (writer: string, record: RecordModel): string =>
  `${writer}(data, at, value${isFlat(record) ? "" : ", at + size"})`;

/** A call that writes `value` to `data` and `at`. Unless the payload is flat, it needs the value's `size`. */
export function storePayload({ scope, name, payload }: TopicParts): string {
  if (payload.kind === "bytes") return '$.setBytes("the payload", data, at, size, value)';
  if (payload.kind === "record") return storeCall(writeRecord(scope, payload), payload);
  const store = scope.helper(`${name}$store`, (helper) =>
    declareFunction(
      helper,
      { data: scope.global("DataView"), at: "number", size: "number", value: `${name}["input"]` },
      "void",
      ofViews(payload, `${scope.codec(payload)}.write(data, at, value, at + size)`),
      byType(
        payload,
        (each) => storeCall(writeCase(scope, payload, each), each.record),
        `${scope.codec(payload)}.write(data, at, value, at + size)`,
      ),
    ),
  );
  return `${store}(data, at, size, value)`;
}

function copyPayload(parts: TopicParts): string {
  const { scope, payload } = parts;
  if (payload.kind === "bytes") return "$.getBytes(data, start, end - start)";
  if (payload.kind === "record") return call(readRecord(scope, payload), "data, start", !isFlat(payload) && "end");
  return `${unionToObject(scope, payload)}(${payloadView(parts, "new $.Lease(data)")})`;
}

/** The name of the topic's `Payload`. */
export function declarePayload(parts: TopicParts): string {
  const { scope, name: topic, payload } = parts;
  return scope.helper(`${topic}$payload`, (name) => {
    const members = [
      ...(payload.kind === "bytes" ? ['name: "bytes"', "minSize: 0"] : []),
      ...(payload.kind === "record" ? recordMembers(parts, payload) : []),
      ...(payload.kind === "union" ? unionMembers(parts, payload) : []),
      `lend: ${lendRun(parts)}`,
      `iterate: (batch) => new ${batchIterator(parts)}(batch)`,
      `copy: ${arrow(["data", "start", "end"], copyPayload(parts))}`,
      `sizeOf: ${sizeOfPayload(parts)}`,
      `store: ${arrow(["data", "at", "size", "value"], storePayload(parts))}`,
    ];
    return `const ${name}: $topics.Payload<${topic}> = ${object(members)};`;
  });
}
