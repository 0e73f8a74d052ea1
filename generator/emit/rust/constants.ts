// The values that a schema gives to fields, `expect` and `default`. A record's fixed part is at the start of `bytes`.
import { isFixed } from "../../model/members.js";
import type { Field, FixedField, FixedType, RecordModel } from "../../model/model.js";
import { innermost } from "../../model/reprs.js";
import type { Code } from "../shared/code.js";
import {
  carries,
  checksumsOf,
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
import { storedLiteral, storedType, valueLiteral } from "./types.js";

const span = (member: Member): string => `bytes[${member.offset}..${endOf(member)}]`;

/** What each innermost element of the field starts as, unless that is zero. */
function initialElement(field: Field, type: FixedType, names: TypeNames): string | undefined {
  const nested = recordIn(type, (record) => hasDefaults(record) || hasConstants(record));
  const value = field.expect ?? initialOf(field);
  if (nested && value === undefined) return `<${names.get(nested)} as Default>::default()`;
  const leaf = innermost(type);
  const isZeros = value === "" && leaf.kind === "string" && leaf.pad !== "space";
  return value === undefined || isZeros ? undefined : storedLiteral(leaf, value, names);
}

export function initialValue(field: Field, names: TypeNames): string {
  const type = heldIn(field.type);
  if (type.kind === "varint" && field.default !== undefined) return valueLiteral(type.value, field.default, names);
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
    const { type, offset, expect, cap } = field;
    if (cap !== undefined) return `records::cap(bytes, ${offset}, ${storedLiteral(type, cap, names)});`;
    const nested = recordIn(type, needsSealing);
    if (nested) return `records::seal_each::<${names.get(nested)}>(&mut ${span(field)});`;
    return expect !== undefined && `records::store(bytes, ${offset}, &${storedLiteral(type, expect, names)});`;
  };
  return [
    exclusiveFieldsOf(record).map(seal),
    !paddingIsZero && paddingOf(record).map((hole) => `${span(hole)}.fill(0);`),
    checksumsOf(record).map(
      ({ type, offset, checksum }) =>
        `records::store_checksum::<${storedType(type, names)}>(bytes, ${offset}, records::${checksum});`,
    ),
  ];
}

/** `place` is the record's bytes, and the field's offset in them. */
export const checkChecksum = (
  record: RecordModel,
  { name, type, checksum }: Field,
  place: string,
  names: TypeNames,
): string =>
  `records::check_checksum::<${storedType(type as FixedType, names)}>("${record.name}.${name}", ${place}, records::${checksum})?;`;

export function checkStatements(record: RecordModel, names: TypeNames): Code {
  return exclusiveFieldsOf(record).map((field) => {
    const { name, type, offset, expect, optional } = field;
    if (field.checksum) return checkChecksum(record, field, `bytes, ${offset}`, names);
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
