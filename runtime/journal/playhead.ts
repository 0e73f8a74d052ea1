import { statSync } from "node:fs";
import { constants } from "node:os";
import { attempt, systemError } from "../memory/system-error.js";
import type { Loss } from "../transport/seam.js";
import { Bound, type Point } from "./bound.js";
import { type Files, type Hole, JournalFiles, OneFile } from "./files.js";
import type { Mark } from "./format.js";
import { Journal } from "./journal.js";
import { distanceBetween, inOneRing, ringAt } from "./positions.js";
import type { Feed, Moment } from "./recording.js";
import { RunDecoder } from "./run-decoder.js";
import { FileWindow, type StreamWindow } from "./window.js";

export interface PlayOptions {
  /** The first record to give, and the first not to. A time is that at which a record was recorded. */
  readonly from?: Point | undefined;
  readonly to?: Point | undefined;
  /** Whether it goes on with what is recorded later. */
  readonly follows?: boolean;
  /** Gets a loss that the recorder met, or else one with a `message`. It may throw, and reading can go on after that. */
  readonly report: (loss: Loss, message?: string) => void;
}

/** Later than any recording. */
const END_OF_TIME = new Date(8.64e15);

/** Goes through the runs of a file or a journal, within a range. It knows each record's position, and reports each loss. */
export class Playhead implements Moment {
  readonly records: RunDecoder = new RunDecoder();
  readonly files: Files;
  /** Where it was told to start. */
  readonly start: Bound | undefined;
  /** Of the current run. Before the first, that with which the input starts. */
  feed: Feed | undefined;
  /** Of the last message, in ns since 1970. */
  time = 0n;
  /** Whether it has met a mark or a run, and so has a position. */
  isPlaced = false;
  private readonly report: PlayOptions["report"];
  private readonly to: Bound | undefined;
  /** Until it has been reached. */
  private from: Bound | undefined;
  /** Whether `from` is known to be recorded, or else its loss has been reported. */
  private isAccounted = false;
  /** A loss before `from`, which may reach past it. */
  private pending: Loss | undefined = undefined;
  private readonly wasPruned: boolean;
  private readonly bounds: readonly Bound[];
  private readonly reopen: (onLoss: () => void) => Playhead;
  private hasStopped = false;
  /** The last mark, and how far the current run starts after it. */
  private lastMark: Mark = { position: 0n };
  private offset = 0;

