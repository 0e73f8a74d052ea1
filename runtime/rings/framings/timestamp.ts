// The clocks that `fill` writes into a record header.
import { monotonicNanoseconds } from "../../host/host.js";
import type { FilledField } from "../layout.js";
import { FrameInteger } from "./frame-integer.js";

const NS_PER_MS = 1_000_000n;
const RECHECK_NS = 100n * NS_PER_MS;

/** The wall clock less the monotonic one. Node gives it to the microsecond only for the moment the process started. */
let wallOffset: bigint | undefined;
let nextCheck = 0n;

/** Unix time in nanoseconds. It follows a step of the wall clock within 100 ms, and from then on to a millisecond. */
function realtimeNs(): bigint {
  const monotonic = monotonicNanoseconds();
  if (monotonic >= nextCheck) {
    nextCheck = monotonic + RECHECK_NS;
    wallOffset ??= BigInt(Math.round((performance.timeOrigin + performance.now()) * 1000)) * 1000n - monotonic;
    const error = BigInt(Date.now()) * NS_PER_MS - (monotonicNanoseconds() + wallOffset);
    if (error > NS_PER_MS || error < -2n * NS_PER_MS) wallOffset += error;
  }
  return monotonic + wallOffset!;
}

const time = new BigUint64Array(1);
const halves = new Int32Array(time.buffer);

export class Timestamp {
  private readonly field: FrameInteger;
  private readonly isRealtime: boolean;
  private readonly isLittleEndian: boolean;
  /** Where it is, if it is two whole words. A DataView is slow to take a BigInt. */
  private readonly wordsAt: number;

  constructor(field: FilledField) {
    this.field = new FrameInteger(field);
    this.isRealtime = field.fill === "realtime_ns";
    this.isLittleEndian = !field.bigEndian;
    this.wordsAt = field.size === 8 && !field.bits ? field.at : -1;
  }

  write(data: DataView, headerAt: number): void {
    const { wordsAt, isLittleEndian } = this;
    const toHigh = isLittleEndian ? 4 : 0;
    time[0] = this.isRealtime ? realtimeNs() : monotonicNanoseconds();
    if (wordsAt < 0) return this.field.setExact(data, headerAt, time[0]);
    data.setInt32(headerAt + wordsAt + 4 - toHigh, halves[0]!, isLittleEndian);
    data.setInt32(headerAt + wordsAt + toHigh, halves[1]!, isLittleEndian);
  }
}
