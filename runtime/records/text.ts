// Text fields. Lengths and sizes are in bytes, whatever the encoding.
import { decode, encode, encodedLength, type Encoding, getUnit, setUnit, unitSizeOf } from "./encodings.js";
import { borrowDraft, copy, fill, moveArray, returnDraft, windowOf } from "./memory.js";
import { outOfLine } from "./out-of-line.js";
import { describe, refuseRange, refuseShort, refuseType } from "./refusals.js";

export type { Encoding };
export type Padding = "nul" | "space" | "zeros";

/** Up to this length, ASCII is quicker by hand than through the platform's codecs. */
const BY_HAND = 64;
/** Up to this size, a field is handled as four words, of which the last may overlap the others. */
const SHORT = 16;
const NOT_ASCII = 0x80808080 | 0;
const SPACE = 0x20;

const encoder = /* @__PURE__ */ new TextEncoder();
const decoder = /* @__PURE__ */ new TextDecoder("utf-8", { ignoreBOM: true });

/** For each length, a list of arguments. One call makes a flat string, where joining pieces would leave work to do. */
const argumentLists: number[][] = [];

function getAscii(data: DataView, at: number, length: number): string | undefined {
  const codes = (argumentLists[length] ??= Array.from({ length }, () => 0));
  let seen = 0;
  let done = 0;
  for (; done + 4 <= length; done += 4) {
    const word = data.getInt32(at + done, true);
    seen |= word;
    codes[done] = word & 0xff;
    codes[done + 1] = (word >> 8) & 0xff;
    codes[done + 2] = (word >> 16) & 0xff;
    codes[done + 3] = word >>> 24;
  }
  for (; done < length; done++) seen |= codes[done] = data.getUint8(at + done);
  return (seen & NOT_ASCII) === 0 ? String.fromCharCode.apply(undefined, codes) : undefined;
}

function getUtf8(data: DataView, at: number, length: number): string {
  const ascii = length <= BY_HAND ? getAscii(data, at, length) : undefined;
  if (ascii !== undefined) return ascii;
  // The decoder reads its input twice, so it must not see memory that another process can change.
  const draft = borrowDraft(length);
  copy(data, at, draft.data, 0, length);
  const text = decoder.decode(draft.bytes.subarray(0, length));
  returnDraft(draft);
  return text;
}

/** What is malformed becomes U+FFFD. */
export function getText(data: DataView, at: number, length: number, encoding?: Encoding): string {
  if (encoding === undefined) return getUtf8(data, at, length);
  return (
    (encoding === "latin1" && length <= BY_HAND && getAscii(data, at, length)) || decode(data, at, length, encoding)
  );
}

const fillerOf = (pad: Padding): number => (pad === "space" ? SPACE : 0);

function unpaddedLength(data: DataView, at: number, size: number, pad: Padding, encoding?: Encoding): number {
  const unit = unitSizeOf(encoding);
  let length = 0;
  if (pad === "nul") while (length < size && getUnit(data, at + length, encoding) !== 0) length += unit;
  else for (length = size; length > 0 && getUnit(data, at + length - unit, encoding) === fillerOf(pad);) length -= unit;
  return length;
}

// Short fields are mostly symbols and codes, which repeat. An entry's key is all of a field's bytes, its size and its
// padding, and its string is made from that key, so a hit is right whatever the bytes are and whoever changes them.
const ENTRY_BITS = 10;
const KEY_WORDS = 5;
const keys = /* @__PURE__ */ new Int32Array(KEY_WORDS << ENTRY_BITS);
const strings = /* @__PURE__ */ Array.from({ length: 1 << ENTRY_BITS }, () => "");
const keyBytes = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(SHORT));

/** Added to the size in the shape of a Latin-1 field with `pad: zeros`, as SBE's arrays of `char` are. */
const ANY_BYTES = 32;

/** For 4 to `SHORT` bytes. `shape` is the size, negated if spaces pad it, or with `ANY_BYTES`. */
function getShortText(data: DataView, at: number, size: number, shape: number): string {
  const first = data.getInt32(at, true);
  const second = size > 8 ? data.getInt32(at + 4, true) : 0;
  const third = size > 12 ? data.getInt32(at + 8, true) : 0;
  const last = data.getInt32(at + size - 4, true);
  const mixed = Math.imul(Math.imul(first, 0x2c1b3c6d) ^ second, 0x297a2d39) ^ Math.imul(third, 0x1b873593) ^ last;
  const entry = Math.imul(mixed ^ (mixed >>> 15), 0x9e3779b1) >>> (32 - ENTRY_BITS);
  return isIn(entry, first, second, third, last, shape)
    ? strings[entry]!
    : onMiss(entry, first, second, third, last, shape);
}

