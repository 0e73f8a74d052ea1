// Filling in and checking the `expect` fields of a record's fixed part. Both work on bytes at any alignment.
import type { FixedField, RecordModel, StringType } from "../../model/model.js";
import { paragraphs, type Code } from "../shared/code.js";
import { expectedValue } from "../shared/scalars.js";
import { hasConstants, needsSealing, paddingOf, recordIn } from "../shared/struct-shape.js";
import type { Names } from "./names.js";
import { block, docComment, inlineFunction, plus, stringLiteral } from "./syntax.js";
import { formatOf, literal, paddedSize } from "./types.js";

const textArguments = (type: StringType, text: string): string =>
  `${paddedSize(type)}, ${stringLiteral(text)}, ${Buffer.byteLength(text)}`;

/** Runs a statement on each record in `size` bytes from `start`. */
export function forEachRecord(
  record: RecordModel,
  start: string,
  size: string,
  statement: (at: string) => string,
): Code {
  if (size === `${record.size}`) return statement(start);
  return block(`for (size_t offset = 0; offset < ${size}; offset += ${record.size})`, statement(`${start} + offset`));
}

const asWord = (field: FixedField): string => `(layoutgen_word)${literal(field.type, expectedValue(field))}`;

function sealField(field: FixedField, names: Names): Code {
  const { type, expect } = field;
  const at = plus("at", field.offset);
  const nested = recordIn(type, needsSealing);
  if (nested) return forEachRecord(nested, at, `${type.size}`, (each) => `${names.of(nested, "seal")}(${each});`);
  if (expect === undefined) return [];
  if (type.kind === "string") return `layoutgen_store_text(${at}, ${textArguments(type, `${expect}`)});`;
  return `layoutgen_store(${at}, ${formatOf(type)}, ${asWord(field)});`;
}

function checkField(field: FixedField, names: Names): Code {
  const { type, expect } = field;
  const at = plus("at", field.offset);
  const nested = recordIn(type, hasConstants);
  if (nested) {
    const check = names.of(nested, "has_constants");
    return forEachRecord(nested, at, `${type.size}`, (each) => `if (!${check}(${each})) return false;`);
  }
  if (expect === undefined) return [];
  if (type.kind === "string")
    return `if (!layoutgen_holds_text(${at}, ${textArguments(type, `${expect}`)})) return false;`;
  const differs = type.kind === "bool" && expect === 1n ? "== 0" : `!= ${asWord(field)}`;
  return `if (layoutgen_load(${at}, ${formatOf(type)}) ${differs}) return false;`;
}

export function emitConstants(record: RecordModel, names: Names): Code {
  const fields = record.packing === "union" ? [] : record.fields;
  return paragraphs([
    needsSealing(record) && [
      docComment(["Writes the constants and zeroes the padding, as encoding does."]),
      inlineFunction(
        "void",
        names.of(record, "seal"),
        ["void *bytes"],
        [
          "uint8_t *at = (uint8_t *)bytes;",
          fields.map((field) => sealField(field, names)),
          paddingOf(record).map(({ offset, size }) => `memset(${plus("at", offset)}, 0, ${size});`),
        ],
      ),
    ],
    hasConstants(record) &&
      inlineFunction(
        "bool",
        names.of(record, "has_constants"),
        ["const void *bytes"],
        [
          "const uint8_t *at = (const uint8_t *)bytes;",
          fields.map((field) => checkField(field, names)),
          "return true;",
        ],
      ),
  ]);
}

export const sealCall = (record: RecordModel, bytes: string, names: Names): Code =>
  needsSealing(record) && `${names.of(record, "seal")}(${bytes});`;

export const constantsCheck = (record: RecordModel, names: Names): Code =>
  hasConstants(record) && `if (!${names.of(record, "has_constants")}(bytes)) return LAYOUTGEN_LAYOUT_MISMATCH;`;
