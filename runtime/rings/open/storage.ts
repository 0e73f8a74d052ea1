import { type BigIntStats, closeSync, constants, fstatSync, lstatSync, openSync, statSync } from "node:fs";
import { constants as os } from "node:os";
import { join } from "node:path";
import { addon } from "../../memory/addon.js";
import { BufferRegion } from "../../memory/buffer-region.js";
import { type MapOptions, MappedRegion } from "../../memory/mapped-region.js";
import type { Region } from "../../memory/region.js";
import { errnoOf, systemError } from "../../memory/system-error.js";
import { LayoutError } from "../../records/layout-error.js";
import type { SegmentSpec } from "../layout.js";
import type { Base } from "./geometry.js";
import { isWholeFile, type Location, notYet } from "./location.js";

const { O_RDONLY, O_RDWR, O_NONBLOCK, O_NOFOLLOW } = constants;
const { EACCES, EAGAIN, EISDIR, ELOOP, ENOENT, ENXIO } = os.errno;

/** A byte of a ring that one role locks for as long as it is open. */
export interface Lock {
  readonly role: string;
  readonly base: Base;
  readonly at: number;
}

export interface StorageOptions extends MapOptions {
  readonly lock?: Lock | undefined;
}

export const filesOf = (path: string, segments: readonly SegmentSpec[] | undefined): [Base, string][] =>
  segments?.map(({ name, file }) => [name, join(path, file)]) ?? [[undefined, path]];

const identityOf = ({ dev, ino }: { dev: bigint; ino: bigint }): string => `${dev}:${ino}`;

/** The memory of a ring, before anything is known of what it holds. */
export class Storage {
  readonly location: Location;
  readonly regions: Map<Base, Region> = new Map();
  /** Which file each path led to. A lent descriptor has the empty path. */
  private readonly identities: Map<string, string> = new Map();
  readonly writable: boolean;
  /** Whether someone else holds the lock that was asked for. */
  isBusy = false;
  private lockFd: number | undefined;

  constructor(location: Location, writable: boolean) {
    this.location = location;
    this.writable = writable;
  }

  static open(location: Location, segments: readonly SegmentSpec[] | undefined, options: StorageOptions): Storage {
    if (segments && !isWholeFile(location)) {
      throw new LayoutError("INVALID_ARGUMENT", `${location.topic}: a ring with segments is opened by its path alone`);
    }
    const { buffer, fd, path, offset = 0 } = location;
    const storage = new Storage(location, options.writable);
    try {
      if (buffer) storage.regions.set(undefined, new BufferRegion(buffer, offset, storage.lengthIn(buffer.byteLength)));
      else if (fd !== undefined) storage.map(undefined, "", fd, options);
      else {
        addon();
        if (segments) refusePlantedFolder(location);
        const follow = location.followLinks && !segments;
        for (const [base, file] of filesOf(path!, segments)) storage.mapFile(base, file, follow, options);
      }
      return storage;
    } catch (error) {
      storage.close();
      throw error;
    }
  }

  /** Whether another file now has the name of one of these. While the name is free, the ring may still be in use. */
  wasReplaced(): boolean {
    return [...this.identities].some(([path, identity]) => {
      try {
        return path !== "" && identityOf(statSync(path, { bigint: true })) !== identity;
      } catch {
        return false;
      }
    });
  }

  /** Before a lent descriptor is mapped again: its owner may have closed it, and its number may be another file's. */
  checkDescriptor(): void {
    const { fd, subject } = this.location;
    if (fd === undefined || identityOf(this.statsOf(fd)) === this.identities.get("")) return;
    throw new LayoutError("CLOSED", `${subject} was closed, so the ring cannot be attached again`);
  }

  unlock(): void {
    if (this.lockFd !== undefined) closeSync(this.lockFd);
    this.lockFd = undefined;
  }

  close(): void {
    for (const region of this.regions.values()) region.close();
    this.unlock();
  }

