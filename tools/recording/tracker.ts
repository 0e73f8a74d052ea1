// Gives each record its position, and fits a reader to the place where the recording stopped.
import type * as format from "../../runtime/journal/format.js";
import { countAt, positionIn, ringAt } from "../../runtime/journal/positions.js";
import type { Loss } from "../../runtime/topics/index.js";
import type { RawRun, Tap } from "../internals.js";
import { Overlap } from "./overlap.js";
import type { Tape, Track } from "./recorder.js";

export interface Tracking {
  readonly tape: Tape;
  /** Only a ring has one. Other transports count from 0 at each connection. */
  readonly tap: Tap | undefined;
  /** The tape's folder, if it is a journal. */
  readonly journal: string | undefined;
  /** For the ring that the reader is on. It is the same object while nothing has changed. */
  trackNow(): Track;
  onLoss(loss: Loss): void;
}

const identityAt = ({ position, ring }: format.Mark): bigint => ring ?? ringAt(position);

/** Numbers what nothing else tells apart, in µs since 1970. */
const now = (): bigint => BigInt(Math.round((performance.timeOrigin + performance.now()) * 1000));

/** For one reader, from its open to its close. */
export class Tracker {
  private readonly tracking: Tracking;
  private readonly tape: Tape;
  private readonly tap: Tap | undefined;
  private track: Track | undefined;
  /** The ring that `base` is for. */
  private ring: object | undefined;
  /** The position of the count 0. */
  private base = 0n;
  /** Whether the reader has said that its ring is no longer the same. */
  private wasReset = false;
  /** While the reader has records before it that the tape has already. */
  private overlap: Overlap | undefined;

  constructor(tracking: Tracking) {
    const { tape, tap } = tracking;
    this.tracking = tracking;
    this.tape = tape;
    this.tap = tap;
    if (tap) tap.source.beforePadding = (distance) => this.passPadding(distance);
    this.settle();
  }

  /** Writes at most `limit` of the run's records, and takes each only once it is written. */
  take(run: RawRun, limit: number): void {
    const { tape, tap } = this;
    if (this.follow()) return;
    const stored = tap?.source.storedRun ?? run;
    if (this.overlap && !this.passOverlap(this.overlap, run, stored)) return;
    const { position } = this;
    if (position !== this.mark.position) tape.addMark(this.markAt(position));
    for (const stop = Math.min(run.stop, run.next + limit); run.next < stop;) {
      run.next += tape.addRun(stored, run.next, stop);
    }
  }

  /** For what the reader reports. */
  lose(loss: Loss): void {
    const { tap, base } = this;
    if (loss.reason === "reset" && tap?.source.isStale) {
      this.wasReset = true;
      return tap.wasReadOut ? this.markEnd("ring") : this.addLoss(loss, { ...this.mark, end: "ring" });
    }
    const isInNewRing = tap?.ring !== this.ring;
    // The loss ends where the reader now is, and it is where it starts that must be fitted to the tape.
    if (isInNewRing) this.settle(BigInt(loss.lost));
    // The reader missed a ring, and positions have told better how much that was.
    if (isInNewRing && loss.lost === 0 && this.base === base) return;
    const { position, mark } = this;
    if (!this.overlap) return this.addLoss(loss, this.markAt(position));
    if (position > mark.position)
      this.addLoss({ ...loss, lost: Number(position - mark.position) }, this.markAt(position));
  }

  /** Only where the reader has come as far as the tape, and that has not been said. */
  markEnd(end: NonNullable<format.Mark["end"]>): void {
    const { mark } = this;
    if (mark.end === "ring" || mark.end === end) return;
    if (end === "ring" || this.position === mark.position) this.tape.addMark({ ...mark, end });
  }

  /** Notices another ring. Tells whether that has moved the reader, whose run is then not the next. */
  follow(): boolean {
    const { tap } = this;
    if (!tap || tap.ring === this.ring) return false;
    const { next } = tap;
    this.settle();
    return tap.next !== next;
  }

