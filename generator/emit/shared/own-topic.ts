import type { Fallback } from "../../../runtime/evolution/upgrade.js";
import { fallbacksOf } from "../../model/fallbacks.js";
import type { PayloadModel, RingTransport, Schema, TopicModel } from "../../model/model.js";
import { endOf } from "./struct-shape.js";

/** What the support files need to know of a topic in layoutgen's own format. */
export interface OwnTopic {
  readonly topic: TopicModel;
  readonly name: string | undefined;
  readonly path: string | undefined;
  readonly onOverflow: RingTransport["onOverflow"];
  /** 0 for byte records. */
  readonly slotSize: number;
  readonly minSize: number;
  readonly capacity: number | undefined;
  readonly schema: string;
  readonly consumers: readonly string[];
  readonly hasManyProducers: boolean;
  readonly fallbacks: readonly Required<Fallback>[];
}

const NO_PLACE = { at: 0, stride: 0, size: 0, tag: "", tagAt: 0 };

/** With every member given, and a `count` of 0 for those that go at the end. */
export const ownFallbacksOf = (payload: PayloadModel): Required<Fallback>[] =>
  fallbacksOf(payload).map((each) => ({ ...NO_PLACE, count: each.at === undefined ? 0 : 1, ...each }));

/** Bytes given in hex, as the escapes of a string in C or Rust. */
export const hexEscapes = (hex: string): string => hex.replace(/../g, "\\x$&");

function minSizeOf(payload: PayloadModel): number {
  if (payload.kind === "bytes") return 0;
  if (payload.kind === "record") return payload.size;
  return payload.tag.in === "payload" ? endOf(payload.tag.field) : 0;
}

export function ownTopicsOf({ topics }: Schema): OwnTopic[] {
  return topics.flatMap((topic) => {
    const { transport, payload } = topic;
    if (transport.kind !== "shm_ring" || transport.schema === undefined) return [];
    const { location, onOverflow, schema } = transport;
    const hasSlots = transport.layout.ring.framing.kind === "slots";
    return {
      topic,
      name: location && "name" in location ? location.name : undefined,
      path: location && "path" in location ? location.path : undefined,
      onOverflow,
      slotSize: hasSlots ? minSizeOf(payload) : 0,
      minSize: minSizeOf(payload),
      capacity: hasSlots ? transport.slotCount : transport.bufferSize,
      schema,
      consumers: transport.consumers ?? [],
      hasManyProducers: transport.producers === "many",
      fallbacks: ownFallbacksOf(payload),
    };
  });
}
