// `commit: cursor`. One producer writes frames and then moves `published` past them. If the layout has `claimed`, it
// moves that first, so that readers whom it does not wait for can tell what is being overwritten.
import { blindSpotOf } from "../../open/cursors.js";
import { lagOf, SoleConsumer } from "../consumers.js";
import type { Protocol } from "../protocol.js";
import { IndexedSink } from "./indexed-sink.js";
import { CursorSink, NewestSink } from "./sink.js";
import { CursorSubscriber } from "./subscriber.js";

export const cursorProtocol: Protocol = {
  hasManyProducers: () => false,
  subscribe: (ring, options) => new CursorSubscriber(ring, options),
  publish(ring, options) {
    const { overflow, framing, cursors } = ring.layout;
    const consumers = overflow === "backpressure" ? new SoleConsumer(ring) : undefined;
    if (framing.kind === "indexed") return new IndexedSink(ring, options, consumers, framing);
    return new (cursors.newest ? NewestSink : CursorSink)(ring, options, consumers);
  },
  progressOf: (ring) =>
    ring.layout.overflow === "backpressure"
      ? { lag: lagOf(ring), bestEffort: blindSpotOf(ring.layout) !== undefined }
      : { bestEffort: false },
};
