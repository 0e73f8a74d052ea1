import { randomUUID } from "node:crypto";
import { closeSync, fdatasync, fdatasyncSync, fsyncSync, mkdirSync, openSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt, causeOf, reworded } from "../../generator/common/failure.js";
import type * as format from "../../runtime/journal/format.js";
import { Journal } from "../../runtime/journal/journal.js";
import { Playhead } from "../../runtime/journal/playhead.js";
import { inOneRing, ringAt } from "../../runtime/journal/positions.js";
import type { Feed } from "../../runtime/journal/recording.js";
import { LayoutError, type Loss } from "../../runtime/topics/index.js";
import type { RawRun } from "../internals.js";
import type { Job } from "../job.js";
import { createFile, PRIVATE } from "../recording/output.js";
import { Recorder, type Tape, type Track } from "../recording/recorder.js";
import type { Policy } from "./policy.js";
import { Pruner } from "./pruner.js";
import { repair } from "./repair.js";

/** A file gets its own name only once it says where in the journal it belongs. */
const DRAFT = ".next";
const TICK_MS = 1000;

interface OpenFile {
  readonly recorder: Recorder;
  readonly fd: number;
  /** When it is to be completed, by the wall clock. */
  readonly dueAt: number;
  /** Whether it has more than its first mark. */
  isUsed: boolean;
  /** How much of it the disk has been asked for, or `Infinity` while that goes on. */
  synced: number;
}

/** Writes a journal's files, one after the other. A file is begun only when there is something to put in it. */
export class JournalWriter implements Tape {
  /** What the journal's newest records are, as it was found. */
  readonly lastFeed: Feed | undefined;
  private readonly journal: Journal;
  private readonly policy: Policy;
  private readonly pruner: Pruner;
  private readonly unlock: () => void;
  private readonly timer: NodeJS.Timeout;
  private readonly job: Job;
  /** Of the newest file. */
  private membership: format.Membership | undefined;
  private open: OpenFile | undefined;
  /** What the files that are complete come to. */
  private done: Pick<Recorder, "records" | "size" | "mark" | "time"> = {
    records: 0,
    size: 0,
    mark: undefined,
    time: 0n,
  };
  private track: Track | undefined;

  /** Refuses a folder that has a recorder. It completes what the last one left. */
  constructor(folder: string, policy: Policy, job: Job) {
    const journal = new Journal(folder);
    this.journal = journal;
    this.policy = policy;
    this.job = job;
    this.pruner = new Pruner(journal, policy.keep);
    attempt(`make the folder ${folder}`, () => mkdirSync(folder, { recursive: true, mode: 0o700 }));
    this.unlock = journal.lock();
    try {
      this.lastFeed = this.recover();
    } catch (error) {
      this.unlock();
      throw error;
    }
    this.timer = setInterval(() => job.guard(() => this.tick()), Math.min(TICK_MS, policy.roll.ms)).unref();
  }

  get records(): number {
    return this.done.records + (this.open?.recorder.records ?? 0);
  }

  get size(): number {
    return this.done.size + (this.open?.recorder.size ?? 0);
  }

  get mark(): format.Mark | undefined {
    return (this.open?.recorder ?? this.done).mark;
  }

  setTrack(track: Track): void {
    // Other tools then find one schema in each file.
    this.complete();
    this.track = track;
  }

  addMark(mark: format.Mark): void {
    // Each ring starts a file, so the files' first marks list the rings.
    if (!this.mark || !inOneRing(mark.position, this.mark.position)) return void this.begin(mark);
    (mark.end ? (this.open?.recorder ?? this.current()) : this.current()).addMark(mark);
    if (mark.end === "ring") this.complete();
  }

  addLoss(loss: Loss, after: format.Mark): void {
    this.current().addLoss(loss, after);
  }

  addRun(run: RawRun, first: number, stop: number): number {
    return this.current().addRun(run, first, stop);
  }

  close(): void {
    clearInterval(this.timer);
    try {
      this.complete();
    } finally {
      this.unlock();
    }
  }

