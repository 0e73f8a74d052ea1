import { rmSync, statSync } from "node:fs";
import { attempt } from "../../generator/common/failure.js";
import type { Journal } from "../../runtime/journal/journal.js";
import type { Limit } from "./policy.js";

interface Kept {
  readonly file: number;
  readonly size: number;
  readonly mtimeMs: number;
}

/** Deletes a journal's oldest files. It never deletes the newest, which says where the journal goes on. */
export class Pruner {
  private readonly journal: Journal;
  private readonly keep: Limit;
  /** The files that are complete, from the oldest on. */
  private readonly kept: Kept[] = [];
  private size = 0;

  constructor(journal: Journal, keep: Limit) {
    this.journal = journal;
    this.keep = keep;
  }

  add(file: number): void {
    const status = statSync(this.journal.pathOf(file), { throwIfNoEntry: false });
    if (!status || Math.min(this.keep.bytes, this.keep.ms) === Infinity) return;
    this.kept.push({ file, size: status.size, mtimeMs: status.mtimeMs });
    this.size += status.size;
  }

  /** `openSize` is that of the file which is being written, if one is. */
  prune(openSize: number | undefined): void {
    const { journal, keep, kept } = this;
    while (kept.length > (openSize === undefined ? 1 : 0)) {
      const { file, size, mtimeMs } = kept[0]!;
      if (this.size + (openSize ?? 0) <= keep.bytes && Date.now() - mtimeMs <= keep.ms) return;
      const path = journal.pathOf(file);
      // A name proves nothing.
      if (journal.headOf(file)) attempt(`prune ${path}`, () => rmSync(path, { force: true }));
      kept.shift();
      this.size -= size;
    }
  }
}