function isIn(entry: number, first: number, second: number, third: number, last: number, shape: number): boolean {
  const key = KEY_WORDS * entry;
  const differs = (keys[key]! ^ first) | (keys[key + 1]! ^ second) | (keys[key + 2]! ^ third) | (keys[key + 3]! ^ last);
  return differs === 0 && keys[key + 4] === shape;
}

/** The same for 4 to 8 bytes, in code small enough to be inlined. */
export function getTwoWordText(data: DataView, at: number, size: number, shape: number): string {
  const first = data.getInt32(at, true);
  const last = data.getInt32(at + size - 4, true);
  const entry = Math.imul(Math.imul(first, 0x2c1b3c6d) ^ last, 0x297a2d39) >>> (32 - ENTRY_BITS);
  const key = KEY_WORDS * entry;
  const isHit = keys[key] === first && keys[key + 3] === last && keys[key + 4] === shape;
  return isHit ? strings[entry]! : onMiss(entry, first, 0, 0, last, shape);
}

/** What an entry held moves next door, so that two texts with one hash do not keep pushing each other out. */
function findOrMake(entry: number, first: number, second: number, third: number, last: number, shape: number): string {
  const neighbour = entry ^ 1;
  if (isIn(neighbour, first, second, third, last, shape)) return strings[neighbour]!;
  const size = Math.abs(shape) % ANY_BYTES;
  keyBytes.setInt32(0, first, true);
  keyBytes.setInt32(4, second, true);
  keyBytes.setInt32(8, third, true);
  keyBytes.setInt32(size - 4, last, true);
  const pad = shape > ANY_BYTES ? "zeros" : shape > 0 ? "nul" : "space";
  const text = getText(keyBytes, 0, unpaddedLength(keyBytes, 0, size, pad), pad === "zeros" ? "latin1" : undefined);
  const key = KEY_WORDS * entry;
  if (keys[key + 4] !== 0) {
    for (let word = 0; word < KEY_WORDS; word++) keys[KEY_WORDS * neighbour + word] = keys[key + word]!;
    strings[neighbour] = strings[entry]!;
  }
  keys[key] = first;
  keys[key + 1] = second;
  keys[key + 2] = third;
  keys[key + 3] = last;
  keys[key + 4] = shape;
  return (strings[entry] = text);
}

const onMiss = /* @__PURE__ */ outOfLine(findOrMake);

export function getPaddedText(data: DataView, at: number, size: number, pad: Padding, encoding?: Encoding): string {
  if (size >= 4 && size <= SHORT && encoding === (pad === "zeros" ? "latin1" : undefined)) {
    return getShortText(data, at, size, pad === "nul" ? size : pad === "space" ? -size : size + ANY_BYTES);
  }
  return getText(data, at, unpaddedLength(data, at, size, pad, encoding), encoding);
}

/** How many code units a `cstring` has before its NUL. */
export function terminatedCount(field: string, data: DataView, at: number, end: number, encoding?: Encoding): number {
  const unit = unitSizeOf(encoding);
  const size = end - at - ((end - at) % unit);
  const length = unpaddedLength(data, at, size, "nul", encoding);
  if (length >= size) refuseShort(`${field}, which ends in a NUL,`, length + unit, at, end);
  return length / unit;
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
  while (index < size && data.getUint8(at + index) === fillerOf(pad)) index++;
  return index === size;
}

/** A writer measures a text once for its room and again to write it, so the last one of a moderate length is kept. */
const measured = { text: "", length: 0 };
const LONGEST_KEPT = 4096;

/** The length of a value, which must be a string that the encoding can hold. */
export function textLength(field: string, value: unknown, encoding?: Encoding): number {
  if (typeof value !== "string") refuseType(field, "a string", value);
  if (encoding !== undefined) return encodedLength(field, value, encoding);
  return value === measured.text ? measured.length : utf8Length(field, value);
}

function utf8Length(field: string, text: string): number {
  let length = text.length;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (unit < 0x80) continue;
    length += unit < 0x800 ? 1 : 2;
    if (unit >= 0xd800 && unit <= 0xdfff && text.codePointAt(index++)! <= 0xffff) {
      refuseRange(field, "text without half of a surrogate pair", describe(text));
    }
  }
  if (length <= LONGEST_KEPT) {
    measured.text = text;
    measured.length = length;
  }
  return length;
}

/** Writes a string whose `textLength` is `length`. */
export function setText(data: DataView, at: number, length: number, value: string, encoding?: Encoding): void {
  if (encoding !== undefined) encode(data, at, value, encoding);
  else if (length === value.length && length <= BY_HAND) setAscii(data, at, value);
  else encoder.encodeInto(value, windowOf(data, at, length));
}

