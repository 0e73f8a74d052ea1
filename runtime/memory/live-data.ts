import { setAtomicMemory } from "../records/atomics/memory.js";
import { LiveAtomics } from "./live-atomics.js";
import type { SharedMemory } from "./shared-memory.js";

const number = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));
const number16 = /* @__PURE__ */ new Uint16Array(number.buffer);
const number32 = /* @__PURE__ */ new Int32Array(number.buffer);
const number64 = /* @__PURE__ */ new BigUint64Array(number.buffer);

/**
 * A DataView for memory that others change while it is viewed. Until V8 optimises its caller, a plain one goes byte by
 * byte, and can give half of an old value with half of a new one. This moves each aligned number in one access.
 */
export class LiveData extends DataView<ArrayBufferLike> {
  readonly #memory: SharedMemory;
  readonly #refuseTruncated: (() => never) | undefined;

  /** With `refuseTruncated`, it gives none of the zeros that stand in for a file that was cut short. */
  constructor(memory: SharedMemory, refuseTruncated?: () => never) {
    super(memory.data.buffer, memory.data.byteOffset, memory.length);
    this.#memory = memory;
    this.#refuseTruncated = refuseTruncated;
    setAtomicMemory(this, new LiveAtomics(memory, refuseTruncated));
  }

  /** Long stretches are copied through this, so it first touches the byte that any truncation would take. */
  override get buffer(): ArrayBufferLike {
    if (this.#refuseTruncated) this.getUint8(this.#memory.length - 1);
    return this.#memory.data.buffer;
  }

  #isWord(at: number, size: number): boolean {
    const { length, wide } = this.#memory;
    return size > 1 && at % size === 0 && at >= 0 && at + size <= (size === 8 ? 8 * wide.length : length);
  }

  #load(at: number, size: number): DataView {
    const memory = this.#memory;
    if (!this.#isWord(at, size)) {
      for (let n = 0; n < size; n++) number.setUint8(n, memory.data.getUint8(at + n));
    } else if (size === 8) number64[0] = memory.wide[at / 8]!;
    else if (size === 4) number32[0] = memory.words[at / 4]!;
    else number16[0] = memory.halves[at / 2]!;
    if (memory.wasTruncated()) this.#refuseTruncated?.();
    return number;
  }

  #store(at: number, size: number): void {
    const memory = this.#memory;
    if (!this.#isWord(at, size)) {
      for (let n = size - 1; n >= 0; n--) memory.data.setUint8(at + n, number.getUint8(n));
    } else if (size === 8) memory.wide[at / 8] = number64[0]!;
    else if (size === 4) memory.words[at / 4] = number32[0]!;
    else memory.halves[at / 2] = number16[0]!;
    if (memory.wasTruncated()) this.#refuseTruncated?.();
  }

  override getInt8(at: number): number {
    return this.#load(at, 1).getInt8(0);
  }

  override getUint8(at: number): number {
    return this.#load(at, 1).getUint8(0);
  }

  override getInt16(at: number, little?: boolean): number {
    return this.#load(at, 2).getInt16(0, little);
  }

  override getUint16(at: number, little?: boolean): number {
    return this.#load(at, 2).getUint16(0, little);
  }

  override getInt32(at: number, little?: boolean): number {
    return this.#load(at, 4).getInt32(0, little);
  }

  override getUint32(at: number, little?: boolean): number {
    return this.#load(at, 4).getUint32(0, little);
  }

  override getFloat32(at: number, little?: boolean): number {
    return this.#load(at, 4).getFloat32(0, little);
  }

  override getFloat64(at: number, little?: boolean): number {
    return this.#load(at, 8).getFloat64(0, little);
  }

  override getBigInt64(at: number, little?: boolean): bigint {
    return this.#load(at, 8).getBigInt64(0, little);
  }

  override getBigUint64(at: number, little?: boolean): bigint {
    return this.#load(at, 8).getBigUint64(0, little);
  }

  override setInt16(at: number, value: number, little?: boolean): void {
    number.setInt16(0, value, little);
    this.#store(at, 2);
  }

  override setUint16(at: number, value: number, little?: boolean): void {
    number.setUint16(0, value, little);
    this.#store(at, 2);
  }

  override setInt32(at: number, value: number, little?: boolean): void {
    number.setInt32(0, value, little);
    this.#store(at, 4);
  }

  override setUint32(at: number, value: number, little?: boolean): void {
    number.setUint32(0, value, little);
    this.#store(at, 4);
  }

  override setFloat32(at: number, value: number, little?: boolean): void {
    number.setFloat32(0, value, little);
    this.#store(at, 4);
  }

  override setFloat64(at: number, value: number, little?: boolean): void {
    number.setFloat64(0, value, little);
    this.#store(at, 8);
  }

  override setBigInt64(at: number, value: bigint, little?: boolean): void {
    number.setBigInt64(0, value, little);
    this.#store(at, 8);
  }

  override setBigUint64(at: number, value: bigint, little?: boolean): void {
    number.setBigUint64(0, value, little);
    this.#store(at, 8);
  }
}
