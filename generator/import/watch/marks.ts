// Records that can be told apart and found in memory, and that are valid values of their type.
import { ImportError } from "../import-error.js";
import { isStruct, type NativeType } from "../native/native-type.js";

/** The records repeat after one of these. They are primes, so that a record does not equal the one a lap before it. */
const PERIODS = [4099, 251, 13];
const MOST_BYTES = 2 ** 22;
const LARGEST_RECORD = 2 ** 20;

/** Seeded, so that an import always gives the same result. Each call gives a number below its bound. */
export function dice(): (bound: number) => number {
  let state = 1;
  return (bound) => Math.floor(((state = (state * 48271) % 0x7fffffff) / 0x7fffffff) * bound);
}

export class Marks {
  readonly size: number;
  readonly period: number;
  /** Lengths, mask and records, as the driver reads them. */
  readonly file: Buffer;
  readonly #lengths: Uint32Array;
  readonly #mask: Buffer;
  readonly #records: Buffer;
  readonly #roll = dice();

  constructor(type: NativeType) {
    const { size } = type;
    if (size > LARGEST_RECORD) throw new ImportError("--push takes records of at most 1 MiB");
    this.size = size;
    const period = (this.period = PERIODS.find((count) => count * size <= MOST_BYTES) ?? PERIODS.at(-1)!);
    this.file = Buffer.alloc(4 * period + size * (period + 1));
    this.#lengths = new Uint32Array(this.file.buffer, this.file.byteOffset, period);
    this.#mask = this.file.subarray(4 * period, 4 * period + size);
    this.#records = this.file.subarray(4 * period + size);
    for (let n = 0; n < period; n++) {
      this.#mark(type, n * size, 0);
      this.#lengths[n] = 1 + this.#roll(size);
    }
    if (!this.#records.subarray(0, size).some((byte) => byte > 1)) {
      throw new ImportError("the payload has no number or text by which to tell records apart");
    }
  }

  /** The length of record `n` when lengths vary. */
  lengthOf(n: number): number {
    return this.#lengths[n % this.period]!;
  }

  record(n: number, length = this.size): Buffer {
    const start = (n % this.period) * this.size;
    return this.#records.subarray(start, start + length);
  }

  /** Whether `bytes` has record `n` at this offset, whatever is in its padding. */
  isAt(n: number, length: number, bytes: Uint8Array, at = 0): boolean {
    const [records, mask] = [this.#records, this.#mask];
    const start = (n % this.period) * this.size;
    if (at + length > bytes.length) return false;
    for (let index = 0; index < length; index++) {
      if ((bytes[at + index]! ^ records[start + index]!) & mask[index]!) return false;
    }
    return true;
  }

  #set(record: number, at: number, byte: number, bits = 0xff): void {
    this.#records[record + at]! |= byte & bits;
    this.#mask[at]! |= bits;
  }

  /** Printable ASCII is also finite in any float, and is never 0. */
  #letter(): number {
    return 0x21 + this.#roll(0x5a);
  }

  #mark(type: NativeType, record: number, at: number): void {
    if (type.kind === "array") {
      const { element, length } = type;
      const isText = element.kind === "int" && element.role === "character" && length > 1;
      for (let n = 0; n < length - Number(isText); n++) this.#mark(element, record, at + n * element.size);
    } else if (isStruct(type)) {
      for (const { type: inner, offset, bits } of type.kind === "union" ? type.members.slice(0, 1) : type.members) {
        if (!bits) this.#mark(inner, record, at + offset);
        for (let bit = bits?.start ?? 0; bits && bit < bits.start + bits.width; bit++) {
          this.#set(record, at + (bit >> 3), this.#roll(256), 1 << (bit & 7));
        }
      }
    } else if (type.kind === "enum") {
      const { value } = type.values[this.#roll(type.values.length)]!;
      for (let n = 0; n < type.size; n++) this.#set(record, at + n, Number((value >> BigInt(8 * n)) & 0xffn));
    } else if (type.kind === "int" || type.kind === "float") {
      for (let n = 0; n < type.size; n++)
        this.#set(record, at + n, type.role === "bool" ? this.#roll(2) : this.#letter());
    }
  }
}
