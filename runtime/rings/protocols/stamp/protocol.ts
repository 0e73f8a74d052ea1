// `commit: stamp`. Each slot has a word that says which record it holds and whether that is whole.
//
// On a lossless ring a producer waits for `free`, takes its ticket from `claimed`, writes, and stores `ready`. The
// consumer stores the next lap's `free`. On an overwriting ring the producer stores `busy`, writes, and stores `ready`,
// and readers copy and then check the stamp again. test/model/stamps.pml has both.
import type { Protocol } from "../protocol.js";
import { DraftingStampSink, StampSink } from "./sink.js";
import { Stamps, stampsOf } from "./stamps.js";
import { StampConsumer, StampListener, StampObserver } from "./subscriber.js";

export const stampProtocol: Protocol = {
  hasManyProducers: (layout) => stampsOf(layout).producers === "many",
  prepare: (ring) => new Stamps(ring).storeFirst(),

  publish(ring, options) {
    const { overflow, cursors } = ring.layout;
    return new (overflow === "lap_detect" || cursors.claimed ? DraftingStampSink : StampSink)(ring, options);
  },

  subscribe(ring, options) {
    if (ring.layout.overflow === "lap_detect") return new StampListener(ring, options);
    return options.role === "consumer" ? new StampConsumer(ring, options) : new StampObserver(ring, options);
  },

  progressOf(ring) {
    const stamps = new Stamps(ring);
    stamps.moveToHead();
    const lag = ring.cursor("consumed")?.behind(stamps.position);
    return { next: stamps.position.count, ...(lag !== undefined && { lag: Math.max(0, lag) }), bestEffort: false };
  },
};
