// Constants as they lie in memory.
import { firstMemberOf } from "./members.js";
import type { Constant, Encoding, FixedType, FloatType, RecordType } from "./model.js";
import { innermost, spellType, storedAs } from "./reprs.js";

export function encodeText(text: string, encoding?: Encoding): Buffer {
  if (encoding === "utf16be") return Buffer.from(text, "utf16le").swap16();
  if (encoding !== "utf32le" && encoding !== "utf32be") return Buffer.from(text, encoding);
  const bytes = Buffer.from(Uint32Array.from(text, (character) => character.codePointAt(0)!).buffer);
  return encoding === "utf32be" ? bytes.swap32() : bytes;
}

const halfExponent = (magnitude: number): number => Math.max(-14, Math.floor(Math.log2(magnitude)));

/** The nearest float of that size, with ties to even. */
export function roundFloat(value: number, size: FloatType["size"]): number {
  if (size !== 2) return size === 4 ? Math.fround(value) : value;
  if (!Number.isFinite(value)) return value;
  const step = 2 ** (halfExponent(Math.abs(value)) - 10);
  // A double of this size has no fraction, so adding it rounds as the processor does.
  const magnitude = (Math.abs(value) / step + 2 ** 52 - 2 ** 52) * step;
  return Math.sign(value) * (magnitude > 65504 ? Infinity : magnitude);
}

function floatBits(value: number, size: FloatType["size"]): bigint {
  if (size === 8) return new BigUint64Array(Float64Array.of(value).buffer)[0]!;
  if (size === 4) return BigInt(new Uint32Array(Float32Array.of(value).buffer)[0]!);
  if (Number.isNaN(value)) return 0x7e00n;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const exponent = halfExponent(Math.abs(value));
  const rest = Number.isFinite(value) ? (exponent + 14) * 1024 + Math.abs(value) * 2 ** (10 - exponent) : 0x7c00;
  return BigInt(sign + rest);
}

/** Each member has its default or its null. One with neither has the first member's value, if it has that one's repr. */
function nullBytes(whole: RecordType, value: Constant): Buffer {
  const first = firstMemberOf(whole);
  const bytesOf = (type: FixedType, given?: Constant): Buffer => {
    const leaf = innermost(type);
    const own = given ?? ("nullValue" in leaf ? leaf.nullValue : undefined);
    const start = own ?? (spellType(leaf) === spellType(first.type) ? value : undefined);
    if (start !== undefined) return storedBytes(type, start);
    return leaf.kind === "record" ? Buffer.alloc(type.size, membersOf(leaf)) : Buffer.alloc(type.size);
  };
  const membersOf = ({ size, record }: RecordType): Buffer => {
    const bytes = Buffer.alloc(size);
    for (const field of record.fields)
      if (!field.overlaps) bytesOf(field.type, field.default).copy(bytes, field.offset);
    return bytes;
  };
  const bytes = membersOf(whole);
  storedBytes(first.type, value).copy(bytes, first.offset);
  return bytes;
}

/** All the bytes of a field that holds the value. An array holds it in each element, and a record's is its null. */
export function storedBytes(type: FixedType, value: Constant): Buffer {
  if (type.kind === "array") return Buffer.alloc(type.size, storedBytes(type.element, value));
  if (type.kind === "bytes") return Buffer.alloc(type.size, Number(value));
  if (type.kind === "record") return nullBytes(type, value);
  if (type.kind === "string") {
    const bytes = Buffer.alloc(type.size, encodeText(type.pad === "space" ? " " : "\0", type.encoding));
    encodeText(value as string, type.encoding).copy(bytes);
    return bytes;
  }
  const stored = storedAs(type);
  const bits =
    stored.kind === "float"
      ? floatBits(value as number, stored.size)
      : BigInt(typeof value === "string" ? value.charCodeAt(0) : value);
  const bytes = Buffer.from(
    Array.from({ length: type.size }, (_, index) => Number((bits >> BigInt(8 * index)) & 0xffn)),
  );
  return "endian" in stored && stored.endian === "big" ? bytes.reverse() : bytes;
}

export function varintBytes(value: bigint, signed: boolean): Buffer {
  const low = Number(value & 0x7fn);
  const isLast = (signed ? BigInt.asIntN(7, value) : BigInt(low)) === value;
  return isLast ? Buffer.of(low) : Buffer.concat([Buffer.of(low | 0x80), varintBytes(value >> 7n, signed)]);
}
