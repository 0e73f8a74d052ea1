// Where a playhead's messages come from: one file or pipe, or each file of a journal in turn.
import { LayoutError } from "../records/layout-error.js";
import type { Loss } from "../transport/seam.js";
import type { Bound } from "./bound.js";
import type { Journal } from "./journal.js";
import { ringAt } from "./positions.js";
import { type Entry, isDamage, type Moment, Recording, unlessDamaged } from "./recording.js";
import type { RunDecoder } from "./run-decoder.js";
import { StreamWindow, type Window } from "./window.js";

/** Something that should be there and cannot be read. */
export interface Hole {
  readonly reason: Loss["reason"];
  readonly file: string;
  readonly message: string;
  /** Where reading goes on, if that is known. */
  readonly resumesAt?: bigint | undefined;
}

export interface Files {
  /** How messages name the whole. */
  readonly label: string;
  /** The one that is being read, and its number. */
  readonly recording: Recording | undefined;
  readonly file: number;
  /** Whether no more will come. */
  readonly isOver: boolean;
  /** How much has been read, from 0 to 1, unless it is a pipe. */
  readonly share: number | undefined;
  /** Comes first, and goes to a place that is not past `from`. Tells if what lay between the two was pruned. */
  seek(from: Bound | undefined, to: Bound | undefined): boolean;
  /** Gives nothing if there is no more for now. */
  next(records: RunDecoder): Entry | Hole | undefined;
  close(): void;
}

/** Damage ends it with an error. */
export class OneFile implements Files {
  readonly label: string;
  readonly recording: Recording;
  readonly file = 1;
  isOver = false;
  private readonly window: Window;
  private readonly follows: boolean;

  constructor(window: Window, follows: boolean) {
    this.label = window.label;
    this.recording = new Recording(window, follows);
    this.window = window;
    this.follows = follows;
  }

  get share(): number | undefined {
    if (this.window instanceof StreamWindow) return undefined;
    return this.isOver ? 1 : Math.min(1, this.recording.mcap.offset / this.window.size());
  }

  seek(from: Bound | undefined, to: Bound | undefined): boolean {
    const { recording } = this;
    if (this.window instanceof StreamWindow) return false;
    const start = unlessDamaged(() => recording.start());
    // This throws the damage again, since nothing at all can be read.
    if (recording.feeds.length === 0 && !recording.start()) recording.checkEnd();
    const meet = ({ position }: Moment): void =>
      [from, to].forEach((bound) => bound?.meet(ringAt(position), this.label));
    if (start) meet(start);
    if (!from || !recording.canSeek) return false;
    recording.seek((moment) => {
      meet(moment);
      return !from.isReachedAt(moment, this.file);
    });
    return false;
  }

  next(records: RunDecoder): Entry | Hole | undefined {
    const { recording, window, label } = this;
    const entry = this.isOver ? undefined : recording.next(records);
    if (entry || this.isOver || this.follows || (window instanceof StreamWindow && !window.hasEnded)) return entry;
    // Nothing in it tells whether its recorder was killed, or a copy of it is incomplete.
    const cut = recording.checkEnd();
    this.isOver = true;
    return cut === undefined
      ? cut
      : { reason: "corrupt", file: label, message: `${label} ${cut}; every whole chunk was read` };
  }

  close(): void {
    this.isOver = true;
    this.recording.close();
  }
}

/** After a file that is damaged or missing, it goes on with the next. */
export class JournalFiles implements Files {
  readonly label: string;
  recording: Recording | undefined = undefined;
  file = 0;
  isOver = false;
  private readonly journal: Journal;
  /** Otherwise it ends where the journal did when it was opened, since a slow reader might never catch up. */
  private readonly follows: boolean;
  private readonly listed: readonly number[];
  private readonly last: number;
  private readonly lastSize: number;
  private first = 0;

