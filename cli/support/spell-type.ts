import type { FixedType, VariableField } from "../../generator/model/model.js";

/** A type as a schema would spell it, with its byte order made explicit: `u32_le`, `string[4][8]`. */
export function spellType(type: FixedType, dimensions = ""): string {
  switch (type.kind) {
    case "int":
    case "float": {
      const letter = type.kind === "float" ? "f" : type.signed ? "i" : "u";
      const order = type.size === 1 ? "" : type.endian === "big" ? "_be" : "_le";
      return `${letter}${type.size * 8}${order}${dimensions}`;
    }
    case "bool":
    case "char":
      return type.kind + dimensions;
    case "string":
    case "bytes":
      return `${type.kind}${dimensions}[${type.size}]`;
    case "enum":
      return type.enum.name + dimensions;
    case "record":
      return type.record.name + dimensions;
    case "array":
      return spellType(type.element, `${dimensions}[${type.length}]`);
  }
}

export function spellVariableType({ content }: VariableField): string {
  return content.kind === "array" ? spellType(content.element, "[]") : `${content.kind}[]`;
}

/** Where a variable field's length comes from. */
export function spellCount({ count }: VariableField): string {
  if (count.kind === "prefix") return `${spellType(count.type)} prefix`;
  return count.kind === "field" ? `field ${count.field.name}` : "the rest";
}

/** An `expect` value. Large ones are magic numbers, which people know in hex. */
export function spellConstant(value: bigint | string): string {
  if (typeof value === "string") return JSON.stringify(value);
  return value > 0xffff ? `0x${value.toString(16).toUpperCase()}` : String(value);
}

/** An enum's or a tag's value: a character if that is what it is, and a decimal string if a number cannot hold it. */
export function jsonValue(value: bigint, type: FixedType | undefined): number | string {
  const repr = type?.kind === "enum" ? type.enum.repr : type;
  if (repr?.kind === "char") return String.fromCharCode(Number(value));
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

export const spellValue = (value: bigint, type: FixedType | undefined): string =>
  JSON.stringify(jsonValue(value, type));
