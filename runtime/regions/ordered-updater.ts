// Updates of another program's region that has atomic fields.
import { LiveAtomics } from "../memory/live-atomics.js";
import type { SharedMemory } from "../memory/shared-memory.js";
import { AtomicMemory, type AtomicSize, latch, setAtomicMemory } from "../records/atomics/memory.js";
import type { AtomicParts } from "../records/atomics/parts.js";
import { LayoutError } from "../records/layout-error.js";
import { copy } from "../records/memory.js";
import type { Updater } from "./format.js";
import { RecordCopy } from "./record-copy.js";
import type { Seqlock } from "./seqlock.js";
import type { StoreChanges } from "./store-changes.js";

/** A store to an atomic field, and the end of the changes in the log that came before it. */
interface Release {
  readonly logEnd: number;
  readonly offset: number;
  readonly size: AtomicSize;
  readonly low: number;
  readonly high: number;
}

/** A change in the log is the index of an 8-byte word's first half, its two new halves and its two old ones. */
const CHANGE = 5;

export interface Ordering {
  readonly parts: AtomicParts;
  readonly storeChanges: StoreChanges;
  /** The offsets of the seqlock's counters, which no editor changes. */
  readonly counters: readonly number[];
}

/**
 * The editor works on a draft, so a `fill` that throws has stored nothing. Its stores are logged, and made at the commit:
 * each atomic one after all that came before it, and before all that came after.
 */
export class OrderedUpdater extends AtomicMemory implements Updater {
  private readonly shared: SharedMemory;
  private readonly live: AtomicMemory;
  private readonly seqlock: Seqlock | undefined;
  private readonly ordering: Ordering;
  /** The draft, and behind it the record as it was last loaded. */
  private readonly draft: RecordCopy;
  private readonly spare: RecordCopy;
  /** The draft as far as the log has it. */
  private readonly logged: Int32Array;
  private readonly log: number[] = [];
  private logEnd = 0;
  private releases: Release[] = [];
  private record = 0;
  private wasSettled = false;

  constructor(shared: SharedMemory, seqlock: Seqlock | undefined, ordering: Ordering) {
    const draft = new RecordCopy(ordering.parts.size, 2);
    super(draft.data, false);
    this.shared = shared;
    this.live = new LiveAtomics(shared);
    this.seqlock = seqlock;
    this.ordering = ordering;
    this.draft = draft;
    this.spare = new RecordCopy(draft.size, 2);
    this.logged = new Int32Array(draft.words.length);
    setAtomicMemory(draft.data, this);
  }

  begin(record: number): number {
    const { draft, seqlock } = this;
    const { parts } = this.ordering;
    this.record = record;
    this.logEnd = 0;
    this.releases = [];
    this.wasSettled = seqlock !== undefined && seqlock.lock(record);
    parts.hold(this.live, record);
    draft.load(this.shared, record);
    parts.putHeld(draft.data, draft.at);
    draft.wide.copyWithin(draft.wideRoom, 0, draft.wideRoom);
    this.logged.set(draft.words);
    return draft.at;
  }

  commit(record: number): void {
    let done = 0;
    this.logChanges();
    this.spare.words.fill(0);
    for (const { logEnd, offset, size, low, high } of this.releases) {
      this.replay(done, (done = logEnd));
      latch.setInt32(0, low);
      latch.setInt32(4, high);
      this.live.store(record + offset, size);
    }
    this.replay(done, this.logEnd);
    this.seqlock?.unlock(record);
  }

  abandon(record: number): void {
    if (this.wasSettled) this.seqlock!.withdraw(record);
  }

  /** What the editor reads next must be as new as this, so the record is loaded again under its changes. */
  override load(at: number, size: AtomicSize): void {
    const { draft, spare } = this;
    this.logChanges();
    this.live.load(this.record + at - draft.at, size);
    spare.load(this.shared, this.record);
    copy(latch, 0, spare.data, at, size);
    spare.wide.copyWithin(spare.wideRoom, 0, spare.wideRoom);
    this.ordering.storeChanges(draft, spare, spare.at);
    draft.words.set(spare.words);
    this.logged.set(draft.words);
    super.load(at, size);
  }

  override store(at: number, size: AtomicSize): void {
    const { words, at: lead } = this.draft;
    const offset = at - lead;
    if (this.ordering.counters.includes(offset)) return;
    this.logChanges();
    this.releases.push({ logEnd: this.logEnd, offset, size, low: latch.getInt32(0), high: latch.getInt32(4) });
    copy(latch, 0, this.data, at, size);
    for (let index = at >> 2; 4 * index < at + size; index++) this.logged[index] = words[index]!;
  }

  override modify(): never {
    throw new LayoutError(
      "INVALID_ARGUMENT",
      "an editor's bytes are a draft until update returns; use the region's atomic",
    );
  }

  private logChanges(): void {
    const { log, logged } = this;
    const { words, wideRoom } = this.draft;
    let end = this.logEnd;
    for (let low = 0; low < 2 * wideRoom; low += 2) {
      if (words[low] === logged[low] && words[low + 1] === logged[low + 1]) continue;
      log[end] = low;
      log[end + 1] = words[low]!;
      log[end + 2] = words[low + 1]!;
      log[end + 3] = logged[low]!;
      log[end + 4] = logged[low + 1]!;
      end += CHANGE;
      logged[low] = words[low]!;
      logged[low + 1] = words[low + 1]!;
    }
    this.logEnd = end;
  }

  /** Stores a stretch of the log through `spare`, whose two rooms are otherwise alike. */
  private replay(start: number, end: number): void {
    if (start === end) return;
    const { log, spare } = this;
    const { words } = spare;
    const toOld = 2 * spare.wideRoom;
    for (let n = start; n < end; n += CHANGE) {
      const low = log[n]!;
      words[low] = log[n + 1]!;
      words[low + 1] = log[n + 2]!;
      words[low + toOld] = log[n + 3]!;
      words[low + toOld + 1] = log[n + 4]!;
    }
    spare.at = this.draft.at;
    this.ordering.storeChanges(spare, this.shared, this.record);
    words.fill(0);
  }
}
