// The functions that make bytes of values.
import { nullValueOf } from "../../model/constants.js";
import { isFixed, isFlat, mayOmit } from "../../model/members.js";
import type {
  Constant,
  Derived,
  Field,
  FixedField,
  FixedType,
  IntType,
  RecordModel,
  RecordType,
  SequenceType,
  TailField,
  Type,
  UnionModel,
} from "../../model/model.js";
import { spellCondition } from "../../model/references.js";
import { innermost, unitSizeOf } from "../../model/reprs.js";
import { effectsOf } from "../shared/reference-facts.js";
import { checksumsOf } from "../shared/struct-shape.js";
import {
  allowsEmpty,
  countPrefixOf,
  heldIn,
  isPaddedRest,
  listElementOf,
  markOf,
  MOST_EMPTY,
  unitOf,
} from "../shared/type-shape.js";
import { loadBits, storeBits } from "./bit-ranges.js";
import { isAbsent, mayBeWrittenShort, whyAbsent } from "./blocks.js";
import { putChecksum } from "./checksums.js";
import { putDefault } from "./constants.js";
import { checkKeys } from "./given-keys.js";
import { storeInteger } from "./integers.js";
import { elementOf, type Member, memberOf, optionalIn } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { copiedNumbers } from "./numbers.js";
import { IN_FUNCTION, Place } from "./place.js";
import { absentValue } from "./read.js";
import { aroundFor, type Holder, inOrder, loadNumber, testCondition } from "./references.js";
import { encodingOf, isScalar, putConstant, type Scalar, spellConstant, storeScalar } from "./scalars.js";
import {
  block,
  call,
  type Code,
  declareFunction,
  ifElse,
  plus,
  quote,
  type Statement,
  times,
  withConstants,
} from "./syntax.js";
import {
  aroundParameter,
  blockMember,
  countVariable,
  derive,
  derivedLabel,
  type Deriver,
  EACH_INPUT,
  effectOf,
  elementsParameter,
  fieldSize,
  isForwarded,
  isToldToWrite,
  measureElement,
  measureRecord,
  overrides,
  passedOn,
  prefixSize,
  presentVariable,
  sizeVariable,
  usedVariable,
} from "./tail/measure.js";
import { alignedStart, markConstant, throughTail } from "./tail/walk.js";
import { zero } from "./zero.js";

export const AS_EXPECTED = '"as the schema expects"';

/** One function that writes a record. */
export interface Writer extends Deriver {
  /** What it works out: the record's own values, and those of a union of which the record is a case. */
  readonly derived: readonly Derived[];
  readonly union?: UnionModel;
}

/** Writes a record's null in place of running `store`, if it can be null and the value is. */
export function orNull(scope: ModuleScope, type: RecordType, place: Place, value: string, store: Code): Code {
  if (type.nullValue === undefined) return store;
  return ifElse(`${value} === null`, putDefault(scope, type, place, "", type.nullValue), store);
}

export function writeFixed(scope: ModuleScope, type: FixedType, place: Place, member: Member, value: string): Code {
  const label = quote(member.label);
  if (isScalar(type)) return storeScalar(scope, type, place, member.label, value);
  if (type.kind === "bytes") return `$.setBytes(${label}, ${place}, ${type.size}, ${value});`;
  if (type.kind === "record") {
    const store = [`$.checkObject(${label}, ${value});`, `${writeRecord(scope, type.record)}(${place}, ${value});`];
    return orNull(scope, type, place, value, store);
  }
  return `${writeArray(scope, type.element, member)}(${place}, ${elementsIn(scope, type.element, member, value, type.length)});`;
}

/** Checks that a value is an array of that length, and gives what `writeArray` takes. */
export function elementsIn(scope: ModuleScope, element: Type, member: Member, value: string, length: number | string) {
  const numbers = isFixed(element) && copiedNumbers(scope, element, member);
  return call(numbers ? "$.numbersOf" : "$.elementsOf", quote(member.label), value, length, numbers);
}

/** The name of a function of `data`, `at` and the elements. */
export function writeArray(scope: ModuleScope, element: FixedType, member: Member): string {
  return scope.helper(`${member.stem}$write`, (name) => {
    const place = new Place("data", `at + ${times("index", element.size)}`);
    const step = ["const value = elements[index]!;", writeFixed(scope, element, place, elementOf(member), "value")];
    const given = { data: scope.global("DataView"), at: "number", ...elementsParameter(scope, element) };
    const numbers = copiedNumbers(scope, element, member);
    const atOnce = numbers && `if ($.setNumbers(data, at, elements, ${numbers})) return;`;
    return declareFunction(name, given, "void", atOnce, block(EACH_INPUT, step));
  });
}

