// New files, which get their names only once they are whole.
import { randomUUID } from "node:crypto";
import { chownSync, constants, mkdirSync, renameSync, rmSync, statfsSync } from "node:fs";
import { constants as os } from "node:os";
import { dirname, join } from "node:path";
import { addon } from "../memory/addon.js";
import { checkMappable } from "../memory/mapped-memory.js";
import { attempt, succeed } from "../memory/system-error.js";
import { LayoutError } from "../records/layout-error.js";
import type { Location } from "./location.js";
import type { Creation, Draft, FileOwner } from "./provider.js";

const { O_CREAT, O_EXCL, O_RDWR } = constants;
const { EDQUOT, EEXIST, EINVAL, EISDIR, ENOSPC, EOPNOTSUPP, EPERM } = os.errno;
/** Each piece is copied while the event loop waits. */
const LONGEST_WRITE = 2 ** 20;

export async function createFiles(location: Location, paths: readonly string[], creation: Creation): Promise<void> {
  const { parts, mode, owner, replace = false } = creation;
  const action = `create ${location.path} for ${location.owner}`;
  const folder = dirname(paths[0]!);
  for (const { size } of parts) checkMappable(location.subject, size);
  if (parts[0]!.file !== undefined) {
    // Whoever may read the files may enter their directory.
    attempt(action, () => mkdirSync(folder, { recursive: true, mode: mode | 0o700 | ((mode & 0o044) >> 2) }));
  }
  const drafts: DraftFile[] = [];
  try {
    for (const [n, { size }] of parts.entries()) {
      const draft = new DraftFile(folder, mode, action);
      drafts.push(draft);
      if (owner) draft.giveTo(owner, mode);
      succeed(addon().setMode(draft.fd, mode), action);
      // Reserved now, since a page that cannot be had later is a SIGBUS.
      const outcome = await addon().allocate(draft.fd, Math.max(1, size));
      if (outcome === -ENOSPC || outcome === -EDQUOT) throw noSpace(location, folder, parts.slice(n));
      succeed(outcome, action);
    }
    await creation.fill(drafts);
    for (const [n, draft] of drafts.entries()) {
      if (replace) draft.replace(paths[n]!);
      else draft.linkUnlessTaken(paths[n]!);
    }
  } finally {
    for (const draft of drafts) draft.close();
  }
}

/** A file without a name or, where the file system has no such files, with a hidden one. */
class DraftFile implements Draft {
  readonly fd: number;
  private readonly action: string;
  private readonly hiddenPath: string;
  private isNamed = false;

  constructor(folder: string, mode: number, action: string) {
    this.action = action;
    this.hiddenPath = join(folder, `.layoutgen-${randomUUID()}`);
    let fd = addon().openUnnamed(folder, mode);
    if (fd === -EOPNOTSUPP || fd === -EISDIR) {
      fd = addon().open(this.hiddenPath, O_CREAT | O_EXCL | O_RDWR, mode);
      this.isNamed = true;
    }
    this.fd = succeed(fd, action);
  }

  async write(bytes: Uint8Array, at: number): Promise<void> {
    for (let done = 0; done < bytes.length;) {
      const piece = bytes.subarray(done, done + LONGEST_WRITE);
      done += succeed(await addon().write(this.fd, piece, at + done), this.action);
    }
  }

  /** Only root can give a file away. Its group is needed only if the mode tells that apart from everyone else. */
  giveTo({ uid, gid }: FileOwner, mode: number): void {
    const action = `${this.action} in the group ${gid}, which the file before it had`;
    const give = (user: number): true => (chownSync(this.path, user, gid), true);
    if (attempt(action, () => give(uid), EPERM, EINVAL)) return;
    attempt(action, () => give(-1), ...(((mode >> 3) ^ mode) & 0o7 ? [] : [EPERM, EINVAL]));
  }

  linkUnlessTaken(path: string): void {
    const outcome = addon().link(this.path, path);
    if (outcome !== -EEXIST) succeed(outcome, this.action);
  }

  replace(path: string): void {
    if (!this.isNamed) this.linkUnlessTaken(this.hiddenPath);
    this.isNamed = true;
    attempt(this.action, () => renameSync(this.hiddenPath, path));
  }

  close(): void {
    addon().close(this.fd);
    if (this.isNamed) rmSync(this.hiddenPath, { force: true });
  }

  private get path(): string {
    return this.isNamed ? this.hiddenPath : `/proc/self/fd/${this.fd}`;
  }
}

function noSpace({ subject, noun }: Location, folder: string, parts: Creation["parts"]): LayoutError {
  const { bavail, bsize } = statfsSync(folder);
  const needed = parts.reduce((sum, { size }) => sum + size, 0);
  return new LayoutError(
    "NO_SPACE",
    `${subject} needs ${needed} bytes, and ${folder} has ${bavail * bsize} free; ` +
      `free some, make the ${noun} smaller, or in Docker raise --shm-size`,
  );
}
