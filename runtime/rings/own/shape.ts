// A topic's layout is version 1 of layoutgen's own format. This adapts it to the ring that is made, or is found.
import { compareSchemas, firstAddition, LONGEST_SCHEMA } from "../../evolution/compare.js";
import { refusalOf, Upgrade } from "../../evolution/upgrade.js";
import { LayoutError } from "../../records/layout-error.js";
import type { HeaderConstant, HeaderField } from "../layout.js";
import type { Reading } from "../open/format.js";
import { defaultSlotSize } from "../open/geometry.js";
import { type Location, mismatch, notYet } from "../open/location.js";
import { checkMarks, readHeader, requireSize } from "../open/read-header.js";
import type { OpenLayout, RingShape, Sizes } from "../open/shape.js";
import type { Storage } from "../open/storage.js";
import type { Ring } from "../ring.js";
import * as format from "./constants.js";
import { ofConsumer, OwnHeader, peerFieldsOf } from "./header.js";
import { OwnLineage } from "./lineage.js";

const DEFAULT_SIZES: Sizes = { slotCount: 1024, bufferSize: 2 ** 20 };
const COUNTS = [format.ENTRY_LOSSES_FIELD, format.ENTRY_LOST_FIELD, format.ENTRY_EVICTIONS_FIELD];

type Constants = readonly (readonly [HeaderField, number | bigint])[];

