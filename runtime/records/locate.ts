// Turns the bytes that a caller passes into a lease and a range.
import { LayoutError } from "./layout-error.js";
import { Lease, NO_LEASE } from "./lease.js";
import { LentBytes } from "./lent.js";
import { move, moveArray } from "./memory.js";
import { describe, refuseBounds, refuseRange, refuseType } from "./refusals.js";

type Buffered = ArrayBufferView | ArrayBufferLike;

/** A `BytesView`. It is not named, because it builds on this file. */
interface Viewed extends LentBytes {
  readonly $writable: boolean;
  toBytes(): Uint8Array;
}

/** A `BytesEditor`. */
interface Edited extends Viewed {
  set(bytes: Bytes): number;
}

/** Whatever holds bytes: a `Buffer`, a typed array, a `DataView`, a buffer or a `BytesView`. */
export type Bytes = Buffered | Viewed;
/** Whatever holds bytes that can be written: the same as `Bytes`, with a `BytesEditor` in place of a `BytesView`. */
export type WritableBytes = Buffered | Edited;

/** Shared by all calls, so take what is needed from it at once. */
export interface Span {
  readonly lease: Lease;
  readonly at: number;
  readonly end: number;
}

const EXPECTED = "an ArrayBufferView, an ArrayBuffer, a SharedArrayBuffer or a BytesView";

const span = { lease: NO_LEASE, at: 0, end: 0 };

// A DataView costs more to make than a record does to read, so the last one is kept until the current job ends.
const recent = {
  bytes: NO_LEASE as unknown,
  buffer: NO_LEASE as unknown,
  lease: NO_LEASE,
  start: 0,
};

function forget(): void {
  recent.bytes = recent.buffer = recent.lease = span.lease = NO_LEASE;
}

function remember(what: string, bytes: Buffered): void {
  const isView = ArrayBuffer.isView(bytes);
  const buffer = isView ? bytes.buffer : bytes;
  if (buffer !== recent.buffer) {
    const lease = new Lease(dataViewOf(what, buffer));
    if (recent.lease === NO_LEASE) void Promise.resolve().then(forget);
    recent.lease = lease;
    recent.buffer = buffer;
  }
  recent.bytes = bytes;
  recent.start = isView ? bytes.byteOffset : 0;
}

function dataViewOf(what: string, buffer: ArrayBufferLike): DataView {
  try {
    return new DataView(buffer);
  } catch {
    refuseType(`the bytes for ${what}`, `${EXPECTED}, and not detached`, buffer);
  }
}

/** From `offset` to the end of `bytes`, which must leave `size` bytes. */
export function locate(what: string, bytes: Bytes, offset: number, size: number): Span {
  if (bytes !== recent.bytes) {
    if (bytes instanceof LentBytes) return narrow(what, bytes.$lease, bytes.$at, bytes.$end - bytes.$at, offset, size);
    remember(what, bytes);
  }
  return narrow(what, recent.lease, recent.start, (bytes as Buffered).byteLength, offset, size);
}

function narrow(what: string, lease: Lease, start: number, length: number, offset: number, size: number): Span {
  if (!Number.isInteger(offset) || offset < 0 || offset + size > length) refuseOffset(what, offset, size, length);
  if (span.lease !== lease) span.lease = lease;
  span.at = start + offset;
  span.end = start + length;
  return span;
}

export function refuseOffset(what: string, offset: unknown, size: number, length: number): never {
  if (typeof offset !== "number") refuseType(`the offset for ${what}`, "a number", offset);
  if (Number.isInteger(offset) && offset >= 0 && offset <= length) {
    refuseBounds(offset === 0 ? what : `${what} at offset ${offset}`, size, length - offset);
  }
  const message = `the offset for ${what} must be an integer from 0 to ${length}, found ${describe(offset)}`;
  throw new LayoutError("OUT_OF_BOUNDS", message);
}

/** A plain `BytesView` may lie on a read-only mapping, where a write would end the process. */
export function locateWritable(what: string, bytes: WritableBytes, offset: number, size: number): Span {
  if (bytes instanceof LentBytes && !bytes.$writable) {
    throw new LayoutError("INVALID_ARGUMENT", `${what} cannot be written to a BytesView, which is read-only`);
  }
  return locate(what, bytes, offset, size);
}

/** The same for an editor. Its lease remembers the parts that it has lent, so it is not the one that is shared. */
export function locateEditable(what: string, bytes: WritableBytes, offset: number, size: number): Span {
  const found = locateWritable(what, bytes, offset, size);
  if (!(bytes instanceof LentBytes)) span.lease = new Lease(found.lease.data);
  return found;
}

export function bytesLength(field: string, value: unknown): number {
  if (ArrayBuffer.isView(value)) return value.byteLength;
  if (value instanceof LentBytes) return value.$end - value.$at;
  if (/^\[object (Shared)?ArrayBuffer]$/.test(Object.prototype.toString.call(value))) {
    return (value as ArrayBufferLike).byteLength;
  }
  refuseType(field, EXPECTED, value);
}

/** Writes a value that must be exactly `size` bytes. It may overlap its target. */
export function setBytes(field: string, data: DataView, at: number, size: number, value: Bytes): void {
  const length = bytesLength(field, value);
  if (length !== size) refuseRange(field, `${size} bytes`, String(length));
  if (value instanceof Uint8Array) return moveArray(value, data, at);
  const from = locate(field, value, 0, size);
  move(from.lease.data, from.at, data, at, size);
}
