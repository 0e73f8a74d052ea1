import { types } from "node:util";
import { LayoutError } from "../../records/layout-error.js";

/** Where a ring is. At most one of `name`, `path`, `fd` and `buffer` is given, and it overrides the schema. */
export interface Where {
  /** A POSIX shared-memory name, such as `/ticks`. */
  readonly name?: string | undefined;
  /** A file, or the directory of a ring with segments. */
  readonly path?: string | undefined;
  /** An open descriptor, which stays yours to close. */
  readonly fd?: number | undefined;
  /** Memory that worker threads share. It needs no addon. */
  readonly buffer?: SharedArrayBuffer | undefined;
  /** Where the ring starts in a larger file or buffer. */
  readonly offset?: number | undefined;
  /** How many bytes it takes there. Default: all that follow. */
  readonly length?: number | undefined;
}

export interface Location extends Omit<Where, "name"> {
  readonly topic: string;
  /** The topic and the place, as the subject of an error message. */
  readonly subject: string;
  /** Anyone may plant a link among the shared-memory names, so there none is followed. */
  readonly followLinks: boolean;
}

const SHARED_MEMORY = "/dev/shm";
const NAME_MAX = 255;

export function locate(topic: string, where: Where, fallback: Where = {}): Location {
  const refuse = (cause: string): never => {
    throw new LayoutError("INVALID_ARGUMENT", `${topic}: ${cause}`);
  };
  const given = (["name", "path", "fd", "buffer"] as const).filter((key) => where[key] !== undefined);
  if (given.length > 1) refuse(`expected one place for the ring, found ${given.join(" and ")}`);
  const { name, path, fd, buffer } = given.length > 0 ? where : fallback;
  const { offset, length } = where;
  for (const [key, value] of Object.entries({ fd, offset, length })) {
    if (value === undefined || (Number.isSafeInteger(value) && value >= 0)) continue;
    refuse(`expected ${key} to be an integer of at least 0, found ${String(value)}`);
  }
  const at = (label: string, place: Where): Location => ({
    topic,
    subject: `${topic}: ${label}${offset ? ` at offset ${offset}` : ""}`,
    followLinks: name === undefined,
    offset,
    length,
    ...place,
  });

  if (fd !== undefined) return at(`descriptor ${fd}`, { fd });
  if (buffer !== undefined) {
    if (!types.isSharedArrayBuffer(buffer))
      refuse(`expected buffer to be a SharedArrayBuffer, found ${String(buffer)}`);
    return at("the buffer", { buffer });
  }
  if (path !== undefined) {
    if (typeof path !== "string" || !/^[^\0]+$/.test(path)) refuse(`expected a path, found ${JSON.stringify(path)}`);
    return at(path, { path });
  }
  if (name === undefined) return refuse("the schema does not say where the ring is; give name, path, fd or buffer");
  const file = typeof name === "string" ? /^\/?(?!\.\.?$)([^/\0]+)$/.exec(name)?.[1] : undefined;
  if (file === undefined || Buffer.byteLength(file) > NAME_MAX) {
    refuse(
      `expected a name like "/ticks", of at most ${NAME_MAX} bytes and no other slash, found ${JSON.stringify(name)}`,
    );
  }
  return at(name, { path: `${SHARED_MEMORY}/${file}` });
}

/** Whether the ring is a file or directory of its own, which layoutgen may create and remove. */
export function isWholeFile(location: Location): location is Location & { readonly path: string } {
  return location.path !== undefined && location.offset === undefined && location.length === undefined;
}

/** Open repeats an attempt that fails with this, until its time-out. */
export function notYet({ subject }: Location, predicate: string): LayoutError {
  return new LayoutError("RING_NOT_FOUND", `${subject} ${predicate}`);
}

export function mismatch({ subject }: Location, cause: string): LayoutError {
  return new LayoutError("LAYOUT_MISMATCH", `${subject} does not match the schema: ${cause}`);
}
