// A ring's sizes and offsets, and what they are made of.
import { roundUp } from "../integers.js";
import type { Extent, HeldSize, Place, RingLayout } from "../layout.js";
import { rulesOf } from "../protocols/rules.js";
import type { OpenLayout, RingShape, Sizes } from "./shape.js";

export type { OpenLayout, RingShape, Sizes };

export const TRAILER = "trailer";

/** A segment's name, or undefined for a ring in one piece. */
export type Base = string | undefined;

export type SizeKey = keyof Sizes;

/** The sizes that do not apply to the framing are 0. */
export interface Dimensions {
  readonly dataAt: number;
  readonly bufferSize: number;
  readonly slotCount: number;
  readonly slotSize: number;
  readonly maxRecords?: number | undefined;
}

export interface Geometry extends Dimensions {
  /** In the cursors' unit, as are `usable`, `inFlight` and `margin`. */
  readonly capacity: number;
  /** The capacity, less what a producer always leaves empty. */
  readonly usable: number;
  readonly trailerAt: number;
  /** The most that the producer writes beyond `published`, on a ring without `claimed`. */
  readonly inFlight: number;
  /** How far the producer's reach is beyond `claimed`, or beyond `published` on a ring without it. */
  readonly margin: number;
}

const MOST_IN_FLIGHT = 2 ** 20;

export const unitOf = ({ framing }: Pick<RingLayout, "framing">): "bytes" | "slots" =>
  framing.kind === "byte_records" || framing.kind === "split_slots" ? "bytes" : "slots";

/** The size that the cursors run over. */
export const capacityKeyOf = (layout: RingLayout): "bufferSize" | "slotCount" =>
  unitOf(layout) === "bytes" ? "bufferSize" : "slotCount";

/** How much a producer leaves empty. A cursor that is an index could not tell a full ring from an empty one. */
export function spareOf({ cursors: { published }, rules }: RingLayout): number {
  const blockSize = published?.blockSize ?? 1;
  return Math.max(published?.wraps === true ? 1 : 0, rules?.spare ?? 0) * blockSize;
}

/**
 * The owner's producer of a lossless ring starts from `claimed`, and waits until `published` has come as far. So our
 * writer never leaves the two apart, however it ends.
 */
export const claimsAsItPublishes = ({ protocol, overflow, claimsAhead }: OpenLayout): boolean =>
  protocol.kind === "cursor" && overflow === "backpressure" && !claimsAhead;

const claimsAhead = (layout: RingLayout): boolean =>
  layout.cursors.claimed !== undefined && !claimsAsItPublishes(layout);

export const markSizeOf = (layout: RingLayout): number => rulesOf(layout).markSize ?? 0;

export function geometryOf(shape: RingShape, dimensions: Dimensions): Geometry {
  const { layout } = shape;
  const { dataAt, bufferSize, slotCount, slotSize, maxRecords = Infinity } = dimensions;
  const capacity = dimensions[capacityKeyOf(layout)];
  const inFlight = inFlightOf(shape, capacity);
  return {
    ...dimensions,
    capacity,
    usable: Math.min(capacity - spareOf(layout), maxRecords * (unitOf(layout) === "bytes" ? slotSize || 1 : 1)),
    trailerAt: dataAt + (unitOf(layout) === "bytes" ? bufferSize : slotCount * (slotSize + markSizeOf(layout))),
    inFlight,
    margin: marginOf(layout, inFlight),
  };
}

export function inFlightOf({ layout, payload }: RingShape, capacity: number): number {
  const { framing } = layout;
  if (claimsAhead(layout)) return capacity;
  // Only observers depend on this one. It is wide so that a batch seldom has to publish.
  if (layout.overflow === "backpressure") return Math.ceil(capacity / 2);
  if (layout.inFlight !== undefined) return layout.inFlight;
  if (framing.kind !== "byte_records") return 1;
  if (payload.flat) return roundUp(framing.headerSize + payload.minSize, framing.align);
  return Math.min(Math.floor(capacity / 4), MOST_IN_FLIGHT);
}

export function marginOf(layout: RingLayout, inFlight: number): number {
  const { framing, overflow } = layout;
  const margin = rulesOf(layout).margin?.(framing);
  if (margin !== undefined) return margin;
  if (claimsAhead(layout)) return 0;
  // A pad may come before the frame.
  return framing.kind === "byte_records" && overflow === "lap_detect" ? 2 * inFlight : inFlight;
}

/** What the data's start and the size of its slots are multiples of, so that words in frames can be atomic. */
export function frameAlignOf(layout: Pick<RingLayout, "protocol" | "framing">): number {
  const { framing } = layout;
  return rulesOf(layout).atomicWord?.size ?? (framing.kind === "byte_records" && framing.busy ? 4 : 1);
}

/** What the cursors are multiples of, for the same reason. */
export const cursorAlignOf = (layout: RingLayout): number =>
  layout.framing.kind === "byte_records" && frameAlignOf(layout) > 1 ? layout.framing.align : 1;

export function defaultSlotSize({ layout, payload }: RingShape): number | undefined {
  const { kind, headerSize } = layout.framing;
  if (kind === "indexed") return headerSize;
  return payload.maxSize === undefined ? undefined : roundUp(headerSize + payload.maxSize, frameAlignOf(layout));
}

/** Every header field that holds this size. */
export const holdersOf = (extent: Extent | Place | undefined): HeldSize[] =>
  typeof extent === "object" && "name" in extent ? [extent, ...(extent.also ?? [])] : [];

export const sizeFrom = ({ scale = 1, addend = 0 }: HeldSize, stored: bigint): bigint =>
  BigInt(scale) * stored + BigInt(addend);

/** Rounded if the field cannot hold the size. */
export const storedFor = ({ scale = 1, addend = 0 }: HeldSize, size: number): bigint =>
  (BigInt(size) - BigInt(addend)) / BigInt(scale);

export const basesOf = (layout: RingLayout): Base[] => layout.segments?.map(({ name }) => name) ?? [undefined];

/** Where the last header field or cursor of a base ends. */
export function controlEnd({ headerEnds = [], cursors }: RingLayout, base: Base): number {
  const ends: Place[] = [
    ...headerEnds,
    ...Object.values(cursors).map((spec) => ({ ...spec, at: spec.at + spec.size })),
  ];
  return Math.max(0, ...ends.filter((end) => end.base === base).map(({ at }) => at));
}

/** How many bytes the ring needs of a base. */
export function sizeOfBase(layout: RingLayout, geometry: Geometry, base: Base): number {
  const { framing, dataAt, trailerSize = 0, segments } = layout;
  return Math.max(
    controlEnd(layout, base),
    segments?.find(({ name }) => name === base)?.size ?? 0,
    dataAt.base === base ? geometry.trailerAt + trailerSize : 0,
    framing.kind === "indexed" && framing.payloadAt.base === base ? framing.payloadAt.at + geometry.bufferSize : 0,
  );
}
