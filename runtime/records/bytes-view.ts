import { borrowBytes } from "./borrow.js";
import { Elements } from "./elements.js";
import { toHex } from "./hex.js";
import { getInteger } from "./integers.js";
import { Lease } from "./lease.js";
import { INSPECT, type Inspect, type InspectOptions, LentBytes, readForDisplay, refuseIndexing } from "./lent.js";
import { type Bytes, locate, locateWritable, refuseOffset, type WritableBytes } from "./locate.js";
import { getBytes, move } from "./memory.js";
import { checkLength, refuseType } from "./refusals.js";
import { type Encoding, getText } from "./text.js";

const BYTES_SHOWN = 50;

/** The schema's names, whose wide forms are little-endian, and the names with a byte order. */
const ENCODINGS = {
  utf8: undefined,
  "utf-8": undefined,
  latin1: "latin1",
  utf16: "utf16le",
  utf16le: "utf16le",
  utf16be: "utf16be",
  utf32: "utf32le",
  utf32le: "utf32le",
  utf32be: "utf32be",
} as const satisfies Record<string, Encoding | undefined>;

/** A read-only, bounds-checked window on memory, with the read methods of Node's `Buffer`. */
export class BytesView extends LentBytes {
  declare readUint8: BytesView["readUInt8"];
  declare readUint16LE: BytesView["readUInt16LE"];
  declare readUint16BE: BytesView["readUInt16BE"];
  declare readUint32LE: BytesView["readUInt32LE"];
  declare readUint32BE: BytesView["readUInt32BE"];
  declare readBigUint64LE: BytesView["readBigUInt64LE"];
  declare readBigUint64BE: BytesView["readBigUInt64BE"];
  declare readUintLE: BytesView["readUIntLE"];
  declare readUintBE: BytesView["readUIntBE"];

  /** A window on `bytes` from `start` up to `end`, copying nothing. */
  constructor(bytes: Bytes, start?: number, end?: number);
  /** @internal */
  constructor(bytes: Bytes | Lease, start: number, end: number | undefined);
  constructor(bytes: Bytes | Lease, start = 0, end?: number) {
    super();
    if (bytes instanceof Lease) {
      this.$lease = bytes;
      this.$at = start;
      this.$end = end!;
    } else {
      const span = locate("a BytesView", bytes, start, 0);
      this.$lease = span.lease;
      this.$at = span.at;
      this.$end = end === undefined ? span.end : span.at + lengthOf(start, end, start + span.end - span.at);
    }
  }

  /** How many bytes it shows. */
  get length(): number {
    return this.$end - this.$at;
  }

  get $writable(): boolean {
    return false;
  }

  /** Where `size` bytes at `offset` are in the lease. */
  $index(offset: number, size: number): number {
    const length = this.$end - this.$at;
    if (!Number.isInteger(offset) || offset < 0 || offset + size > length) refuseOffset("access", offset, size, length);
    return this.$at + offset;
  }

  /** A narrower window on the same memory, which expires with this one. */
  subarray(start = 0, end = this.length): BytesView {
    return new BytesView(this, start, end);
  }

  /** A copy that is safe to keep. */
  toBytes(): Uint8Array {
    return getBytes(this.$lease.data, this.$at, this.length);
  }

  /** Lends the bytes until `use` returns: in place if that is safe, and else as a copy, which an editor stores. */
  borrow<Result>(use: (bytes: Uint8Array) => Result): Result {
    return borrowBytes(this, this.$writable, use);
  }

  /** Copies into `target`, which must have room for it all, and gives the number of bytes. */
  copy(target: WritableBytes, targetStart = 0, start = 0, end = this.length): number {
    const length = lengthOf(start, end, this.length);
    const to = locateWritable("the copy", target, targetStart, length);
    move(this.$lease.data, this.$at + start, to.lease.data, to.at, length);
    return length;
  }

  /** The bytes as text in an encoding, or in hex. Default: UTF-8. */
  override toString(encoding: keyof typeof ENCODINGS | "hex" = "utf8", start = 0, end = this.length): string {
    const length = lengthOf(start, end, this.length);
    if (encoding === "hex") return toHex(getBytes(this.$lease.data, this.$at + start, length));
    if (encoding !== "utf8" && !Object.hasOwn(ENCODINGS, encoding)) {
      refuseType("the encoding", `one of ${Object.keys(ENCODINGS).join(", ")} or hex`, encoding);
    }
    return getText(this.$lease.data, this.$at + start, length, ENCODINGS[encoding]);
  }

  /** A copy, which is what `Buffer.from(view)` takes. */
  override valueOf(): Uint8Array {
    return this.toBytes();
  }

  /** The bytes in hex. */
  toJSON(): string {
    return this.toString("hex");
  }

