// Runs of records from bytes in which they lie back to back.
import { causeOf, reworded } from "../../generator/common/failure.js";
import type { BytesView } from "../../runtime/records/index.js";
import { type Codec, type Cuttable, cuttableOf, Cutter, type RawRun, UnionCodec } from "../internals.js";

const RUN_RECORDS = 1024;
/** So much of the input is gone through at a time, while it is in the processor's cache. */
export const STEP_BYTES = 128 * 1024;

export interface CutOptions {
  /** How messages name the input. */
  readonly label?: string | undefined;
  /** Where in the input the first chunk starts. */
  readonly offset?: number | undefined;
  /** What comes once, before the records. */
  readonly head?: Cuttable | undefined;
}

/** What takes the runs. If it throws, `next` is the record that it could not take. */
export interface RunTaker {
  readonly isDone: boolean;
  addRun(run: RawRun): void;
}

export class RunCutter {
  private readonly name: string;
  private readonly options: CutOptions;
  private readonly cutter: Cutter;
  private readonly bounds = new Int32Array(2 * RUN_RECORDS);
  /** The size of every record, if that is all there is to check. Otherwise 0. */
  private readonly stride: number;
  private head: Cuttable | undefined;
  private records = 0;

  constructor(codec: Codec, options: CutOptions = {}) {
    const one = cuttableOf(codec);
    const stride = codec instanceof UnionCodec || codec.variable || codec.checkConstants ? 0 : codec.size;
    const cut: Cuttable["cut"] = (data, at, end, isAll) => {
      if (this.head) return this.head.cut(data, at, end, isAll);
      const count = stride > 0 ? Math.min(Math.floor((end - at) / stride), RUN_RECORDS) : 0;
      return count > 0 ? at + count * stride : one.cut(data, at, end, isAll);
    };
    this.name = codec.name;
    this.options = options;
    this.head = options.head;
    this.stride = stride;
    this.cutter = new Cutter({ name: codec.name, cut });
    for (let index = 0; index < this.bounds.length; index++) this.bounds[index] = stride * ((index + 1) >> 1);
  }

  /** Gives the taker each record that the chunk completes. Without a chunk, the input has ended. */
  feed(chunk: Uint8Array | BytesView | undefined, taker: RunTaker): void {
    if (chunk) this.cutter.append(chunk);
    else this.cutter.finish();
    if (this.head && this.cutHead()) return;
    while (!taker.isDone && this.cutRun(taker));
  }

  /** Whether it needs more bytes. */
  private cutHead(): boolean {
    try {
      if (this.cutter.next()) this.head = undefined;
      return this.head !== undefined;
    } catch (error) {
      throw this.failure(error, `the start of ${this.head!.name}`, 0);
    }
  }

  /** Whether there may be another. */
  private cutRun(taker: RunTaker): boolean {
    const { cutter, bounds, stride } = this;
    const origin = cutter.end;
    let count = 0;
    let fault: { readonly error: unknown } | undefined;
    try {
      if (stride > 0) count = cutter.next() ? (cutter.end - origin) / stride : 0;
      else {
        for (; count < RUN_RECORDS && cutter.next(); count++) {
          bounds[2 * count] = cutter.start - origin;
          bounds[2 * count + 1] = cutter.end - origin;
        }
      }
    } catch (error) {
      fault = { error };
    }
    const run = { data: cutter.data, origin, bounds, next: 0, stop: count };
    try {
      taker.addRun(run);
    } catch (error) {
      throw this.failureOf(error, run.next, cutter.offset - cutter.start + origin + bounds[2 * run.next]!);
    }
    if (fault && !taker.isDone) throw this.failureOf(fault.error, count, cutter.offset);
    this.records += count;
    return count === RUN_RECORDS;
  }

  private failureOf(error: unknown, index: number, at: number): Error {
    return this.failure(error, `record ${this.records + index + 1} (${this.name})`, at);
  }

  private failure(error: unknown, what: string, at: number): Error {
    const { label, offset: start = 0 } = this.options;
    const message = `${label ? `${label}: ` : ""}cannot decode ${what} at byte ${start + at}: ${causeOf(error)}`;
    return Object.assign(reworded(error, message), { offset: start + at });
  }
}
