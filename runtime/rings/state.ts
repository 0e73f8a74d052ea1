import type { Unit } from "../transport/seam.js";
import type { CursorRole } from "./layout.js";
import type { ConsumerRecord, Lineage, Straggler } from "./open/shape.js";
import { protocolOf } from "./protocols/index.js";
import type { ConsumerState, Progress } from "./protocols/protocol.js";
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
  /** How much the rings which it has replaced held, if anything. A reader's position is that and its cursor. */
  readonly origin?: bigint;
  /** Whether a writer has next to no room, on a backpressure ring. */
  readonly isFull?: boolean;
  readonly producer?: PeerState;
  /** All the consumers as one. On layoutgen's own format, it and each of `consumers` say what they have lost. */
  readonly consumer?: PeerState & Partial<ConsumerRecord>;
  readonly consumers?: readonly (ConsumerState & Partial<ConsumerRecord>)[];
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
  const filled = { ...state, ...(state.lag !== undefined && { isFull: isFull(ring, state.lag) }) };
  if (!lineage) return filled;
  const locked = withLocks(filled, ring, lineage);
  return withRecords(stragglers.length > 0 ? withStragglers(locked, stragglers) : locked, lineage);
}

/** How long a writer's next frame is cannot be known, so a ring of frames is full from seven eighths on. */
function isFull({ geometry, layout: { framing }, shape, unit }: Ring, lag: number): boolean {
  const least = unit === "slots" ? 1 : framing.headerSize + shape.payload.minSize;
  return geometry.usable - lag < Math.max(least, framing.kind === "byte_records" ? geometry.capacity / 8 : 0);
}

/** A peer that is killed leaves its status set, and a heartbeat that takes a while to grow old. Its lock ends at once. */
function withLocks(state: RingState, ring: Ring, lineage: Lineage): RingState {
  const judged = <Peer extends PeerState>(peer: Peer, end: "writer" | number): Peer =>
    peer.ready && !lineage.mayHave(end, ring.storage.locks) ? { ...peer, hasDied: true } : peer;
  const { producer, consumer, consumers } = state;
  return {
    ...state,
    producer: judged(producer!, "writer"),
    ...(consumers
      ? { consumers: consumers.map(judged) }
      : state.lag !== undefined && { consumer: judged(consumer!, 0) }),
  };
}

function withRecords(state: RingState, lineage: Lineage): RingState {
  const records = lineage.records();
  const sum = (key: keyof ConsumerRecord): number => records.reduce((total, each) => total + each[key], 0);
  return {
    ...state,
    ...(lineage.origin > 0n && { origin: lineage.origin }),
    consumer: { ...state.consumer, losses: sum("losses"), lost: sum("lost"), evictions: sum("evictions") },
    ...(state.consumers && { consumers: state.consumers.map((each, index) => ({ ...each, ...records[index] })) }),
  };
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
