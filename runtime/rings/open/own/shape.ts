// A topic's layout is version 1 of layoutgen's own format. This adapts it to the ring that is made, or is found.
import { compareSchemas, firstAddition, LONGEST_SCHEMA } from "../../../evolution/compare.js";
import { refusalOf, Upgrade } from "../../../evolution/upgrade.js";
import { LayoutError } from "../../../records/layout-error.js";
import type { HeaderConstant, HeaderField, RingLayout } from "../../layout.js";
import * as format from "../../protocols/bus/format.js";
import { ofConsumer, type OwnHeader, peerFieldsOf } from "../../protocols/bus/header.js";
import type { Role } from "../../protocols/subscriber.js";
import type { RingShape } from "../geometry.js";
import type { Location } from "../location.js";

type Constants = readonly (readonly [HeaderField, number | bigint])[];

function withConstants(layout: RingLayout, values: Constants): RingLayout {
  const given = values.map(([field, value]): HeaderConstant => ({ ...field, value: BigInt(value) }));
  const kept = layout.constants!.filter(({ at }) => !given.some((constant) => constant.at === at));
  return { ...layout, constants: [...kept, ...given] };
}

const busConstants = (consumerCount: number, seatCount: number): Constants => [
  [format.VERSION_FIELD, format.LIMIT_VERSION],
  [format.CONSUMER_COUNT_FIELD, consumerCount],
  [format.SEAT_COUNT_FIELD, seatCount],
];

const spelled = (name: string): bigint =>
  [...name].reduceRight((value, letter) => (value << 8n) | BigInt(letter.charCodeAt(0)), 0n);

/** With all of a new ring's header as constants. It follows `previous`, if that is given. */
export function shapeToCreate(shape: RingShape, previous?: OwnHeader): RingShape {
  const { consumers, producers } = shape.layout.ownFormat ?? {};
  if (!consumers && !producers && !previous) return shape;
  const wasEvicted = (name: string): boolean =>
    previous !== undefined && previous.names.includes(name) && previous.isEvicted(previous.names.indexOf(name));
  const entries = (consumers ?? []).flatMap((name, index): Constants => [
    [ofConsumer(format.ENTRY_NAME_FIELD, index), spelled(name)],
    [ofConsumer(format.ENTRY_EVICTED_FIELD, index), Number(wasEvicted(name))],
  ]);
  const layout = withConstants(shape.layout, [
    ...busConstants(consumers?.length ?? 1, producers ? format.LIMIT_SEATS : 0),
    [format.GENERATION_FIELD, previous ? previous.generation + 1 : 0],
    ...entries,
  ]);
  return { ...shape, layout };
}

export function indexOfConsumer({ names }: OwnHeader, { subject }: Location, name: unknown): number {
  const index = names.indexOf((name ?? "") as string);
  if (index >= 0 && name !== "") return index;
  const expected = names[0] ? `consumer to be one of ${names.join(", ")}` : "no consumer to be given, as it names none";
  const found = name === undefined ? "none" : JSON.stringify(name);
  throw new LayoutError("INVALID_ARGUMENT", `${subject}: expected ${expected}; found ${found}`);
}

export interface Joining {
  readonly role: Role;
  readonly consumer?: string | undefined;
  /** Whether it was opened by the name that it got when it was replaced. */
  readonly isRetired?: boolean;
}

/** Anything that cannot be adapted stays as the topic has it, for `readHeader` to refuse. */
export function shapeOfStored(shape: RingShape, header: OwnHeader, location: Location, joining: Joining): RingShape {
  const { role, consumer, isRetired = false } = joining;
  const { generation, seatCount } = header;
  const hasEntry = role === "consumer" || consumer !== undefined;
  const consumerIndex = hasEntry ? indexOfConsumer(header, location, consumer) : undefined;
  const layout = header.isBus ? busLayout(shape.layout, header, consumerIndex) : withKeys(shape.layout, header);
  const stored = { generation, seatCount, consumerIndex, isRetired };

  const schema = header.schema(LONGEST_SCHEMA) ?? shape.schema!;
  const comparison = compareSchemas(shape.schema!, schema);
  const { fallbacks = [], payload } = shape;
  // A writer only replaces such a ring, and never reads what it lacks.
  const refusal = role === "writer" ? comparison.conflict : refusalOf(comparison, fallbacks);
  if (schema === shape.schema || refusal !== undefined) return { ...shape, layout, stored };
  const upgrade = comparison.lacking.length > 0 ? new Upgrade(comparison, fallbacks) : undefined;
  const slotSize = layout.framing.kind === "slots" ? comparison.payloadSize : 0;
  return {
    ...shape,
    schema,
    layout: withConstants(layout, [[format.SLOT_SIZE_FIELD, slotSize!]]),
    payload: { name: payload.name, minSize: slotSize!, ...(slotSize && { maxSize: slotSize, flat: true }) },
    stored: { ...stored, upgrade },
  };
}

/** A reader goes by the ring's consumers and producers, whatever its own topic lists. */
function withKeys(layout: RingLayout, { keys }: OwnHeader): RingLayout {
  const { waiterAt, schemaAt, schemaLength } = layout.ownFormat!;
  const isLossless = layout.overflow === "backpressure";
  return { ...layout, ownFormat: { waiterAt, schemaAt, schemaLength, ...(isLossless && keys) } };
}

function busLayout(layout: RingLayout, header: OwnHeader, consumerIndex: number | undefined): RingLayout {
  const { cursors, lifecycle } = layout;
  const { names, seatCount } = header;
  const isLossless = layout.overflow === "backpressure";
  const constants = isLossless ? busConstants(names[0] ? names.length : 1, seatCount) : busConstants(1, 0);
  return {
    ...withConstants(withKeys(layout, header), constants),
    // A writer resumes at `published`, however far behind the first consumer is. The protocol finds each one's cursor.
    cursors: isLossless && names[0] ? { ...cursors, consumed: cursors.published! } : cursors,
    lifecycle: {
      ...lifecycle,
      consumer: peerFieldsOf(consumerIndex ?? 0),
      // Each of many producers has its status in its seat.
      ...(seatCount > 0 && { producer: { heartbeat: lifecycle!.producer!.heartbeat! } }),
    },
  };
}

/** That in which a writer's topic differs from the ring, if anything. */
export function disagreementOf(topic: RingShape, ring: RingShape): string | undefined {
  if (topic.schema !== ring.schema) return firstAddition(topic.schema!, ring.schema!) ?? "payload";
  const [ours, theirs] = [topic, ring].map(({ layout: { ownFormat } }) => ({
    producers: ownFormat?.producers,
    consumers: ownFormat?.consumers?.toSorted().join(),
  }));
  return (["producers", "consumers"] as const).find((key) => ours![key] !== theirs![key]);
}
