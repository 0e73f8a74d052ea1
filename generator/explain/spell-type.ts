// Types and values as `explain`, `diff` and `inspect` show them.
import { lookKeys, spellBlockLength, spellFieldValue, spellRepr, tailKeys, wireKeys } from "../model/declaration.js";
import type {
  Constant,
  ConstantField,
  Count,
  FixedField,
  FixedType,
  RecordModel,
  TagRange,
  TailField,
  Type,
} from "../model/model.js";
import { spellAmount, spellCondition } from "../model/references.js";
import { spellType, storedAs } from "../model/reprs.js";
import { given, type Settings } from "./settings.js";

export type AnyField = FixedField | TailField | ConstantField;

/** Of the outermost sequence, if the field is one. */
function countOf(type: Type): Count | undefined {
  if (type.kind === "sized") return countOf(type.inner);
  return type.kind === "sequence" ? type.count : undefined;
}

/** A field's type without its count, which `spellCount` gives: `u32_le`, `string[4][8]`, `Level[]`. */
export function spellFieldType(type: Type): string {
  if (type.kind === "sized") return spellFieldType(type.inner);
  if (type.kind !== "sequence" || type.count.kind === "terminator") return spellRepr(type);
  return type.content.kind === "array" ? spellRepr(type.content.element, "[]") : `${type.content.kind}[]`;
}

/** Where a field's count comes from. */
export function spellCount(type: Type): string | undefined {
  const count = countOf(type);
  if (count?.kind === "prefix") return `${spellType(count.type)} prefix`;
  if (count?.kind === "until") return `until ${count.value}`;
  if (count?.kind !== "amount") return count && (count.kind === "rest" ? "the rest" : "up to a NUL");
  const { amount } = count;
  return typeof amount !== "number" && amount.scale === 1 && amount.addend === 0
    ? `field ${amount.reference.name}`
    : spellAmount(amount);
}

/** An `expect` value. Large ones are magic numbers, which people know in hex. */
export function spellConstant(value: bigint | string): string {
  if (typeof value === "string") return JSON.stringify(value);
  return value > 0xffff ? `0x${value.toString(16).toUpperCase()}` : String(value);
}

function spellGiven(value: Constant | undefined, type: Type): string | undefined {
  if (value === undefined) return undefined;
  return typeof value === "string" ? JSON.stringify(value) : spellFieldValue(value, type);
}

/** A field's keys, but for its type, count, offset, `expect`, `fill` and `bits`. */
export function fieldSettings(field: AnyField): Settings {
  return given({
    ...("align" in field && tailKeys(field)),
    ...wireKeys(field.type),
    ...("when" in field && { if: spellCondition(field.when) }),
    len_prefix: undefined,
    until: undefined,
    checksum: "checksum" in field ? field.checksum : undefined,
    cap: "cap" in field ? `${field.cap}` : undefined,
    ...lookKeys(field.type),
    ...("value" in field
      ? { const: spellGiven(field.value, field.type) }
      : { default: spellGiven(field.default, field.type) }),
  });
}

/** What a record says of its own size on the wire. */
export function recordSettings({ byteLength, block, endAlign, alignsFromOuter }: RecordModel): Settings {
  // A record that may be shorter than its fields has its `byte_length` for a block.
  const length = block && block.length !== byteLength ? spellBlockLength(block) : undefined;
  return given({
    byte_length: byteLength && spellAmount(byteLength),
    block_length: length,
    min_block_length: block?.least,
    truncated: block?.cut === "zeros" ? "zeros" : undefined,
    align_from: alignsFromOuter && "outer",
    align: endAlign > 1 ? endAlign : undefined,
  });
}

/** An enum's or a tag's value: a character if that is what it is, and a decimal string if a number cannot hold it. */
export function jsonValue(value: bigint, type: FixedType | undefined): number | string {
  if (type && storedAs(type).kind === "char") return String.fromCharCode(Number(value));
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

export const spellValue = (value: bigint, type: FixedType | undefined): string =>
  JSON.stringify(jsonValue(value, type));

/** All the tags of one case, as in `0, 32-35`. */
export function spellCaseTags(tags: readonly TagRange[], type: FixedType | undefined): string {
  const spell = ({ low, high, text }: TagRange): string =>
    text === undefined ? [...new Set([low, high])].map((end) => spellValue(end, type)).join("-") : JSON.stringify(text);
  return tags.map(spell).join(", ");
}
