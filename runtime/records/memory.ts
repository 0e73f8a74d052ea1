// Moving bytes between DataViews. A Uint8Array over lent memory never leaves the runtime.

/** Up to this length, a loop costs less than making a Uint8Array. */
const SHORT = 128;
/** Up to this length, a loop of 8-byte stores costs less than a call to `fill`. */
const SHORT_ZEROS = 256;
const DRAFT_SIZE = 8192;

/** Private memory, as both kinds of view. */
export interface Draft {
  readonly data: DataView;
  readonly bytes: Uint8Array<ArrayBuffer>;
}

function newDraft(size: number): Draft {
  const buffer = new ArrayBuffer(size);
  return { data: new DataView(buffer), bytes: new Uint8Array(buffer) };
}

let spare: Draft | undefined;

/** At least `size` bytes, not zeroed. One that is never given back, as after a throw, is simply replaced. */
export function borrowDraft(size: number): Draft {
  if (size > DRAFT_SIZE) return newDraft(size);
  const draft = spare ?? newDraft(DRAFT_SIZE);
  spare = undefined;
  return draft;
}

export function returnDraft(draft: Draft): void {
  if (draft.bytes.length === DRAFT_SIZE) spare = draft;
}

export function windowOf(data: DataView, at: number, length: number): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset + at, length);
}

/** Copies between ranges that do not overlap. */
export function copy(from: DataView, fromAt: number, to: DataView, toAt: number, length: number): void {
  if (length > SHORT) return windowOf(to, toAt, length).set(windowOf(from, fromAt, length));
  let done = 0;
  for (; done + 4 <= length; done += 4) to.setInt32(toAt + done, from.getInt32(fromAt + done, true), true);
  for (; done < length; done++) to.setUint8(toAt + done, from.getUint8(fromAt + done));
}

const hop = newDraft(SHORT);

/** Copies between ranges that may overlap. */
export function move(from: DataView, fromAt: number, to: DataView, toAt: number, length: number): void {
  if (length > SHORT) return copy(from, fromAt, to, toAt, length);
  copy(from, fromAt, hop.data, 0, length);
  copy(hop.data, 0, to, toAt, length);
}

export function moveArray(from: Uint8Array, to: DataView, at: number): void {
  if (from.length > SHORT) return windowOf(to, at, from.length).set(from);
  hop.bytes.set(from);
  copy(hop.data, 0, to, at, from.length);
}

/** A copy that owns its memory. */
export function getBytes(data: DataView, at: number, length: number): Uint8Array<ArrayBuffer> {
  if (length > SHORT) return windowOf(data, at, length).slice();
  copy(data, at, hop.data, 0, length);
  return hop.bytes.slice(0, length);
}

export function fill(data: DataView, at: number, length: number, byte: number): void {
  if (length > SHORT) {
    windowOf(data, at, length).fill(byte);
    return;
  }
  let done = 0;
  for (; done + 4 <= length; done += 4) data.setInt32(at + done, byte * 0x01010101, true);
  for (; done < length; done++) data.setUint8(at + done, byte);
}

/** Only for long ranges, whose DataViews are few and last: those of rings. */
const wholeWindows = new WeakMap<DataView, Uint8Array>();

/** The same as filling with 0, but it allocates nothing for each call. */
export function zero(data: DataView, at: number, length: number): void {
  if (length > SHORT_ZEROS && at + length <= 2 ** 31) {
    let bytes = wholeWindows.get(data);
    if (bytes === undefined || bytes.length < at + length) {
      wholeWindows.set(data, (bytes = windowOf(data, 0, Math.min(data.byteLength, 2 ** 31))));
    }
    bytes.fill(0, at, at + length);
    return;
  }
  let done = 0;
  for (; done + 8 <= length; done += 8) data.setFloat64(at + done, 0, true);
  for (; done < length; done++) data.setUint8(at + done, 0);
}

export function isBlank(data: DataView, at: number, size: number): boolean {
  for (let offset = 0; offset < size; offset++) if (data.getUint8(at + offset) !== 0) return false;
  return true;
}

/** Zeroes padding, and gives its end. */
export function zeroUpTo(data: DataView, at: number, end: number): number {
  fill(data, at, end - at, 0);
  return end;
}

export type Write<Value> = (data: DataView, at: number, value: Value) => void;

/** Lets `write` work on a draft first, so that a value which is refused, or which views the target, harms nothing. */
export function stage<Value>(data: DataView, at: number, size: number, write: Write<Value>, value: Value): void {
  const draft = borrowDraft(size);
  write(draft.data, 0, value);
  copy(draft.data, 0, data, at, size);
  returnDraft(draft);
}