function withConstants(layout: OpenLayout, values: Constants): OpenLayout {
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

/** What every ring of the format has, with this schema in its header. */
const withSchema = (layout: OpenLayout, schema: string): OpenLayout => ({
  ...layout,
  isBuiltIn: true,
  doorbellAt: format.WAITER_FIELD.at,
  claimsAhead: true,
  text: { at: format.SCHEMA_AT, bytes: new TextEncoder().encode(schema), length: format.SCHEMA_LENGTH_FIELD },
});

/** The seats lie between the schema and the data. */
const headerEndOf = (schemaLength: number, seatCount: number): number =>
  format.SCHEMA_AT + schemaLength + seatCount * format.SEAT_SIZE;

/** With all of a new ring's header as constants. It follows `previous`, if that is given. */
export function shapeToCreate(shape: RingShape, isFitted: boolean, previous?: OwnHeader): RingShape {
  const { consumers, producers } = shape.layout.ownFormat!;
  const names = consumers ?? [""];
  const seatCount = producers ? format.LIMIT_SEATS : 0;
  const version2: Constants = [
    ...busConstants(names.length, seatCount),
    ...names.map((name, index) => [ofConsumer(format.ENTRY_NAME_FIELD, index), spelled(name)] as const),
  ];
  const created = [format.CREATED_FIELD, Math.round((performance.timeOrigin + performance.now()) * 1000)] as const;
  const isBus = consumers ?? producers;
  const own = withConstants(shape.layout, [created, ...(isBus || previous ? version2 : [])]);
  const layout = withSchema(withConstants(own, previous ? legacyOf(previous, names) : []), shape.schema!);
  const headerEnds = [{ at: headerEndOf(layout.text!.bytes.length, seatCount) }];
  return {
    ...(!isFitted && DEFAULT_SIZES),
    ...shape,
    slotSize: defaultSlotSize(shape),
    layout: { ...layout, headerEnds, bus: isBus && { names, seatCount } },
  };
}

/** What a ring with these consumers takes from the one that it follows. */
function legacyOf(previous: OwnHeader, names: readonly string[]): Constants {
  const { created, origin, end } = previous;
  const entries = names.flatMap((name, heir): Constants => {
    const index = previous.names.indexOf(name);
    if (index < 0) return [];
    return [
      [ofConsumer(format.ENTRY_EVICTED_FIELD, heir), Number(previous.isEvicted(index))],
      ...COUNTS.map((field) => [ofConsumer(field, heir), previous.load(ofConsumer(field, index))] as const),
    ];
  });
  const positions: Constants = [
    [format.CREATED_FIELD, created],
    [format.ORIGIN_FIELD, BigInt.asUintN(64, origin + end)],
  ];
  return [[format.GENERATION_FIELD, previous.generation + 1], ...(created > 0n ? positions : []), ...entries];
}

export function indexOfConsumer({ names }: OwnHeader, { subject }: Location, name: unknown): number {
  const index = names.indexOf((name ?? "") as string);
  if (index >= 0 && name !== "") return index;
  const expected = names[0] ? `consumer to be one of ${names.join(", ")}` : "no consumer to be given, as it names none";
  const found = name === undefined ? "none" : JSON.stringify(name);
  throw new LayoutError("INVALID_ARGUMENT", `${subject}: expected ${expected}; found ${found}`);
}

export interface Joining extends Reading {
  /** Whether it was opened by the name that it got when it was replaced. */
  readonly isRetired?: boolean;
  readonly isEarly?: boolean;
}

/** Checks the whole header of a ring that exists. `location` is that of the present ring. */
export function readRing(topic: RingShape, storage: Storage, joining: Joining, location = storage.location): Ring {
  const header = OwnHeader.in(storage);
  const shape = header ? shapeOfStored(topic, header, location, joining) : topic;
  checkMarks(shape.layout, storage);
  if (!header) throw notYet(storage.location, "was still being created");
  checkSchema(shape, storage, header);
  return readHeader(shape, storage, joining);
}

function checkSchema({ layout, schema, fallbacks = [] }: RingShape, storage: Storage, header: OwnHeader): void {
  const { location } = storage;
  const length = header.get(format.SCHEMA_LENGTH_FIELD);
  requireSize(storage, undefined, format.SCHEMA_AT + length, "its header and schema take");
  const dataAt = header.get(format.DATA_AT_FIELD);
  const end = headerEndOf(length, layout.bus?.seatCount ?? 0);
  if (dataAt < end) throw mismatch(location, `expected the data to start at ${end} or later, found ${dataAt}`);
  const stored = header.schema(LONGEST_SCHEMA);
  if (stored === undefined) throw mismatch(location, `the schema that it carries is ${length} bytes long`);
  if (stored === schema) return;
  throw mismatch(location, refusalOf(compareSchemas(schema!, stored), fallbacks) ?? "its schema is another");
}

/** Anything that cannot be adapted stays as the topic has it, for `readRing` to refuse. */
function shapeOfStored(shape: RingShape, header: OwnHeader, location: Location, joining: Joining): RingShape {
  const { role, consumer, isEarly } = joining;
  const hasEntry = !isEarly && (role === "consumer" || consumer !== undefined);
  const consumerIndex = hasEntry ? indexOfConsumer(header, location, consumer) : undefined;
  const schema = header.schema(LONGEST_SCHEMA) ?? shape.schema!;
  const found = withSchema(header.isBus ? version2Layout(shape.layout, header, consumerIndex) : shape.layout, schema);
  // One that is early has no entry to announce itself in, and this ring's shutdown is not the end of its feed.
  const layout = isEarly ? { ...found, lifecycle: { producer: found.lifecycle!.producer! } } : found;
  const lineage = new OwnLineage(location, header, { ...joining, consumer: hasEntry ? (consumer ?? "") : undefined });

  const comparison = compareSchemas(shape.schema!, schema);
  const { fallbacks = [], payload } = shape;
  // A writer only replaces such a ring, and never reads what it lacks.
  const refusal = role === "writer" ? comparison.conflict : refusalOf(comparison, fallbacks);
  if (schema === shape.schema || refusal !== undefined) return { ...shape, layout, lineage };
  const slotSize = layout.framing.kind === "slots" ? comparison.payloadSize : 0;
  return {
    ...shape,
    schema,
    layout: withConstants(layout, [[format.SLOT_SIZE_FIELD, slotSize!]]),
    payload: { name: payload.name, minSize: slotSize!, ...(slotSize && { maxSize: slotSize, flat: true }) },
    upgrade: comparison.lacking.length > 0 ? new Upgrade(comparison, fallbacks) : undefined,
    lineage,
  };
}

/** An end goes by the ring's consumers and producers, whatever its own topic lists. */
function version2Layout(layout: OpenLayout, header: OwnHeader, consumerIndex: number | undefined): OpenLayout {
  const { cursors, lifecycle } = layout;
  const { names, seatCount } = header;
  const isBus = layout.overflow === "backpressure" && (names[0] !== "" || seatCount > 0);
  return {
    ...withConstants(layout, isBus ? busConstants(names[0] ? names.length : 1, seatCount) : busConstants(1, 0)),
    bus: isBus ? { names, seatCount, consumerIndex } : undefined,
    // A writer resumes at `published`, however far behind the first consumer is. The protocol finds each one's cursor.
    cursors: isBus && names[0] ? { ...cursors, consumed: cursors.published! } : cursors,
    lifecycle: {
      ...lifecycle,
      consumer: peerFieldsOf(consumerIndex ?? 0),
      // Each of many producers has its status in its seat.
      ...(seatCount > 0 && { producer: { heartbeat: lifecycle!.producer!.heartbeat! } }),
    },
  };
}

/** That in which a writer's topic differs from the ring, if anything. */
export function disagreementOf(topic: RingShape, ring: RingShape, { keys }: OwnHeader): string | undefined {
  if (topic.schema !== ring.schema) return firstAddition(topic.schema!, ring.schema!) ?? "payload";
  const { producers, consumers } = topic.layout.ownFormat!;
  if (producers !== keys.producers) return "producers";
  return consumers?.toSorted().join() === keys.consumers?.toSorted().join() ? undefined : "consumers";
}
