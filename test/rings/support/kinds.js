// A few layouts for each legal combination of framing, commit and overflow, and layoutgen's own format.
import { LEGAL_COMBINATIONS } from "../../../dist/generator/model/legal-combinations.js";
import { generate } from "../../support/generate.js";
import { PAYLOAD_SCHEMA, PAYLOADS } from "./payloads.js";

const CURSORS_AT = { published: 64, consumed: 72, claimed: 80, taken: 88 };
const ENTRIES = 32;
const MAIN_PAYLOADS = ["flat", "variable"];

const HEADERS = {
  Length: { fields: { length: "u32" } },
  Typed: { fields: { length: "i32", type: "i32" } },
  Entry: { fields: { offset: "u32", length: "u32", crc: "u32" } },
  Flagged: { fields: { word: { repr: "u32", bits: { length: "0-29", skipped: 30, busy: 31 } } } },
  Stamp64: { packing: "packed", fields: { stamp: "u64", length: "u32" } },
  Stamp32: { endian: "big", fields: { length: "u32", stamp: "u32" } },
};

const padded = { len_prefix: "u32", align: 4, pad_sentinel: "0xFFFFFFFF" };
const committed = {
  record_header: "Typed",
  length: "length",
  length_includes_header: true,
  align: 8,
  pad_field: { field: "type", value: -1, extent: "length" },
  commit: "length",
};

const sizedSlots = { record_header: "Length", length: "length" };
/** Without a record header, slots take a fast path of their own. */
const bare = { payloads: ["flat"] };
const flagged = { record_header: "Flagged", length: "length", skip: [{ field: "skipped", value: 1 }] };
const stamped = (stamp, more) => ({
  record_header: "Stamp64",
  length: "length",
  commit: "stamp",
  stamp: { field: "stamp", ...stamp },
  ...more,
});

/** `cursors` are those that it needs beyond its combination's. A `dialect` is tried with fewer cursors and payloads. */
const FRAMINGS = {
  "slots by cursor": { slots: sizedSlots, "bare slots": bare },
  "split_slots by cursor": { "split slots": sizedSlots, "bare split slots": bare },
  "slots by stamp, backpressure": {
    "stamps that count records": stamped({ ready: "n + 1", free: "n" }, { producers: "many", cursors: ["claimed"] }),
    "stamps that count laps": stamped({ ready: "2 * lap + 1", free: "2 * lap" }, { first_slot: 3 }),
  },
  "slots by stamp, lap_detect": {
    "stamps that count records": stamped({ ready: "n", busy: "n - 1" }, { cursors: ["published"] }),
    "stamps that are 0 when busy": stamped({ ready: "n + 1", busy: 0 }, { cursors: ["claimed"], dialect: true }),
    "stamps that are never busy": stamped({ ready: "n + 1" }, { cursors: ["claimed"], dialect: true }),
    "stamps that start as zeros": stamped({ ready: "2 * n + 2", busy: "2 * n + 1" }, { dialect: true }),
    "a seqlock in each slot": stamped({ ready: "2 * lap + 2", busy: "2 * lap + 1" }),
  },
  "byte_records by cursor": { padded, split: { len_prefix: "u16", wrap: "split" } },
  "byte_records by cursor, backpressure": {
    "busy and skipped": { ...flagged, align: 4, wrap: "split", busy: { field: "busy", value: 1 }, dialect: true },
  },
  "byte_records by length": {
    "producer-cleared": { ...committed, clear: "producer" },
    "many-producer": { ...committed, clear: "consumer", producers: "many" },
  },
  "indexed by cursor": {
    indexed: {
      record_header: "Entry",
      offset: "offset",
      length: "length",
      payload_at: 1024,
      checksum: { field: "crc", algorithm: "crc32" },
    },
  },
};

function cursorStyles({ framing: kind, commit, overflow, mayWrap }, { dialect, align, stamp }) {
  const usual = { "64-bit": { repr: "atomic_u64" } };
  if (dialect) return usual;
  if (stamp) {
    const repr = stamp.ready.includes("lap") ? "atomic_u64" : "atomic_u32_be";
    return { ...usual, "32-bit stamps and": { repr, framing: { record_header: "Stamp32" }, dialect: true } };
  }
  const hasBlocks = kind === "byte_records" && align !== undefined;
  return {
    ...usual,
    ...(commit === "cursor" && { "big-endian 32-bit": { repr: "atomic_u32_be" } }),
    ...(mayWrap && { wrapped: { repr: "atomic_u32", wraps: true } }),
    ...(mayWrap && { "16-bit": { repr: "atomic_u16", extra: ["claimed", "taken"], dialect: true } }),
    ...(mayWrap && { "twice-wrapped": { repr: "atomic_u64", wraps: "twice", dialect: true } }),
    ...(hasBlocks && { block: { repr: "atomic_u32", unit: align, dialect: true } }),
    ...(overflow === "lap_detect" && { claiming: { repr: "atomic_u64", extra: ["claimed"] } }),
  };
}

