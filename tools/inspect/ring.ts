import type { LayoutModel, RingTransport } from "../../generator/model/model.js";
import { HeartbeatWatch } from "../../runtime/rings/heartbeat.js";
import type { RingSnapshot, RingTopic, TopicTypes } from "../../runtime/topics/index.js";
import { type ChosenTopic, spellPlace } from "../open/choose-topic.js";
import { WrongCall } from "../../cli/support/failure.js";
import { payloadName } from "../open/load-topic.js";
import { spellRole } from "../../generator/explain/settings.js";
import { spellConstant } from "../../generator/explain/spell-type.js";
import { table } from "../../generator/explain/table.js";
import { count } from "../../cli/support/wording.js";
import { perSecond, type Report, type Sample, watcher } from "./report.js";

interface PeerReport {
  readonly state: "alive" | "ready" | "silent" | "absent" | "evicted";
  readonly heartbeatAgeMs?: number;
}

/** What `inspect --json` prints. Amounts are in `unit`, and rates are for each second. */
interface RingReport {
  readonly ring: string;
  readonly payload: string;
  readonly layout: string;
  readonly overflow: string;
  readonly unit: string;
  readonly capacity: number;
  readonly slotSize?: number | undefined;
  readonly inferred?: readonly string[] | undefined;
  /** Unread on a backpressure ring; written at least once on an overwriting one. */
  readonly used: number;
  readonly lag?: number | undefined;
  readonly rate: { readonly published: number; readonly consumed?: number | undefined };
  readonly cursors: Readonly<Record<string, string>>;
  readonly header: Readonly<Record<string, unknown>>;
  readonly producer?: PeerReport | undefined;
  readonly producers?: RingSnapshot["producers"];
  readonly consumer?: PeerReport | undefined;
  readonly consumers?: readonly (PeerReport & { name: string; lag: number; rate: number })[] | undefined;
  readonly shutdown?: boolean | undefined;
}

/** The runtime's default `peerTimeout`. */
const SILENT_AFTER_MS = 5000;
const BAR_WIDTH = 30;

export function watchRing(chosen: ChosenTopic): Promise<() => Promise<Report>> {
  const { model, topic, where } = chosen;
  const { transport } = model;
  if (transport.kind !== "shm_ring") {
    throw new WrongCall(`${model.name} is a ${transport.kind} topic, which has no ring`);
  }
  const peers = new Peers();
  return watcher(
    () => (topic as RingTopic<TopicTypes>).inspect(where),
    (earlier, later) => {
      const json = reportOf(chosen, peers, earlier, later);
      return { json, lines: toText(json, transport.layout) };
    },
  );
}

/** Judges each peer by whether its heartbeat changes, since its clock may not be ours. */
class Peers {
  private readonly watches = new Map<string, HeartbeatWatch>();

  judge(key: string, earlier: RingSnapshot["producer"], later: NonNullable<RingSnapshot["producer"]>): PeerReport {
    const { ready, heartbeat } = later;
    if (!heartbeat) return { state: ready ? "ready" : "absent" };
    let watch = this.watches.get(key);
    if (!watch) {
      this.watches.set(key, (watch = new HeartbeatWatch()));
      watch.ageOf(earlier?.heartbeat ?? heartbeat);
    }
    const heartbeatAgeMs = Math.round(watch.ageOf(heartbeat));
    return {
      state: ready === false ? "absent" : heartbeatAgeMs > SILENT_AFTER_MS ? "silent" : "alive",
      heartbeatAgeMs,
    };
  }
}

