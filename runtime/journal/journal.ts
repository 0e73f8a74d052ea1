// A journal's folder, as docs/journal.md specifies it.
import { constants, existsSync, readdirSync, statSync } from "node:fs";
import { constants as os } from "node:os";
import { join } from "node:path";
import { addon } from "../memory/addon.js";
import { attempt, succeed } from "../memory/system-error.js";
import { LayoutError } from "../records/layout-error.js";
import type { Membership } from "./format.js";
import { inOneRing } from "./positions.js";
import { type Moment, Recording, unlessDamaged } from "./recording.js";
import { FileWindow } from "./window.js";

const DIGITS = 10;
const NAME = /^\d{10}\.mcap$/;

/** What a file says of itself. */
export type Head = Moment & Membership;

export class Journal {
  readonly folder: string;
  /** The recorder locks its first byte. */
  private readonly lockPath: string;
  private id: string | undefined = undefined;

  constructor(folder: string) {
    this.folder = folder;
    this.lockPath = join(folder, ".lock");
  }

  pathOf(file: number): string {
    return join(this.folder, `${String(file).padStart(DIGITS, "0")}.mcap`);
  }

  has(file: number): boolean {
    return existsSync(this.pathOf(file));
  }

  /** It is 0 for a file that is not there. */
  sizeOf(file: number): number {
    return statSync(this.pathOf(file), { throwIfNoEntry: false })?.size ?? 0;
  }

  /** The numbers of the files that are there, in order. */
  list(): number[] {
    const names = attempt(`read ${this.folder}`, () => readdirSync(this.folder))!;
    return names.flatMap((name) => (NAME.test(name) && parseInt(name, 10)) || []).sort((a, b) => a - b);
  }

  /** Gives nothing if the file is not there, and throws unless it starts as this file of this journal does. */
  open(file: number): { readonly recording: Recording; readonly head: Head } | undefined {
    const id = (this.id ??= this.findId());
    return this.openAs(file, id);
  }

  /** Unless it is missing, damaged, or not the journal's own. */
  headOf(file: number): Head | undefined {
    return peek(() => this.open(file));
  }

  /** The last of these files whose head is early. Those that have none are passed over. */
  search(files: readonly number[], isEarly: (head: Head) => boolean): Head | undefined {
    let found: Head | undefined;
    for (let low = 0, high = files.length; low < high;) {
      const middle = (low + high) >> 1;
      let [index, head]: [number, Head | undefined] = [middle, undefined];
      while (index < high && !(head = this.headOf(files[index++]!)));
      if (head && isEarly(head)) [found, low] = [head, index];
      else high = middle;
    }
    return found;
  }

  /** The file from which a reader comes to this position. It is one of the position's ring, if there is any. */
  fileOf(files: readonly number[], position: bigint): Head | undefined {
    const found = this.search(files, (head) => head.position < position);
    if (found && inOneRing(found.position, position)) return found;
    // The ring's first file is the next, unless the clock was set back between two rings.
    for (const file of [...files.filter((each) => each > (found?.file ?? 0)), ...files]) {
      const head = this.headOf(file);
      if (head && inOneRing(head.position, position)) return head;
    }
    return found;
  }

  /** For its recorder. Gives a function that ends the lock, as the end of the process does too. */
  lock(): () => void {
    const native = addon();
    const action = `lock ${this.lockPath}`;
    const fd = succeed(
      native.open(this.lockPath, constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW, 0o600),
      action,
    );
    const outcome = native.lockByte(fd, 0, false);
    if (outcome < 0) native.close(fd);
    if (outcome === -os.errno.EAGAIN || outcome === -os.errno.EACCES) {
      throw new LayoutError("RING_BUSY", `${this.folder} already has a recorder`);
    }
    succeed(outcome, action);
    return () => {
      // A child that is between fork and exec shares the descriptor.
      native.unlockByte(fd, 0);
      native.close(fd);
    };
  }

  isBeingRecorded(): boolean {
    const native = addon();
    const fd = native.open(this.lockPath, constants.O_RDONLY | constants.O_NONBLOCK, 0);
    if (fd < 0) return false;
    const isLocked = native.isByteLocked(fd, 0) === 1;
    native.close(fd);
    return isLocked;
  }

  /** That of its newest sound file. */
  private findId(): string | undefined {
    for (const file of this.list().reverse()) {
      const head = peek(() => this.openAs(file, undefined));
      if (head) return head.journal;
    }
    return undefined;
  }

  private openAs(file: number, id: string | undefined): ReturnType<Journal["open"]> {
    const window = FileWindow.open(this.pathOf(file));
    if (!window) return undefined;
    try {
      const recording = new Recording(window, !this.has(file + 1));
      const start = recording.start();
      const { membership, mcap } = recording;
      if (!start || !membership) throw mcap.refusal("is damaged, or is no file of a journal");
      if (membership.journal !== (id ?? membership.journal)) throw mcap.refusal("belongs to another journal");
      if (membership.file !== file) throw mcap.refusal(`was renamed: it is file ${membership.file} of the journal`);
      return { recording, head: { ...start, ...membership } };
    } catch (error) {
      window.close();
      throw error;
    }
  }
}

function peek(open: () => ReturnType<Journal["open"]>): Head | undefined {
  const opened = unlessDamaged(open);
  opened?.recording.close();
  return opened?.head;
}
