// The runtime's `Payload`: how one topic's records are checked, lent and written.
import type { RecordModel, UnionModel } from "../../model/model.js";
import { checkConstants } from "./constants.js";
import { inPlace } from "./in-place.js";
import { lenderClass } from "./lender.js";
import { Place } from "./place.js";
import { block, type Code, indent, lines, object, quote } from "./syntax.js";
import { readTag, spellTag, tagField, type TopicParts } from "./topic-parts.js";
import { tagEnd } from "./union.js";
import { isFlat, leastSize, variableFields } from "./variable-fields.js";
import { sizeOfRecord, writeCase, writeRecord } from "./write.js";

/** Statements that throw unless a record of at least its fixed size is whole. */
function checkWhole({ scope }: TopicParts, record: RecordModel): string {
  const check = checkConstants(scope, record);
  return lines(
    check && `${check}(data, start);`,
    !isFlat(record) && `${variableFields(scope, record)}.end(data, start, end);`,
  );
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
    `minSize: ${leastSize(record)}`,
    flat && `maxSize: ${record.size}`,
    flat && "flat: true",
    check && block(`fits(data, start${flat ? "" : ", end"})`, unlessThrown(check, "return true;")),
    `toObject: ${scope.value(record)}.toObject`,
    `sizeOf: ${flat ? `() => ${record.size}` : sizeOfRecord(scope, record)}`,
    `store: (lease, at, ${flat ? "_size" : "size"}, value) => ${storeCall(writeRecord(scope, record), record)}`,
  ];
}

function unionFits(parts: TopicParts, union: UnionModel): string {
  const checks = union.cases.map(({ record }) => checkWhole(parts, record));
  const cases = union.cases.map(({ value, record }, index) => [
    `case ${spellTag(parts, union, value)}:`,
    checks[index]
      ? indent(`if (end - start < ${record.size}) return false;`, checks[index], "return true;")
      : indent(`return end - start >= ${record.size};`),
  ]);
  const tag = readTag(parts, union, new Place("data", "start"), "header");
  const choose = block(`switch (${tag})`, cases, "default:", indent("return true;"));
  const mayThrow = checks.some((check) => check !== "");
  const inHeader = union.tag.in === "header";
  const given = `${inHeader && !mayThrow ? "_data" : "data"}, start, end${inHeader ? ", header" : ""}`;
  return block(`fits(${given})`, mayThrow ? unlessThrown(choose) : choose);
}

/** An unlisted `$type` goes to the runtime, which encodes `$unknown` and refuses the rest. */
function byType(union: UnionModel, listed: (each: UnionModel["cases"][0]) => string, otherwise: string): string {
  const cases = union.cases.map((each) => [`case ${quote(each.record.name)}:`, indent(`return ${listed(each)};`)]);
  return block("switch (value?.$type)", cases, "default:", indent(`return ${otherwise};`));
}

function headerTag(parts: TopicParts, union: UnionModel): string {
  const field = tagField(parts, union);
  const of = byType(union, ({ value }) => spellTag(parts, union, value), "value.$tag");
  return `headerTag: ${object([`field: ${quote(field.name)}`, block("of(value)", of)])}`;
}

function unionMembers(parts: TopicParts, union: UnionModel): Code[] {
  const { scope } = parts;
  const { tag } = union;
  const records = union.cases.map(({ record }) => record);
  const codec = scope.codec(union);
  const sizeOf = byType(
    union,
    ({ record }) => (isFlat(record) ? String(record.size) : `${sizeOfRecord(scope, record)}(value)`),
    `${codec}.sizeOf(value)`,
  );
  const store = byType(
    union,
    (each) => storeCall(writeCase(scope, union, each), each.record),
    `${codec}.write(lease.data, at, value, at + size)`,
  );
  return [
    `name: ${quote(union.name)}`,
    `minSize: ${tag.in === "payload" ? tagEnd(tag.field) : 0}`,
    records.every(isFlat) && `maxSize: ${records.reduce((most, { size }) => Math.max(most, size), 0)}`,
    unionFits(parts, union),
    `toObject: ${scope.value(union)}.toObject`,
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
