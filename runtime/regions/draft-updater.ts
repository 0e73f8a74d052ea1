// Updates of other programs' regions.
import type { SharedMemory } from "../memory/shared-memory.js";
import { outOfLine } from "../records/out-of-line.js";
import type { Updater } from "./format.js";
import * as copying from "./record-copy.js";
import type { Seqlock } from "./seqlock.js";
import type { StoreChanges } from "./store-changes.js";

const { copyWide, RecordCopy } = copying;

const publish = /* @__PURE__ */ outOfLine((updater: DraftUpdater, record: number) => updater.publish(record));

/** The editor works on a copy, so that it can neither disturb the counters nor leave a record half changed. */
export class DraftUpdater implements Updater {
  readonly data: DataView;
  private readonly shared: SharedMemory;
  private readonly seqlock: Seqlock | undefined;
  private readonly storeChanges: StoreChanges;
  /** The draft, and behind it the record as it was. */
  private readonly draft: copying.RecordCopy;
  private wasSettled = false;

  constructor(shared: SharedMemory, size: number, seqlock: Seqlock | undefined, storeChanges: StoreChanges) {
    this.shared = shared;
    this.seqlock = seqlock;
    this.storeChanges = storeChanges;
    this.draft = new RecordCopy(size, 2);
    this.data = this.draft.data;
  }

  begin(record: number): number {
    const { draft, seqlock } = this;
    this.wasSettled = seqlock !== undefined && seqlock.lock(record);
    draft.load(this.shared, record);
    copyWide(draft.wide, 0, draft.wide, draft.wideRoom, (draft.at + draft.size + 7) >>> 3);
    return draft.at;
  }

  commit(record: number): void {
    publish(this, record);
  }

  publish(record: number): void {
    this.storeChanges(this.draft, this.shared, record);
    this.seqlock?.unlock(record);
  }

  abandon(record: number): void {
    if (this.wasSettled) this.seqlock!.withdraw(record);
  }
}