  private mapFile(base: Base, path: string, follow: boolean, options: StorageOptions): void {
    const { location } = this;
    const which = base === undefined ? "" : ` (${path})`;
    let fd: number;
    try {
      // Without O_NONBLOCK, a pipe under the ring's name would hang the process.
      fd = openSync(path, (options.writable ? O_RDWR : O_RDONLY) | O_NONBLOCK | (follow ? 0 : O_NOFOLLOW));
    } catch (error) {
      const errno = errnoOf(error);
      if (errno === ENOENT) throw notYet(location, `does not exist${which}`);
      if (errno === ELOOP && !follow) throw refuseKind(location, `a symbolic link${which}`);
      if (errno === EISDIR) throw refuseKind(location, `a directory${which}`);
      if (errno === ENXIO) throw refuseKind(location, `a socket or a device${which}`);
      throw systemError(errno, `open ${path} to ${options.writable ? "write" : "read"} ${location.topic}`);
    }
    try {
      const stats = fstatSync(fd);
      if (!stats.isFile())
        throw refuseKind(location, (stats.isDirectory() ? "a directory" : "a pipe or a device") + which);
      this.map(base, path, fd, options);
    } finally {
      closeSync(fd);
    }
  }

  private map(base: Base, path: string, fd: number, options: StorageOptions): void {
    const { location } = this;
    const stats = this.statsOf(fd);
    this.identities.set(path, identityOf(stats));
    // A descriptor such as perf's has no size.
    const isSizeless = location.fd !== undefined && stats.size === 0n;
    if (isSizeless && location.length === undefined)
      throw notYet(location, "has no size; if it never will, pass length");
    const length = this.lengthIn(isSizeless ? Infinity : Number(stats.size));
    if (options.lock && options.lock.base === base) this.lock(fd, options.lock);
    this.regions.set(base, MappedRegion.map(path || `descriptor ${fd}`, fd, location.offset ?? 0, length, options));
  }

  private statsOf(fd: number): BigIntStats {
    try {
      return fstatSync(fd, { bigint: true });
    } catch (error) {
      throw systemError(errnoOf(error), `use descriptor ${fd} for ${this.location.topic}`);
    }
  }

  private lengthIn(size: number): number {
    const { topic, offset = 0, length = size - offset } = this.location;
    if (offset % 4 !== 0) throw misaligned(topic, offset, 4);
    if (length > 0 && offset + length <= size) return length;
    throw notYet(this.location, `is too short: expected at least ${offset + Math.max(length, 1)} bytes, found ${size}`);
  }

  /** On a descriptor of its own, because a mapping would keep the lock alive until it is collected. */
  private lock(fd: number, { at }: Lock): void {
    const { location } = this;
    try {
      this.lockFd = openSync(`/proc/self/fd/${fd}`, O_RDWR);
    } catch (error) {
      if (location.fd !== undefined) return;
      throw systemError(errnoOf(error), `reopen ${location.path} through /proc to lock it`);
    }
    const errno = addon().lockByte(this.lockFd, (location.offset ?? 0) + at);
    if (errno === EAGAIN || errno === EACCES) this.isBusy = true;
    else if (errno !== 0) throw systemError(errno, `lock the ring of ${location.topic}`);
  }
}

export function misaligned(topic: string, offset: number, alignment: number): LayoutError {
  const cause = `expected offset to be a multiple of ${alignment}, or the cursors are not atomic, found ${offset}`;
  return new LayoutError("INVALID_ARGUMENT", `${topic}: ${cause}`);
}

export function refusePlantedFolder(location: Location): void {
  if (!location.followLinks && lstatSync(location.path!, { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw refuseKind(location, "a symbolic link");
  }
}

function refuseKind({ subject }: Location, kind: string): LayoutError {
  return new LayoutError("INVALID_ARGUMENT", `${subject} is not a ring: expected a regular file, found ${kind}`);
}
