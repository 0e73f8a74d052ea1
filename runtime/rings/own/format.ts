// layoutgen's own format, which docs/ring-format.md specifies. To the rest of rings/ it is a layout like any other.
import { OBSERVE, type RingFormat } from "../open/format.js";
import { mismatch } from "../open/location.js";
import { Ring } from "../ring.js";
import { LOCK_CONSUMER, LOCK_SEAT, LOCK_WRITER, REPLACED_FIELD } from "./constants.js";
import { oldestUnfinished, removeRetired, replaceRing, sweep } from "./generations.js";
import { OwnHeader } from "./header.js";
import { disagreementOf, readRing, shapeToCreate } from "./shape.js";

export const ownFormat: RingFormat = {
  require: () => undefined,
  shapeToCreate,
  writerLockOf: ({ layout }) => (layout.ownFormat!.producers ? undefined : LOCK_WRITER),
  removeLeftovers: removeRetired,

  joinAsReader(shape, location, open, reading) {
    const { role, consumer, generation } = reading;
    const storage = open(location);
    const present = OwnHeader.in(storage);
    if (present && role === "consumer") sweep(location, present);
    const follows = role === "consumer" ? (consumer ?? "") : consumer;
    const retired = present && generation !== undefined && oldestUnfinished(location, present, generation, follows);
    const ring = readRing(shape, retired ? open(retired) : storage, { ...reading, isRetired: Boolean(retired) });
    const lock = LOCK_CONSUMER + (ring.layout.bus?.consumerIndex ?? 0);
    if (role !== "consumer" || ring.storage.locks?.tryLock(lock) !== false) return ring;
    if (consumer !== undefined) throw ring.error("RING_BUSY", `already has the consumer ${consumer}`);
    throw ring.error(
      "RING_BUSY",
      `already has a consumer; to read beside it, list the topic's consumers, or ${OBSERVE}`,
    );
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

function withSeat(ring: Ring): Ring {
  const { shape, layout, storage, geometry } = ring;
  const bus = layout.bus!;
  for (let seatIndex = 0; seatIndex < bus.seatCount; seatIndex++) {
    if (!storage.locks!.tryLock(LOCK_SEAT + seatIndex)) continue;
    return new Ring({ ...shape, layout: { ...layout, bus: { ...bus, seatIndex } } }, storage, geometry);
  }
  throw ring.error("RING_BUSY", "already has as many producers as it can take");
}
