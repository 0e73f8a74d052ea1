import { BytesEditor } from "./bytes-editor.js";
import { type Bytes, bytesLength } from "./locate.js";
import { checkLength } from "./refusals.js";
import { textLength } from "./text.js";

/** Bytes that grow as you append to them. Each `append…` gives the builder back, and a refused one adds nothing. */
export class BytesBuilder {
  #memory: BytesEditor;
  #length = 0;

  constructor(capacity = 256) {
    checkLength("the capacity", capacity, 0);
    this.#memory = new BytesEditor(new ArrayBuffer(capacity));
  }

  get length(): number {
    return this.#length;
  }

  /** What has been appended so far, not copied. Edits reach the builder until it next grows. */
  view(): BytesEditor {
    return this.#memory.subarray(0, this.#length);
  }

  /** A copy of what has been appended so far. */
  toBytes(): Uint8Array {
    return this.view().toBytes();
  }

  /** Starts again in the same memory. */
  clear(): this {
    return this.#advance(0);
  }

  appendBytes(bytes: Bytes): this {
    return this.#advance(this.#room(bytesLength("the value", bytes)).set(bytes, this.#length));
  }

  /** Appends UTF-8, with no length and no terminator. */
  appendString(text: string): this {
    return this.#advance(this.#length + this.#room(textLength("the value", text)).write(text, this.#length));
  }

  appendUInt8(value: number): this {
    return this.#advance(this.#room(1).writeUInt8(value, this.#length));
  }

  appendInt8(value: number): this {
    return this.#advance(this.#room(1).writeInt8(value, this.#length));
  }

  appendUInt16LE(value: number): this {
    return this.#advance(this.#room(2).writeUInt16LE(value, this.#length));
  }

  appendUInt16BE(value: number): this {
    return this.#advance(this.#room(2).writeUInt16BE(value, this.#length));
  }

  appendInt16LE(value: number): this {
    return this.#advance(this.#room(2).writeInt16LE(value, this.#length));
  }

  appendInt16BE(value: number): this {
    return this.#advance(this.#room(2).writeInt16BE(value, this.#length));
  }

  appendUInt32LE(value: number): this {
    return this.#advance(this.#room(4).writeUInt32LE(value, this.#length));
  }

  appendUInt32BE(value: number): this {
    return this.#advance(this.#room(4).writeUInt32BE(value, this.#length));
  }

  appendInt32LE(value: number): this {
    return this.#advance(this.#room(4).writeInt32LE(value, this.#length));
  }

  appendInt32BE(value: number): this {
    return this.#advance(this.#room(4).writeInt32BE(value, this.#length));
  }

  appendBigUInt64LE(value: bigint | number): this {
    return this.#advance(this.#room(8).writeBigUInt64LE(value, this.#length));
  }

  appendBigUInt64BE(value: bigint | number): this {
    return this.#advance(this.#room(8).writeBigUInt64BE(value, this.#length));
  }

  appendBigInt64LE(value: bigint | number): this {
    return this.#advance(this.#room(8).writeBigInt64LE(value, this.#length));
  }

  appendBigInt64BE(value: bigint | number): this {
    return this.#advance(this.#room(8).writeBigInt64BE(value, this.#length));
  }

  appendFloatLE(value: number): this {
    return this.#advance(this.#room(4).writeFloatLE(value, this.#length));
  }

  appendFloatBE(value: number): this {
    return this.#advance(this.#room(4).writeFloatBE(value, this.#length));
  }

  appendDoubleLE(value: number): this {
    return this.#advance(this.#room(8).writeDoubleLE(value, this.#length));
  }

  appendDoubleBE(value: number): this {
    return this.#advance(this.#room(8).writeDoubleBE(value, this.#length));
  }

  appendUIntLE(value: number, byteLength: number): this {
    return this.#advance(this.#room(6).writeUIntLE(value, this.#length, byteLength));
  }

  appendUIntBE(value: number, byteLength: number): this {
    return this.#advance(this.#room(6).writeUIntBE(value, this.#length, byteLength));
  }

  appendIntLE(value: number, byteLength: number): this {
    return this.#advance(this.#room(6).writeIntLE(value, this.#length, byteLength));
  }

  appendIntBE(value: number, byteLength: number): this {
    return this.#advance(this.#room(6).writeIntBE(value, this.#length, byteLength));
  }

  #room(size: number): BytesEditor {
    const needed = this.#length + size;
    if (needed > this.#memory.length) {
      const larger = new BytesEditor(new ArrayBuffer(Math.max(needed, 2 * this.#memory.length)));
      larger.set(this.view());
      this.#memory = larger;
    }
    return this.#memory;
  }

  #advance(length: number): this {
    this.#length = length;
    return this;
  }
}