/** The same for elements that vary, which must fill the bytes up to `end` as they did when they were measured. */
function writeList(scope: ModuleScope, list: SequenceType, member: Member): string {
  return scope.helper(`${member.stem}$write`, (name) => {
    const element = listElementOf(list)!;
    const each = elementOf(member);
    const size = sizeVariable(each);
    const label = quote(member.label);
    const mark = markOf(list) && markConstant(scope, list, member);
    const step = withConstants(
      measureElement(scope, element, member, "next"),
      `if (${size} === 0${allowsEmpty(list) ? ` && length > ${MOST_EMPTY}` : ""}) $.refuseEmpty(${label});`,
      `if (next + ${size} > end) $.checkSameSize(${label}, end - at, next + ${size} - at);`,
      writeMeasured(scope, element, new Place("data", "next"), each, size, passedOn(element)),
      mark && `$.checkUnmarked(${label}, data, next, ${mark});`,
      `next += ${size};`,
    );
    const given = { data: scope.global("DataView"), at: "number", ...elementsParameter(scope, element), end: "number" };
    const body = [
      "let next = at;",
      block(EACH_INPUT, step),
      `$.checkSameSize(${label}, end - at, next - at);`,
      mark && `$.setMark(data, end, ${mark});`,
    ];
    return declareFunction(name, { ...given, ...aroundParameter(element) }, "void", body);
  });
}

/** Writes the count that goes before a sequence, if it has one, and says where the content starts. */
function writePrefix(scope: ModuleScope, type: SequenceType, place: Place, member: Member): [Code, Place] {
  const [prefix, length] = [countPrefixOf(type), countVariable(member)];
  if (!prefix) return [undefined, place];
  if (prefix.kind === "int") {
    const label = `the length of ${member.label}`;
    return [storeInteger(scope, { ...prefix, asNumber: true }, place, label, length), place.plus(prefix.size)];
  }
  const size = `${member.local}$prefix`;
  const code = [`const ${size} = ${prefixSize(type, member)};`, `$.setVarint(${place}, ${size}, ${length});`];
  return [code, new Place(place.data, `${place.at} + ${size}`)];
}

/** For a sequence whose code units, bytes or elements are all of one size. */
function writeUnits(scope: ModuleScope, type: SequenceType, start: Place, member: Member, size: string): Code {
  const { content, count } = type;
  const { local } = member;
  const [label, length] = [quote(member.label), countVariable(member)];
  if (content.kind === "bytes") return `$.setBytes(${label}, ${start}, ${length}, ${local});`;
  if (content.kind === "array") {
    const elements = elementsIn(scope, content.element, member, local, length);
    return `${writeArray(scope, content.element as FixedType, member)}(${start}, ${elements});`;
  }
  const pad = count.kind === "terminator" ? "nul" : content.pad;
  const bytes = count.kind === "prefix" || count.kind === "until" || !pad ? times(length, unitSizeOf(content)) : size;
  return pad
    ? `${call("$.setPaddedText", label, `${start}`, bytes, quote(pad), local, encodingOf(content))};`
    : `${call("$.setText", `${start}`, bytes, local, encodingOf(content))};`;
}

function writeSequence(
  scope: ModuleScope,
  type: SequenceType,
  place: Place,
  member: Member,
  size: string,
  around?: string,
): Code {
  const [label, length] = [quote(member.label), countVariable(member)];
  const [counting, start] = writePrefix(scope, type, place, member);
  const mark = markOf(type);
  if (listElementOf(type)) {
    const elements = `$.elementsOf(${label}, ${member.local}, ${length})`;
    const end = plus(`${place.at} + ${size}`, -(mark?.length ?? 0));
    return [counting, `${call(writeList(scope, type, member), `${start}`, elements, end, around)};`];
  }
  const ending =
    mark && call("$.endWithMark", label, `${start}`, length, unitOf(type), markConstant(scope, type, member));
  return [counting, writeUnits(scope, type, start, member, size), ending && `${ending};`];
}

