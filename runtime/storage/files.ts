// Storage in files: by a POSIX name or a path, or through a descriptor that the caller lends.
import { constants, linkSync, lstatSync, readdirSync, readlinkSync, rmdirSync, statSync, unlinkSync } from "node:fs";
import { constants as os } from "node:os";
import { basename, dirname, join } from "node:path";
import { addon, type FileFacts } from "../memory/addon.js";
import { MappedMemory } from "../memory/mapped-memory.js";
import type { MapOptions } from "../memory/shared-memory.js";
import { attempt, succeed, systemError } from "../memory/system-error.js";
import { LayoutError } from "../records/layout-error.js";
import { attachBpfRing, attachPinned, isPinned } from "./bpf.js";
import { createFiles } from "./create-files.js";
import { FileLocks } from "./file-locks.js";
import { lengthWithin, type Location, notYet } from "./location.js";
import type { Attachment, Fate, Provider } from "./provider.js";

const { O_RDONLY, O_RDWR, O_NONBLOCK, O_NOFOLLOW } = constants;
const { EBADF, EISDIR, ELOOP, ENOENT, ENOTDIR, ENOTEMPTY, ENXIO } = os.errno;

const isSameFile = (a: FileFacts, b: FileFacts): boolean => a.identity === b.identity;
const pathOf = ({ path }: Location, file: string | undefined): string =>
  file === undefined ? path! : join(path!, file);

export const files: Provider = {
  attach(location, options, file) {
    const native = addon();
    const path = pathOf(location, file);
    if (file !== undefined) refusePlantedFolder(location);
    else if (isPinned(location)) return attachPinned(location, options);
    const fd = openFile(location, options.writable, file);
    let lockFd: number | undefined;
    try {
      const facts = factsOf(location, fd);
      if (facts.kind !== "file")
        throw refuseKind(location, facts.kind === "directory" ? "a directory" : "a pipe or a device", file);
      const length = lengthWithin(location, facts.size);
      lockFd = openFile(location, options.writable, file);
      if (!isSameFile(facts, factsOf(location, lockFd))) throw notYet(location, "was replaced as it was being opened");
      const memory = MappedMemory.map(path, fd, location.offset ?? 0, length, options);
      return attachment(memory, new FileLocks(lockFd, location), () =>
        fateOfPath(path, facts, endOf(location, length)),
      );
    } catch (error) {
      if (lockFd !== undefined) native.close(lockFd);
      throw error;
    } finally {
      native.close(fd);
    }
  },

  names: {
    exists(location, file) {
      addon();
      const action = `create ${location.path} for ${location.owner}`;
      return attempt(action, () => lstatSync(pathOf(location, file)), ENOENT) !== undefined;
    },

    async create(location, creation) {
      if (creation.parts[0]?.file !== undefined) refusePlantedFolder(location);
      const paths = creation.parts.map(({ file }) => pathOf(location, file));
      await createFiles(location, paths, creation);
    },

    remove(location, files) {
      const action = `remove ${location.path}`;
      if (files) refusePlantedFolder(location);
      else if (isPinned(location))
        throw new LayoutError("UNSUPPORTED", `${location.subject} is for its loader to unpin`);
      for (const file of files ?? [undefined]) attempt(action, () => unlinkSync(pathOf(location, file)), ENOENT);
      if (files) attempt(action, () => rmdirSync(location.path!), ENOENT, ENOTEMPTY);
    },

    link: (location, path) => attempt(`link ${path} to ${location.path}`, () => linkSync(location.path!, path)),

    permissionsOf({ path }) {
      const { mode, uid, gid } = attempt(`examine ${path}`, () => statSync(path!))!;
      return { mode: mode & 0o777, owner: { uid, gid } };
    },

    numberedAfter({ path }, suffix) {
      const [folder, start] = [dirname(path!), basename(path!) + suffix];
      const names = attempt(`list ${folder}`, () => readdirSync(folder), ENOENT, os.errno.EACCES) ?? [];
      return names.filter((name) => /^(.*\D)\d+$/s.exec(name)?.[1] === start).map((name) => join(folder, name));
    },
  },
};

