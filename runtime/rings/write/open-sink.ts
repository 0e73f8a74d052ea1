import type { Ring } from "../ring.js";
import { ByteSink } from "./byte-sink.js";
import { ClaimSink } from "./claim-sink.js";
import { IndexedSink } from "./indexed-sink.js";
import type { RingSink, SinkOptions } from "./ring-sink.js";
import { SlotSink } from "./slot-sink.js";

function sinkFor(ring: Ring, options: SinkOptions): RingSink {
  const { framing } = ring.layout;
  switch (framing.kind) {
    case "slots":
      return new SlotSink(ring, framing, options);
    case "byte_records":
      return new (framing.commitByLength ? ClaimSink : ByteSink)(ring, framing, options);
    case "indexed":
      return new IndexedSink(ring, framing, options);
  }
}

/** Closes the ring if it cannot be written. */
export function openSink(ring: Ring, options: SinkOptions): RingSink {
  try {
    return sinkFor(ring, options).start();
  } catch (error) {
    ring.close();
    throw error;
  }
}
