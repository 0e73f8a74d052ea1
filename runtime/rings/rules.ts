// Which sizes a ring can have, and which payloads it can take. The schema's checker asks about those that a schema
// gives, and the runtime about those that a ring has, so these functions are pure and may be told only some of them.
import { isPowerOfTwo, largestValue } from "./integers.js";
import type { FrameField, HeldSize, RingLayout } from "./layout.js";
import {
  capacityKeyOf,
  controlEnd,
  type Dimensions,
  frameAlignOf,
  type Geometry,
  holdersOf,
  inFlightOf,
  marginOf,
  type RingShape,
  sizeFrom,
  type SizeKey,
  type Sizes,
  spareOf,
  storedFor,
  TRAILER,
  unitOf,
} from "./open/geometry.js";
import { rulesOf } from "./protocols/rules.js";

export { frameAlignOf, rulesOf };

/** What a size should be and is not, as in "a power of two". */
export type Requirement = string;

export const SCHEMA_KEYS = { bufferSize: "buffer_size", slotCount: "slot_count", slotSize: "slot_size" } as const;

const largestOf = ({ size, bits, signed }: FrameField): number =>
  bits ? largestValue(bits[1] - bits[0] + 1) : largestValue(8 * size, signed);

/** The first requirement that one size of a ring does not meet. */
export function unmetBy(layout: RingLayout, key: SizeKey, size: number): Requirement | undefined {
  const { framing } = layout;
  for (const holder of holdersOf(layout[key])) {
    const unmet = holderRequirement(holder, size);
    if (unmet !== undefined) return unmet;
  }
  if (key === "slotSize") {
    const align = frameAlignOf(layout);
    if (size < framing.headerSize) return `at least ${framing.headerSize}, which the record header takes`;
    return size % align === 0
      ? undefined
      : `a multiple of ${align}, because ${rulesOf(layout).atomicWord?.name}s are read atomically`;
  }
  if (key === capacityKeyOf(layout)) return capacityRequirement(layout, size);
  if (framing.kind !== "indexed" || size <= largestOf(framing.offset) + 1) return undefined;
  return `at most ${largestOf(framing.offset) + 1}, which is as far as the offset "${framing.offset.name}" reaches`;
}

function holderRequirement(holder: HeldSize, size: number): Requirement | undefined {
  const stored = storedFor(holder, size);
  const most = largestValue(8 * holder.size, holder.signed);
  const field = `the header field "${holder.name}"`;
  if (stored > most) return `at most ${sizeFrom(holder, BigInt(most))}, which is all that ${field} can hold`;
  return stored >= 0n && sizeFrom(holder, stored) === BigInt(size) ? undefined : `a size that ${field} can express`;
}

function capacityRequirement(layout: RingLayout, capacity: number): Requirement | undefined {
  const { framing, overflow, inFlight } = layout;
  const cursors = Object.values(layout.cursors);
  const { wraps = false, blockSize = 1 } = cursors[0] ?? {};
  const spare = spareOf(layout);
  if (framing.kind === "byte_records" && capacity % framing.align !== 0) return `a multiple of align, ${framing.align}`;
  if (capacity <= spare) return `at least ${spare + 1}, since a producer leaves ${spare} empty`;
  const bits = 8 * Math.min(...cursors.map(({ size }) => size));
  if (wraps !== false || bits <= 32) {
    const span = bits > 16 ? 31 : wraps === true ? 16 : 15;
    if (capacity / blockSize > 2 ** span)
      return `at most 2^${span}${blockSize > 1 ? " blocks" : ""}, which is all that these cursors span`;
    if (wraps === false && !isPowerOfTwo(capacity)) {
      return `a power of two, or a ${bits}-bit cursor without wraps would lose its place when it overflows`;
    }
  }
  const unmet = rulesOf(layout).unmetByCapacity?.(capacity);
  if (unmet !== undefined || overflow === "backpressure") return unmet;
  const margin = marginOf(layout, inFlight ?? (unitOf(layout) === "slots" ? 1 : 0));
  const what = unitOf(layout) === "slots" ? "in_flight" : "twice in_flight";
  return capacity > margin ? undefined : `more than ${what}, ${margin}, or no record is ever safe to read`;
}

/** The same for what only the ring's owner requires. */
export function unmetForOwner(layout: RingLayout, key: SizeKey, size: number): Requirement | undefined {
  const isBroken = layout.rules?.powerOfTwo && key !== "slotSize" && !isPowerOfTwo(size);
  return isBroken ? `a power of two, as the owner of ${layout.name} requires` : undefined;
}

/** The size of a word in the trailer that is misaligned when the trailer starts here. */
export function misalignedInTrailer({ cursors, lifecycle }: RingLayout, trailerAt: number): number | undefined {
  const words = [...Object.values(cursors), lifecycle?.producer?.heartbeat, lifecycle?.consumer?.heartbeat];
  return words.find((word) => word?.base === TRAILER && (trailerAt + word.at) % word.size !== 0)?.size;
}

/** The most that a payload may take, and what stands in the way of a payload of a larger size. */
export interface PayloadLimit {
  readonly most: number;
  readonly cause: (size: number) => string;
}