/** Writes the member's variable, which has been measured, and takes `size` bytes. */
export function writeMeasured(
  scope: ModuleScope,
  type: Type,
  place: Place,
  member: Member,
  size: string,
  around?: string,
): Code {
  if (isFixed(type)) return writeFixed(scope, type, place, member, member.local);
  if (type.kind === "varint") return `$.setVarint(${place}, ${size}, ${member.local});`;
  if (type.kind === "sequence") return writeSequence(scope, type, place, member, size, around);
  if (type.kind === "sized") {
    if (typeof type.byteLength !== "number") return writeMeasured(scope, type.inner, place, member, size, around);
    return [
      zero(place, type.byteLength),
      writeMeasured(scope, type.inner, place, member, usedVariable(member), around),
    ];
  }
  const write = type.kind === "nested" ? writeRecord(scope, type.record) : `${scope.codec(type.union)}.write`;
  return `${call(write, `${place}`, member.local, `${place.at} + ${size}`, around)};`;
}

/** An object that holds fields: the input, or a record within it that holds derived values. */
interface Source {
  /** It ends in `?` if it may be missing. */
  readonly value: string;
  /** The dotted path that leads to it. */
  readonly prefix: string;
}

const INPUT: Source = { value: "value", prefix: "" };

/** Whether the writer may be left with no value, because what would give one is absent or empty. */
const mayLackCause = ({ causes }: Derived): boolean =>
  causes.every(({ kind, field }) =>
    kind === "tag" ? field : field?.condition && (kind === "count" || kind === "byteLength"),
  );

function writeWithRanges(writer: Writer, field: Field, place: Place, source: Source, whole: Code, blank: Code): Code {
  const { scope, record, derived } = writer;
  const type = field.type as IntType;
  const ranges = field.bits.map((range) => {
    const name = source.prefix + range.name;
    const found = derived.find(({ reference }) => reference.name === name);
    const given = optionalIn(source.value, range.name);
    const { local, label } = memberOf(record, { name });
    const refused = found ? derivedLabel(record, found.reference, found.causes[0]!) : label;
    const store = block(`if (${local} !== undefined)`, storeBits(scope, type, range, place, refused, local));
    const check = `$.checkRange(${quote(label)}, ${local}, ${loadBits(scope, type, range, place)}, ${quote(field.name)});`;
    const overriding = found !== undefined && overrides(record, found);
    return {
      declare: `const ${local} = ${found ? derive(writer, found, given) : given};`,
      store,
      check: typeof overriding === "string" ? ifElse(overriding, store, check) : overriding ? store : check,
    };
  });
  const { local } = memberOf(record, { name: source.prefix + field.name });
  const checked = [whole, ranges.map(({ check }) => check)];
  const composed = [blank, ranges.map(({ store }) => store)];
  return [
    ranges.map(({ declare }) => declare),
    blank === undefined ? checked : ifElse(`${local} === undefined`, composed, checked),
  ];
}

function writeExpected({ scope }: Writer, type: Scalar, place: Place, { label, local }: Member, value: Constant): Code {
  return [
    `$.checkAgrees(${quote(label)}, ${local}, ${spellConstant(type, value)}, ${AS_EXPECTED});`,
    putConstant(scope, type, place, label, value),
  ];
}