  constructor(journal: Journal, follows: boolean) {
    this.label = journal.folder;
    this.journal = journal;
    this.follows = follows;
    this.listed = journal.list();
    this.last = this.listed.at(-1) ?? 0;
    if (this.last === 0 && !follows) throw new LayoutError("CORRUPT_RECORDING", `${this.label} holds no journal`);
    this.lastSize = follows ? Infinity : journal.sizeOf(this.last);
  }

  get share(): number {
    const { recording, first, last, file } = this;
    const part = recording ? Math.min(1, recording.mcap.offset / recording.mcap.window.size()) : 0;
    return this.isOver ? 1 : Math.max(0, file - first + part) / (last - first + 1);
  }

  seek(from: Bound | undefined, to: Bound | undefined): boolean {
    const { journal, listed } = this;
    const [oldest = 1] = listed;
    to?.findIn(journal, listed);
    const head = from?.findIn(journal, listed);
    // If the position is not in that file, the one before may tell why.
    const isPast = head !== undefined && from!.position !== undefined && head.position > from!.position;
    this.first = (isPast ? listed.findLast((file) => file < head.file) : head?.file) ?? oldest;
    this.file = this.first - 1;
    // Damage is met again, and reported, by the first read.
    const opened = unlessDamaged(() => journal.open(this.first));
    if (!opened) return false;
    [this.recording, this.file] = [opened.recording, this.first];
    if (!from) return false;
    opened.recording.seek((moment) => !from.isReachedAt(moment, this.file));
    const before = { time: opened.head.previousTime, position: opened.head.position - 1n };
    return this.first === oldest && oldest > 1 && from.isReachedAt(before, oldest);
  }

  next(records: RunDecoder): Entry | Hole | undefined {
    try {
      while (!this.isOver) {
        const entry = this.recording && this.nextIn(this.recording, records);
        if (entry) return entry;
        this.isOver = !this.follows && this.file >= this.last;
        if (this.recording || this.isOver) break;
        const hole = this.openNext();
        if (hole || !this.recording) return hole;
      }
      return undefined;
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.leave();
      return this.holeOf("corrupt", this.file, error.message);
    }
  }

  close(): void {
    this.isOver = true;
    this.leave();
  }

  private nextIn(recording: Recording, records: RunDecoder): Entry | undefined {
    const { mcap } = recording;
    if (this.file === this.last && mcap.offset >= this.lastSize && mcap.offset === mcap.chunkEnd) return undefined;
    let entry = recording.next(records);
    if (entry) return entry;
    if (!mcap.isComplete) {
      // The newest file is unfinished while its recorder runs, and after that was killed.
      if (this.file >= this.last && !this.journal.has(this.file + 1) && !mcap.seemsComplete()) return undefined;
      if ((entry = recording.next(records))) return entry;
    }
    const cut = recording.checkEnd();
    if (cut !== undefined) throw mcap.refusal(cut);
    this.leave();
    return undefined;
  }

  private openNext(): Hole | undefined {
    const { journal } = this;
    const wanted = this.file + 1;
    const files = journal.has(wanted) ? [wanted] : journal.list();
    const found = files.find((file) => file >= wanted) ?? (this.follows ? undefined : this.last + 1);
    if (found === undefined) return undefined;
    this.file = wanted;
    // A listing may miss a file that appears while it is made, so this tries even one that was not listed.
    if ((this.recording = journal.open(wanted)?.recording)) return undefined;
    this.file = Math.max(wanted, found - 1);
    const others = this.file > wanted ? `, as are those up to ${journal.pathOf(this.file)}` : "";
    const isPruned = (journal.list()[0] ?? 0) > wanted;
    const fate = isPruned ? "was pruned before it was read" : `is missing${others}`;
    return this.holeOf(isPruned ? "pruned" : "missing", wanted, `${journal.pathOf(wanted)} ${fate}`);
  }

  private holeOf(reason: Hole["reason"], file: number, message: string): Hole {
    const { journal } = this;
    return { reason, file: journal.pathOf(file), message, resumesAt: journal.headOf(this.file + 1)?.position };
  }

  private leave(): void {
    this.recording?.close();
    this.recording = undefined;
  }
}