  /** `input` is the path of a file or of a journal, or a pipe. */
  constructor(input: string | StreamWindow, { from, to, follows = false, report }: PlayOptions) {
    [this.from, this.to] = [from, to].map((point) => (point === undefined ? undefined : new Bound(point)));
    this.start = this.from;
    this.reopen = (onLoss) => new Playhead(input, { from, follows, report: onLoss });
    this.bounds = [this.from, this.to].flatMap((bound) => bound ?? []);
    this.report = report;
    this.files = typeof input === "string" ? filesAt(input, follows) : new OneFile(input, follows);
    try {
      this.wasPruned = this.files.seek(this.from, this.to);
      this.feed = this.files.recording?.feeds[0];
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** One that lends nothing. Each `advance` takes it to the end of what has been recorded. */
  static atEnd(path: string): Playhead {
    return new Playhead(path, { from: END_OF_TIME, follows: true, report: () => undefined });
  }

  static endOf(path: string): bigint {
    const playhead = Playhead.atEnd(path);
    try {
      playhead.advance();
      return playhead.position;
    } finally {
      playhead.close();
    }
  }

  /** Of the first record that `records` has not passed. */
  get position(): bigint {
    return this.lastMark.position + BigInt(this.offset + this.records.passed);
  }

  /** The `from` with which another would go on, even before this one has read anything. */
  get resumption(): bigint {
    if (this.hasStarted && this.isPlaced) return this.position;
    return this.from?.position ?? this.findStart();
  }

  /** What a mark in this place would say. */
  get mark(): Mark {
    const { position, lastMark } = this;
    return position === lastMark.position ? lastMark : { position, ring: lastMark.ring };
  }

  /** Whether it has come to `from`. */
  get hasStarted(): boolean {
    return this.from === undefined;
  }

  /** Whether there will be no more records, once those of `records` are passed. */
  get isOver(): boolean {
    return this.hasStopped || this.files.isOver;
  }

  /** Sees to it that `records` has some. False if there are none for now. */
  advance(): boolean {
    while (this.records.left === 0) if (this.hasStopped || !this.step()) return false;
    return true;
  }

  close(): void {
    this.hasStopped = true;
    this.records.left = 0;
    this.files.close();
  }

  /** It is before any loss that this has yet to report, so that one who goes on from there is told too. */
  private findStart(): bigint {
    let hasLost = false;
    const scout = this.reopen(() => (hasLost = true));
    try {
      while (!(scout.hasStarted && scout.isPlaced) && scout.step());
      return scout.position - BigInt(hasLost && scout.position > 0n);
    } finally {
      scout.close();
    }
  }

  private step(): boolean {
    const { files, records } = this;
    this.offset += records.span;
    records.span = records.passed = 0;
    const entry = files.next(records);
    const { recording } = files;
    if (typeof entry !== "string") {
      this.feed ??= recording?.feeds[0];
      if (entry) this.cross(entry);
      return entry !== undefined;
    }
    this.time = recording!.mcap.time;
    if (entry === "mark") this.place(recording!.mark);
    else if (entry === "run") {
      this.feed = recording!.feed;
      this.isPlaced = true;
    }
    this.feed ??= recording!.feeds[0];
    if (this.from === undefined && this.to === undefined && entry !== "loss") return true;
    this.keepInRange(entry === "loss" ? recording!.loss : undefined);
    return true;
  }

  private place(mark: Mark): void {
    this.lastMark = mark;
    this.offset = 0;
    this.isPlaced = true;
    for (const bound of this.bounds) bound.meet(ringAt(mark.position), this.files.label);
  }

  /** For the message that has just been read. */
  private keepInRange(loss: Loss | undefined): void {
    const { from, to, records } = this;
    const hasReached = (bound: Bound): boolean =>
      (this.isPlaced || bound.time !== undefined) && bound.isReachedAt(this, this.files.file);
    const isLate = to !== undefined && hasReached(to);
    const count = isLate ? 0 : to && records.countWithin(to.distanceFrom(this.position));
    if (count !== undefined && (isLate || count < records.left)) [records.left, this.hasStopped] = [count, true];
    if (from && !hasReached(from)) return this.approach(from, loss);
    if (from) this.begin(from);
    if (loss && !isLate) this.report(loss);
  }

  private approach(from: Bound, loss: Loss | undefined): void {
    const { records, position } = this;
    const distance = from.distanceFrom(position);
    this.isAccounted ||= distance < Infinity;
    if (loss) this.pending = loss;
    // A loss of unknown size may reach anywhere until the next record.
    else if (records.left > 0 || this.pending?.lost !== 0) this.pending = undefined;
    records.pass(records.countWithin(distance));
    if (records.left > 0 || this.position === from.position) this.from = undefined;
  }

  /** At the first message that is not before `from`. */
  private begin(from: Bound): void {
    const { pending, position, wasPruned, files } = this;
    this.from = undefined;
    if (from.position === undefined ? !wasPruned : position === from.position) return;
    if (pending && from.position !== undefined) return this.report(pending);
    if (this.isAccounted) return;
    const isKnown = from.position !== undefined && inOneRing(from.position, position);
    const lost = this.lossOf(wasPruned ? "pruned" : "missing", isKnown ? distanceBetween(from.position!, position) : 0);
    const cause = wasPruned ? "has been pruned of its first records" : `lacks the position ${from.position}`;
    this.report(lost, `${files.label} ${cause}, and goes on from ${position}`);
  }

  private cross({ reason, file, message, resumesAt }: Hole): void {
    const { position, from, to } = this;
    if (to?.position !== undefined && this.isPlaced && to.isReachedAt(this, this.files.file)) {
      return void (this.hasStopped = true);
    }
    const start = from ? from.position : this.isPlaced ? position : undefined;
    const isKnown = start !== undefined && resumesAt !== undefined && inOneRing(start, resumesAt);
    if (resumesAt !== undefined) this.place({ position: resumesAt });
    this.isAccounted = true;
    this.report({ ...this.lossOf(reason, isKnown ? distanceBetween(start, resumesAt) : 0), file }, message);
  }

  private lossOf(reason: Loss["reason"], lost: number): Loss {
    return { reason, lost, unit: this.feed?.unit ?? "records" };
  }
}

function filesAt(path: string, follows: boolean): Files {
  if (attempt(`read ${path}`, () => statSync(path))!.isDirectory()) return new JournalFiles(new Journal(path), follows);
  const window = FileWindow.open(path);
  if (!window) throw systemError(constants.errno.ENOENT, `read ${path}`);
  return new OneFile(window, follows);
}
