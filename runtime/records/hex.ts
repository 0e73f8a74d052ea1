import { refuseType } from "./refusals.js";

const DIGITS = new TextEncoder().encode("0123456789abcdef");
const decoder = new TextDecoder();

export function toHex(bytes: Uint8Array): string {
  const text = new Uint8Array(2 * bytes.length);
  for (let index = 0; index < bytes.length; index++) {
    text[2 * index] = DIGITS[bytes[index]! >> 4]!;
    text[2 * index + 1] = DIGITS[bytes[index]! & 15]!;
  }
  return decoder.decode(text);
}

export function fromHex(field: string, text: unknown): Uint8Array {
  if (typeof text !== "string" || text.length % 2 !== 0 || /[^\da-f]/i.test(text)) {
    refuseType(field, "a string with two hex digits for each byte", text);
  }
  return new Uint8Array(text.length / 2).map((_, index) => parseInt(text.slice(2 * index, 2 * index + 2), 16));
}
