import type { Unit } from "../transport/seam.js";
import type { CursorRole } from "./layout.js";
import { protocolOf } from "./protocols/index.js";
import type { Progress } from "./protocols/protocol.js";
import type { Ring } from "./ring.js";
import { Flag, type PeerState, readPeer } from "./signals.js";

/** One look at a ring. Amounts are in `unit`. */
export interface RingState extends Progress {
  readonly capacity: number;
  readonly unit: Unit;
  readonly slotSize?: number;
  readonly cursors: { readonly [Role in CursorRole]?: bigint };
  /** How many times it has been replaced, if at all. */
  readonly generation?: number;
  readonly producer?: PeerState;
  readonly consumer?: PeerState;
  readonly shutdown?: boolean;
}

export function stateOf(ring: Ring): RingState {
  const { capacity, slotSize } = ring.geometry;
  const { cursors, lifecycle = {} } = ring.layout;
  const { producer, consumer, shutdown } = lifecycle;
  const protocol = protocolOf(ring.layout);
  const { generation = 0 } = ring.shape.lineage ?? {};
  return {
    capacity,
    unit: ring.unit,
    ...(slotSize > 0 && { slotSize }),
    cursors: Object.fromEntries(Object.keys(cursors).map((role) => [role, ring.cursor(role as CursorRole)!.count()])),
    ...protocol.progressOf(ring),
    ...(generation > 0 && { generation }),
    ...(producer && { producer: protocol.peerOf?.(ring, "producer") ?? readPeer(ring, producer) }),
    ...(consumer && { consumer: protocol.peerOf?.(ring, "consumer") ?? readPeer(ring, consumer) }),
    ...(shutdown && { shutdown: new Flag(ring, shutdown).isSet() }),
  };
}
