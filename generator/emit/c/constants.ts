// The values that a schema gives to fields: `expect`, `default` and `const`. They are stored at any alignment.
import { isFixed } from "../../model/members.js";
import type { Constant, Field, FixedType, RecordModel, TailField } from "../../model/model.js";
import { innermost } from "../../model/reprs.js";
import { storedBytes } from "../../model/stored-bytes.js";
import { type Code, lines, paragraphs, plus } from "../shared/code.js";
import { fieldFactsOf } from "../shared/field-facts.js";
import { integerIn } from "../shared/scalars.js";
import {
  checksumsOf,
  exclusiveFieldsOf,
  hasConstants,
  hasDefaults,
  initialOf,
  needsSealing,
  paddingOf,
  recordIn,
} from "../shared/struct-shape.js";
import { heldIn } from "../shared/type-shape.js";
import { docLines } from "../shared/user-text.js";
import type { Names } from "./names.js";
import type { Struct } from "./struct.js";
import { block, docComment, inlineFunction } from "./syntax.js";
import {
  bytesLiteral,
  countedLiteral,
  floatLiteral,
  formatOf,
  literal,
  paddedSize,
  textLiteral,
  typedLiteral,
} from "./types.js";

/** Runs a statement on each innermost element of the field at `start`. */
function forEachLeaf(type: FixedType, start: string, statement: (at: string) => string): Code {
  const { size } = innermost(type);
  if (size === type.size) return statement(start);
  return block(`for (size_t offset = 0; offset < ${type.size}; offset += ${size})`, statement(`${start} + offset`));
}

export const asWord = (type: FixedType, value: Constant): string =>
  `(layoutgen_word)${literal(type, integerIn(value))}`;

export function storeConstant(type: FixedType, value: Constant, at: string): string {
  if (type.kind === "bytes") return `memset(${at}, ${value}, ${type.size});`;
  if (type.kind === "record") return `memcpy(${at}, ${bytesLiteral(storedBytes(type, value))});`;
  if (type.kind === "float") return `layoutgen_store_float(${at}, ${formatOf(type)}, ${floatLiteral(Number(value))});`;
  if (type.kind !== "string") return `layoutgen_store(${at}, ${formatOf(type)}, ${asWord(type, value)});`;
  if (type.encoding) return `layoutgen_store_encoded(${at}, ${paddedSize(type)}, ${textLiteral(`${value}`)});`;
  return `layoutgen_store_text(${at}, ${paddedSize(type)}, ${countedLiteral(`${value}`)});`;
}

export function holdsConstant(type: FixedType, value: Constant, at: string): string {
  if (type.kind !== "string") {
    const comparison = type.kind === "bool" && value === 1n ? "!= 0" : `== ${asWord(type, value)}`;
    return `layoutgen_load(${at}, ${formatOf(type)}) ${comparison}`;
  }
  if (!type.encoding) return `layoutgen_holds_text(${at}, ${paddedSize(type)}, ${countedLiteral(`${value}`)})`;
  return `layoutgen_is_same_text(layoutgen_load_encoded(${at}, ${paddedSize(type)}), ${textLiteral(`${value}`)})`;
}

function emitSeal(record: RecordModel, names: Names): Code {
  const fields = exclusiveFieldsOf(record).map(({ type, expect, offset, cap }) => {
    const nested = recordIn(type, needsSealing);
    if (cap !== undefined) {
      return `if (layoutgen_load(${plus("at", offset)}, ${formatOf(type)}) > ${asWord(type, cap)}) ${storeConstant(type, cap, plus("at", offset))}`;
    }
    if (nested) return forEachLeaf(type, plus("at", offset), (each) => `${names.of(nested, "seal")}(${each});`);
    return expect !== undefined && storeConstant(type, expect, plus("at", offset));
  });
  const padding = paddingOf(record).map(({ offset, size }) => `memset(${plus("at", offset)}, 0, ${size});`);
  const sums = checksumsOf(record).map(
    ({ type, offset, checksum }) =>
      `layoutgen_store(${plus("at", offset)}, ${formatOf(type)}, layoutgen_${checksum}(at, ${offset}));`,
  );
  return [
    docComment(["Writes the constants and checksums and zeroes the padding, as encoding does."]),
    inlineFunction(
      "void",
      names.of(record, "seal"),
      ["void *bytes"],
      ["uint8_t *at = (uint8_t *)bytes;", fields, padding, sums],
    ),
  ];
}

