import { anInteger, anything, checkArgument, type Rules } from "../calls/options.js";
import { LayoutError } from "../records/layout-error.js";

/** Where shared memory is. At most one of `name`, `path`, `fd`, `buffer` and `sysv` is given, and it overrides the schema. */
export interface Where {
  /** A POSIX shared-memory name, such as `/ticks`. */
  readonly name?: string | undefined;
  /** A file, or the directory of a ring with segments. */
  readonly path?: string | undefined;
  /** An open descriptor, which stays yours to close. */
  readonly fd?: number | undefined;
  /** Memory that worker threads share. It needs no addon. */
  readonly buffer?: SharedArrayBuffer | undefined;
  /** The key of a System V shared-memory segment. */
  readonly sysv?: number | undefined;
  /** Where it starts in a larger file, buffer or segment. */
  readonly offset?: number | undefined;
  /** How many bytes it takes there. Default: all that follow. */
  readonly length?: number | undefined;
}

/** Whose memory it is, for messages. */
export interface Owner {
  /** The name of a topic or region. */
  readonly owner: string;
  /** What the memory holds, such as "ring". */
  readonly noun: string;
}

/** A `Where` that has been checked. A name has become a path. */
export interface Location extends Owner, Omit<Where, "name"> {
  /** The owner and the place, as the subject of an error message. */
  readonly subject: string;
  /** Anyone may plant a link among the shared-memory names, so there none is followed. */
  readonly followLinks: boolean;
}

export type FileLocation = Location & { readonly path: string };

/** `locate` checks the places, since a schema may give them too. */
export const WHERE_OPTIONS: Rules<Where> = {
  name: anything,
  path: anything,
  fd: anInteger(0),
  buffer: anything,
  sysv: anything,
  offset: anInteger(0),
  length: anInteger(0),
};
const PLACE_KEYS = ["name", "path", "fd", "buffer", "sysv"] as const;
const SHARED_MEMORY = "/dev/shm";
const NAME_MAX = 255;

export function locate({ owner, noun }: Owner, where: Where, fallback: Where = {}): Location {
  const refuse = (cause: string): never => {
    throw new LayoutError("INVALID_ARGUMENT", `${owner}: ${cause}`);
  };
  const given = PLACE_KEYS.filter((key) => where[key] !== undefined);
  if (given.length > 1) refuse(`expected one place for the ${noun}, found ${given.join(" and ")}`);
  const { name, path, fd, buffer, sysv } = given.length > 0 ? where : fallback;
  const { offset, length } = where;
  for (const key of ["fd", "offset", "length"] as const) checkArgument(owner, key, where[key], WHERE_OPTIONS[key]);
  const at = (label: string, place: Where): Location => ({
    owner,
    noun,
    subject: `${owner}: ${label}${offset ? ` at offset ${offset}` : ""}`,
    followLinks: name === undefined,
    offset,
    length,
    ...place,
  });

  if (fd !== undefined) return at(`descriptor ${fd}`, { fd });
  if (buffer !== undefined) {
    // Not `instanceof`: it may come from another realm.
    if (Object.prototype.toString.call(buffer) !== "[object SharedArrayBuffer]") {
      refuse(`expected buffer to be a SharedArrayBuffer, found ${String(buffer)}`);
    }
    return at("the buffer", { buffer });
  }
  if (sysv !== undefined) {
    // C's key_t is signed, and `ipcs` prints it unsigned. The key 0 is IPC_PRIVATE, which names no segment.
    if (!Number.isInteger(sysv) || sysv === 0 || sysv < -(2 ** 31) || sysv >= 2 ** 32) {
      refuse(`expected sysv to be a 32-bit key other than 0, found ${String(sysv)}`);
    }
    return at(`System V segment 0x${(sysv >>> 0).toString(16).padStart(8, "0")}`, { sysv });
  }
  if (path !== undefined) {
    if (typeof path !== "string" || !/^[^\0]+$/.test(path)) refuse(`expected a path, found ${JSON.stringify(path)}`);
    return at(path, { path });
  }
  if (name === undefined) {
    return refuse(`the schema does not say where the ${noun} is; give name, path, fd or buffer, or a sysv key`);
  }
  const file = typeof name === "string" ? /^\/?(?!\.\.?$)([^/\0]+)$/.exec(name)?.[1] : undefined;
  if (file === undefined || new TextEncoder().encode(file).length > NAME_MAX) {
    refuse(
      `expected a name like "/ticks", of at most ${NAME_MAX} bytes and no other slash, found ${JSON.stringify(name)}`,
    );
  }
  return at(name, { path: `${SHARED_MEMORY}/${file}` });
}

/** Whether it has a file, directory or System V segment to itself, which layoutgen may create and remove. */
export function isWhole({ path, sysv, offset, length }: Location): boolean {
  return (path ?? sysv) !== undefined && offset === undefined && length === undefined;
}

export function isWholeFile<L extends Location>(location: L): location is L & FileLocation {
  return location.path !== undefined && isWhole(location);
}

/** How many bytes the location takes of something that has `size`. */
export function lengthWithin(location: Location, size: number): number {
  const { offset = 0, length = size - offset } = location;
  if (offset % 4 !== 0) throw misaligned(location.owner, offset, 4);
  if (length > 0 && offset + length <= size) return length;
  throw notYet(location, `is too short: expected at least ${offset + Math.max(length, 1)} bytes, found ${size}`);
}

/** Open repeats an attempt that fails with this, until its time-out. */
export function notYet({ subject }: Location, predicate: string): LayoutError {
  return new LayoutError("RING_NOT_FOUND", `${subject} ${predicate}`);
}

export function mismatch({ subject }: Location, cause: string): LayoutError {
  return new LayoutError("LAYOUT_MISMATCH", `${subject} does not match the schema: ${cause}`);
}

export function misaligned(owner: string, offset: number, alignment: number): LayoutError {
  const cause = `expected offset to be a multiple of ${alignment}, or its words are not atomic, found ${offset}`;
  return new LayoutError("INVALID_ARGUMENT", `${owner}: ${cause}`);
}