export const descriptors: Provider = {
  attach(location, options) {
    const fd = location.fd!;
    const facts = factsOf(location, fd);
    const kind = facts.size === 0 ? kindOfAnonymous(fd) : undefined;
    if (kind === "bpf-map") return attachBpfRing(location, fd, options);
    // A descriptor such as perf's has no size.
    if (facts.size === 0 && location.length === undefined) {
      throw notYet(location, "has no size; if it never will, pass length");
    }
    const length = lengthWithin(location, facts.size || Infinity);
    // If the first mapping of a perf ring is read-only, the kernel overwrites from then on, whoever consumes it later.
    const rights = kind === "[perf_event]" ? { ...options, writable: true } : options;
    const memory = MappedMemory.map(`descriptor ${fd}`, fd, location.offset ?? 0, length, rights);
    const end = facts.size === 0 ? 0 : endOf(location, length);
    return attachment(memory, reopenForLocks(location, facts, options), () => fateOfDescriptor(fd, facts, end));
  },
};

/** @internal Whether the other end of a pipe or socket has gone, which Node tells only when something is written. */
export const isHungUp = (fd: number): boolean => addon().isHungUp(fd);

/** What the kernel calls a descriptor that is no file, if /proc is there to ask. */
function kindOfAnonymous(fd: number): string | undefined {
  const link = attempt(`use descriptor ${fd}`, () => readlinkSync(`/proc/self/fd/${fd}`), ENOENT);
  return /^anon_inode:(.*)/.exec(link ?? "")?.[1];
}

function attachment(memory: MappedMemory, locks: FileLocks | undefined, fate: () => Fate): Attachment {
  return {
    memory,
    locks,
    fate,
    close() {
      memory.close();
      locks?.close();
    },
  };
}

function openFile(location: Location, writable: boolean, file: string | undefined): number {
  const path = pathOf(location, file);
  const follows = location.followLinks && file === undefined;
  // Without O_NONBLOCK, a pipe under that name would hang the process.
  const fd = addon().open(path, (writable ? O_RDWR : O_RDONLY) | O_NONBLOCK | (follows ? 0 : O_NOFOLLOW), 0);
  if (fd === -ENOENT) throw notYet(location, `does not exist${which(location, file)}`);
  if (fd === -ELOOP && !follows) throw refuseKind(location, "a symbolic link", file);
  if (fd === -EISDIR) throw refuseKind(location, "a directory", file);
  if (fd === -ENXIO) throw refuseKind(location, "a socket or a device", file);
  return succeed(fd, `open ${path} to ${writable ? "write" : "read"} ${location.owner}`);
}

/** A duplicate would share its locks with the caller's descriptor. Opening a device again could have effects. */
function reopenForLocks(location: Location, facts: FileFacts, { writable }: MapOptions): FileLocks | undefined {
  if (facts.kind !== "file") return undefined;
  const fd = addon().open(`/proc/self/fd/${location.fd}`, writable ? O_RDWR : O_RDONLY, 0);
  return fd < 0 ? undefined : new FileLocks(fd, location);
}

function factsOf({ owner }: Location, fd: number): FileFacts {
  const facts = addon().examine(fd);
  if (typeof facts === "number") throw systemError(-facts, `use descriptor ${fd} for ${owner}`);
  return facts;
}

const endOf = ({ offset = 0 }: Location, length: number): number => offset + length;
const fateOfSize = ({ size }: FileFacts, end: number): Fate => (size < end ? "shortened" : "same");

function fateOfPath(path: string, opened: FileFacts, end: number): Fate {
  const now = addon().examine(path);
  // Another failure, such as a folder that may no longer be searched, says nothing of the file.
  if (typeof now === "number") return now === -ENOENT || now === -ENOTDIR ? "removed" : "same";
  return isSameFile(now, opened) ? fateOfSize(now, end) : "replaced";
}

function fateOfDescriptor(fd: number, opened: FileFacts, end: number): Fate {
  const now = addon().examine(fd);
  if (typeof now === "number") return now === -EBADF ? "removed" : "same";
  return isSameFile(now, opened) ? fateOfSize(now, end) : "removed";
}

function refusePlantedFolder(location: Location): void {
  if (!location.followLinks && lstatSync(location.path!, { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw refuseKind(location, "a symbolic link", undefined);
  }
}

const which = (location: Location, file: string | undefined): string =>
  file === undefined ? "" : ` (${pathOf(location, file)})`;

function refuseKind(location: Location, kind: string, file: string | undefined): LayoutError {
  const cause = `expected a regular file, found ${kind}${which(location, file)}`;
  return new LayoutError("INVALID_ARGUMENT", `${location.subject} is not a ${location.noun}: ${cause}`);
}
