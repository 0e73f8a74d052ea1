// The functions that make bytes of values.
import { isFixed, isFlat, mayOmit } from "../../model/members.js";
import type {
  Constant,
  Derived,
  Field,
  FixedField,
  FixedType,
  IntType,
  RecordModel,
  SequenceType,
  TailField,
  Type,
} from "../../model/model.js";
import { spellCondition } from "../../model/references.js";
import { unitSizeOf } from "../../model/reprs.js";
import { countPrefixOf, heldIn, isPaddedRest } from "../shared/type-shape.js";
import { loadBits, storeBits } from "./bit-ranges.js";
import { putDefault } from "./constants.js";
import { checkKeys } from "./given-keys.js";
import { storeInteger } from "./integers.js";
import { elementOf, type Member, memberOf, optionalIn } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { copiedNumbers } from "./numbers.js";
import { IN_FUNCTION, Place } from "./place.js";
import { absentValue } from "./read.js";
import { inOrder, testCondition } from "./references.js";
import { encodingOf, isScalar, putConstant, type Scalar, spellConstant, storeScalar } from "./scalars.js";
import {
  block,
  call,
  type Code,
  declareFunction,
  ifElse,
  quote,
  type Statement,
  times,
  withConstants,
} from "./syntax.js";
import {
  countVariable,
  derivedLabel,
  EACH_INPUT,
  type Effect,
  effectOf,
  elementsParameter,
  fieldSize,
  measureElement,
  measureRecord,
  presentVariable,
  sizeVariable,
  usedVariable,
} from "./tail/measure.js";
import { throughTail } from "./tail/walk.js";
import { zero } from "./zero.js";

export const AS_EXPECTED = '"as the schema expects"';

/** One function that writes a record. */
export interface Writer {
  readonly scope: ModuleScope;
  readonly record: RecordModel;
  /** What it works out: the record's own values, and those of a union of which the record is a case. */
  readonly derived: readonly Derived[];
  /** For such a case: its tag, given what the input says. */
  tagOf?(given: string): string;
}

