import { OptionError } from "../../generator/common/failure.js";
import { spellRole } from "../../generator/explain/settings.js";
import { spellConstant } from "../../generator/explain/spell-type.js";
import type { LayoutModel, RingTransport } from "../../generator/model/model.js";
import type { RingSnapshot } from "../../runtime/topics/index.js";
import { spellPlace } from "../open/address.js";
import { assumptionsOf, payloadName } from "../open/load-topic.js";
import { type PlacedTopic, ringOf } from "../open/place-topic.js";
import { looker, perSecond, type Sample } from "./looks.js";
import { problemsOfRing } from "./problems.js";

/** Whether a producer or a consumer is there. */
export type PeerReport = Pick<NonNullable<RingSnapshot["producer"]>, "state" | "heartbeatAgeMs">;

/** On layoutgen's own format it says what the consumer has lost, and how often it was evicted. */
export type ConsumerReport = PeerReport & Pick<NonNullable<RingSnapshot["consumer"]>, "losses" | "lost" | "evictions">;

/** What `inspect` gives for a ring. Amounts are in `unit`, and rates are for each second. */
export interface RingReport {
  readonly ring: string;
  readonly payload: string;
  readonly layout: string;
  readonly overflow: string;
  readonly unit: string;
  readonly capacity: number;
  readonly slotSize?: number | undefined;
  /** What the layout lists as neither observed nor stated. If it is wrong, so may the rest be. */
  readonly assumed?: readonly string[] | undefined;
  /** Unread on a backpressure ring; written at least once on an overwriting one. */
  readonly used: number;
  readonly lag?: number | undefined;
  /** All that was ever written, if the cursors are wide enough to tell. */
  readonly published?: number | undefined;
  readonly rate: { readonly published: number; readonly consumed?: number | undefined };
  readonly cursors: Readonly<Record<string, string>>;
  readonly header: Readonly<Record<string, unknown>>;
  /** Those of its fields that the layout fixes, as people know them: a magic is in hex, or is text. */
  readonly constants: Readonly<Record<string, string>>;
  readonly producer?: PeerReport | undefined;
  readonly producers?: RingSnapshot["producers"];
  readonly consumer?: ConsumerReport | undefined;
  readonly consumers?: readonly (ConsumerReport & { name: string; lag: number; rate: number })[] | undefined;
  readonly shutdown?: boolean | undefined;
  /** What `inspect --check` fails for. */
  readonly problems: readonly string[];
}

export function lookAtRing(placed: PlacedTopic): Promise<() => Promise<RingReport>> {
  const { model, where } = placed;
  const ring = ringOf(placed);
  if (!ring) throw new OptionError(() => `${model.name} is a ${model.transport.kind} topic, which has no ring`);
  return looker(
    () => ring.inspect(where),
    (earlier, later) => reportOf(placed, earlier, later),
  );
}

const verdictOn = ({ state, heartbeatAgeMs }: PeerReport): PeerReport =>
  heartbeatAgeMs === undefined ? { state } : { state, heartbeatAgeMs };

function recordOf(consumer: NonNullable<RingSnapshot["consumer"]>): ConsumerReport {
  const { losses, lost, evictions } = consumer;
  return { ...verdictOn(consumer), ...(losses !== undefined && { losses, lost: lost!, evictions: evictions! }) };
}

/** By the ring's own bytes, since a layout of layoutgen's own opens each version of the format. */
function constantsOf({ constants = [] }: LayoutModel["ring"], header: RingSnapshot["header"]): [string, string][] {
  return constants
    .filter(({ name }) => Object.hasOwn(header, name))
    .map(({ name, value, text }) => {
      const found = header[name];
      return [
        name,
        spellConstant(text ?? (typeof found === "number" || typeof found === "bigint" ? BigInt(found) : value)),
      ];
    });
}

function reportOf(
  { model, where }: PlacedTopic,
  earlier: Sample<RingSnapshot>,
  later: Sample<RingSnapshot>,
): RingReport {
  const { layout } = model.transport as RingTransport;
  const [before, now] = [earlier.state, later.state];
  const { capacity, unit, slotSize, lag, cursors, next, producer, producers, consumer, shutdown } = now;
  const front = layout.ring.cursors.published ? "published" : "claimed";

  const movementOf = (role: "published" | "claimed" | "consumed"): number => {
    const { size, wraps, blockSize = 1 } = layout.ring.cursors[role]!;
    const moved = cursors[role]! - before.cursors[role]!;
    if (!wraps) return Number(BigInt.asIntN(8 * size + Math.log2(blockSize), moved));
    return Number(moved) + (moved >= 0n ? 0 : wraps === "twice" ? 2 * capacity : capacity);
  };
  const replaced = Number((now.origin ?? 0n) - (before.origin ?? 0n));
  const published = next === undefined ? replaced + movementOf(front) : Number(next - before.next!);
  const { size, wraps } = layout.ring.cursors[front] ?? { size: 8 };
  const consumed = lag === undefined ? undefined : published - (lag - before.lag!);
  const consumers = now.consumers?.map((each) => {
    const past = before.consumers?.find(({ name }) => name === each.name) ?? each;
    const rate = perSecond(published - (each.lag - past.lag), earlier, later);
    return { name: each.name, lag: each.lag, rate, ...recordOf(each) };
  });

  return {
    ring: spellPlace(where)!,
    payload: payloadName(model),
    layout: layout.name,
    overflow: layout.ring.overflow,
    unit,
    capacity,
    slotSize,
    assumed: assumptionsOf(model),
    used: Math.max(
      0,
      Math.min(capacity, lag === undefined ? Number(next ?? cursors[front]) : lag - (now.replacedLag ?? 0)),
    ),
    lag,
    published: size === 8 && !wraps ? Number((now.origin ?? 0n) + (next ?? cursors[front]!)) : undefined,
    rate: {
      published: perSecond(published, earlier, later),
      consumed: consumed === undefined ? undefined : perSecond(consumed, earlier, later),
    },
    cursors: Object.fromEntries(Object.entries(cursors).map(([role, value]) => [spellRole(role), String(value)])),
    header: JSON.parse(JSON.stringify(now.header, toJsonValue)) as RingReport["header"],
    constants: Object.fromEntries(constantsOf(layout.ring, now.header)),
    producer: producer && verdictOn(producer),
    producers,
    consumer: consumer && !consumers ? recordOf(consumer) : undefined,
    consumers,
    shutdown,
    problems: problemsOfRing(now),
  };
}

function toJsonValue(this: Record<string, unknown>, key: string): unknown {
  const value = this[key];
  if (value instanceof Uint8Array) return Buffer.from(value).toString("hex");
  const hasNoJson = typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value));
  return hasNoJson ? String(value) : value;
}
