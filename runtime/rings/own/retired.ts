// The rings that were replaced. Each keeps a name of its own for as long as a consumer needs it.
import { LayoutError } from "../../records/layout-error.js";
import { exists, numberedAfter, remove } from "../../storage/storage.js";
import { isWholeFile, type Location } from "../open/location.js";
import { Storage } from "../open/storage.js";
import { ENTRY_EVICTED_FIELD, ENTRY_EVICTIONS_FIELD, LOCK_CONSUMER } from "./constants.js";
import { ofConsumer, OwnHeader } from "./header.js";

const SUFFIX = ".replaced-";

export const retiredPlace = (location: Location, generation: number): Location => ({
  ...location,
  path: `${location.path}${SUFFIX}${generation}`,
});

/** Those from generation `first` up to `end` that are still there, oldest first. */
export function retiredPlaces(location: Location, first: number, end: number): Location[] {
  const length = isWholeFile(location) ? Math.max(0, end - first) : 0;
  return Array.from({ length }, (_, index) => retiredPlace(location, first + index)).filter((place) => exists(place));
}

/** Looks at a header, of a ring in layoutgen's own format or of nothing. */
export function withHeader<Result>(
  location: Location,
  writable: boolean,
  look: (header: OwnHeader | undefined, storage: Storage) => Result,
): Result {
  const storage = Storage.open(location, undefined, { writable, prefault: false, hugePages: false });
  try {
    return look(OwnHeader.in(storage), storage);
  } finally {
    storage.close();
  }
}

/** Undefined if there is no such ring, which others may delete at any time. */
export function visit<Result>(
  location: Location,
  writable: boolean,
  look: (header: OwnHeader, storage: Storage) => Result,
): Result | undefined {
  try {
    return withHeader(location, writable, (header, storage) => header && look(header, storage));
  } catch (error) {
    if (error instanceof LayoutError && error.code === "RING_NOT_FOUND") return undefined;
    throw error;
  }
}

/** Whether this consumer has the ring open. */
export const isHeldBy = ({ names }: OwnHeader, { locks }: Storage, consumer: string): boolean =>
  names.includes(consumer) && locks?.isLocked(LOCK_CONSUMER + names.indexOf(consumer)) === true;

/** The oldest retired ring from generation `first` on that the consumer has not finished, or without a name, any. */
export function oldestUnfinished(
  location: Location,
  present: OwnHeader,
  first: number,
  consumer: string | undefined,
): Location | undefined {
  const isNeeded = (header: OwnHeader): boolean =>
    header.isBeingReplaced &&
    header.generation >= first &&
    (consumer === undefined ? header.names : [consumer]).some((name) => header.unreadBy(name) !== 0);
  return retiredPlaces(location, first, present.generation).find((place) => visit(place, false, isNeeded));
}

/** Deletes each retired ring that no consumer of the present one has yet to finish, or to leave. */
export function sweep(location: Location, { generation, names }: OwnHeader): void {
  const isNeeded = (header: OwnHeader, storage: Storage): boolean =>
    names.some((name) => header.unreadBy(name) !== 0 || isHeldBy(header, storage, name));
  for (const place of retiredPlaces(location, 0, generation)) {
    if (visit(place, false, isNeeded) !== false) continue;
    try {
      remove(place);
    } catch (error) {
      // In /dev/shm only its owner may, who will at its next open.
      if (!(error instanceof LayoutError && error.code === "PERMISSION_DENIED")) throw error;
    }
  }
}

/** In the present ring and then back to generation `first`, so that a consumer which finds one flag finds them all. */
export function setEvicted(location: Location, first: number, consumer: string, isEvicted: boolean): void {
  const set = (header: OwnHeader): number => {
    const index = header.names.indexOf(consumer);
    if (index < 0) return header.generation;
    if (isEvicted && !header.isEvicted(index)) header.add(ofConsumer(ENTRY_EVICTIONS_FIELD, index), 1n);
    header.set(ofConsumer(ENTRY_EVICTED_FIELD, index), isEvicted);
    return header.generation;
  };
  const end = visit(location, true, set) ?? 0;
  for (const place of retiredPlaces(location, first, end).reverse()) visit(place, true, set);
}

/** Whatever is left of the rings that had this name before. */
export function removeRetired(location: Location): void {
  if (isWholeFile(location)) for (const path of numberedAfter(location, SUFFIX)) remove({ ...location, path });
}
