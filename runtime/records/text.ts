import { borrowDraft, copy, fill, returnDraft, windowOf } from "./memory.js";
import { describe, refuseRange, refuseType } from "./refusals.js";

export type Padding = "nul" | "space";

/** Up to this length, ASCII is quicker by hand than through the platform's codecs. */
const SHORT = 24;
const SPACE = 0x20;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const { fromCharCode } = String;

function getAscii(data: DataView, at: number, length: number): string | undefined {
  let text = "";
  let done = 0;
  for (; done + 4 <= length; done += 4) {
    const word = data.getInt32(at + done, true);
    if ((word & 0x80808080) !== 0) return undefined;
    text += fromCharCode(word & 0xff, (word >> 8) & 0xff, (word >> 16) & 0xff, word >> 24);
  }
  for (; done < length; done++) {
    const byte = data.getUint8(at + done);
    if (byte > 0x7f) return undefined;
    text += fromCharCode(byte);
  }
  return text;
}

/** Decodes UTF-8. Malformed bytes become U+FFFD. */
export function getText(data: DataView, at: number, length: number): string {
  const ascii = length <= SHORT ? getAscii(data, at, length) : undefined;
  if (ascii !== undefined) return ascii;
  // The decoder reads its input twice, so it must not see memory that another process can change.
  const draft = borrowDraft(length);
  copy(data, at, draft.data, 0, length);
  const text = decoder.decode(draft.bytes.subarray(0, length));
  returnDraft(draft);
  return text;
}

/** The length in UTF-8 of a value, which must be a string that UTF-8 can hold. */
export function textLength(field: string, value: unknown): number {
  if (typeof value !== "string") refuseType(field, "a string", value);
  let length = value.length;
  for (let index = 0; index < value.length; index++) {
    const unit = value.charCodeAt(index);
    if (unit < 0x80) continue;
    length += unit < 0x800 ? 1 : 2;
    if (unit >= 0xd800 && unit <= 0xdfff && value.codePointAt(index++)! <= 0xffff) {
      refuseRange(field, "text without half of a surrogate pair", describe(value));
    }
  }
  return length;
}

/** Writes a string whose `textLength` is `length`. */
export function setText(data: DataView, at: number, length: number, value: string): void {
  if (length === value.length && length <= 2 * SHORT) {
    for (let index = 0; index < length; index++) {
      const unit = value.charCodeAt(index);
      data.setUint8(at + index, unit);
    }
  } else {
    encoder.encodeInto(value, windowOf(data, at, length));
  }
}

export function getPaddedText(data: DataView, at: number, size: number, pad: Padding): string {
  let length = 0;
  if (pad === "nul") while (length < size && data.getUint8(at + length) !== 0) length++;
  else for (length = size; length > 0 && data.getUint8(at + length - 1) === SPACE;) length--;
  return getText(data, at, length);
}

/** Whether a field reads as `text`. It makes no string if that is ASCII. */
export function holdsText(data: DataView, at: number, size: number, pad: Padding, text: string): boolean {
  let index = 0;
  for (; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (unit > 0x7f) return getPaddedText(data, at, size, pad) === text;
    if (data.getUint8(at + index) !== unit) return false;
  }
  if (pad === "nul") return index === size || data.getUint8(at + index) === 0;
  while (index < size && data.getUint8(at + index) === SPACE) index++;
  return index === size;
}

export function setPaddedText(
  field: string,
  data: DataView,
  at: number,
  size: number,
  pad: Padding,
  value: string,
): void {
  const length = textLength(field, value);
  if (length > size) refuseRange(field, `at most ${size} bytes of UTF-8`, `${length} in ${describe(value)}`);
  if (pad === "nul" && value.includes("\0")) refuseRange(field, "text without a NUL, which ends it", describe(value));
  setText(data, at, length, value);
  fill(data, at + length, size - length, pad === "nul" ? 0 : SPACE);
}

export function setChar(field: string, data: DataView, at: number, value: unknown): void {
  if (typeof value !== "string") refuseType(field, "one ASCII character", value);
  const code = value.charCodeAt(0);
  if (value.length !== 1 || code > 0x7f) refuseRange(field, "one ASCII character", describe(value));
  data.setUint8(at, code);
}