/** Writes a field whose value has a fixed size. `type` is that of the value. */
function writeField(writer: Writer, field: Field | FixedField, type: FixedType, place: Place, source: Source): Code {
  const { scope, record, derived } = writer;
  const name = source.prefix + field.name;
  const member = memberOf(record, { name });
  const { local, label } = member;
  const isOptional = mayOmit(field, derived, source.prefix) || field.bits.length > 0 || "fill" in field;
  const isConditional = "condition" in field || "optional" in field;
  const read = isOptional || isConditional ? optionalIn(source.value, field.name) : `${source.value}.${field.name}`;
  const given = "cap" in field ? `$.capped(${read}, ${spellConstant(type as Scalar, field.cap)})` : read;
  const declare = `const ${local} = ${given}${isConditional && !isOptional ? "!" : ""};`;
  if (field.expect !== undefined) {
    const whole = writeExpected(writer, type as Scalar, place, member, field.expect);
    return [declare, writeWithRanges(writer, field, place, source, whole, undefined)];
  }
  if (type.kind === "record" && derived.some(({ reference }) => reference.name.startsWith(`${name}.`))) {
    const check = `${isOptional ? `if (${local} !== undefined) ` : ""}$.checkObject(${quote(label)}, ${local});`;
    const within = { value: isOptional ? `${local}?` : local, prefix: `${name}.` };
    return [declare, check, writeFixedPart(writer, type.record, place, within)];
  }
  const standIn = field.default ?? ("optional" in field ? nullValueOf(innermost(type)) : undefined);
  if (type.kind === "record" && isOptional && standIn === undefined) {
    const value =
      type.nullValue === undefined ? `${given} ?? ({} as never)` : `${given} === undefined ? ({} as never) : ${given}`;
    return [`const ${local} = ${value};`, writeFixed(scope, type, place, member, local)];
  }
  const found = derived.find(({ reference }) => reference.name === name);
  const refused = found ? { ...member, label: derivedLabel(record, found.reference, found.causes[0]!) } : member;
  const store = writeFixed(scope, type, place, refused, local);
  const value = found ? `const ${local} = ${derive(writer, found, given)}${mayLackCause(found) ? "" : "!"};` : declare;
  if (field.bits.length === 0 && (found ? !mayLackCause(found) : !isOptional)) return [value, store];
  const blank = standIn === undefined ? zero(place, type.size) : putDefault(scope, type, place, label, standIn);
  return [value, writeWithRanges(writer, field, place, source, store, blank)];
}

function zeroPadding({ fields, size }: RecordModel, place: Place): Code {
  let end = 0;
  const holes = fields
    .filter((field) => !field.overlaps)
    .toSorted((one, other) => one.offset - other.offset)
    .map(({ offset, type }) => {
      const hole = zero(place.plus(end), offset - end);
      end = Math.max(end, offset + type.size);
      return hole;
    });
  return [holes, zero(place.plus(end), size - end)];
}

/** `start` is that of the record. */
function writeFixedField(writer: Writer, record: RecordModel, field: FixedField, start: Place, source: Source): Code {
  const { scope } = writer;
  const place = start.plus(field.offset);
  const store = writeField(writer, field, field.type, place, source);
  const isShort = mayBeWrittenShort(record);
  const absent = field.optional && isAbsent(inOrder(scope, record), field, isShort ? "block" : undefined);
  if (!absent) return store;
  const given = field.default === undefined ? [field, ...field.bits.map(({ name }) => ({ ...field, name }))] : [field];
  const checks = given.map((each) =>
    checkAbsent(scope, record, each, optionalIn(source.value, each.name), whyAbsent(field)),
  );
  return ifElse(absent, [checks, !isShort && zero(place, field.type.size)], store);
}

function writeFixedPart(writer: Writer, record: RecordModel, place: Place, source: Source): Code {
  const { scope } = writer;
  const shared = record.fields.filter((field) => field.overlaps);
  const names = shared.flatMap((field) => [field, ...field.bits]).map(({ name }) => quote(name));
  const constants = record.constants.map(({ name, type, value }) => {
    const { label } = memberOf(record, { name });
    const expected = spellConstant(type as Scalar, value);
    return `$.checkAgrees(${quote(label)}, ${optionalIn(source.value, name)}, ${expected}, ${AS_EXPECTED});`;
  });
  const members = source.value.replace(/\?$/, " ?? {}");
  return [
    checkKeys(scope, record, writer.derived, source),
    mayBeWrittenShort(record) && `$.zero(${place}, block);`,
    record.fields.map(
      (field) => !field.overlaps && !field.checksum && writeFixedField(writer, record, field, place, source),
    ),
    !mayBeWrittenShort(record) && zeroPadding(record, place),
    shared.length > 0 && `$.writeMembers(${scope.codec(record)}, ${place}, ${members}, [${names.join(", ")}]);`,
    constants,
    checksumsOf(record).map((field) => putChecksum(inOrder(scope, record, place), field, place.plus(field.offset))),
  ];
}

/** Refuses what the variable `given` says of a field that is not there, unless that is what it reads as. */
export function checkAbsent(scope: ModuleScope, record: RecordModel, field: Field, given: string, why: string): string {
  const { type, default: value } = field;
  let leaf: Type = heldIn(type);
  while (leaf.kind === "array") leaf = leaf.element;
  const byDefault = leaf.kind === "bytes" ? `${value}` : absentValue(scope, { ...field, type: leaf });
  const absent =
    value !== undefined
      ? byDefault
      : field.expect === undefined && "optional" in field && "nullValue" in leaf && "null";
  return `${call("$.checkAbsent", quote(memberOf(record, field).label), given, quote(why), absent)};`;
}