function reportOf(
  { model, where }: ChosenTopic,
  peers: Peers,
  earlier: Sample<RingSnapshot>,
  later: Sample<RingSnapshot>,
): RingReport {
  const { layout } = model.transport as RingTransport;
  const [before, now] = [earlier.state, later.state];
  const { capacity, unit, slotSize, inferred, lag, cursors, next, producer, producers, consumer, shutdown } = now;
  const front = layout.ring.cursors.published ? "published" : "claimed";

  const movementOf = (role: "published" | "claimed" | "consumed"): number => {
    const { size, wraps, blockSize = 1 } = layout.ring.cursors[role]!;
    const moved = cursors[role]! - before.cursors[role]!;
    if (!wraps) return Number(BigInt.asIntN(8 * size + Math.log2(blockSize), moved));
    return Number(moved) + (moved >= 0n ? 0 : wraps === "twice" ? 2 * capacity : capacity);
  };
  const published = next === undefined ? movementOf(front) : Number(next - before.next!);
  const consumed = lag === undefined ? undefined : published - (lag - before.lag!);
  const consumers = now.consumers?.map((each) => {
    const past = before.consumers?.find(({ name }) => name === each.name) ?? each;
    const peer = peers.judge(`consumer ${each.name}`, past, each);
    const rate = perSecond(Number(each.consumed - past.consumed), earlier, later);
    return { name: each.name, lag: each.lag, rate, ...peer, ...(each.evicted && { state: "evicted" as const }) };
  });

  return {
    ring: spellPlace(where)!,
    payload: payloadName(model),
    layout: layout.name,
    overflow: layout.ring.overflow,
    unit,
    capacity,
    slotSize,
    inferred,
    used: Math.max(0, Math.min(capacity, lag ?? Number(next ?? cursors[front]))),
    lag,
    rate: {
      published: perSecond(published, earlier, later),
      consumed: consumed === undefined ? undefined : perSecond(consumed, earlier, later),
    },
    cursors: Object.fromEntries(Object.entries(cursors).map(([role, value]) => [spellRole(role), String(value)])),
    header: JSON.parse(JSON.stringify(now.header, toJsonValue)) as RingReport["header"],
    producer: producer && peers.judge("producer", before.producer, producer),
    producers,
    consumer: consumer && !consumers ? peers.judge("consumer", before.consumer, consumer) : undefined,
    consumers,
    shutdown,
  };
}

function toJsonValue(this: Record<string, unknown>, key: string): unknown {
  const value = this[key];
  if (value instanceof Uint8Array) return Buffer.from(value).toString("hex");
  const hasNoJson = typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value));
  return hasNoJson ? String(value) : value;
}

function toText(report: RingReport, layout: LayoutModel): string[] {
  const { capacity, used, lag, rate, slotSize, producer, consumer, shutdown } = report;
  const { inferred = [], consumers = [], producers = [] } = report;
  const amount = (value: number): string => count(value, report.unit.replace(/s$/, ""));
  const filled = Math.ceil((used / capacity) * BAR_WIDTH);
  const bar = `[${"#".repeat(filled)}${".".repeat(BAR_WIDTH - filled)}] ${Math.floor((used / capacity) * 100)}%`;
  const consumed = rate.consumed === undefined ? "" : `, ${amount(rate.consumed)}/s consumed`;
  const state = [
    ["capacity", amount(capacity) + (slotSize ? ` of ${count(slotSize, "byte")}` : "")],
    ...inferred.map((key) => ["", `${key} was inferred from the length of the memory; nothing states it`]),
    ["fill", bar],
    ...(lag === undefined ? [] : [["lag", amount(lag)]]),
    ["rate", `${amount(rate.published)}/s published${consumed}`],
    ...(producer ? [["producer", describePeer(producer)]] : []),
    ...(consumer ? [["consumer", describePeer(consumer)]] : []),
    ...(shutdown === undefined ? [] : [["shutdown", shutdown ? "yes" : "no"]]),
  ];

  const constants = new Map(layout.ring.constants?.map(({ name, value, text }) => [name, text ?? value]));
  const header = Object.entries(report.header).map(([name, value]) => {
    const constant = constants.get(name);
    // The ring opened, so it has its constants.
    if (constant !== undefined) return [name, spellConstant(constant)];
    return [name, typeof value === "string" ? value : JSON.stringify(value)];
  });

  const sections = {
    consumers: consumers.map((each) => [
      each.name,
      `lag ${amount(each.lag)}`,
      `${amount(each.rate)}/s`,
      describePeer(each),
    ]),
    producers: producers.map(({ pid, claimed }) => [
      `process ${pid}`,
      claimed > 0 ? `writing ${amount(claimed)}` : "idle",
    ]),
    cursors: Object.entries(report.cursors),
    header,
  };
  return [
    `${report.ring}: ${report.payload} in ${report.layout}, ${report.overflow}`,
    ...table(state),
    ...Object.entries(sections).flatMap(([title, rows]) => (rows.length > 0 ? ["", title, ...table(rows)] : [])),
  ];
}

function describePeer({ state, heartbeatAgeMs }: PeerReport): string {
  return heartbeatAgeMs === undefined ? state : `${state}, last heartbeat ${(heartbeatAgeMs / 1000).toFixed(1)} s ago`;
}
