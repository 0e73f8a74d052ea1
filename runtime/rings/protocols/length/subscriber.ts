import { fence } from "../../../memory/ordering.js";
import { MAX_RUN_RECORDS } from "../../../transport/run.js";
import { DAMAGED, PADDING, RUN_BYTES, UNFINISHED } from "../../framings/framing.js";
import type { LengthProtocolSpec } from "../../layout.js";
import type { Ring } from "../../ring.js";
import { Follower } from "../follower.js";
import type { SubscriberOptions } from "../subscriber.js";
import { startingPoint } from "../starting-point.js";
import { CommitWords } from "./commit-words.js";

export class LengthSubscriber extends Follower {
  /** Beyond the damage other frames may still be being written, so there is no place to go on from. */
  readonly canSkipDamage = false;
  private readonly commits: CommitWords;
  private readonly isClearedOnceConsumed: boolean;

  constructor(ring: Ring, spec: LengthProtocolSpec, options: SubscriberOptions) {
    // A consumer cannot jump: frames may be unfinished, and may have to be cleared.
    const walks = options.role === "consumer";
    super(ring, options, startingPoint(ring, walks ? "earliest" : options.from, options.afterReset));
    this.commits = new CommitWords(ring, spec);
    this.isClearedOnceConsumed = spec.clear === "consumer";
    if (walks && options.from === "latest") this.discardBacklog();
  }

  scan(available: number, limit: number): number {
    const { commits, position } = this;
    const { dataAt } = commits.frames;
    const first = dataAt + position.index;
    const firstLength = commits.load(first);
    if (firstLength <= 0) return UNFINISHED;
    const stop = first + Math.min(available, this.capacity - position.index, RUN_BYTES);
    const committed = commits.countWhole(first, stop, limit);
    if (committed === 0) return UNFINISHED;
    const found = this.scanner.scan(position.index, available, committed);
    // An observer can meet a frame that the consumer is just clearing.
    return found === DAMAGED && commits.load(first) !== firstLength ? UNFINISHED : found;
  }

  isIntact(distance: number): boolean {
    const { observed, position } = this;
    if (observed === undefined) return true;
    fence();
    if (observed.aheadOf(position) <= distance) return true;
    if (this.isClearedOnceConsumed) return false;
    const lead = this.lead();
    return lead >= 0 && lead - distance <= this.capacity - this.ring.geometry.margin;
  }

  /** Not past the end of the data. */
  override release(distance: number): void {
    const { consumed, commits } = this;
    if (this.isClearedOnceConsumed && consumed !== undefined && !consumed.hasMoved()) {
      commits.clear(commits.frames.dataAt + this.position.index, distance);
    }
    super.release(distance);
  }

  unblock(): boolean {
    const claimed = this.lead();
    return claimed > 0 && claimed <= this.capacity && this.commits.padOpenClaim(this.position.index, claimed);
  }

  protected override isUnfinished(): boolean {
    return this.commits.load(this.commits.frames.dataAt + this.position.index) <= 0;
  }

  protected override unfinishedWordAt(): number {
    const { dataAt, length } = this.commits.frames;
    return dataAt + this.position.index + length.field.at;
  }

  private discardBacklog(): void {
    for (let left = this.lead(); left > 0;) {
      const found = this.scan(left, MAX_RUN_RECORDS);
      if (found < PADDING) return;
      const distance = found === PADDING ? this.scanner.skip : this.scanner.distanceTo(found);
      this.release(distance);
      left -= distance;
    }
  }
}
