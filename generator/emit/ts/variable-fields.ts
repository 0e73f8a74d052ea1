// Describes a record's variable-length fields to the runtime, which finds and resizes them.
import type { IntType, RecordModel, VariableField } from "../../model/model.js";
import { constantsIn } from "./constants.js";
import type { ModuleScope } from "./module-scope.js";
import { array, literal, object, quote } from "./syntax.js";
import { contentType } from "./value-types.js";

export const isFlat = (record: RecordModel): boolean => record.variableFields.length === 0;

export const strideOf = ({ content }: VariableField): number => (content.kind === "array" ? content.element.size : 1);

export const prefixSize = ({ count }: VariableField): number => (count.kind === "prefix" ? count.type.size : 0);

/** The record's size when all its variable fields are empty. */
export const leastSize = (record: RecordModel): number =>
  record.variableFields.reduce((size, field) => size + prefixSize(field), record.size);

/** For each fixed field that holds a count, by name: the index of the first variable field that it counts. */
export function countFields(record: RecordModel): Map<string, number> {
  const counts = new Map<string, number>();
  record.variableFields.forEach(({ count }, index) => {
    if (count.kind === "field" && !counts.has(count.field.name)) counts.set(count.field.name, index);
  });
  return counts;
}

export function countType({ count }: VariableField): IntType | undefined {
  return count.kind === "prefix" ? count.type : count.kind === "field" ? (count.field.type as IntType) : undefined;
}

function describe(scope: ModuleScope, field: VariableField): string {
  const type = countType(field);
  const constants = constantsIn(contentType(field));
  const count = type && {
    size: type.size,
    signed: type.signed || undefined,
    bigEndian: (type.size > 1 && type.endian === "big") || undefined,
    at: field.count.kind === "field" ? field.count.field.offset : undefined,
  };
  return object([
    `name: ${quote(field.name)}`,
    `stride: ${strideOf(field)}`,
    count && `count: ${literal(count)}`,
    constants && `constants: ${scope.codec(constants)}`,
  ]);
}

/** The name of the record's `VariableFields`. */
export function variableFields(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$variable`, (name) => {
    const specs = array(record.variableFields.map((field) => describe(scope, field)));
    return `const ${name} = new $.VariableFields(${quote(record.name)}, ${record.size}, ${specs});`;
  });
}
