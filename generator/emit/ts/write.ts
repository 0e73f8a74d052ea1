// The functions that make bytes of values. A field's value is held in `$name`, since its own name may be a keyword.
import type { FixedField, FixedType, IntType, RecordModel, UnionModel, VariableField } from "../../model/model.js";
import { loadBits, storeBits } from "./bit-ranges.js";
import { storeInteger } from "./integers.js";
import { elementOf, type Member, memberOf } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { IN_FUNCTION, Place } from "./place.js";
import { type Constant, isScalar, putConstant, type Scalar, spellConstant, storeScalar } from "./scalars.js";
import { block, type Code, declareFunction, indent, lines, quote, type Statement, times } from "./syntax.js";
import { valueType } from "./value-types.js";
import { countFields, countType, isFlat, leastSize, prefixSize, strideOf } from "./variable-fields.js";
import { zero } from "./zero.js";

export const AS_EXPECTED = '"as the schema expects"';

/** A union's tag, which its case's writer fills in. */
interface Tag {
  readonly field: string;
  readonly value: bigint;
}

/** Whether every object has a method of this name, which must not pass for a field's value. */
export const isInherited = (name: string): boolean => name in Object.prototype;

const optional = (name: string): string => (isInherited(name) ? `$.unlessInherited(value.${name})` : `value.${name}`);

function writeValue(scope: ModuleScope, type: FixedType, place: Place, member: Member, value: string): Code {
  const label = quote(member.label);
  if (isScalar(type)) return storeScalar(scope, type, place, member.label, value);
  if (type.kind === "bytes") return `$.setBytes(${label}, ${place}, ${type.size}, ${value});`;
  if (type.kind === "record") {
    return [`$.checkObject(${label}, ${value});`, `${writeRecord(scope, type.record)}(${place}, ${value});`];
  }
  return `${writeArray(scope, type.element, member)}(${place}, $.elementsOf(${label}, ${value}, ${type.length}));`;
}

/** The name of a function of `data`, `at` and the elements. */
export function writeArray(scope: ModuleScope, element: FixedType, member: Member): string {
  return scope.helper(`${member.stem}$write`, (name) => {
    const place = new Place("data", `at + ${times("index", element.size)}`);
    const elements = `${scope.global("ArrayLike")}<${valueType(scope, element, "Input")}>`;
    return declareFunction(
      name,
      { data: scope.global("DataView"), at: "number", elements },
      "void",
      block(
        "for (let index = 0, { length } = elements; index < length; index++)",
        "const value = elements[index]!;",
        writeValue(scope, element, place, elementOf(member), "value"),
      ),
    );
  });
}

function checkRanges(record: RecordModel, { bits, type, offset, name }: FixedField): string[] {
  return bits.map((range) => {
    const held = loadBits(type as IntType, range, IN_FUNCTION.plus(offset));
    const because = quote(`as it is in ${name}`);
    return `$.checkAgrees(${quote(memberOf(record, range).label)}, ${optional(range.name)}, ${held}, ${because});`;
  });
}

function writeFilled(scope: ModuleScope, record: RecordModel, field: FixedField, value: Constant, why: string): Code {
  const type = field.type as Scalar;
  const { label } = memberOf(record, field);
  return [
    `$.checkAgrees(${quote(label)}, ${optional(field.name)}, ${spellConstant(type, value)}, ${why});`,
    putConstant(scope, type, IN_FUNCTION.plus(field.offset), label, value),
    checkRanges(record, field),
  ];
}

function writeGiven(scope: ModuleScope, record: RecordModel, field: FixedField): Code {
  const { name, type, bits } = field;
  const place = IN_FUNCTION.plus(field.offset);
  const store = writeValue(scope, type, place, memberOf(record, field), `$${name}`);
  if (bits.length === 0 && !field.fill) return [`const $${name} = value.${name};`, store];
  const ranges = bits.map((range) => [
    `const $${range.name} = ${optional(range.name)};`,
    block(
      `if ($${range.name} !== undefined)`,
      storeBits(scope, type as IntType, range, place, memberOf(record, range).label, `$${range.name}`),
    ),
  ]);
  return [
    `const $${name} = ${optional(name)};`,
    `if ($${name} === undefined) {`,
    indent(zero(place, type.size), ranges),
    "} else {",
    indent(store, checkRanges(record, field)),
    "}",
  ];
}

function zeroPadding({ fields, size }: RecordModel): Code {
  let end = 0;
  const holes = fields
    .toSorted((one, other) => one.offset - other.offset)
    .map(({ offset, type }) => {
      const hole = zero(IN_FUNCTION.plus(end), offset - end);
      end = Math.max(end, offset + type.size);
      return hole;
    });
  return [holes, zero(IN_FUNCTION.plus(end), size - end)];
}

function countOf(record: RecordModel, field: VariableField, value: string): string {
  const measure = { string: "textLength", bytes: "bytesLength", array: "arrayLength" }[field.content.kind];
  return `$.${measure}(${quote(memberOf(record, field).label)}, ${value})`;
}

