// The values that a schema gives to fields, `expect` and `default`. A record's fixed part is at the start of `bytes`.
import { isFixed } from "../../model/members.js";
import type { Field, FixedField, FixedType, RecordModel } from "../../model/model.js";
import { innermost } from "../../model/reprs.js";
import type { Code } from "../shared/code.js";
import {
  carries,
  endOf,
  exclusiveFieldsOf,
  hasConstants,
  hasDefaults,
  initialOf,
  type Member,
  needsSealing,
  paddingOf,
  recordIn,
} from "../shared/struct-shape.js";
import { heldIn } from "../shared/type-shape.js";
import type { TypeNames } from "./names.js";
import { block, stringLiteral } from "./syntax.js";
import { storedLiteral } from "./types.js";

const span = (member: Member): string => `bytes[${member.offset}..${endOf(member)}]`;

/** What each innermost element of the field starts as, unless that is zero. */
function initialElement(field: Field, type: FixedType, names: TypeNames): string | undefined {
  const nested = recordIn(type, (record) => hasDefaults(record) || hasConstants(record));
  if (nested) return `<${names.get(nested)} as Default>::default()`;
  const value = field.expect ?? initialOf(field);
  return value === undefined ? undefined : storedLiteral(innermost(type), value, names);
}

export function initialValue(field: Field, names: TypeNames): string {
  const type = heldIn(field.type);
  if (!isFixed(type))
    return field.default === undefined
      ? "Default::default()"
      : `records::Str::from(${stringLiteral(`${field.default}`)})`;
  const element = initialElement(field, type, names);
  if (element === undefined) return "records::zeroed()";
  return type.kind === "array" ? `records::repeated(&${element})` : element;
}

export const defaultStatements = (record: RecordModel, names: TypeNames): Code =>
  exclusiveFieldsOf(record)
    .filter((field) => carries("default", field))
    .map((field) => `records::store_each(&mut ${span(field)}, &${initialElement(field, field.type, names)});`);

/** `paddingIsZero` says that there is none to clear. */
export function sealStatements(record: RecordModel, names: TypeNames, paddingIsZero = false): Code {
  const seal = (field: FixedField): Code => {
    const { type, offset, expect } = field;
    const nested = recordIn(type, needsSealing);
    if (nested) return `records::seal_each::<${names.get(nested)}>(&mut ${span(field)});`;
    return expect !== undefined && `records::store(bytes, ${offset}, &${storedLiteral(type, expect, names)});`;
  };
  return [
    exclusiveFieldsOf(record).map(seal),
    !paddingIsZero && paddingOf(record).map((hole) => `${span(hole)}.fill(0);`),
  ];
}

export function checkStatements(record: RecordModel, names: TypeNames): Code {
  return exclusiveFieldsOf(record).map((field) => {
    const { name, type, offset, expect, optional } = field;
    const nested = recordIn(type, hasConstants);
    if (nested) {
      const check = `records::check_each::<${names.get(nested)}>(&${span(field)})?;`;
      return optional ? block(`if bytes.len() > ${endOf(field) - 1}`, check) : check;
    }
    return (
      expect !== undefined &&
      `records::check_constant("${record.name}.${name}", bytes, ${offset}, &${storedLiteral(type, expect, names)})?;`
    );
  });
}
