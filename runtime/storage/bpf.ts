// Storage in a BPF ring buffer, from a descriptor or a pinned path. As kernel/bpf/ringbuf.c lays it out: a page for the
// consumer's cursor, which alone may be written, a page for the producer's, and then the data.
import { statfsSync } from "node:fs";
import { constants } from "node:os";
import { addon } from "../memory/addon.js";
import { MappedMemory } from "../memory/mapped-memory.js";
import type { MapOptions } from "../memory/shared-memory.js";
import { errnoOf, succeed, systemError } from "../memory/system-error.js";
import { LayoutError } from "../records/layout-error.js";
import { type Location, notYet } from "./location.js";
import type { Attachment, Fate } from "./provider.js";

const BPF_FS_MAGIC = 0xcafe4a11;
const BPF_MAP_TYPE_RINGBUF = 27;
const BPF_F_RB_OVERWRITE = 1 << 19;
const PAGE = 4096;

export function isPinned({ path }: Location): boolean {
  try {
    return statfsSync(path!).type >>> 0 === BPF_FS_MAGIC;
  } catch (error) {
    // Opening it as a file will say what is wrong.
    errnoOf(error);
    return false;
  }
}

export function attachPinned(location: Location, options: MapOptions): Attachment {
  const native = addon();
  // The kernel maps nothing through a read-only descriptor, not even for reading.
  const fd = native.openPinned(location.path!, true);
  if (fd === -constants.errno.ENOENT) throw notYet(location, "does not exist");
  succeed(fd, `open the BPF map ${location.path} for ${location.owner}`);
  try {
    const id = idOf(fd);
    const fate = (): Fate => {
      const now = native.openPinned(location.path!, false);
      if (now < 0) return now === -constants.errno.ENOENT ? "removed" : "same";
      const isSame = idOf(now) === id;
      native.close(now);
      return isSame ? "same" : "replaced";
    };
    return { ...attachBpfRing(location, fd, options), fate };
  } finally {
    native.close(fd);
  }
}

/** All BPF maps share one inode, so they have no locks, and are told apart by their ids. */
export function attachBpfRing(location: Location, fd: number, options: MapOptions): Attachment {
  const { subject, offset = 0 } = location;
  const native = addon();
  const map = native.describeMap(fd);
  if (typeof map === "number") throw systemError(-map, `describe ${subject}`);
  if (map.type !== BPF_MAP_TYPE_RINGBUF) {
    const cause = `expected BPF_MAP_TYPE_RINGBUF (${BPF_MAP_TYPE_RINGBUF}), found the type ${map.type}`;
    throw new LayoutError("INVALID_ARGUMENT", `${subject} is not a BPF ring buffer: ${cause}`);
  }
  if (map.flags & BPF_F_RB_OVERWRITE) {
    const cause = "it was made with BPF_F_RB_OVERWRITE, so the kernel overwrites what is being read";
    throw new LayoutError("UNSUPPORTED", `${subject} is a BPF ring buffer: ${cause}`);
  }
  if (native.pageSize !== PAGE) {
    const cause = `its layout needs pages of ${PAGE} bytes, and this kernel's have ${native.pageSize}`;
    throw new LayoutError("UNSUPPORTED", `${subject} is a BPF ring buffer: ${cause}`);
  }
  const length = 2 * PAGE + map.maxEntries;
  if (offset !== 0 || (location.length ?? length) !== length) {
    const cause = "the kernel says how large it is, so give no offset or length";
    throw new LayoutError("INVALID_ARGUMENT", `${subject} is a BPF ring buffer: ${cause}`);
  }
  const memory = MappedMemory.map(subject, fd, 0, length, { ...options, writable: false, hugePages: false });
  try {
    // The kernel announces only the record at the consumer's cursor, so any other reader has to poll.
    if (options.writable) {
      memory.makeHeadWritable(fd, PAGE);
      memory.listenTo(fd);
    }
  } catch (error) {
    memory.close();
    throw error;
  }
  return { memory, fate: () => (idOf(fd) === map.id ? "same" : "removed"), close: () => memory.close() };
}

function idOf(fd: number): number | undefined {
  const map = addon().describeMap(fd);
  return typeof map === "number" ? undefined : map.id;
}