export function writeFixed(scope: ModuleScope, type: FixedType, place: Place, member: Member, value: string): Code {
  const label = quote(member.label);
  if (isScalar(type)) return storeScalar(scope, type, place, member.label, value);
  if (type.kind === "bytes") return `$.setBytes(${label}, ${place}, ${type.size}, ${value});`;
  if (type.kind === "record") {
    return [`$.checkObject(${label}, ${value});`, `${writeRecord(scope, type.record)}(${place}, ${value});`];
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
function writeList(scope: ModuleScope, element: Type, member: Member): string {
  return scope.helper(`${member.stem}$write`, (name) => {
    const each = elementOf(member);
    const size = sizeVariable(each);
    const label = quote(member.label);
    const step = withConstants(
      measureElement(scope, element, member),
      `if (${size} === 0) $.refuseEmpty(${label});`,
      `if (next + ${size} > end) $.checkSameSize(${label}, end - at, next + ${size} - at);`,
      writeMeasured(scope, element, new Place("data", "next"), each, size),
      `next += ${size};`,
    );
    const given = { data: scope.global("DataView"), at: "number", ...elementsParameter(scope, element), end: "number" };
    const body = ["let next = at;", block(EACH_INPUT, step), `$.checkSameSize(${label}, end - at, next - at);`];
    return declareFunction(name, given, "void", body);
  });
}

function writeSequence(scope: ModuleScope, type: SequenceType, place: Place, member: Member, size: string): Code {
  const { content, count } = type;
  const { local } = member;
  const label = quote(member.label);
  const length = countVariable(member);
  const prefix = countPrefixOf(type);
  const start = place.plus(prefix?.size ?? 0);
  const counting =
    prefix && storeInteger(scope, { ...prefix, asNumber: true }, place, `the length of ${member.label}`, length);
  if (content.kind === "bytes") return [counting, `$.setBytes(${label}, ${start}, ${length}, ${local});`];
  if (content.kind === "string") {
    const pad = count.kind === "terminator" ? "nul" : content.pad;
    const bytes = prefix || !pad ? times(length, unitSizeOf(content)) : size;
    const store = pad
      ? call("$.setPaddedText", label, `${start}`, bytes, quote(pad), local, encodingOf(content))
      : call("$.setText", `${start}`, bytes, local, encodingOf(content));
    return [counting, `${store};`];
  }
  const elements = elementsIn(scope, content.element, member, local, length);
  if (isFixed(content.element))
    return [counting, `${writeArray(scope, content.element, member)}(${start}, ${elements});`];
  return [counting, `${writeList(scope, content.element, member)}(${start}, ${elements}, ${place.at} + ${size});`];
}

/** Writes the member's variable, which has been measured, and takes `size` bytes. */
export function writeMeasured(scope: ModuleScope, type: Type, place: Place, member: Member, size: string): Code {
  if (isFixed(type)) return writeFixed(scope, type, place, member, member.local);
  if (type.kind === "sequence") return writeSequence(scope, type, place, member, size);
  if (type.kind === "sized") {
    if (typeof type.byteLength !== "number") return writeMeasured(scope, type.inner, place, member, size);
    return [zero(place, type.byteLength), writeMeasured(scope, type.inner, place, member, usedVariable(member))];
  }
  const write = type.kind === "nested" ? writeRecord(scope, type.record) : `${scope.codec(type.union)}.write`;
  return `${write}(${place}, ${member.local}, ${place.at} + ${size});`;
}

/** An object that holds fields: the input, or a record within it that holds derived values. */
interface Source {
  /** It ends in `?` if it may be missing. */
  readonly value: string;
  /** The dotted path that leads to it. */
  readonly prefix: string;
}

const INPUT: Source = { value: "value", prefix: "" };

/** The value of a property that the writer works out, which must agree with what is given. */
function derive(writer: Writer, { reference, causes }: Derived, given: string): string {
  const { scope, record } = writer;
  const label = quote(memberOf(record, reference).label);
  return causes.reduce((earlier, cause) => {
    const { field } = cause;
    const { value, because }: Effect =
      cause.kind === "tag" && !field
        ? { value: writer.tagOf!(given), because: "for this $type" }
        : effectOf(scope, record, reference, cause, given);
    const isAbsent = field?.condition && cause.kind !== "presence" && cause.kind !== "blockLength";
    const effect = isAbsent ? `${presentVariable(memberOf(record, field))} ? ${value} : undefined` : value;
    return `$.derive(${label}, ${earlier}, ${effect}, ${quote(because)})`;
  }, given);
}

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
    return {
      declare: `const ${local} = ${found ? derive(writer, found, given) : given};`,
      store: block(`if (${local} !== undefined)`, storeBits(scope, type, range, place, refused, local)),
      check: `$.checkRange(${quote(label)}, ${local}, ${loadBits(scope, type, range, place)}, ${quote(field.name)});`,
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
  const isConditional = "condition" in field;
  const given = isOptional || isConditional ? optionalIn(source.value, field.name) : `${source.value}.${field.name}`;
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
  if (type.kind === "record" && isOptional) {
    return [`const ${local} = ${given} ?? ({} as never);`, writeFixed(scope, type, place, member, local)];
  }
  const found = derived.find(({ reference }) => reference.name === name);
  const refused = found ? { ...member, label: derivedLabel(record, found.reference, found.causes[0]!) } : member;
  const store = writeFixed(scope, type, place, refused, local);
  const value = found ? `const ${local} = ${derive(writer, found, given)}${mayLackCause(found) ? "" : "!"};` : declare;
  if (field.bits.length === 0 && (found ? !mayLackCause(found) : !isOptional)) return [value, store];
  const blank =
    field.default === undefined ? zero(place, type.size) : putDefault(scope, type, place, label, field.default);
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
    record.fields.map(
      (field) => !field.overlaps && writeField(writer, field, field.type, place.plus(field.offset), source),
    ),
    zeroPadding(record, place),
    shared.length > 0 && `$.writeMembers(${scope.codec(record)}, ${place}, ${members}, [${names.join(", ")}]);`,
    constants,
  ];
}

/** Refuses what the variable `given` says of a field that is not there, unless that is what it reads as. */
export function checkAbsent(scope: ModuleScope, record: RecordModel, field: Field, given: string, why: string): string {
  const { type, default: value } = field;
  let leaf: Type = heldIn(type);
  while (leaf.kind === "array") leaf = leaf.element;
  const absent = value !== undefined && absentValue(scope, { ...field, type: leaf });
  return `${call("$.checkAbsent", quote(memberOf(record, field).label), given, quote(why), absent)};`;
}

function writeTailField(writer: Writer, field: TailField): Code {
  const { scope, record } = writer;
  const { type, align, condition } = field;
  const member = memberOf(record, field);
  const place = new Place("data", "next");
  const isLast = field === record.tail.at(-1);
  const size = isLast && isPaddedRest(type) ? "end - next" : fieldSize(record, field);
  const inner = heldIn(type);
  const body = [
    align > 1 && `next = $.zeroUpTo(data, next, $.aligned(at, next, ${align}));`,
    isFixed(inner) ? writeField(writer, field, inner, place, INPUT) : writeMeasured(scope, type, place, member, size),
    (!isLast || record.endAlign > 1) && `next += ${size};`,
  ];
  if (!condition) return body;
  const present = presentVariable(member);
  const why = spellCondition(condition);
  const test = testCondition(inOrder(scope, record), condition);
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
  const moves = tail.length > 1 || endAlign > 1 || tail[0]?.align !== 1;
  const body = [
    !isFlat(record) && `$.checkSameSize(${quote(record.name)}, end - at, size);`,
    writeFixedPart(writer, record, IN_FUNCTION, INPUT),
    tail.length > 0 && [
      `${moves ? "let" : "const"} next = ${IN_FUNCTION.plus(record.size).at};`,
      throughTail(record, (field) => writeTailField(writer, field)),
      endAlign > 1 && "$.zeroUpTo(data, next, end);",
    ],
  ];
  return declareFunction(
    name,
    isFlat(record) ? given : { ...given, end: "number" },
    "void",
    `$.checkObject(${quote(record.name)}, value);`,
    withConstants(measureRecord(scope, record), body),
  );
}

/** The name of a function of `data`, `at` and the value, and of `end` unless the record is flat. */
export function writeRecord(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$write`, (name) =>
    declareWriter({ scope, record, derived: record.derived }, name, scope.type(record, "Input")),
  );
}
