// A ring's sizes and offsets: what they are made of, and which are legal.
import { roundUp } from "../integers.js";
import type { Place, RingLayout } from "../layout.js";

export const TRAILER = "trailer";

/** A segment's name, or undefined for a ring in one piece. */
export type Base = string | undefined;

export interface Sizes {
  /** Bytes of data, or of payloads on an indexed ring. */
  readonly bufferSize?: number | undefined;
  readonly slotCount?: number | undefined;
  /** Only for creating a ring whose header holds it. Default: the record header and the largest payload. */
  readonly slotSize?: number | undefined;
}

/** What a topic's schema says of its ring. */
export interface RingShape extends Sizes {
  readonly layout: RingLayout;
  readonly payload: {
    readonly name: string;
    readonly minSize: number;
    readonly maxSize?: number;
    readonly flat?: boolean;
  };
  /** For layoutgen's own format: the payload's canonical schema. */
  readonly schema?: string;
}

/** The sizes that do not apply to the framing are 0. */
export interface Dimensions {
  readonly dataAt: number;
  readonly bufferSize: number;
  readonly slotCount: number;
  readonly slotSize: number;
}

export interface Geometry extends Dimensions {
  /** In the cursors' unit, as is `inFlight`. */
  readonly capacity: number;
  readonly trailerAt: number;
  /** The most that the producer writes beyond `published`, on a ring without `claimed`. */
  readonly inFlight: number;
  /** How far the producer's reach is beyond `claimed`, or beyond `published` on a ring without it. */
  readonly margin: number;
}

const MOST_IN_FLIGHT = 2 ** 20;

export function geometryOf(shape: RingShape, dimensions: Dimensions): Geometry {
  const { framing, cursors, overflow } = shape.layout;
  const { dataAt, bufferSize, slotCount, slotSize } = dimensions;
  const inBytes = framing.kind === "byte_records";
  const capacity = inBytes ? bufferSize : slotCount;
  const inFlight = inFlightOf(shape, capacity);
  let margin = inBytes && overflow === "lap_detect" ? 2 * inFlight : inFlight;
  if (cursors.claimed) margin = inBytes && framing.commitByLength?.clear === "producer" ? framing.headerSize : 0;
  return {
    ...dimensions,
    capacity,
    trailerAt: dataAt + (inBytes ? bufferSize : slotCount * slotSize),
    inFlight,
    margin,
  };
}

function inFlightOf({ layout, payload }: RingShape, capacity: number): number {
  const { framing } = layout;
  if (layout.cursors.claimed) return capacity;
  // Only observers depend on this one. It is wide so that a batch seldom has to publish.
  if (layout.overflow === "backpressure") return Math.ceil(capacity / 2);
  if (layout.inFlight !== undefined) return layout.inFlight;
  if (framing.kind !== "byte_records") return 1;
  if (payload.flat) return roundUp(framing.headerSize + payload.minSize, framing.align);
  return Math.min(Math.floor(capacity / 4), MOST_IN_FLIGHT);
}

export function defaultSlotSize({ layout: { framing }, payload }: RingShape): number | undefined {
  if (framing.kind === "indexed") return framing.headerSize;
  return payload.maxSize === undefined ? undefined : framing.headerSize + payload.maxSize;
}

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