function setAscii(data: DataView, at: number, text: string): void {
  let done = 0;
  for (; done + 4 <= text.length; done += 4) {
    const low = text.charCodeAt(done) | (text.charCodeAt(done + 1) << 8);
    const word = low | (text.charCodeAt(done + 2) << 16) | (text.charCodeAt(done + 3) << 24);
    data.setInt32(at + done, word, true);
  }
  for (; done < text.length; done++) {
    const unit = text.charCodeAt(done);
    data.setUint8(at + done, unit);
  }
}

/** Four bytes of a padded text. A NUL, or what is not ASCII, sets a bit of `NOT_ASCII`. */
function wordOf(text: string, from: number, padding: number): number {
  let word = padding;
  for (let index = Math.min(from + 4, text.length) - 1; index >= from; index--) {
    const unit = text.charCodeAt(index);
    word = (word << 8) | (unit > 0 && unit < 0x80 ? unit : 0x80);
  }
  return word;
}

/** For 4 to `SHORT` bytes. False, with nothing written, unless the text is plain ASCII. */
function setShortText(data: DataView, at: number, size: number, padding: number, text: string): boolean {
  const first = wordOf(text, 0, padding);
  const second = size > 8 ? wordOf(text, 4, padding) : 0;
  const third = size > 12 ? wordOf(text, 8, padding) : 0;
  const last = wordOf(text, size - 4, padding);
  if (((first | second | third | last) & NOT_ASCII) !== 0) return false;
  data.setInt32(at, first, true);
  if (size > 8) data.setInt32(at + 4, second, true);
  if (size > 12) data.setInt32(at + 8, third, true);
  data.setInt32(at + size - 4, last, true);
  return true;
}

/** The same for 4 to 8 bytes, in code small enough to be inlined. `padding` is four bytes of it. */
export function setTwoWordText(data: DataView, at: number, size: number, padding: number, text: string): boolean {
  if (typeof text !== "string" || text.length > size) return false;
  let low = padding;
  let high = padding;
  let seen = 0;
  for (let index = text.length; index-- > 0;) {
    const unit = text.charCodeAt(index);
    seen |= unit | (unit - 1);
    high = (high << 8) | (low >>> 24);
    low = (low << 8) | unit;
  }
  if (seen >>> 7 !== 0) return false;
  // Below 8 bytes the words overlap, and the low one is stored over the high.
  data.setInt32(at + size - 4, high << (64 - 8 * size), true);
  data.setInt32(at, low, true);
  return true;
}

export function setPaddedText(
  field: string,
  data: DataView,
  at: number,
  size: number,
  pad: Padding,
  value: string,
  encoding?: Encoding,
): void {
  const isShort = size >= 4 && size <= SHORT && unitSizeOf(encoding) === 1 && typeof value === "string";
  if (isShort && value.length <= size && setShortText(data, at, size, pad === "space" ? 0x20202020 : 0, value)) return;
  setAnyPaddedText(field, data, at, size, pad, value, encoding);
}

/** With one byte for each U+FFFD, which reads as that again. So text that was read from a field always fits in it. */
function malformedAgain(text: string): Uint8Array | undefined {
  if (!text.includes("\ufffd")) return undefined;
  const parts = text.split("\ufffd").map((part) => [...encoder.encode(part), 0xff]);
  return Uint8Array.from(parts.flat().slice(0, -1));
}

const setAnyPaddedText: typeof setPaddedText = (field, data, at, size, pad, value, encoding) => {
  let length = textLength(field, value, encoding);
  const mended = length > size && encoding === undefined ? malformedAgain(value) : undefined;
  if (mended !== undefined && mended.length <= size) length = mended.length;
  if (length > size) {
    refuseRange(field, `at most ${size} bytes of ${encoding ?? "UTF-8"}`, `${length} in ${describe(value)}`);
  }
  if (pad === "nul" && value.includes("\0")) refuseRange(field, "text without a NUL, which ends it", describe(value));
  if (mended) moveArray(mended, data, at);
  else setText(data, at, length, value, encoding);
  if (pad !== "space" || encoding === undefined) return fill(data, at + length, size - length, fillerOf(pad));
  for (let done = length; done < size; done += unitSizeOf(encoding)) setUnit(data, at + done, SPACE, encoding);
};

export function setChar(field: string, data: DataView, at: number, value: unknown): void {
  if (typeof value !== "string") refuseType(field, "one character", value);
  const code = value.charCodeAt(0);
  if (value.length !== 1 || code > 0xff) refuseRange(field, "one character of Latin-1", describe(value));
  data.setUint8(at, code);
}