  [Symbol.iterator](): IterableIterator<number> {
    return new Elements(this.length, (offset) => this.readUInt8(offset));
  }

  [INSPECT](_depth: number, options: InspectOptions, inspect: Inspect): string {
    const hex = readForDisplay(() => this.toString("hex", 0, Math.min(this.length, BYTES_SHOWN)));
    const more = this.length > BYTES_SHOWN ? " …" : "";
    const shown = typeof hex === "string" ? `<${hex.replace(/..(?!$)/g, "$& ")}${more}>` : inspect(hex, options);
    return `${this.constructor.name}(${this.length}) ${shown}`;
  }

  readUInt8(offset = 0): number {
    const at = this.$index(offset, 1);
    return this.$lease.data.getUint8(at);
  }

  readInt8(offset = 0): number {
    const at = this.$index(offset, 1);
    return this.$lease.data.getInt8(at);
  }

  readUInt16LE(offset = 0): number {
    const at = this.$index(offset, 2);
    return this.$lease.data.getUint16(at, true);
  }

  readUInt16BE(offset = 0): number {
    const at = this.$index(offset, 2);
    return this.$lease.data.getUint16(at);
  }

  readInt16LE(offset = 0): number {
    const at = this.$index(offset, 2);
    return this.$lease.data.getInt16(at, true);
  }

  readInt16BE(offset = 0): number {
    const at = this.$index(offset, 2);
    return this.$lease.data.getInt16(at);
  }

  readUInt32LE(offset = 0): number {
    const at = this.$index(offset, 4);
    return this.$lease.data.getUint32(at, true);
  }

  readUInt32BE(offset = 0): number {
    const at = this.$index(offset, 4);
    return this.$lease.data.getUint32(at);
  }

  readInt32LE(offset = 0): number {
    const at = this.$index(offset, 4);
    return this.$lease.data.getInt32(at, true);
  }

  readInt32BE(offset = 0): number {
    const at = this.$index(offset, 4);
    return this.$lease.data.getInt32(at);
  }

  readBigUInt64LE(offset = 0): bigint {
    const at = this.$index(offset, 8);
    return this.$lease.data.getBigUint64(at, true);
  }

  readBigUInt64BE(offset = 0): bigint {
    const at = this.$index(offset, 8);
    return this.$lease.data.getBigUint64(at);
  }

  readBigInt64LE(offset = 0): bigint {
    const at = this.$index(offset, 8);
    return this.$lease.data.getBigInt64(at, true);
  }

  readBigInt64BE(offset = 0): bigint {
    const at = this.$index(offset, 8);
    return this.$lease.data.getBigInt64(at);
  }

  readFloatLE(offset = 0): number {
    const at = this.$index(offset, 4);
    return this.$lease.data.getFloat32(at, true);
  }

  readFloatBE(offset = 0): number {
    const at = this.$index(offset, 4);
    return this.$lease.data.getFloat32(at);
  }

  readDoubleLE(offset = 0): number {
    const at = this.$index(offset, 8);
    return this.$lease.data.getFloat64(at, true);
  }

  readDoubleBE(offset = 0): number {
    const at = this.$index(offset, 8);
    return this.$lease.data.getFloat64(at);
  }

  readUIntLE(offset: number, byteLength: number): number {
    return getInteger(this.$lease.data, this.$index(offset, oddWidth(byteLength)), byteLength, false, true);
  }

  readUIntBE(offset: number, byteLength: number): number {
    return getInteger(this.$lease.data, this.$index(offset, oddWidth(byteLength)), byteLength, false, false);
  }

  readIntLE(offset: number, byteLength: number): number {
    return getInteger(this.$lease.data, this.$index(offset, oddWidth(byteLength)), byteLength, true, true);
  }

  readIntBE(offset: number, byteLength: number): number {
    return getInteger(this.$lease.data, this.$index(offset, oddWidth(byteLength)), byteLength, true, false);
  }
}

function lengthOf(start: number, end: number, available: number): number {
  if (!Number.isInteger(start) || start < 0 || start > available) refuseOffset("the start", start, 0, available);
  if (!Number.isInteger(end) || end > available) refuseOffset("the end", end, 0, available);
  checkLength("the end", end, start, available);
  return end - start;
}

export function oddWidth(byteLength: number): number {
  checkLength("byteLength", byteLength, 1, 6);
  return byteLength;
}

/** `Buffer` spells each of its `UInt` methods with `Uint` too. */
export function addUintAliases(prototype: object): void {
  for (const [name, method] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (name.includes("UInt")) Object.defineProperty(prototype, name.replace("UInt", "Uint"), method);
  }
}

addUintAliases(BytesView.prototype);
refuseIndexing(BytesView.prototype, "readUInt8(offset), or toBytes() for a copy");
