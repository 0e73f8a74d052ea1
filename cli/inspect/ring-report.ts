import type { RingTransport, TopicModel } from "../../generator/model/model.js";
import type { RingTopic, TopicTypes } from "../../runtime/topics/v1.js";
import { spellRole } from "../support/settings.js";

export type Snapshot = Awaited<ReturnType<RingTopic<TopicTypes>["inspect"]>>;

export interface Sample {
  readonly snapshot: Snapshot;
  /** By `performance.now()`. */
  readonly time: number;
}

export interface PeerReport {
  readonly state: "alive" | "ready" | "silent" | "absent";
  readonly heartbeatAgeMs?: number;
}

/** What `inspect --json` prints. Amounts are in `unit`. */
export interface RingReport {
  readonly ring: string;
  readonly payload: string;
  readonly layout: string;
  readonly overflow: string;
  readonly unit: string;
  readonly capacity: number;
  readonly slotSize?: number;
  /** Unread on a backpressure ring; written at least once on an overwriting one. */
  readonly used: number;
  readonly lag?: number;
  /** For each second. */
  readonly rate: { readonly published: number; readonly consumed?: number };
  readonly cursors: Readonly<Record<string, string>>;
  readonly header: Readonly<Record<string, unknown>>;
  readonly producer?: PeerReport;
  readonly consumer?: PeerReport;
  readonly shutdown?: boolean;
}

/** The runtime's default `peerTimeout`. */
const silentAfterMs = 5000;

export function ringReport(ring: string, topic: TopicModel, earlier: Sample, later: Sample): RingReport {
  const { layout } = topic.transport as RingTransport;
  const { capacity, unit, slotSize, lag, cursors, header, producer, consumer, shutdown } = later.snapshot;
  const front = layout.ring.cursors.published ? "published" : "claimed";

  const rateOf = (role: "published" | "claimed" | "consumed"): number => {
    const { size, wraps } = layout.ring.cursors[role]!;
    let moved = cursors[role]! - earlier.snapshot.cursors[role]!;
    if (moved < 0n && wraps) moved += BigInt(capacity);
    else if (!wraps) moved = BigInt.asIntN(8 * size, moved);
    // A cursor that went back was reset.
    return Math.max(0, Math.round((Number(moved) * 1000) / (later.time - earlier.time)));
  };

  const backpressure = layout.ring.overflow === "backpressure";
  return {
    ring,
    payload: topic.payload.kind === "bytes" ? "bytes" : topic.payload.name,
    layout: layout.name,
    overflow: layout.ring.overflow,
    unit,
    capacity,
    ...(slotSize !== undefined && { slotSize }),
    used: Math.max(0, Math.min(capacity, lag ?? Number(cursors[front]))),
    ...(lag !== undefined && { lag }),
    rate: { published: rateOf(front), ...(backpressure && { consumed: rateOf("consumed") }) },
    cursors: Object.fromEntries(Object.entries(cursors).map(([role, value]) => [spellRole(role), String(value)])),
    header: JSON.parse(JSON.stringify(header, toJsonValue)) as RingReport["header"],
    ...(producer && { producer: peerReport(producer) }),
    ...(consumer && { consumer: peerReport(consumer) }),
    ...(shutdown !== undefined && { shutdown }),
  };
}

function toJsonValue(this: Record<string, unknown>, key: string): unknown {
  const value = this[key];
  if (value instanceof Uint8Array) return Buffer.from(value).toString("hex");
  const hasNoJson = typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value));
  return hasNoJson ? String(value) : value;
}

function peerReport({ ready, heartbeat }: NonNullable<Snapshot["producer"]>): PeerReport {
  if (!heartbeat) return { state: ready ? "ready" : "absent" };
  const heartbeatAgeMs = Math.max(0, Date.now() - Number(heartbeat));
  return { state: ready === false ? "absent" : heartbeatAgeMs > silentAfterMs ? "silent" : "alive", heartbeatAgeMs };
}