  close(): void {
    this.overlap?.close();
    this.overlap = undefined;
  }

  private get mark(): format.Mark {
    return this.tape.mark!;
  }

  /** Of the reader's next record. */
  private get position(): bigint {
    return this.tap ? this.base + this.tap.next : this.mark.position;
  }

  /** In the middle of a read, which cannot be moved, `passed` is how far that has come in the new ring. */
  private settle(passed?: bigint): void {
    const { tape, tap, wasReset } = this;
    const isOpening = this.track === undefined;
    const track = this.tracking.trackNow();
    if (track !== this.track) tape.setTrack((this.track = track));
    this.ring = tap?.ring;
    this.wasReset = false;
    this.close();
    if (!tape.mark) {
      this.base = positionIn(tap?.identity ?? now(), 0n);
      return tape.addMark({ position: this.base + (tap?.next ?? 0n) });
    }
    const isSame = tap?.identity === identityAt(tape.mark);
    // A reader that runs goes from one ring to the next by itself, and says if it lost anything.
    if (!isSame || wasReset || !this.resume(tap!)) this.beginAnew(isOpening || isSame);
    if (!tap) return;
    if (tap.isOwnFormat && passed === undefined) tap.moveTo(this.mark.position - this.base);
    const position = this.position - (passed ?? 0n);
    const { role, unit } = tap.source;
    const lost = Number(position - this.mark.position);
    if (lost > 0)
      this.addLoss({ reason: role === "consumer" ? "missing" : "lapped", lost, unit }, this.markAt(position));
    if (lost < 0) this.overlap = new Overlap(tap.isOwnFormat ? undefined : this.tracking.journal, position);
  }

  /** False if the ring is not as the tape left it. */
  private resume(tap: Tap): boolean {
    const { position, end } = this.mark;
    const lead = tap.leadOf(countAt(position));
    const hasGoneBack = tap.source.role === "consumer" && end !== undefined;
    const isTooShort = tap.next + lead > tap.end && tap.ring.shape.lineage?.isBeingReplaced() !== true;
    this.base = position - lead - tap.next;
    return lead <= 0n || !(hasGoneBack || isTooShort);
  }

  /** `mayHaveMissed` is whether nobody saw the end of the last ring. */
  private beginAnew(mayHaveMissed: boolean): void {
    const { tap, mark } = this;
    if (mayHaveMissed && mark.end !== "ring") {
      this.addLoss({ reason: "reset", lost: 0, unit: tap?.source.unit ?? "records" }, { ...mark, end: "ring" });
    }
    const isKnown = tap !== undefined && tap.identity !== identityAt(mark);
    this.base = positionIn(isKnown ? tap.identity : now(), 0n);
    // Other programs may start their cursors anywhere.
    const position = this.base + (tap && !tap.isOwnFormat ? tap.next : 0n);
    this.tape.addMark({ position, ring: isKnown ? undefined : tap?.identity });
  }

  /** False if it goes on after this run. */
  private passOverlap(overlap: Overlap, run: RawRun, stored: RawRun): boolean {
    for (; this.position < this.mark.position; run.next++) {
      if (run.next === run.stop) return false;
      if (overlap.agreesWith(this.position, stored, run.next)) continue;
      this.beginAnew(true);
      break;
    }
    this.close();
    return true;
  }

  private passPadding(distance: number): void {
    if (this.tap!.ring !== this.ring) this.settle(0n);
    const position = this.position + BigInt(distance);
    if (position > this.mark.position) this.tape.addMark(this.markAt(position));
  }

  private addLoss(loss: Loss, after: format.Mark): void {
    this.tape.addLoss(loss, after);
    this.tap?.source.shareLoss(loss.lost);
    this.tracking.onLoss(loss);
  }

  private markAt(position: bigint): format.Mark {
    return { position, ring: this.mark.ring };
  }
}