/** Refuses a field, which has been measured, that disagrees with a count or a length that an outer record holds. */
function checkImposed(holder: Holder, field: TailField): Code {
  const { scope, record } = holder;
  return effectsOf(record, field).map(({ reference, cause }) => {
    if (reference.outer === undefined) return undefined;
    const { value, because } = effectOf(scope, record, reference, cause, "undefined");
    const why = quote(`${because} in ${record.name}`);
    return `$.checkAgrees(${quote(reference.outer)}, ${loadNumber(holder, reference)}, ${value}, ${why});`;
  });
}

function writeTailField(writer: Writer, field: TailField): Code {
  const { scope, record } = writer;
  const { type, align, condition } = field;
  const member = memberOf(record, field);
  const place = new Place("data", "next");
  const isLast = field === record.tail.at(-1);
  const size = isLast && isPaddedRest(type) ? "end - next" : fieldSize(record, field);
  const inner = heldIn(type);
  const holder = inOrder(scope, record);
  const around = aroundFor(holder, field, undefined, blockMember(record, field));
  const body = [
    align > 1 && `next = $.zeroUpTo(data, next, ${alignedStart(holder, field, "next")});`,
    checkImposed(holder, field),
    field.checksum && putChecksum(holder, field, place),
    !field.checksum &&
      (isFixed(inner)
        ? writeField(writer, field, inner, place, INPUT)
        : writeMeasured(scope, type, place, member, size, around)),
    (!isLast || record.endAlign > 1) && `next += ${size};`,
  ];
  if (!condition) return body;
  const present = presentVariable(member);
  const why = spellCondition(condition);
  const test = testCondition(holder, condition);
  const isRequired = !mayOmit(field, writer.derived) && field.bits.length === 0;
  const given = optionalIn("value", field.name);
  return [
    `if (${present} !== (${test})) $.refusePresence(${quote(member.label)}, ${present}, ${quote(why)});`,
    ifElse(
      present,
      [
        isRequired && `if (${given} === undefined) $.refusePresence(${quote(member.label)}, false, ${quote(why)});`,
        body,
      ],
      checkAbsent(scope, record, field, given, why),
    ),
  ];
}

/** `input` is the type of the value. */
export function declareWriter(writer: Writer, name: string, input: string): Statement {
  const { scope, record } = writer;
  const { tail, endAlign } = record;
  const given = { data: scope.global("DataView"), at: "number", value: input };
  if (record.packing === "union") {
    return declareFunction(name, given, "void", `$.writeOverlay(${scope.codec(record)}, data, at, value);`);
  }
  const end = isFlat(record) ? IN_FUNCTION.plus(record.size).at : "end";
  const forward = `${writer.union ? scope.codec(writer.union) : "$"}.forward(value, data, at, ${end})`;
  const moves = tail.length > 1 || endAlign > 1 || tail[0]?.align !== 1;
  const body = [
    !isFlat(record) && `$.checkSameSize(${quote(record.name)}, end - at, size);`,
    writeFixedPart(writer, record, IN_FUNCTION, INPUT),
    tail.length > 0 && [
      `${moves ? "let" : "const"} next = ${mayBeWrittenShort(record) ? "at + block" : IN_FUNCTION.plus(record.size).at};`,
      throughTail(inOrder(scope, record), (field) => writeTailField(writer, field)),
      endAlign > 1 && "$.zeroUpTo(data, next, end);",
    ],
  ];
  return declareFunction(
    name,
    isFlat(record) ? given : { ...given, end: "number", ...(isToldToWrite(record) && { "around?": "$.Around" }) },
    "void",
    `$.checkObject(${quote(record.name)}, value);`,
    isForwarded(record) && `if (value instanceof ${scope.value(record, "View")}) return ${forward};`,
    withConstants(measureRecord(scope, record), body),
  );
}

/** The name of a function of `data`, `at` and the value, and of `end` unless the record is flat. */
export function writeRecord(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$write`, (name) =>
    declareWriter({ scope, record, derived: record.derived }, name, scope.type(record, "Input")),
  );
}