  private recover(): Feed | undefined {
    const { journal, pruner, job } = this;
    const files = journal.list();
    const newest = files.at(-1);
    if (newest === undefined) return undefined;
    this.membership = journal.headOf(newest);
    if (!this.membership) {
      const cause = `${journal.pathOf(newest)} is damaged, or is no file of this journal`;
      throw new LayoutError("CORRUPT_RECORDING", `${cause}; move it away, and the journal goes on from the one before`);
    }
    for (const file of files) pruner.add(file);
    // First, since a full disk may be why the newest is not complete.
    pruner.prune(undefined);
    const warning = repair(journal, newest);
    if (warning) job.warn(warning);
    const playhead = Playhead.atEnd(journal.pathOf(newest));
    try {
      playhead.advance();
      this.done = { ...this.done, mark: playhead.mark, time: playhead.time };
      return playhead.feed;
    } finally {
      playhead.close();
    }
  }

  private current(): Recorder {
    const open = this.open && !this.isDue(this.open) ? this.open : this.begin(this.mark!);
    open.isUsed = true;
    return open.recorder;
  }

  private isDue({ recorder, dueAt, isUsed }: OpenFile): boolean {
    return (isUsed && recorder.size >= this.policy.roll.bytes) || (dueAt < Infinity && Date.now() >= dueAt);
  }

  private begin(mark: format.Mark): OpenFile {
    this.complete();
    const { journal, membership: last, policy } = this;
    const membership = {
      journal: last?.journal ?? randomUUID(),
      file: (last?.file ?? 0) + 1,
      firstRing: last?.firstRing ?? ringAt(mark.position),
      previousTime: this.done.time,
    };
    const [draft, path] = [join(journal.folder, DRAFT), journal.pathOf(membership.file)];
    // Whoever was allowed to read the last file may read the next.
    const mode = (last && statSync(journal.pathOf(last.file), { throwIfNoEntry: false })?.mode) ?? PRIVATE;
    const fd = attempt(`write ${path}`, () => createFile(draft, true, (mode & 0o666) | PRIVATE));
    const recorder = new Recorder({ fd, label: path, isFile: true, close: () => closeSync(fd) }, membership);
    try {
      recorder.setTrack(this.track!);
      recorder.addMark(mark);
      attempt(`write ${path}`, () => publish(fd, draft, path, journal.folder));
    } catch (error) {
      closeSync(fd);
      throw error;
    }
    const { ms } = policy.roll;
    this.membership = membership;
    this.open = { recorder, fd, dueAt: (Math.floor(Date.now() / ms) + 1) * ms, isUsed: false, synced: recorder.size };
    this.pruner.prune(recorder.size);
    return this.open;
  }

  private complete(): void {
    const { open, done } = this;
    if (!open) return;
    const { recorder } = open;
    try {
      recorder.close();
    } finally {
      const { records, size, mark, time } = recorder;
      this.done = { records: done.records + records, size: done.size + size, mark, time };
      this.open = undefined;
    }
    this.pruner.add(this.membership!.file);
    this.pruner.prune(undefined);
  }

  private tick(): void {
    if (this.open && this.isDue(this.open)) this.complete();
    const { open } = this;
    this.pruner.prune(open?.recorder.size);
    if (!open || open.synced >= open.recorder.size) return;
    const { size } = open.recorder;
    open.synced = Infinity;
    fdatasync(open.fd, (error) => {
      open.synced = size;
      // The file may have been completed and closed meanwhile.
      if (!error || error.code === "EBADF" || (open !== this.open && error.code === "EINVAL")) return;
      this.job.fail(reworded(error, `cannot write to ${this.journal.folder}: ${causeOf(error)}`));
    });
  }
}

function publish(fd: number, draft: string, path: string, folder: string): void {
  fdatasyncSync(fd);
  renameSync(draft, path);
  const folderFd = openSync(folder, "r");
  try {
    fsyncSync(folderFd);
  } finally {
    closeSync(folderFd);
  }
}
