import { Playhead } from "../../journal/playhead.js";
import { distanceBetween } from "../../journal/positions.js";
import { type Expected, RunSource } from "../../journal/source.js";
import type { Backlog } from "../../transport/seam.js";

/** Lends all that a playhead has. */
export class RecordingSource extends RunSource {
  private readonly path: string;
  /** Where the recording ended when that was first asked. */
  private end: bigint | undefined = undefined;

  constructor(path: string, playhead: Playhead, expected: Expected) {
    super(playhead, expected);
    this.path = path;
  }

  override read(limit: number): boolean {
    return this.playhead.advance() && super.read(limit);
  }

  override isFinished(): boolean {
    return super.isFinished() && this.playhead.isOver;
  }

  override backlog(): Backlog {
    const lag = this.isFinished() ? 0 : distanceBetween(this.position, (this.end ??= Playhead.endOf(this.path)));
    return { lag, capacity: lag };
  }

  override close(): void {
    this.playhead.close();
  }
}
