import type { FilledField } from "../layout.js";
import { FrameInteger } from "./frame-integer.js";
import { Timestamp } from "./timestamp.js";

/** The fields of a record header that have a `fill`. */
export class HeaderFills {
  private readonly sequences: readonly FrameInteger[];
  private readonly timestamps: readonly Timestamp[];
  /** The sequence number of this writer's first record, as a number where that is exact. */
  private first = 0;
  private hugeFirst: bigint | undefined = undefined;

  constructor(fills: readonly FilledField[] = []) {
    this.sequences = fills.filter(({ fill }) => fill === "sequence").map((field) => new FrameInteger(field));
    this.timestamps = fills.filter(({ fill }) => fill !== "sequence").map((field) => new Timestamp(field));
  }

  get hasSequence(): boolean {
    return this.sequences.length > 0;
  }

  continueAfter(header: DataView): void {
    const next = this.sequences[0]!.getExact(header, 0) + 1n;
    if (next >= 0n && next < 2n ** 52n) this.first = Number(next);
    else this.hugeFirst = next;
  }

  /** `record` is how many this writer has committed. */
  write(data: DataView, headerAt: number, record: number): void {
    const { sequences, timestamps, hugeFirst } = this;
    for (let n = 0; n < sequences.length; n++) {
      if (hugeFirst === undefined) sequences[n]!.set(data, headerAt, this.first + record);
      else sequences[n]!.setExact(data, headerAt, hugeFirst + BigInt(record));
    }
    for (let n = 0; n < timestamps.length; n++) timestamps[n]!.write(data, headerAt);
  }
}
