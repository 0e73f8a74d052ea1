import { Lifecycle, type WatchdogOptions } from "./lifecycle.js";
import { protocolOf } from "./protocols/index.js";
import type { Ring } from "./ring.js";
import type { RingSink, SinkOptions } from "./sink.js";

export function refuseReadOnly(ring: Ring): void {
  const { name, rules } = ring.layout;
  if (rules?.readOnly) throw ring.error("UNSUPPORTED", `can only be read, since only the owner of ${name} writes it`);
}

/** Closes the ring if it cannot be written. */
export function openSink(ring: Ring, options: Omit<SinkOptions, "lifecycle"> & WatchdogOptions): RingSink {
  try {
    refuseReadOnly(ring);
    const protocol = protocolOf(ring.layout);
    const lifecycle = new Lifecycle(ring, "writer", protocol, options);
    const sink = protocol.publish(ring, { ...options, lifecycle });
    lifecycle.join(ring);
    return sink;
  } catch (error) {
    ring.close();
    throw error;
  }
}
