// Filling in and checking the `expect` fields of a record's fixed part, which is at the start of `bytes`.
import type { FixedField, RecordModel } from "../../model/model.js";
import type { Code } from "../shared/code.js";
import { expectedValue } from "../shared/scalars.js";
import { hasConstants, needsSealing, paddingOf, recordIn } from "../shared/struct-shape.js";
import type { TypeNames } from "./names.js";
import { stringLiteral } from "./syntax.js";
import { isWrapped, storedType, valueLiteral } from "./types.js";

export const span = (offset: number, size: number): string => `bytes[${offset}..${offset + size}]`;

function constantOf(field: FixedField, names: TypeNames): string {
  const { type, expect } = field;
  const construct = (value: string): string => `${storedType(type, names).replace("<", "::<")}::new(${value})`;
  if (type.kind === "string") return construct(stringLiteral(`${expect}`));
  if (type.kind === "bool") return construct(`${expect === 1n}`);
  const value = valueLiteral(type, expectedValue(field), names);
  if (isWrapped(type)) return construct(value);
  return /^-?\d/.test(value) ? `${value}_${storedType(type, names)}` : value;
}

const placedFields = (record: RecordModel): readonly FixedField[] => (record.packing === "union" ? [] : record.fields);

export function sealStatements(record: RecordModel, names: TypeNames): Code {
  const seal = (field: FixedField): Code => {
    const nested = recordIn(field.type, needsSealing);
    if (nested) return `records::seal_each::<${names.get(nested)}>(&mut ${span(field.offset, field.type.size)});`;
    return field.expect !== undefined && `records::store(bytes, ${field.offset}, &${constantOf(field, names)});`;
  };
  return [
    placedFields(record).map(seal),
    paddingOf(record).map(({ offset, size }) => `${span(offset, size)}.fill(0);`),
  ];
}

export function checkStatements(record: RecordModel, names: TypeNames): Code {
  return placedFields(record).map((field) => {
    const nested = recordIn(field.type, hasConstants);
    if (nested) return `records::check_each::<${names.get(nested)}>(&${span(field.offset, field.type.size)})?;`;
    if (field.expect === undefined) return [];
    return `records::check_constant("${record.name}.${field.name}", bytes, ${field.offset}, &${constantOf(field, names)})?;`;
  });
}
