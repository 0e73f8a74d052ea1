// `commit: length`. A producer claims a frame by moving `claimed`, marks it with its negated length, and commits it by
// storing the length itself. The frames ahead must read as zero, which either the consumer or a sole producer sees to.
import type { LengthProtocolSpec, RingLayout } from "../../layout.js";
import { lagOf } from "../consumers.js";
import type { Protocol } from "../protocol.js";
import { SharedLengthSink, SoleLengthSink } from "./sink.js";
import { LengthSubscriber } from "./subscriber.js";

const specOf = (layout: RingLayout): LengthProtocolSpec => layout.protocol as LengthProtocolSpec;

export const lengthProtocol: Protocol = {
  hasManyProducers: (layout) => specOf(layout).producers === "many",
  subscribe: (ring, options) => new LengthSubscriber(ring, specOf(ring.layout), options),
  publish(ring, options) {
    const spec = specOf(ring.layout);
    return new (spec.producers === "many" ? SharedLengthSink : SoleLengthSink)(ring, options, spec);
  },
  progressOf: (ring) => ({ lag: lagOf(ring), bestEffort: specOf(ring.layout).clear === "consumer" }),
};
