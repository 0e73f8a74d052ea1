// The functions that make plain objects of bytes.
import type { BitRange, FixedField, FixedType, IntType, RecordModel, VariableField } from "../../model/model.js";
import { loadBits } from "./bit-ranges.js";
import { elementOf, type Member, memberOf } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { IN_FUNCTION, Place } from "./place.js";
import { isScalar, loadScalar } from "./scalars.js";
import { block, declareFunction, object, plus, times } from "./syntax.js";
import { valueType } from "./value-types.js";
import { isFlat, prefixSize, strideOf, variableFields } from "./variable-fields.js";

function readValue(scope: ModuleScope, type: FixedType, place: Place, member: Member): string {
  if (isScalar(type)) return loadScalar(scope, type, place, member.label);
  if (type.kind === "bytes") return `$.getBytes(${place}, ${type.size})`;
  if (type.kind === "record") return `${readRecord(scope, type.record)}(${place})`;
  return `${readArray(scope, type.element, member)}(${place}, ${type.length})`;
}

function readArray(scope: ModuleScope, element: FixedType, member: Member): string {
  return scope.helper(`${member.stem}$read`, (name) => {
    const type = `${valueType(scope, element, "")}[]`;
    const place = new Place("data", `at + ${times("index", element.size)}`);
    return declareFunction(
      name,
      { data: scope.global("DataView"), at: "number", length: "number" },
      type,
      `const elements: ${type} = [];`,
      block(
        "for (let index = 0; index < length; index++)",
        `elements.push(${readValue(scope, element, place, elementOf(member))});`,
      ),
      "return elements;",
    );
  });
}

function readVariable(scope: ModuleScope, record: RecordModel, field: VariableField): string {
  const { content, name } = field;
  const range = `data, ${name}$at, ${name}$length`;
  if (content.kind === "array") return `${readArray(scope, content.element, memberOf(record, field))}(${range})`;
  return content.kind === "string" ? `$.getText(${range})` : `$.getBytes(${range})`;
}

function locateVariables(scope: ModuleScope, record: RecordModel): string[] {
  return record.variableFields.flatMap((field, index) => {
    const before = record.variableFields[index - 1];
    const start = before
      ? plus(`${before.name}$at + ${times(`${before.name}$length`, strideOf(before))}`, prefixSize(field))
      : plus("at", record.size + prefixSize(field));
    const count = `${variableFields(scope, record)}.count(data, at, end, ${index}, ${field.name}$at)`;
    return [`const ${field.name}$at = ${start};`, `const ${field.name}$length = ${count};`];
  });
}

/** The name of a function of `data` and `at`, and of `end` unless the record is flat. */
export function readRecord(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$read`, (name) => {
    const readBits = ({ type, offset }: FixedField, range: BitRange): string =>
      `${range.name}: ${loadBits(type as IntType, range, IN_FUNCTION.plus(offset))}`;
    const fixed = record.fields.flatMap((field) => [
      `${field.name}: ${readValue(scope, field.type, IN_FUNCTION.plus(field.offset), memberOf(record, field))}`,
      ...field.bits.map((range) => readBits(field, range)),
    ]);
    const variable = record.variableFields.map((field) => `${field.name}: ${readVariable(scope, record, field)}`);
    return declareFunction(
      name,
      { data: scope.global("DataView"), at: "number", ...(!isFlat(record) && { end: "number" }) },
      scope.type(record),
      fixed.length + variable.length === 0 && "void [data, at];",
      locateVariables(scope, record),
      `return ${object([...fixed, ...variable])};`,
    );
  });
}
