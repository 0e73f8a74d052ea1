// layoutgen's own format, which docs/ring-format.md specifies. To the rest of rings/ it is a layout like any other.
import { LayoutError } from "../../records/layout-error.js";
import { OBSERVE, type RingFormat } from "../open/format.js";
import { type Location, mismatch } from "../open/location.js";
import type { Storage } from "../open/storage.js";
import { Ring } from "../ring.js";
import { LOCK_CONSUMER, LOCK_SEAT, LOCK_WRITER, REPLACED_FIELD } from "./constants.js";
import { OwnHeader } from "./header.js";
import type { OwnLineage } from "./lineage.js";
import { replaceRing } from "./replace.js";
import { isHeldBy, oldestUnfinished, removeRetired, retiredPlaces, sweep, visit } from "./retired.js";
import { refuseRival } from "./rival.js";
import { disagreementOf, readRing, shapeToCreate } from "./shape.js";

export const ownFormat: RingFormat = {
  require: () => undefined,
  shapeToCreate,
  writerLockOf: ({ layout }) => (layout.ownFormat!.producers ? undefined : LOCK_WRITER),
  refuseRival,
  removeLeftovers: removeRetired,

  joinAsReader(shape, location, open, reading) {
    const { role, generation } = reading;
    const consumer = role === "consumer" ? (reading.consumer ?? "") : reading.consumer;
    const storage = open(location);
    const present = OwnHeader.in(storage);
    if (!present) return readRing(shape, storage, reading);

    // A consumer that goes on from an older ring keeps its lock there until it has the next.
    const isNewcomer = !generation;
    const earlier = role === "consumer" && isNewcomer ? retiredPlaces(location, 0, present.generation) : [];
    const isHeld = (header: OwnHeader, storage: Storage): boolean => isHeldBy(header, storage, consumer!);
    if (earlier.some((place) => visit(place, false, isHeld))) throw busy(location, consumer!);

    const retired = generation === undefined ? undefined : oldestUnfinished(location, present, generation, consumer);
    const isListed = shape.layout.ownFormat!.consumers?.includes(consumer!) === true;
    const isEarly = isNewcomer && !retired && isListed && !present.names.includes(consumer!);
    const joining = { ...reading, isRetired: retired !== undefined, isEarly };
    const ring = readRing(shape, retired ? open(retired) : storage, joining, location);
    if (role !== "consumer" || isEarly) return ring;

    const lock = LOCK_CONSUMER + (ring.layout.bus?.consumerIndex ?? 0);
    if (ring.storage.locks?.tryLock(lock) === false) throw busy(location, consumer!);
    if (generation === undefined) for (const place of earlier) visit(place, true, (old) => old.finishFor(consumer!));
    const lineage = ring.shape.lineage as OwnLineage;
    lineage.comeBack();
    sweep(location, present);
    ring.onClose(() => {
      ring.storage.unlock();
      lineage.leave();
    });
    return ring;
  },

  async joinAsWriter(shape, storage, isBusy, writing) {
    const { location, locks } = storage;
    const ring = readRing(shape, storage, { ...writing, role: "writer" });
    const header = OwnHeader.in(storage)!;
    const key = disagreementOf(shape, ring.shape, header);
    if (key && !writing.replace) throw mismatch(location, `it differs in ${key}; to take over, pass replace: true`);
    if (key) return replaceRing(ring, shape, writing).then(() => undefined);
    if (isBusy) throw ring.error("RING_BUSY", "already has a writer");

    const seated = header.seatCount > 0 && locks ? withSeat(ring) : ring;
    if (storage.wasReplaced()) return undefined;
    // A writer may have died half way through replacing this ring.
    header.set(REPLACED_FIELD, false);
    sweep(location, header);
    return seated;
  },
};

function busy({ subject }: Location, consumer: string): LayoutError {
  const advice = `to read beside it, list the topic's consumers, or ${OBSERVE}`;
  return new LayoutError(
    "RING_BUSY",
    `${subject} already has ${consumer ? `the consumer ${consumer}` : `a consumer; ${advice}`}`,
  );
}

function withSeat(ring: Ring): Ring {
  const { shape, layout, storage, geometry } = ring;
  const bus = layout.bus!;
  for (let seatIndex = 0; seatIndex < bus.seatCount; seatIndex++) {
    if (!storage.locks!.tryLock(LOCK_SEAT + seatIndex)) continue;
    return new Ring({ ...shape, layout: { ...layout, bus: { ...bus, seatIndex } } }, storage, geometry);
  }
  throw ring.error("RING_BUSY", "already has as many producers as it can take");
}
