import { Playhead } from "../../runtime/journal/playhead.js";
import { type RawRun, Run } from "../internals.js";

const payloadOf = ({ data, origin, bounds }: RawRun, record: number): Buffer =>
  Buffer.from(
    data.buffer,
    data.byteOffset + origin + bounds[2 * record]!,
    bounds[2 * record + 1]! - bounds[2 * record]!,
  );

/**
 * Records that a ring seems to have in common with the end of a journal. Another program may have rebuilt its ring in the
 * same file, and then only the records themselves show that they are new.
 */
export class Overlap {
  private readonly playhead: Playhead | undefined;
  private readonly run = new Run();

  /** Without a journal, it takes the ring's word. */
  constructor(journal: string | undefined, from: bigint) {
    this.playhead = journal === undefined ? undefined : new Playhead(journal, { from, report: () => undefined });
  }

  /** False if the journal has another record at this position. Positions must not go back. */
  agreesWith(position: bigint, ring: RawRun, record: number): boolean {
    const { playhead, run } = this;
    while (playhead?.advance() && playhead.position < position) playhead.records.pass(1);
    if (!playhead?.advance() || playhead.position !== position) return true;
    playhead.records.find(1, run, undefined);
    return payloadOf(run, 0).equals(payloadOf(ring, record));
  }

  close(): void {
    this.playhead?.close();
  }
}