function totalSize(record: RecordModel, count: (field: VariableField) => string): string {
  const terms = [String(leastSize(record)), ...record.variableFields.map((each) => times(count(each), strideOf(each)))];
  return terms.length <= 2 ? terms.join(" + ") : lines("(", indent(terms.join(" +\n")), ")");
}

function writeCount(scope: ModuleScope, record: RecordModel, field: VariableField, place: Place): Code {
  const label = `the length of ${memberOf(record, field).label}`;
  const type = countType(field)!;
  return storeInteger(scope, { ...type, asNumber: true }, place, label, `${field.name}$length`);
}

function writeVariables(scope: ModuleScope, record: RecordModel): Code {
  const counts = countFields(record);
  const fields = record.variableFields.map((field, index): Code => {
    const { name, content, count } = field;
    const member = memberOf(record, field);
    const label = quote(member.label);
    const length = `${name}$length`;
    const place = new Place("data", "next", prefixSize(field));
    let counting: Code;
    if (count.kind === "prefix") counting = writeCount(scope, record, field, new Place("data", "next"));
    if (count.kind === "field") {
      const leader = record.variableFields[counts.get(count.field.name)!]!;
      const checked =
        leader === field
          ? `${quote(memberOf(record, count.field).label)}, ${optional(count.field.name)}, ${length}`
          : `${quote(`the length of ${member.label}`)}, ${length}, ${leader.name}$length`;
      counting = [
        `$.checkAgrees(${checked}, ${quote(`like the length of ${leader.name}`)});`,
        leader === field && writeCount(scope, record, field, IN_FUNCTION.plus(count.field.offset)),
      ];
    }
    return [
      counting,
      content.kind === "string" && `$.setText(${place}, ${length}, $${name});`,
      content.kind === "bytes" && `$.setBytes(${label}, ${place}, ${length}, $${name});`,
      content.kind === "array" &&
        `${writeArray(scope, content.element, member)}(${place}, $.elementsOf(${label}, $${name}, ${length}));`,
      index < record.variableFields.length - 1 &&
        `next += ${prefixSize(field) ? `${prefixSize(field)} + ` : ""}${times(length, strideOf(field))};`,
    ];
  });
  return [
    record.variableFields.map((field) => [
      `const $${field.name} = value.${field.name};`,
      `const ${field.name}$length = ${countOf(record, field, `$${field.name}`)};`,
    ]),
    `$.checkSameSize(${quote(record.name)}, end - at, ${totalSize(record, ({ name }) => `${name}$length`)});`,
    `${fields.length > 1 ? "let" : "const"} next = ${IN_FUNCTION.plus(record.size).at};`,
    fields,
  ];
}

function declareWriter(scope: ModuleScope, name: string, record: RecordModel, input: string, tag?: Tag): Statement {
  const given = { data: scope.global("DataView"), at: "number", value: input };
  if (record.packing === "union") {
    return declareFunction(name, given, "void", `$.writeOverlay(${scope.codec(record)}, data, at, value);`);
  }
  const counts = countFields(record);
  const fixed = record.fields.map((field): Code => {
    if (field.name === tag?.field) return writeFilled(scope, record, field, tag.value, quote("for this $type"));
    if (field.expect !== undefined) return writeFilled(scope, record, field, field.expect, AS_EXPECTED);
    return !counts.has(field.name) && writeGiven(scope, record, field);
  });
  return declareFunction(
    name,
    isFlat(record) ? given : { ...given, end: "number" },
    "void",
    `$.checkObject(${quote(record.name)}, value);`,
    leastSize(record) === 0 && isFlat(record) && "void [data, at];",
    fixed,
    zeroPadding(record),
    !isFlat(record) && writeVariables(scope, record),
  );
}

/** The name of a function of `data`, `at` and the value, and of `end` unless the record is flat. */
export function writeRecord(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$write`, (name) =>
    declareWriter(scope, name, record, scope.type(record, "Input")),
  );
}

export function caseInput(scope: ModuleScope, { tag }: UnionModel, record: RecordModel): string {
  const named = `${quote(record.name)}, ${scope.type(record, "Input")}`;
  return tag.in === "header" ? `$.Case<${named}>` : `$.CaseInput<${named}, ${quote(tag.field.name)}>`;
}

/** The same as `writeRecord`, but filling the tag in if the record holds it. */
export function writeCase(scope: ModuleScope, union: UnionModel, { record, value }: UnionModel["cases"][0]): string {
  const { tag } = union;
  if (tag.in === "header") return writeRecord(scope, record);
  return scope.helper(`${union.name}$${record.name}$write`, (name) =>
    declareWriter(scope, name, record, caseInput(scope, union, record), { field: tag.field.name, value }),
  );
}

/** For a record that is not flat: the name of a function from a value to its size. */
export function sizeOfRecord(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$sizeOf`, (name) => {
    const names = record.variableFields.map((field) => quote(field.name)).join(" | ");
    return declareFunction(
      name,
      { value: `${scope.global("Pick")}<${scope.type(record, "Input")}, ${names}>` },
      "number",
      `$.checkObject(${quote(record.name)}, value);`,
      `return ${totalSize(record, (field) => countOf(record, field, `value.${field.name}`))};`,
    );
  });
}
