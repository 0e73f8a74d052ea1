// A field as one line of schema, the same however the file spelled it. Generated code shows it beside each accessor.
import type { FixedField, FixedType, VariableField } from "./model.js";
import { spellRange } from "./read-bits.js";
import { innermost, spellType } from "./reprs.js";

type Options = Record<string, string | number | undefined>;

function typeOptions(type: FixedType): Options {
  const leaf = innermost(type);
  return {
    pad: leaf.kind === "string" && leaf.pad === "space" ? "space" : undefined,
    as: leaf.kind === "int" && leaf.asNumber ? "number" : undefined,
  };
}

function declare(name: string, repr: string, options: Options): string {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  if (given.every(([key]) => key === "at")) return `${name}: ${repr}${given.length ? `,at=${options.at}` : ""}`;
  const pairs = given.map(([key, value]) => `${key}: ${value}`).join(", ");
  return `${name}: { repr: ${repr.includes("[") ? `"${repr}"` : repr}, ${pairs} }`;
}

function spellConstant(value: bigint | string): string {
  if (typeof value === "string") return JSON.stringify(value);
  return value > 0xffffn ? `0x${value.toString(16).toUpperCase()}` : `${value}`;
}

export function declareFixed(
  { name, type, expect, bits, fill }: Omit<FixedField, "declaration" | "offset">,
  placement: { at: string | number | undefined; align: number | undefined },
): string {
  return declare(name, spellType(type), {
    ...placement,
    ...typeOptions(type),
    expect: expect === undefined ? undefined : spellConstant(expect),
    fill,
    bits: bits.length ? `{ ${bits.map((range) => `${range.name}: ${spellRange(range)}`).join(", ")} }` : undefined,
  });
}

/** With `[n]` or `[]`, unless it has a prefix. */
export function spellVariable({ content, count }: Pick<VariableField, "content" | "count">): string {
  const dimension = count.kind === "prefix" ? "" : `[${count.kind === "field" ? count.field.name : ""}]`;
  return content.kind === "array" ? spellType(content.element, dimension) : content.kind + dimension;
}

export function declareVariable(field: Omit<VariableField, "declaration">): string {
  return declare(field.name, spellVariable(field), {
    len_prefix: field.count.kind === "prefix" ? spellType(field.count.type) : undefined,
    ...(field.content.kind === "array" && typeOptions(field.content.element)),
  });
}