function layoutOf(combination, { cursors: needed = [], ...keys }, style) {
  const framing = Object.fromEntries(Object.entries(keys).filter(([key]) => key !== "dialect" && key !== "payloads"));
  const { framing: kind, commit, overflow, cursors } = combination;
  const { repr, wraps, unit = kind === "slots" || kind === "indexed" ? "slots" : "bytes", extra = [] } = style;
  return {
    header: {
      magic: { repr: "u32", at: 0, expect: "0x474E4952" },
      [kind === "slots" ? "slot_count" : "buffer_size"]: { repr: "u32", at: 4 },
    },
    data_at: 128,
    ...(kind === "slots" && { slot_size: framing.stamp ? 40 : 32 }),
    ...(kind === "split_slots" && { slot_size: 28 }),
    ...(kind === "indexed" && { slot_count: ENTRIES }),
    cursors: Object.fromEntries(
      [...cursors, ...needed, ...extra].map((role) => [role, { at: CURSORS_AT[role], repr, unit, wraps }]),
    ),
    framing: { kind: kind === "split_slots" ? "slots" : kind, ...framing, ...style.framing },
    overflow,
    ...(overflow === "lap_detect" && commit === "cursor" && !extra.includes("claimed") && { in_flight: "record" }),
  };
}

function framingsOf({ framing, commit, overflow }) {
  const found = { ...FRAMINGS[`${framing} by ${commit}`], ...FRAMINGS[`${framing} by ${commit}, ${overflow}`] };
  if (Object.keys(found).length === 0) throw new Error(`no layout tests ${framing} by ${commit} with ${overflow}`);
  return found;
}

const described = LEGAL_COMBINATIONS.flatMap((combination) =>
  Object.entries(framingsOf(combination)).flatMap(([framingName, framing]) =>
    Object.entries(cursorStyles(combination, framing)).map(([cursorName, style]) => ({
      name: `${combination.overflow} ${framingName}, ${cursorName} cursors`,
      overwrites: combination.overflow === "lap_detect",
      isVariant: cursorName !== "64-bit" || framing.dialect === true || framing === bare,
      payloads: framing.payloads ?? ((framing.dialect ?? style.dialect) ? MAIN_PAYLOADS : undefined),
      layout: layoutOf(combination, framing, style),
    })),
  ),
);
const own = [false, true].map((overwrites) => ({ name: `own format, ${overwrites ? "drop" : "block"}`, overwrites }));

const schema = { ...PAYLOAD_SCHEMA, records: { ...PAYLOAD_SCHEMA.records, ...HEADERS }, ring_layouts: {}, topics: {} };
const plans = [...described, ...own].flatMap(({ name, layout, payloads = Object.keys(PAYLOADS), ...traits }, index) => {
  if (layout) schema.ring_layouts[`Layout${index}`] = layout;
  return payloads.map((payloadName) => {
    const payload = PAYLOADS[payloadName];
    const topicName = `Ring${index}_${payloadName}`;
    const on_overflow = traits.overwrites ? "drop" : "block";
    schema.topics[topicName] = { payload: payload.type, shm_ring: { layout: layout && `Layout${index}`, on_overflow } };
    const hasSlots = layout ? "slot_count" in layout.header : payloadName === "flat";
    return {
      ...traits,
      name: `${name}, ${payloadName}`,
      layout,
      topicName,
      payloadName,
      payload,
      /** The open option for a ring of about that many records. */
      sized: (records) => (hasSlots ? { slotCount: records } : { bufferSize: 32 * records }),
    };
  });
});
const generated = await generate(JSON.stringify(schema));

/** Of the module that exports each kind's topic as its `topicName`. */
export const KINDS_URL = generated.$url;

export const KINDS = plans.map((plan) => ({
  ...plan,
  topic: generated[plan.topicName],
  /** The start of a script that has `topic` and `payload`. */
  prelude: `
    import { ${plan.topicName} as topic } from "${generated.$url}";
    import { PAYLOADS } from "${new URL("payloads.js", import.meta.url)}";
    const payload = PAYLOADS.${plan.payloadName};`,
}));

/** One of each protocol, for tests that are slow. Flat records take the writer's fast path, and the others do not. */
export const MAIN_KINDS = KINDS.filter(
  ({ isVariant, payloadName }) => !isVariant && MAIN_PAYLOADS.includes(payloadName),
);

/** As the cases of `describe.for("%s")`. */
export const byName = (kinds) => kinds.map((kind) => [kind.name, kind]);
