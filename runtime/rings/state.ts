import type { Unit } from "../transport/seam.js";
import type { CursorRole } from "./layout.js";
import type { Straggler } from "./open/shape.js";
import { protocolOf } from "./protocols/index.js";
import type { Progress } from "./protocols/protocol.js";
import type { Ring } from "./ring.js";
import { Flag, type PeerState, readPeer, together } from "./signals.js";

/** One look at a ring. Amounts are in `unit`. */
export interface RingState extends Progress {
  readonly capacity: number;
  readonly unit: Unit;
  readonly slotSize?: number;
  readonly cursors: { readonly [Role in CursorRole]?: bigint };
  /** How many times it has been replaced, if at all. */
  readonly generation?: number;
  /** The part of `lag` that is in the rings which it has replaced, if any is. */
  readonly replacedLag?: number;
  readonly producer?: PeerState;
  readonly consumer?: PeerState;
  readonly shutdown?: boolean;
}

export function stateOf(ring: Ring): RingState {
  const { capacity, slotSize } = ring.geometry;
  const { cursors, lifecycle = {} } = ring.layout;
  const { producer, consumer, shutdown } = lifecycle;
  const protocol = protocolOf(ring.layout);
  const { lineage } = ring.shape;
  const generation = lineage?.generation ?? 0;
  const stragglers = lineage?.stragglers() ?? [];
  const state = {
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
  return stragglers.length > 0 ? withStragglers(state, stragglers) : state;
}

/** Adds what consumers have yet to read of the rings before this one, and those who are at work there. */
function withStragglers(state: RingState, stragglers: readonly Straggler[]): RingState {
  const consumers = state.consumers?.map((each) => {
    const before = stragglers.find(({ name }) => name === each.name);
    return { ...each, ...before?.peer, lag: each.lag + (before?.lag ?? 0) };
  });
  const replacedLag = Math.max(...stragglers.map(({ lag, isEvicted }) => (isEvicted ? 0 : lag)));
  const peers = consumers?.filter(({ evicted }) => !evicted) ?? [stragglers[0]!.peer ?? state.consumer!];
  return {
    ...state,
    lag: state.lag! + replacedLag,
    ...(replacedLag > 0 && { replacedLag }),
    consumer: together(peers),
    ...(consumers && { consumers }),
  };
}
