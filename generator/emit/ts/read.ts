// The functions that make plain objects of bytes.
import { atomicAlignOf } from "../../model/atomics.js";
import { isFixed, isFlat } from "../../model/members.js";
import type {
  Field,
  FixedField,
  FixedType,
  IntType,
  RecordModel,
  SequenceType,
  TailField,
  Type,
} from "../../model/model.js";
import { unitSizeOf } from "../../model/reprs.js";
import { isTruncated } from "../shared/tail-shape.js";
import { listElementOf } from "../shared/type-shape.js";
import { recordAtomics } from "./atomics.js";
import { loadBits, spellBits } from "./bit-ranges.js";
import { isAbsent } from "./blocks.js";
import { elementOf, type Member, memberOf } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { unlessNull } from "./null-records.js";
import { describeNumbers, typedArrayOf, typedElement } from "./numbers.js";
import { IN_FUNCTION, Place } from "./place.js";
import { type Holder, inOrder } from "./references.js";
import { encodingOf, isScalar, loadScalar, type Scalar, spellConstant } from "./scalars.js";
import {
  block,
  call,
  type Code,
  declareFunction,
  object,
  operand,
  quote,
  type Statement,
  times,
  withConstants,
} from "./syntax.js";
import {
  EACH_ELEMENT,
  type Extent,
  listParameters,
  locateElement,
  locateField,
  openRecord,
  recordParameters,
  skipElement,
  tailStart,
  throughTail,
  told,
  whenPresent,
} from "./tail/walk.js";
import { rangeType, valueType } from "./value-types.js";
import { readVarint } from "./varints.js";
import { weightOf } from "./weight.js";

/** An array of a fixed length that takes less heap than this is not worth a check. */
const LIGHT = 2 ** 20;

function readFixed(scope: ModuleScope, type: FixedType, place: Place, member: Member): string {
  if (isScalar(type)) return loadScalar(scope, type, place, member.label);
  if (type.kind === "bytes") return `$.getBytes(${place}, ${type.size})`;
  if (type.kind === "record") return unlessNull(scope, type, place, `${readRecord(scope, type.record)}(${place})`);
  return readElements(scope, type.element, place, String(type.length), member);
}

function readElements(scope: ModuleScope, element: FixedType, place: Place, count: string, member: Member): string {
  const typed = typedElement(element);
  if (typed) return `$.getNumbers(${place}, ${count}, ${describeNumbers(scope, typed, member)})`;
  const weight = weightOf(element);
  const length = Number(count) * weight < LIGHT ? count : call("$.weigh", quote(member.label), count, weight);
  return `${readArray(scope, element, member)}(${place}, ${length})`;
}

function readArray(scope: ModuleScope, element: FixedType, member: Member): string {
  return scope.helper(`${member.stem}$read`, (name) => {
    const type = `${operand(valueType(scope, element, ""))}[]`;
    const place = new Place("data", `at + ${times("index", element.size)}`);
    return declareFunction(
      name,
      { data: scope.global("DataView"), at: "number", length: "number" },
      type,
      `const elements: ${type} = [];`,
      block(
        "for (let index = 0; index < length; index++)",
        `elements.push(${readFixed(scope, element, place, elementOf(member))});`,
      ),
      "return elements;",
    );
  });
}

function readList(scope: ModuleScope, list: SequenceType, member: Member): string {
  const element = listElementOf(list)!;
  return scope.helper(`${member.stem}$read`, (name) => {
    const type = `${operand(valueType(scope, element, ""))}[]`;
    const extent = locateElement(scope, element, member);
    const step = [
      `const stop = ${skipElement(scope, list, member)};`,
      extent.code,
      `elements.push(${readExtent(scope, extent, elementOf(member))});`,
      `$.weighNext(${quote(member.label)}, ${weightOf(element)}, before);`,
      "next = stop;",
    ];
    const body = [
      `const elements: ${type} = [];`,
      "const before = $.spent();",
      block(EACH_ELEMENT, step),
      "return elements;",
    ];
    return declareFunction(name, listParameters(scope, list), type, body);
  });
}

/** A counted text, which views give as a string too. */
export function readText({ type, start, count }: Extent): string | undefined {
  if (type.kind !== "sequence" || type.content.kind !== "string") return undefined;
  const { content } = type;
  const size = times(count!, unitSizeOf(content));
  if (!content.pad) return call("$.getText", `${start}`, size, encodingOf(content));
  return call("$.getPaddedText", `${start}`, size, quote(content.pad), encodingOf(content));
}

/** The end to give a union, for which an unlisted case takes all up to there. */
export const choiceLimit = (extent: Extent): string =>
  extent.type.kind === "choice" && extent.type.unlisted === "refused" ? (extent.inner ?? extent).end() : extent.limit;

function readExtent(scope: ModuleScope, extent: Extent, member: Member): string {
  const { type, start, limit, count, outer, around } = extent;
  if (isFixed(type)) return readFixed(scope, type, start, member);
  if (type.kind === "varint") return readVarint(type, start, limit, member.label);
  if (type.kind === "nested") return call(readRecord(scope, type.record), `${start}`, limit, ...told(extent));
  if (type.kind === "choice") {
    return `${call(`${scope.codec(type.union)}.read`, `${start}`, choiceLimit(extent), ...told(extent))} as ${scope.type(type.union)}`;
  }
  if (type.content.kind !== "array") return readText(extent) ?? `$.getBytes(${start}, ${count})`;
  const { element } = type.content;
  if (isFixed(element)) return readElements(scope, element, start, count!, member);
  return call(readList(scope, type, member), `${start}`, limit, count, outer, around);
}

