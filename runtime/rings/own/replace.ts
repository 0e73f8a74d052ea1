// Puts a new ring in an old one's place.
import { link, permissionsOf, remove } from "../../storage/storage.js";
import { createRing } from "../open/files.js";
import type { Writing } from "../open/format.js";
import { isWholeFile } from "../open/location.js";
import type { RingShape } from "../open/shape.js";
import { protocolOf } from "../protocols/index.js";
import type { Ring } from "../ring.js";
import { Doorbell } from "../signals.js";
import * as format from "./constants.js";
import { OwnHeader } from "./header.js";
import { retiredPlace } from "./retired.js";
import { shapeToCreate } from "./shape.js";

const LAST_GENERATION = 0xffff;

/** The new ring inherits whatever is not asked for. */
export async function replaceRing(old: Ring, shape: RingShape, options: Writing): Promise<void> {
  const { storage, geometry } = old;
  const { location, locks } = storage;
  const header = OwnHeader.in(storage)!;
  if (!isWholeFile(location)) throw old.error("UNSUPPORTED", "can be replaced only by a name or path of its own");
  const seats = Array.from({ length: header.seatCount }, (_, seat) => format.LOCK_SEAT + seat);
  if (![format.LOCK_WRITER, ...seats].every((at) => locks!.tryLock(at))) {
    throw old.error("RING_BUSY", "still has a writer, which must close before the ring can be replaced");
  }
  if (storage.fate() !== "same") return;
  if (header.generation === LAST_GENERATION) throw old.error("OUT_OF_RANGE", "cannot be replaced again; remove it");
  protocolOf(old.layout).retire?.(old);
  refuseToStrand(old, header, shape.layout.ownFormat!.consumers ?? [""]);

  const place = retiredPlace(location, header.generation);
  const wasShutDown = header.isSet(format.SHUTDOWN_FIELD);
  const key = geometry.slotSize > 0 ? "slotCount" : "bufferSize";
  const { mode, owner } = permissionsOf(location);
  const creation = { [key]: options[key] ?? shape[key] ?? geometry[key], mode: options.mode ?? mode, owner };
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

/** Nobody could ever read the records of a consumer that the new ring does not list. */
function refuseToStrand(old: Ring, header: OwnHeader, heirs: readonly string[]): void {
  const stragglers = old.shape.lineage!.stragglers();
  for (const [index, name] of header.names.entries()) {
    const unread = header.unreadBy(name) + (stragglers.find((each) => each.name === name)?.lag ?? 0);
    if (unread === 0 || heirs.includes(name) || header.isEvicted(index)) continue;
    const cause = `has ${unread} ${old.unit} unread by its consumer ${name || "without a name"}, which this topic lacks`;
    throw old.error("RING_BUSY", `${cause}; let that finish first${name && ", or evict it"}`);
  }
}