function emitCheck(record: RecordModel, names: Names): Code {
  const fields = exclusiveFieldsOf(record).map(({ type, expect, offset }) => {
    const nested = recordIn(type, hasConstants);
    const check = nested && names.of(nested, "has_constants");
    if (check) return forEachLeaf(type, plus("at", offset), (each) => `if (!${check}(${each})) return false;`);
    return expect !== undefined && `if (!(${holdsConstant(type, expect, plus("at", offset))})) return false;`;
  });
  const sums = checksumsOf(record).map(({ type, offset, checksum }) => {
    return `if (layoutgen_load(${plus("at", offset)}, ${formatOf(type)}) != layoutgen_${checksum}(at, ${offset})) return false;`;
  });
  const body = ["const uint8_t *at = (const uint8_t *)bytes;", fields, sums, "return true;"];
  return inlineFunction("bool", names.of(record, "has_constants"), ["const void *bytes"], body);
}

function emitInit({ record, members, flags }: Struct, names: Names): Code {
  function initFixed(field: Field, type: FixedType): Code {
    const at = `(uint8_t *)&record->${members.get(field)}`;
    const nested = recordIn(type, hasDefaults);
    const value = initialOf(field);
    if (!nested || value !== undefined) {
      return value !== undefined && forEachLeaf(type, at, (each) => storeConstant(innermost(type), value, each));
    }
    // The member may not be aligned for its record.
    const copy = forEachLeaf(type, at, (each) => `memcpy(${each}, &nested, ${nested.size});`);
    return block("", [`${names.of(nested)} nested;`, `${names.of(nested, "init")}(&nested);`, copy]);
  }

  function initTail(field: TailField): Code {
    const [type, member] = [heldIn(field.type), `record->${members.get(field)}`];
    if (isFixed(type)) return initFixed(field, type);
    if (type.kind === "varint")
      return field.default !== undefined && `${member} = ${typedLiteral(type.value, field.default, names)};`;
    if (type.kind === "nested") return `${names.of(type.record, "init")}(&${member});`;
    if (type.kind !== "sequence" || type.content.kind !== "string" || field.default === undefined) return [];
    const text = textLiteral(`${field.default}`);
    return `${member} = ${type.content.encoding ? text : `layoutgen_as_string(${text})`};`;
  }

  const body = lines([
    exclusiveFieldsOf(record).map((field) => initFixed(field, field.type)),
    hasConstants(record) && sealCall(record, "record", names),
    record.fields.map((field) => flags.has(field) && `record->${flags.get(field)} = true;`),
    record.tail.map(initTail),
  ]);
  return [
    body && docComment(["Zero, but for the constants, the defaults and the nulls."]),
    inlineFunction(
      "void",
      names.of(record, "init"),
      [`${names.of(record)} *record`],
      ["memset(record, 0, sizeof *record);", body],
    ),
  ];
}

export function emitConstants(struct: Struct, names: Names): Code {
  const { record } = struct;
  return paragraphs([
    fieldFactsOf(record).map((fact) => [
      docComment(docLines(fact)),
      `#define ${names.another(record, fact.name)} ${typedLiteral(fact.type, fact.value, names)}`,
    ]),
    needsSealing(record) && emitSeal(record, names),
    hasConstants(record) && emitCheck(record, names),
    emitInit(struct, names),
  ]);
}

export const sealCall = (record: RecordModel, bytes: string, names: Names): Code =>
  needsSealing(record) && `${names.of(record, "seal")}(${bytes});`;

export const constantsCheck = (record: RecordModel, names: Names): Code =>
  hasConstants(record) && `if (!${names.of(record, "has_constants")}(bytes)) return LAYOUTGEN_LAYOUT_MISMATCH;`;
