import type { Data, DataType } from "apache-arrow";
import { arrow } from "./arrow.js";

/** After a store to the last bytes of a DataView, Node 24 makes that line ten times as slow for good. */
const SLACK = 8;

/** Bytes that grow as they are needed, and are used again for each batch. */
export class Store {
  data: DataView<ArrayBuffer> = new DataView(new ArrayBuffer(0));
  private size = 0;

  /** Gives `data`, with at least so many bytes. */
  reserve(size: number): DataView<ArrayBuffer> {
    if (size > this.size) this.grow(size);
    return this.data;
  }

  words(count: number): Int32Array {
    return new Int32Array(this.reserve(4 * count).buffer, 0, count);
  }

  bytes(size: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.reserve(size).buffer, 0, size);
  }

  private grow(size: number): void {
    this.size = Math.max(size, 2 * this.size);
    const bytes = new Uint8Array(this.size + SLACK);
    bytes.set(new Uint8Array(this.data.buffer));
    this.data = new DataView(bytes.buffer);
  }
}

/** A bit for each value, which is 0 until it is set. */
export class Bits {
  private readonly store = new Store();

  set(index: number, bit: number): void {
    const at = index >> 3;
    const data = this.store.reserve(at + 1);
    data.setUint8(at, data.getUint8(at) | (bit << (index & 7)));
  }

  take(count: number): Uint8Array {
    const bytes = this.store.bytes((count + 7) >> 3);
    const copy = bytes.slice();
    bytes.fill(0);
    return copy;
  }
}

/** Where each value ends in a column's bytes or elements. */
export class Offsets {
  private readonly store = new Store();

  set(index: number, end: number): void {
    this.store.reserve(4 * index + 8).setInt32(4 * index + 4, end, true);
  }

  /** For so many values in all. The first ends at index 1. */
  ends(count: number): Int32Array {
    return this.store.words(count + 1);
  }
}

/** Gathers the values of one property in Arrow's layout. Each kind has its own ways to be given one. */
export abstract class Column {
  readonly type: DataType;
  length = 0;
  private readonly nulls = new Bits();
  private nullCount = 0;

  constructor(type: DataType) {
    this.type = type;
  }

  addNull(): void {
    this.nulls.set(this.length, 1);
    this.nullCount++;
    this.skip();
  }

  /** Lends what it has gathered until the next value is added, and starts again. */
  take(): Data {
    const { type, length, nullCount } = this;
    const nullBitmap = nullCount > 0 ? this.nulls.take(length).map((byte) => ~byte) : undefined;
    const parts = this.takeParts();
    this.length = this.nullCount = 0;
    return arrow().makeData({ type, length, nullCount, nullBitmap, ...parts });
  }

  /** Adds a value that nobody will look at. It must not be one of an earlier batch. */
  protected abstract skip(): void;

  /** What `makeData` needs for its type. */
  protected abstract takeParts(): object;
}

/** Reads a value that lies in one place in every record from the bytes, where a getter would make an object. */
export interface Loading {
  load(data: DataView, at: number): void;
  /** The same for each `origin + bounds[2 * index]`, at several times the speed. */
  loadAll(data: DataView, origin: number, bounds: ArrayLike<number>, from: number, to: number): void;
}
