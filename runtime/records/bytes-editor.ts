import { addUintAliases, BytesView, oddWidth } from "./bytes-view.js";
import { setInteger, setSafeInt64, setSafeUint64 } from "./integers.js";
import { Lease } from "./lease.js";
import { type Bytes, bytesLength, locateWritable, setBytes, type WritableBytes } from "./locate.js";
import { checkFloat32, refuseInteger, refuseType } from "./refusals.js";
import { setText, textLength } from "./text.js";

const VALUE = "the value";

/** A `BytesView` with the write methods of Node's `Buffer`. Each gives the offset after what it wrote. */
export class BytesEditor extends BytesView {
  declare writeUint8: BytesEditor["writeUInt8"];
  declare writeUint16LE: BytesEditor["writeUInt16LE"];
  declare writeUint16BE: BytesEditor["writeUInt16BE"];
  declare writeUint32LE: BytesEditor["writeUInt32LE"];
  declare writeUint32BE: BytesEditor["writeUInt32BE"];
  declare writeBigUint64LE: BytesEditor["writeBigUInt64LE"];
  declare writeBigUint64BE: BytesEditor["writeBigUInt64BE"];
  declare writeUintLE: BytesEditor["writeUIntLE"];
  declare writeUintBE: BytesEditor["writeUIntBE"];

  /** A window on `bytes` from `start` up to `end`, copying nothing. */
  constructor(bytes: WritableBytes, start?: number, end?: number);
  /** @internal */
  constructor(bytes: WritableBytes | Lease, start: number, end: number | undefined);
  constructor(bytes: WritableBytes | Lease, start = 0, end?: number) {
    if (!(bytes instanceof Lease)) locateWritable("a BytesEditor", bytes, 0, 0);
    super(bytes, start, end);
  }

  override get $writable(): true {
    return true;
  }

  override subarray(start = 0, end = this.length): BytesEditor {
    return new BytesEditor(this, start, end);
  }

  /** Copies `bytes` in. They may overlap this window. */
  set(bytes: Bytes, offset = 0): number {
    const length = bytesLength(VALUE, bytes);
    setBytes(VALUE, this.$lease.data, this.$index(offset, length), length, bytes);
    return offset + length;
  }

  /** Writes all of `text` as UTF-8. As with `Buffer`, this one gives the number of bytes. */
  write(text: string, offset = 0): number {
    const length = textLength(VALUE, text);
    setText(this.$lease.data, this.$index(offset, length), length, text);
    return length;
  }

  writeUInt8(value: number, offset = 0): number {
    const at = this.$index(offset, 1);
    checkInteger(value, 0, 0xff);
    this.$lease.data.setUint8(at, value);
    return offset + 1;
  }

  writeInt8(value: number, offset = 0): number {
    const at = this.$index(offset, 1);
    checkInteger(value, -0x80, 0x7f);
    this.$lease.data.setInt8(at, value);
    return offset + 1;
  }

  writeUInt16LE(value: number, offset = 0): number {
    const at = this.$index(offset, 2);
    checkInteger(value, 0, 0xffff);
    this.$lease.data.setUint16(at, value, true);
    return offset + 2;
  }

  writeUInt16BE(value: number, offset = 0): number {
    const at = this.$index(offset, 2);
    checkInteger(value, 0, 0xffff);
    this.$lease.data.setUint16(at, value);
    return offset + 2;
  }

  writeInt16LE(value: number, offset = 0): number {
    const at = this.$index(offset, 2);
    checkInteger(value, -0x8000, 0x7fff);
    this.$lease.data.setInt16(at, value, true);
    return offset + 2;
  }

  writeInt16BE(value: number, offset = 0): number {
    const at = this.$index(offset, 2);
    checkInteger(value, -0x8000, 0x7fff);
    this.$lease.data.setInt16(at, value);
    return offset + 2;
  }

  writeUInt32LE(value: number, offset = 0): number {
    const at = this.$index(offset, 4);
    checkInteger(value, 0, 0xffffffff);
    this.$lease.data.setUint32(at, value, true);
    return offset + 4;
  }