/** Every limit that follows from those of the sizes that are given. */
export function payloadLimits(shape: RingShape, { bufferSize, slotSize }: Sizes): PayloadLimit[] {
  const { framing } = shape.layout;
  const limits: PayloadLimit[] = [];
  if (framing.length) {
    const { name } = framing.length;
    const bias = framing.kind === "byte_records" && framing.lengthIncludesHeader ? framing.headerSize : 0;
    const most = largestOf(framing.length);
    const cause = (size: number) => `its length is ${size + bias}, and "${name}" holds at most ${most}`;
    limits.push({ most: most - bias, cause });
  }
  const addRoom = (most: number, room: string) =>
    limits.push({ most, cause: (size) => `it takes ${size} bytes, and ${room} ${most}` });
  if (framing.kind === "byte_records") {
    const { headerSize, align } = framing;
    const frameOf = (size: number) => Math.ceil((headerSize + size) / align) * align;
    for (const [frame, reason] of frameLimits(shape, bufferSize)) {
      const most = Math.floor(frame / align) * align - headerSize;
      limits.push({ most, cause: (size) => `its frame takes ${frameOf(size)} bytes, ${reason}` });
    }
  } else if (framing.kind === "indexed") {
    if (bufferSize !== undefined) addRoom(bufferSize, "buffer_size is");
  } else if (slotSize !== undefined) addRoom(slotSize - framing.headerSize, "a slot has room for");
  return limits;
}

function* frameLimits(shape: RingShape, capacity: number | undefined): Generator<[most: number, reason: string]> {
  const { layout, payload } = shape;
  const { framing, inFlight, cursors } = layout;
  if (inFlight !== undefined) yield [inFlight, `and in_flight is ${inFlight}`];
  if (capacity === undefined || framing.kind !== "byte_records") return;
  yield [capacity, `and buffer_size is ${capacity}`];
  yield [capacity - spareOf(layout), `and a producer leaves ${spareOf(layout)} of the ${capacity} empty`];
  const limit = rulesOf(layout).largestFrame?.(framing, capacity);
  if (limit) yield limit;
  if (layout.overflow === "backpressure" || inFlight !== undefined) return;
  if (cursors.claimed) {
    // A pad and its frame are claimed together.
    if (framing.wrap === "pad") yield [capacity / 2, `more than half of buffer_size, ${capacity}`];
    return;
  }
  if (payload.flat) yield [(capacity - 1) / 2, `and buffer_size, ${capacity}, must exceed two frames`];
  yield [inFlightOf(shape, capacity), `and in_flight: record allows ${inFlightOf(shape, capacity)}`];
}

/** The limit that only the ring's owner sets. */
export function ownersPayloadLimit({ name, rules }: RingLayout, bufferSize?: number): PayloadLimit | undefined {
  if (rules?.payloadDivisor === undefined || bufferSize === undefined) return undefined;
  const most = Math.floor(bufferSize / rules.payloadDivisor);
  const share = `1/${rules.payloadDivisor} of buffer_size`;
  return { most, cause: (size) => `it takes ${size} bytes, and the owner of ${name} allows ${most}, ${share}` };
}

/** Why no ring can work with this geometry, if none can. */
export function geometryFault(shape: RingShape, geometry: Geometry): string | undefined {
  const { layout } = shape;
  return placementFault(layout, geometry) ?? sizeFault(layout, geometry, unmetBy) ?? roomFault(shape, geometry);
}

/** Why the ring's owner could not work with it, if it could not. */
export const ownersFault = (layout: RingLayout, geometry: Geometry): string | undefined =>
  sizeFault(layout, geometry, unmetForOwner);

function sizeFault(layout: RingLayout, dimensions: Dimensions, unmet: typeof unmetBy): string | undefined {
  for (const key of ["slotSize", "slotCount", "bufferSize"] as const) {
    const size = dimensions[key];
    const requirement = size > 0 ? unmet(layout, key, size) : undefined;
    if (requirement !== undefined) return `expected ${SCHEMA_KEYS[key]} to be ${requirement}; found ${size}`;
  }
  return undefined;
}

function placementFault(layout: RingLayout, { dataAt, trailerAt, bufferSize }: Geometry): string | undefined {
  const { framing } = layout;
  const headerEnd = controlEnd(layout, layout.dataAt.base);
  if (dataAt < headerEnd) return `expected the data to start at ${headerEnd} or later, found ${dataAt}`;
  if (framing.kind === "indexed" && framing.payloadAt.base === layout.dataAt.base) {
    const { at } = framing.payloadAt;
    if (at < trailerAt && dataAt < at + bufferSize) {
      return `the entries, from ${dataAt} to ${trailerAt}, overlap the payloads, from ${at} to ${at + bufferSize}`;
    }
  }
  const align = frameAlignOf(layout);
  if (dataAt % align !== 0) return `expected the data to start at a multiple of ${align}, found ${dataAt}`;
  const word = misalignedInTrailer(layout, trailerAt);
  return word === undefined
    ? undefined
    : `the trailer starts at ${trailerAt}, where its words of ${word} bytes are misaligned`;
}

/** That the smallest payload has room. */
function roomFault({ layout, payload }: RingShape, geometry: Geometry): string | undefined {
  const { framing } = layout;
  const { bufferSize, slotSize, capacity, usable, margin } = geometry;
  const expected = (key: SizeKey, least: number) =>
    `expected ${SCHEMA_KEYS[key]} to be at least ${least}, found ${geometry[key]}`;
  const frame = Math.max(1, framing.headerSize + (framing.kind === "indexed" ? 0 : payload.minSize));
  if (framing.kind === "byte_records") {
    const stride = Math.ceil(frame / framing.align) * framing.align;
    if (bufferSize < stride) return expected("bufferSize", stride);
  } else if (slotSize < frame) return expected("slotSize", frame);
  if (framing.kind === "split_slots" && usable < slotSize) return expected("bufferSize", slotSize + capacity - usable);
  if (layout.overflow === "backpressure" || capacity > margin) return undefined;
  const key = SCHEMA_KEYS[capacityKeyOf(layout)];
  return `expected ${key} to be more than the ${margin} that the producer may be overwriting, found ${capacity}`;
}
