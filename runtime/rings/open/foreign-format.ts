// Other programs' rings are just as their layouts say.
import { LayoutError } from "../../records/layout-error.js";
import { protocolOf } from "../protocols/index.js";
import { OBSERVE, type RingFormat } from "./format.js";
import { readHeader } from "./read-header.js";
import type { RingShape } from "./shape.js";

/** Locks count from the data, since other programs keep several rings in one file. The consumer's is the next byte. */
const writerLockOf = ({ layout }: RingShape): number => layout.dataAt.at;

export const foreignFormat: RingFormat = {
  require(topic, feature) {
    const message = `${topic}: ${feature} is only for layoutgen's own format, and this has a layout`;
    throw new LayoutError("UNSUPPORTED", message);
  },

  shapeToCreate: (shape) => shape,
  writerLockOf: (shape) => (protocolOf(shape.layout).hasManyProducers(shape.layout) ? undefined : writerLockOf(shape)),

  joinAsReader(shape, location, open, reading) {
    const ring = readHeader(shape, open(location), reading);
    if (reading.role !== "consumer" || ring.storage.locks?.tryLock(writerLockOf(shape) + 1) !== false) return ring;
    throw ring.error("RING_BUSY", `already has a consumer; to read beside it, ${OBSERVE}`);
  },

  async joinAsWriter(shape, storage, isBusy, writing) {
    const ring = readHeader(shape, storage, writing);
    if (isBusy) throw ring.error("RING_BUSY", "already has a writer");
    return ring;
  },
};