  writeUInt32BE(value: number, offset = 0): number {
    const at = this.$index(offset, 4);
    checkInteger(value, 0, 0xffffffff);
    this.$lease.data.setUint32(at, value);
    return offset + 4;
  }

  writeInt32LE(value: number, offset = 0): number {
    const at = this.$index(offset, 4);
    checkInteger(value, -0x80000000, 0x7fffffff);
    this.$lease.data.setInt32(at, value, true);
    return offset + 4;
  }

  writeInt32BE(value: number, offset = 0): number {
    const at = this.$index(offset, 4);
    checkInteger(value, -0x80000000, 0x7fffffff);
    this.$lease.data.setInt32(at, value);
    return offset + 4;
  }

  writeBigUInt64LE(value: bigint | number, offset = 0): number {
    writeUint64(this.$lease.data, this.$index(offset, 8), true, value);
    return offset + 8;
  }

  writeBigUInt64BE(value: bigint | number, offset = 0): number {
    writeUint64(this.$lease.data, this.$index(offset, 8), false, value);
    return offset + 8;
  }

  writeBigInt64LE(value: bigint | number, offset = 0): number {
    writeInt64(this.$lease.data, this.$index(offset, 8), true, value);
    return offset + 8;
  }

  writeBigInt64BE(value: bigint | number, offset = 0): number {
    writeInt64(this.$lease.data, this.$index(offset, 8), false, value);
    return offset + 8;
  }

  writeFloatLE(value: number, offset = 0): number {
    checkFloat32(VALUE, value);
    const at = this.$index(offset, 4);
    this.$lease.data.setFloat32(at, value, true);
    return offset + 4;
  }

  writeFloatBE(value: number, offset = 0): number {
    checkFloat32(VALUE, value);
    const at = this.$index(offset, 4);
    this.$lease.data.setFloat32(at, value);
    return offset + 4;
  }

  writeDoubleLE(value: number, offset = 0): number {
    if (typeof value !== "number") refuseType(VALUE, "a number", value);
    const at = this.$index(offset, 8);
    this.$lease.data.setFloat64(at, value, true);
    return offset + 8;
  }

  writeDoubleBE(value: number, offset = 0): number {
    if (typeof value !== "number") refuseType(VALUE, "a number", value);
    const at = this.$index(offset, 8);
    this.$lease.data.setFloat64(at, value);
    return offset + 8;
  }

  writeUIntLE(value: number, offset: number, byteLength: number): number {
    return writeOddWidth(this, value, offset, byteLength, false, true);
  }

  writeUIntBE(value: number, offset: number, byteLength: number): number {
    return writeOddWidth(this, value, offset, byteLength, false, false);
  }

  writeIntLE(value: number, offset: number, byteLength: number): number {
    return writeOddWidth(this, value, offset, byteLength, true, true);
  }

  writeIntBE(value: number, offset: number, byteLength: number): number {
    return writeOddWidth(this, value, offset, byteLength, true, false);
  }
}

function checkInteger(value: number, min: number, max: number): number {
  if (!Number.isInteger(value) || value < min || value > max) refuseInteger(VALUE, value, min, max);
  return value;
}

function writeUint64(data: DataView, at: number, little: boolean, value: bigint | number): void {
  if (typeof value === "bigint" && BigInt.asUintN(64, value) === value) data.setBigUint64(at, value, little);
  else setSafeUint64(VALUE, data, at, little, value);
}

function writeInt64(data: DataView, at: number, little: boolean, value: bigint | number): void {
  if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) data.setBigInt64(at, value, little);
  else setSafeInt64(VALUE, data, at, little, value);
}

function writeOddWidth(
  editor: BytesEditor,
  value: number,
  offset: number,
  size: number,
  signed: boolean,
  little: boolean,
): number {
  const span = 256 ** oddWidth(size);
  const min = signed ? -span / 2 : 0;
  setInteger(editor.$lease.data, editor.$index(offset, size), size, little, checkInteger(value, min, min + span - 1));
  return offset + size;
}

addUintAliases(BytesEditor.prototype);