/** What a plain object has for a field that is absent. */
export function absentValue(scope: ModuleScope, { type, default: value }: Field): string {
  const spell = (each: Type): string => {
    if (each.kind === "sized") return spell(each.inner);
    if (each.kind === "array") {
      const typed = typedElement(each.element);
      const array = typed ? typedArrayOf(scope, typed) : scope.global("Array");
      return `${array}.from({ length: ${each.length} }, () => ${spell(each.element)})`;
    }
    if (each.kind === "bytes") return `new ${scope.global("Uint8Array")}(${each.size}).fill(${value})`;
    if (each.kind === "record") return "null";
    if (each.kind === "varint") return spell(each.value);
    return each.kind === "sequence" ? quote(value as string) : spellConstant(each as Scalar, value!);
  };
  return value === undefined ? "undefined" : spell(type);
}

/** A field or one of its bit ranges. */
interface Entry {
  readonly name: string;
  readonly value: string;
  absent(): string;
  type(): string;
}

function entriesOf(scope: ModuleScope, field: Field, place: Place, value: string): Entry[] {
  const orUndefined = field.default === undefined ? " | undefined" : "";
  const ranges = field.bits.map((range) => ({
    name: range.name,
    value: loadBits(scope, field.type as IntType, range, place),
    absent: () => (typeof field.default === "bigint" ? spellBits(range, field.default) : "undefined"),
    type: () => rangeType(scope, range, "") + orUndefined,
  }));
  const type = (): string => valueType(scope, field.type, "") + orUndefined;
  return [{ name: field.name, value, absent: () => absentValue(scope, field), type }, ...ranges];
}

/** A truncated record's fields are read from a whole copy, if they are not all there. */
const WHOLE = new Place("whole", "wholeAt");

function fixedEntries(holder: Holder, field: FixedField): string[] {
  const { scope, record } = holder;
  const place = (isTruncated(record) ? WHOLE : IN_FUNCTION).plus(field.offset);
  const entries = entriesOf(scope, field, place, readFixed(scope, field.type, place, memberOf(record, field)));
  return entries.map(({ name, value, absent }) =>
    field.optional ? `${name}: ${isAbsent(holder, field, "size")} ? ${absent()} : ${value}` : `${name}: ${value}`,
  );
}

function readTailField(holder: Holder, field: TailField): Code {
  const { scope, record } = holder;
  const local = (entry: Entry): string => memberOf(record, entry).local;
  let entries: Entry[] = [];
  const code = whenPresent(holder, field, (spot) => {
    const extent = locateField(spot, field);
    entries = entriesOf(scope, field, extent.start, readExtent(scope, extent, spot.member));
    return [
      extent.code,
      entries.map((entry) => `${field.condition ? "" : "const "}${local(entry)} = ${entry.value};`),
      field !== record.tail.at(-1) && `next = ${extent.end()};`,
    ];
  });
  return [field.condition && entries.map((entry) => `let ${local(entry)}: ${entry.type()} = ${entry.absent()};`), code];
}

/** `first` is a member that comes before the record's own. */
export function declareReader(
  scope: ModuleScope,
  name: string,
  record: RecordModel,
  type: string,
  first?: string,
): Statement {
  const holder = inOrder(scope, record);
  const { fields, constants, tail } = record;
  const members = object([
    first,
    ...fields.flatMap((field) => fixedEntries(holder, field)),
    ...constants.map(({ name, type, value }) => `${name}: ${spellConstant(type as Scalar, value)}`),
    ...tail.flatMap((field) => [field, ...field.bits]).map((each) => `${each.name}: ${memberOf(record, each).local}`),
  ]);
  if (isFlat(record)) {
    const settle =
      atomicAlignOf(record) > 0 &&
      block("if ($.isLive(data))", `data = ${recordAtomics(scope, record)}.acquire(data, at);`, "at = 0;");
    return declareFunction(name, { data: scope.global("DataView"), at: "number" }, type, settle, `return ${members};`);
  }
  const moves = tail.length > 1 || tail[0]?.align !== 1;
  const body = [
    tail.length > 0 && `${moves ? "let" : "const"} next = ${tailStart(record)};`,
    throughTail(holder, (field) => readTailField(holder, field)),
    withConstants(
      {
        whole: `size < ${record.size} ? $.zeroExtended(data, at, size, ${record.size}).data : data`,
        wholeAt: `size < ${record.size} ? 0 : at`,
      },
      `return ${members};`,
    ),
  ];
  return declareFunction(name, recordParameters(scope, record), type, openRecord(scope, record, body));
}

/** The name of a function of `data` and `at`, and of `end` unless the record is flat. */
export const readRecord = (scope: ModuleScope, record: RecordModel): string =>
  scope.helper(`${record.name}$read`, (name) => declareReader(scope, name, record, scope.type(record)));
