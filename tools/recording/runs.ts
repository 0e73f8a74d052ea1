// The message encoding `layoutgen.run.v1`, which docs/recording.md specifies: a count, a size, and that many records.
import type { Upgrade } from "../../runtime/evolution/upgrade.js";
import { LayoutError } from "../../runtime/records/index.js";
import { copy, type RawRun, type RunSupply, Scratch } from "../internals.js";

export const RUN_ENCODING = "layoutgen.run.v1";
/** A longer message is never written, so a reader need not hold more. */
export const LONGEST_MESSAGE = 256 * 2 ** 20;

const PREAMBLE = 8;
const LENGTH = 4;
/** In place of the size: each record starts with the length of its payload. */
const VARYING = 0xffffffff;
/** A run is cut into messages of about this size. */
const MESSAGE_BYTES = 256 * 1024;

/** Copies the records of a reader's runs into messages. */
export class RunEncoder {
  private readonly headerSize: number;
  private readonly scratch = new Scratch();

  constructor(headerSize: number) {
    this.headerSize = headerSize;
  }

  /** Takes records from `run.next` on, up to `stop` at most. The message is valid until the next call. */
  encode(run: RawRun, stop: number): { message: Uint8Array; count: number } {
    const { headerSize } = this;
    const { data: source, origin, bounds, next: first } = run;
    const size = bounds[2 * first + 1]! - bounds[2 * first]!;
    const spanStart = bounds[2 * first]! - headerSize;
    let varies = false;
    let isPacked = true;
    let total = 0;
    let end = first;
    for (; end < stop && total < MESSAGE_BYTES; end++) {
      const length = bounds[2 * end + 1]! - bounds[2 * end]!;
      if (length !== size) varies = true;
      if (bounds[2 * end] !== spanStart + total + headerSize) isPacked = false;
      total += headerSize + length;
    }
    const count = end - first;
    total += PREAMBLE + (varies ? LENGTH * count : 0);
    if (total > LONGEST_MESSAGE)
      throw new LayoutError("OUT_OF_RANGE", `a record is longer than the limit of ${LONGEST_MESSAGE >> 20} MiB`);

    const data = this.scratch.reserve(total);
    data.setUint32(0, count, true);
    data.setUint32(4, varies ? VARYING : size, true);
    const message = new Uint8Array(data.buffer, 0, total);
    // Full slots lie just as the message has them.
    if (isPacked && !varies) {
      copy(source, origin + spanStart, data, PREAMBLE, total - PREAMBLE);
      return { message, count };
    }
    for (let record = first, to = PREAMBLE; record < end; record++) {
      const start = bounds[2 * record]!;
      const length = bounds[2 * record + 1]! - start;
      if (varies) {
        data.setUint32(to, length, true);
        to += LENGTH;
      }
      copy(source, origin + start - headerSize, data, to, headerSize + length);
      to += headerSize + length;
    }
    return { message, count };
  }
}

type Found = Parameters<RunSupply["find"]>[1];

/** Finds the records of one message at a time. */
export class RunDecoder implements RunSupply {
  left = 0;
  /** For a reader whose schema is newer than the recording's. */
  upgrade: Upgrade | undefined;
  private readonly headerSize: number;
  /** A reader sets up anew for each buffer, so every message is copied into this one. */
  private readonly message = new Scratch();
  private readonly upgraded = new Scratch();
  private size = 0;
  private at = 0;

  constructor(headerSize: number) {
    this.headerSize = headerSize;
  }

  /** Throws unless the message is just as long as its records. */
  load(message: Uint8Array): void {
    if (message.length < PREAMBLE) throw new Error("a message is too short to be a run of records");
    const data = this.message.reserve(message.length);
    new Uint8Array(data.buffer).set(message);
    this.left = data.getUint32(0, true);
    this.size = data.getUint32(4, true);
    this.at = PREAMBLE;
    if (this.endOf(this.left, message.length) !== message.length) {
      throw new Error("a message is not as long as its records");
    }
  }

  find(count: number, run: Found): void {
    const { headerSize } = this;
    const { data } = this.message;
    const { bounds } = run;
    const varies = this.size === VARYING;
    const size = this.size | 0;
    const before = varies ? LENGTH + headerSize : headerSize;
    let shortest = LONGEST_MESSAGE;
    for (let record = 0, { at } = this; record < count; record++) {
      const length = varies ? data.getUint32(at, true) : size;
      if (length < shortest) shortest = length;
      bounds[2 * record] = at += before;
      bounds[2 * record + 1] = at += length;
    }
    run.data = data;
    run.shortest = shortest;
    if (this.upgrade) this.bringUpToDate(count, run, this.upgrade);
  }

  pass(count: number): void {
    this.at = this.endOf(count, Infinity);
    this.left -= count;
  }

  /** Where the next `count` records end, or `Infinity` if one of their lengths lies past `limit`. */
  private endOf(count: number, limit: number): number {
    const { size, headerSize, message } = this;
    let { at } = this;
    if (size !== VARYING) return at + count * (headerSize + size);
    for (let record = 0; record < count; record++) {
      if (at + LENGTH > limit) return Infinity;
      at += LENGTH + headerSize + message.data.getUint32(at, true);
    }
    return at;
  }

  private bringUpToDate(count: number, run: Found, upgrade: Upgrade): void {
    const { headerSize, upgraded } = this;
    const { data, bounds } = run;
    for (let record = 0, at = 0; record < count; record++) {
      const start = bounds[2 * record]!;
      const length = bounds[2 * record + 1]! - start;
      run.data = upgraded.reserve(at + headerSize + length + upgrade.growth);
      copy(data, start - headerSize, run.data, at, headerSize);
      bounds[2 * record] = at += headerSize;
      bounds[2 * record + 1] = at += upgrade.apply(data, start, length, run.data, at);
    }
  }
}
