import type { RingTransport } from "../../generator/model/model.js";
import type { Stride } from "../../runtime/journal/positions.js";
import type { Tap } from "../internals.js";
import { carriedSchemaOf, isLosslessRing, isOwnRing, recordHeaderOf } from "../open/load-topic.js";
import type { PlacedTopic } from "../open/place-topic.js";
import { schemaWithTopic } from "../open/stored-schema.js";
import { type Origin, runChannel } from "./channels.js";
import type { Track } from "./recorder.js";

export const nameOf = ({ where }: PlacedTopic): string | undefined =>
  (where.offset ?? where.length) === undefined ? where.name : undefined;

/** Gives a function that describes the ring which the reader is on. Its answer is new only if that or its schema differs. */
export function tracksOf(placed: PlacedTopic, tap: Tap | undefined): () => Track {
  let last: { readonly key: string; readonly track: Track } | undefined;
  return () => {
    const stored = isOwnRing(placed.model) ? tap!.ring.shape.schema : undefined;
    const origin = tap ? originOf(placed, tap) : {};
    const key = JSON.stringify([stored, origin]);
    if (key !== last?.key) last = { key, track: trackOf(placed, stored, origin, tap) };
    return last.track;
  };
}

function trackOf(
  { schema, model }: PlacedTopic,
  stored: string | undefined,
  origin: Origin,
  tap: Tap | undefined,
): Track {
  const stride = strideIn(tap);
  const numbering = { stride, unit: tap?.source.unit ?? "records" } as const;
  const headerSize = recordHeaderOf(model)?.size ?? 0;
  if (stored === carriedSchemaOf(model))
    return { channel: runChannel(schema, model, origin, numbering), headerSize, stride };
  const ring = { ...(model.transport as RingTransport), schema: stored!, overwriting: !isLosslessRing(model) };
  const other = schemaWithTopic(ring, "the ring's schema");
  return { channel: runChannel(other, other.topics[0]!, origin, numbering), headerSize, stride };
}

function originOf(placed: PlacedTopic, { ring }: Tap): Origin {
  const { capacity, slotSize } = ring.geometry;
  const isSlotSizeStored = typeof ring.layout.slotSize === "object" && !isOwnRing(placed.model);
  return {
    name: nameOf(placed),
    ...(ring.unit === "slots" ? { slotCount: capacity } : { bufferSize: capacity }),
    ...(isSlotSizeStored && { slotSize }),
  };
}

function strideIn(tap: Tap | undefined): Stride {
  const framing = tap?.ring.layout.framing;
  if (framing?.kind === "byte_records") return { overhead: framing.headerSize, align: framing.align };
  return { step: framing?.kind === "split_slots" ? tap!.ring.geometry.slotSize : 1 };
}
