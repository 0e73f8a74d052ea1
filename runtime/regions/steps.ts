// What `read` and `update` do before and after they lend a record.
import { refuseArgument } from "../calls/options.js";
import * as ordering from "../memory/ordering.js";
import { LayoutError } from "../records/layout-error.js";
import { outOfLine } from "../records/out-of-line.js";
import type { Updater } from "./format.js";
import type { Link } from "./link.js";
import type { PlainRecords } from "./plain-records.js";
import * as copying from "./record-copy.js";
import type { TableFormat } from "./table-format.js";

const { fence, loadAcquire } = ordering;
const { copyWide, RecordCopy } = copying;

class LentCopy extends RecordCopy {
  isLent = false;

  /** For a table's record, which starts an 8-byte word and has zeros after it. */
  isZero(): boolean {
    for (let word = 0; word < 2 * this.wideCount; word++) if (this.words[word] !== 0) return false;
    return true;
  }
}

const NOT_UPDATING = -1;

// V8 does without a view only where it inlines `read`, the callback and all its accessors into their caller, out of one
// budget. So the steps are compiled by themselves.
export const loadCopy = /* @__PURE__ */ outOfLine((steps: Steps, index: number | undefined) => steps.load(index));
export const beginUpdate = /* @__PURE__ */ outOfLine((steps: Steps, index: number | undefined) => steps.begin(index));

export class Steps {
  /** The record that was last loaded. Whoever lends it sets `isLent` meanwhile. */
  copy: LentCopy;
  /** A writer keeps its records for as long as it is open. */
  readonly updater: Updater | undefined;
  private readonly link: Link;
  private readonly writeDefaults: TableFormat["writeDefaults"];
  private plain: PlainRecords;
  /** A handler may read too, and is then given another. */
  private readonly copies: LentCopy[];
  /** The offset of the record whose `fill` is running. */
  private updating = NOT_UPDATING;
  /** Whether that `fill` has called `close`. */
  private isClosing = false;

  constructor(link: Link, size: number) {
    this.copy = new LentCopy(size);
    this.updater = link.records.updater;
    this.link = link;
    this.writeDefaults = (link.records.plan.format as Partial<TableFormat>).writeDefaults;
    this.plain = link.records.plain;
    this.copies = [this.copy];
  }

  /** Makes `copy` a whole copy of the record. */
  load(index: number | undefined): void {
    this.loadStored(index);
    if (this.writeDefaults !== undefined && this.copy.isZero()) this.loadMaybeBlank(index);
  }

  private loadStored(index: number | undefined): void {
    const { plain, copy } = this;
    index ??= plain.onlyIndex;
    if (typeof index === "number" && index >>> 0 === index && index < plain.count && copy.isLent === false) {
      const { words } = plain;
      const first = plain.first + index * plain.stride;
      const ticket = loadAcquire(words, 2 * first + plain.end);
      copyWide(plain.wide, first, copy.wide, 0, copy.wideCount);
      fence();
      const isWhole = loadAcquire(words, 2 * first + plain.begin) === ticket && (ticket & plain.oddBit) === 0;
      if (isWhole && this.link.isQuiet()) return;
    }
    this.loadPatiently(index);
  }

  /** Locks the record, and gives its place in the updater's `data`. */
  begin(index: number | undefined): number {
    const { updater } = this;
    const records = this.link.current();
    if (updater === undefined || this.updating !== NOT_UPDATING) this.refuseUpdate();
    return updater.begin((this.updating = records.find(index)));
  }

  /** A table's is too short to be worth a call. As a setter, it is inlined only after the accessors of `fill`. */
  set commit(_: true) {
    if (this.isClosing === true) this.abandon();
    else this.updater!.commit(this.updating);
    this.updating = NOT_UPDATING;
    // It tells of a close from inside `fill`, or a truncation under it.
    if (!this.link.isQuiet()) this.link.current();
  }

  /** These two are for a callback that has thrown. */
  failRead(error: unknown, handler: unknown): never {
    if (typeof handler !== "function") refuseArgument(this.name, "the handler", "a function", handler);
    throw error;
  }

  failUpdate(error: unknown, fill: unknown): never {
    this.abandon();
    if (typeof fill !== "function") refuseArgument(this.name, "fill", "a function", fill);
    throw error;
  }

  /** The memory stays for as long as an editor is lent. */
  close(): void {
    if (this.updating === NOT_UPDATING) this.link.close();
    else this.isClosing = true;
  }

  private get name(): string {
    return this.link.records.plan.location.owner;
  }

  /** Zeros are a value or the lack of one. Only the slot says which, so it must not change around the copy. */
  private loadMaybeBlank(index: number | undefined): void {
    for (;;) {
      const records = this.link.current();
      const record = records.find(index);
      const ticket = records.seqlock!.ticket(record);
      const isBlank = records.arrangement.isBlank(record);
      this.loadStored(index);
      if (!this.copy.isZero()) return;
      if (this.link.current() !== records || !records.seqlock!.holds(record, ticket)) continue;
      if (isBlank) this.writeDefaults!(this.copy.data, this.copy.at);
      return;
    }
  }

  private loadPatiently(index: number | undefined): void {
    const { link, copies } = this;
    if (this.copy.isLent) {
      if (copies.every(({ isLent }) => isLent)) copies.push(new LentCopy(this.copy.size));
      this.copy = copies.find(({ isLent }) => !isLent)!;
    }
    do {
      const records = link.current();
      if (this.plain !== records.plain) this.plain = records.plain;
      const record = records.find(index);
      if (records.tryCopy(record, this.copy)) continue;
      if (record === this.updating) {
        const cause = "cannot be read from inside its own update; the editor has getters";
        throw new LayoutError("REENTRANT_CALL", `${this.name}: record ${index ?? 0} ${cause}`);
      }
      records.waitAndCopy(index ?? 0, this.copy);
    } while (!link.isQuiet());
  }

  private abandon(): void {
    this.updater!.abandon(this.updating);
    this.updating = NOT_UPDATING;
    if (this.isClosing) this.close();
  }

  private refuseUpdate(): never {
    if (this.updating !== NOT_UPDATING) {
      throw new LayoutError("REENTRANT_CALL", `${this.name}: update was called from inside another update`);
    }
    throw new LayoutError("INVALID_ARGUMENT", `${this.name} is open for reading only; open it with write: true`);
  }
}
