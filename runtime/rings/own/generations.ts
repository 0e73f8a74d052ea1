// Replacing a ring, and finding those that were replaced. Each keeps a name for as long as a consumer needs it.
import { LayoutError } from "../../records/layout-error.js";
import { exists, link, numberedAfter, permissionsOf, remove } from "../../storage/storage.js";
import { createRing } from "../open/files.js";
import type { RingShape, Sizes } from "../open/geometry.js";
import { isWholeFile, type Location } from "../open/location.js";
import { Storage } from "../open/storage.js";
import { protocolOf } from "../protocols/index.js";
import type { Ring } from "../ring.js";
import { Doorbell } from "../signals.js";
import * as format from "./constants.js";
import { OwnHeader } from "./header.js";
import { shapeToCreate } from "./shape.js";

const SUFFIX = ".replaced-";
const LAST_GENERATION = 0xffff;

const retired = (location: Location, generation: number): Location => ({
  ...location,
  path: `${location.path}${SUFFIX}${generation}`,
});

/** Looks at a header, of a ring in layoutgen's own format or of nothing. */
export function withHeader<Result>(
  location: Location,
  writable: boolean,
  look: (header: OwnHeader | undefined) => Result,
): Result {
  const storage = Storage.open(location, undefined, { writable, prefault: false, hugePages: false });
  try {
    return look(OwnHeader.in(storage));
  } finally {
    storage.close();
  }
}

/** Undefined if there is no such ring, which others may delete at any time. */
function peek<Result>(location: Location, look: (header: OwnHeader) => Result): Result | undefined {
  try {
    return withHeader(location, false, (header) => header && look(header));
  } catch (error) {
    if (error instanceof LayoutError && error.code === "RING_NOT_FOUND") return undefined;
    throw error;
  }
}

function* retiredRings(location: Location, first: number, end: number): Generator<Location> {
  for (let generation = first; generation < end && isWholeFile(location); generation++) {
    if (exists(retired(location, generation))) yield retired(location, generation);
  }
}

/** The oldest retired ring from generation `first` on that the consumer has not finished, or without a name, any. */
export function oldestUnfinished(
  location: Location,
  present: OwnHeader,
  first: number,
  consumer: string | undefined,
): Location | undefined {
  const places = [...retiredRings(location, first, present.generation)];
  const isNeeded = (header: OwnHeader): boolean =>
    header.isUnfinished(consumer) && header.isSet(format.REPLACED_FIELD) && header.generation >= first;
  return places.find((place) => peek(place, isNeeded));
}

/** Deletes each retired ring that no consumer of the present one still needs. */
export function sweep(location: Location, { generation, names }: OwnHeader): void {
  for (const place of retiredRings(location, 0, generation)) {
    if (peek(place, (header) => names.some((name) => header.isUnfinished(name))) !== false) continue;
    try {
      remove(place);
    } catch (error) {
      // In /dev/shm only its owner may, who will at its next open.
      if (!(error instanceof LayoutError && error.code === "PERMISSION_DENIED")) throw error;
    }
  }
}

/** Whatever is left of the rings that had this name before. */
export function removeRetired(location: Location): void {
  if (isWholeFile(location)) for (const path of numberedAfter(location, SUFFIX)) remove({ ...location, path });
}

/** Puts a ring of this shape in the old one's place. The new one inherits whatever is not asked for. */
export async function replaceRing(
  old: Ring,
  shape: RingShape,
  options: Sizes & { readonly mode?: number | undefined },
): Promise<void> {
  const { storage, geometry } = old;
  const { location, locks } = storage;
  const header = OwnHeader.of(old.data)!;
  if (!isWholeFile(location)) throw old.error("UNSUPPORTED", "can be replaced only by a name or path of its own");
  const seats = Array.from({ length: header.seatCount }, (_, seat) => format.LOCK_SEAT + seat);
  if (![format.LOCK_WRITER, ...seats].every((at) => locks!.tryLock(at))) {
    throw old.error("RING_BUSY", "still has a writer, which must close before the ring can be replaced");
  }
  if (storage.fate() !== "same") return;
  if (header.generation === LAST_GENERATION) throw old.error("OUT_OF_RANGE", "cannot be replaced again; remove it");
  protocolOf(old.layout).retire?.(old);

  const place = retired(location, header.generation);
  const wasShutDown = header.isSet(format.SHUTDOWN_FIELD);
  const key = geometry.slotSize > 0 ? "slotCount" : "bufferSize";
  const creation = {
    [key]: options[key] ?? shape[key] ?? geometry[key],
    mode: options.mode ?? permissionsOf(location),
  };
  remove(place);
  link(location, place.path!);
  header.set(format.REPLACED_FIELD, true);
  header.set(format.SHUTDOWN_FIELD, false);
  try {
    await createRing(shapeToCreate(shape, false, header), location, { ...creation, replace: true });
  } catch (error) {
    header.set(format.SHUTDOWN_FIELD, wasShutDown);
    header.set(format.REPLACED_FIELD, false);
    remove(place);
    throw error;
  }
  new Doorbell(old).ring();
}
