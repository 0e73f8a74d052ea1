// A field in the schema's own keys, the same however the file spelled it. The canonical form stores these keys, and
// generated code shows them as one line beside each accessor.
import { nullValueOf, spellConstant, spellNumber } from "./constants.js";
import { isFixed, layersOf, valueLeafOf } from "./members.js";
import type { BitRange, Block, Constant, ConstantField, Content, FixedField, TailField, Type } from "./model.js";
import { spellAmount, spellCondition } from "./references.js";
import { spellType } from "./reprs.js";

/** In order. One whose value is undefined does not apply. */
export type Keys = Record<string, string | number | undefined>;

/** As `repr` has it. `outermost` goes before its own dimensions. */
export function spellRepr(type: Type, outermost = ""): string {
  if (isFixed(type) || type.kind === "varint") return spellType(type, outermost);
  if (type.kind === "sized") return spellRepr(type.inner);
  if (type.kind !== "sequence") return (type.kind === "nested" ? type.record : type.union).name + outermost;
  const { content, count } = type;
  if (count.kind === "terminator") return `cstring${outermost}`;
  if (count.kind !== "prefix") outermost += `[${count.kind === "amount" ? spellAmount(count.amount) : ""}]`;
  return content.kind === "array" ? spellRepr(content.element, outermost) : content.kind + outermost;
}

function textKeys({ encoding, pad }: Extract<Content, { kind: "string" }>, usualPad?: "nul"): Keys {
  return {
    pad: pad === usualPad ? undefined : pad,
    encoding: encoding?.replace(/[lb]e$/, ""),
    endian: encoding?.endsWith("be") ? "big" : undefined,
  };
}

/** The keys beside `repr` that say what a type's bytes are and mean. */
export function wireKeys(type: Type): Keys {
  const keys: Keys = { len_prefix: undefined };
  for (const layer of layersOf(type)) {
    if (layer.kind === "sized") keys.byte_length = spellAmount(layer.byteLength);
    else if (layer.kind === "nested") keys.block_length = layer.blockLength && spellAmount(layer.blockLength);
    else if (layer.kind === "choice") keys.tag = layer.tag?.name;
    else if (layer.kind === "varint") continue;
    else if (layer.count.kind === "prefix") keys.len_prefix = spellType(layer.count.type);
    else if (layer.count.kind === "until") keys.until = layer.count.value;
  }
  const leaf = valueLeafOf(type);
  if (leaf.kind === "string") return { ...keys, ...textKeys(leaf, "nul") };
  if (!isFixed(leaf))
    return leaf.kind === "sequence" && leaf.content.kind === "string" ? { ...keys, ...textKeys(leaf.content) } : keys;
  const nullValue = nullValueOf(leaf);
  return {
    ...keys,
    decimals: leaf.kind === "int" ? leaf.decimals : undefined,
    null_value: nullValue === undefined ? undefined : spellNumber(nullValue),
    also_null: "alsoNull" in leaf ? `${leaf.alsoNull}` : undefined,
  };
}

/** The keys that say how a value is shown or reached. Two sides may differ in them. */
export function lookKeys(type: Type): Keys {
  const leaf = valueLeafOf(type);
  const atomic = "atomic" in leaf ? "true" : undefined;
  if (leaf.kind !== "int") return { as: "asTyped" in leaf ? "typed" : undefined, atomic };
  return { as: leaf.asFloat ? "float" : leaf.asNumber ? "number" : leaf.asTyped && "typed", time: leaf.time, atomic };
}

export const tailKeys = ({ align, condition }: Pick<TailField, "align" | "condition">): Keys => ({
  align: align > 1 ? align : undefined,
  if: condition && spellCondition(condition),
});

export const spellBlockLength = ({ length }: Block): string | undefined =>
  length === "rest" ? undefined : length === "outer" ? length : spellAmount(length);

export const spellRange = ({ low, high }: BitRange): string => (low === high ? `${low}` : `${low}-${high}`);

export const rangeKeys = (range: BitRange): Keys | string =>
  range.signed || range.enum
    ? { range: spellRange(range), signed: range.signed && "true", enum: range.enum?.name }
    : spellRange(range);

/** A `const`, `default` or `expect` as the schema has it. */
export function spellFieldValue(value: Constant, type: Type): string {
  const leaf = valueLeafOf(type);
  return isFixed(leaf) ? spellConstant(value, leaf) : `${value}`;
}

function show(value: Constant | undefined, type: Type): string | undefined {
  if (value === undefined) return undefined;
  if (typeof value === "string") return JSON.stringify(value);
  const leaf = valueLeafOf(type);
  if (typeof value === "number" || "decimals" in leaf || leaf.kind === "record") return spellFieldValue(value, type);
  return value > 0xffffn ? `0x${value.toString(16).toUpperCase()}` : `${value}`;
}

const given = (keys: Keys): [string, string | number][] =>
  Object.entries(keys).filter((entry): entry is [string, string | number] => entry[1] !== undefined);

const flow = (keys: Keys | string): string =>
  typeof keys === "string"
    ? keys
    : `{ ${given(keys)
        .map(([key, value]) => `${key}: ${value}`)
        .join(", ")} }`;

type AnyField = Pick<TailField, "name" | "type"> &
  Partial<
    Pick<FixedField, "expect" | "default" | "fill" | "bits" | "checksum" | "cap" | "when"> &
      Pick<ConstantField, "value">
  >;

export function declare({ name, type, bits = [], ...field }: AnyField, placement: Keys = {}): string {
  const keys: Keys = {
    ...placement,
    ...(field.when && { if: spellCondition(field.when) }),
    ...wireKeys(type),
    ...lookKeys(type),
    expect: show(field.expect, type),
    const: show(field.value, type),
    default: show(field.default, type),
    fill: field.fill,
    checksum: field.checksum,
    cap: show(field.cap, type),
    bits: bits.length > 0 ? flow(Object.fromEntries(bits.map((bit) => [bit.name, flow(rangeKeys(bit))]))) : undefined,
  };
  const repr = spellRepr(type);
  if (given(keys).every(([key]) => key === "at"))
    return `${name}: ${repr}${keys.at === undefined ? "" : `,at=${keys.at}`}`;
  return `${name}: ${flow({ repr: repr.includes("[") ? `"${repr}"` : repr, ...keys })}`;
}
