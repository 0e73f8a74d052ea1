import { readFileSync } from "node:fs";
import { diff } from "layoutgen";
import { describe, expect, test } from "vitest";
import { parse } from "../schema/support.js";
import { fixture, workspace } from "../support/cli.js";

const old = readFileSync(fixture("ticks.yaml"), "utf8");
const command = (from, to, ...options) =>
  workspace({ "old.yaml": old, "new.yaml": old.replace(from, to) }).start(["diff", "old.yaml", "new.yaml", ...options])
    .exited;

test("the command passes another spelling, and fails a change that breaks", async () => {
  const { code, stdout } = await command("sell: 1", "sell: 2", "--json");
  expect([code, JSON.parse(stdout)[0]]).toMatchObject([1, { breaking: true, subject: "Side.sell" }]);
  expect(await command("bid: u32_le", "bid: U32")).toMatchObject({ code: 0, stdout: "the wire format is unchanged\n" });
});

test.for([
  ["a wider field", "qty: u32\n", "qty: u64\n", "Tick.qty", true],
  ["another byte order", "venue: u16_be", "venue: u16", "L1.venue", true],
  ["another enum value", "sell: 1", "sell: 2", "Side.sell", true],
  ["swapped tags", "1: L1, 2: L2", "2: L1, 1: L2", "Quote", true],
  ["a moved cursor", "at: 64", "at: 72", "ForeignRing", true],
  ["a new enum value", "sell: 1", "sell: 1, cross: 2", "Side.cross", false],
  ["a renamed field", "bid:", "best_bid:", "L1.bid", false],
])("%s", ([, from, to, subject, breaking]) => {
  const found = diff(parse(old), parse(old.replace(from, to)));
  expect(found.changes).toContainEqual(
    expect.objectContaining({ breaking, subject: expect.stringContaining(subject) }),
  );
  expect(found.breaking).toBe(breaking);
});

/** The lines for a schema in which each `«old|new»` is one and then the other. */
function changesOf(marked) {
  const [before, after] = ["$1", "$2"].map((side) => parse(marked.replace(/«(.*?)\|(.*?)»/gs, side)));
  return diff(before, after).changes.map(
    ({ breaking, subject, message }) => `${breaking ? "breaking" : "compatible"} ${subject}: ${message}`,
  );
}

const record = (fields, keys = "") => `records: { R: { ${keys} fields: { ${fields} } } }\n`;
const union = (keys) => `
records: { A: { fields: { t: u8, n: u8 } }, B: { fields: { t: u8, n: u8, x: u8 } } }
unions: { U: { tag: t, ${keys} } }`;

test.for(
  [
    [record("p: { repr: i64, decimals: «2|4» }"), "breaking R.p: decimals changed from 2 to 4"],
    [record("p: { repr: u8«|, null_value: max» }"), "breaking R.p: null_value changed from none to 255"],
    [record("p: { repr: i32, decimals: 2«|, as: float» }"), "compatible R.p: as changed from none to float"],
    [record("p: { repr: u8, default: «1|2» }"), "compatible R.p: default changed from 1 to 2"],
    [record("p: u8, k: { repr: u8, const: «1|2» }"), "breaking R.k: const changed from 1 to 2"],
    [record("p: u8«|, k: { repr: u8, const: 2 }»"), "compatible R.k: added as a constant"],
    [record('s: { repr: "string[4]"«|, encoding: latin1» }'), "breaking R.s: encoding changed from none to latin1"],
    [
      record("w: { repr: u8, bits: { x: «0-3|{ range: 0-3, signed: true }» } }"),
      "breaking R.w.x: signed changed from false to true",
    ],
    [record('n: u8, d: "bytes[n«| - 2»]"'), "breaking R.d: length changed from field n to n - 2"],
    [record('«n|size»: u8, d: "bytes[«n|size» - 2]"'), "compatible R.n: renamed to size"],
    [record('a: u8, b: u8, d: { repr: "u16[]", byte_length: «a|b» }'), "breaking R.d: byte_length changed from a to b"],
    [record("v: u8, x: { repr: u8, if: v >= «7|8» }"), "breaking R.x: if changed from v >= 7 to v >= 8"],
    [record("«v|w»: u8, x: { repr: u8, if: «v >= 7|w > 6» }"), "compatible R.v: renamed to w"],
    [record("s: cstring, x: { repr: u8«|, align: 4» }"), "breaking R.x: align changed from none to 4"],
    [record("n: u32, s: cstring", "«|align: 4,»"), "breaking R: align changed from none to 4"],
    [record("n: u8, s: cstring", "«|byte_length: n,»"), "breaking R: byte_length changed from none to n"],
    [union("cases: { «1|1-3»: A }"), "compatible U.A: tag changed from 1 to 1-3"],
    [union("cases: { «1-3|2-3»: A }"), "breaking U.A: tag changed from 1-3 to 2-3"],
    [union("«|byte_length: n,» cases: { 1: A }"), "breaking U: byte_length changed from none to n"],
    ["enums: { E: { repr: u8, values: { a: 1«, b: 1|» } } }", "compatible E.b: removed"],
  ].map(([marked, line]) => ({ marked, line })),
)("$line", ({ marked, line }) => {
  expect(changesOf(marked)).toEqual([line]);
});

test("a union's cases are known by their tags, and not by their shapes", () => {
  const messages = (tag, fields) => `
records:
  «OldRow|NewRow»: { fields: { x: u8 } }
  «Old|New»: { fields: { t: u8, row: «OldRow|NewRow»${fields} } }
  Kept: { fields: { t: u8 } }
unions: { U: { tag: t, cases: { 1: Kept, ${tag}: «Old|New» } } }`;
  const replaced = changesOf(messages("«2|3»", ""));
  expect(replaced).toEqual(
    expect.arrayContaining(["breaking Old: record removed", "compatible U.New: added with tag 3"]),
  );
  expect(replaced.join()).not.toContain("renamed");

  const renamed = changesOf(messages("2", ""));
  expect(renamed).toEqual(
    expect.arrayContaining(["compatible Old: renamed to New", "compatible OldRow: renamed to NewRow"]),
  );
  expect(renamed.join()).not.toContain("breaking");
  expect(changesOf(messages("2", ", y: «u8|u16»"))).toContain("breaking New.y: type changed from u8 to u16_le");
});

test("fields moved into an inline record, or given a named type, are no change", () => {
  const marked = `
types: { Price: { repr: i64, decimals: 9 } }
records:
  Head: { fields: { id: u8 } }
  R: { fields: { «id: u8|head: { repr: Head, inline: true }», price: «{ repr: i64, decimals: 9 }|Price» } }`;
  expect(changesOf(marked)).toEqual([]);
});

test.for([
  ["block_length: n,", "y: u8", "compatible"],
  ["byte_length: n,", "y: { repr: u8, default: 0 }", "compatible"],
  ["byte_length: n,", "y: u8", "breaking"],
  ["block_length: n, min_block_length: «2|3»,", "y: u8", "breaking"],
  ["", "y: { repr: u8, default: 0 }", "breaking"],
])("a record with %j that gains %s", ([keys, field, verdict]) => {
  expect(changesOf(record(`n: u8, x: u8«|, ${field}»`, keys))).toContain(`${verdict} R: size changed from 2 to 3`);
});

describe.for([
  ["shm_ring: { on_overflow: block }", "ring"],
  ["unix: {}", "writer"],
  ["nats: { subject: ticks }", "writer"],
])("a topic with %s", ([transport, source]) => {
  const topic = `topics: { T: { payload: R, ${transport} } }\n`;
  const breaksOf = (marked) => changesOf(marked).filter((line) => line.startsWith("breaking"));

  test("is named when its fields are swapped", () => {
    expect(changesOf(record("«bid: u32, ask: u32|ask: u32, bid: u32»") + topic).at(-1)).toMatch(
      new RegExp(`^breaking T: .*a new reader would refuse an old ${source}: expected R.bid to be`),
    );
  });

  test("takes a field with a default, and an enum value", () => {
    const kind = "enums: { E: { repr: u8, values: { a: 1«|, b: 2» } } }\n";
    const marked = kind + record("e: E«|, venue: { repr: u8, default: 0 }»") + topic;
    expect(breaksOf(marked)).toEqual([]);
    expect(changesOf(marked).at(-1)).toMatch(/^compatible T: .*readers accept both/);
  });

  test("names the field that has no default", () => {
    expect(breaksOf(record("id: u8«|, venue: u8»") + topic).at(-1)).toMatch(/^breaking T: .*it lacks R.venue/);
  });

  test("does not excuse a record that something else uses too", () => {
    const marked = `${record("id: u8«|, venue: { repr: u8, default: 0 }»")}${topic}regions: { G: { record: R, seqlock: false } }`;
    expect(breaksOf(marked)).toEqual(["breaking R: size changed from 1 to 2"]);
  });
});

const bus = (keys) => `${record("id: u8")}topics: { T: { payload: R, shm_ring: { on_overflow: block, ${keys} } } }`;
const region = (keys, more = "") =>
  `${record(`a: u32, b: u32${more}`, "size: 12,")}regions: { G: { record: R, ${keys} } }`;

test.for(
  [
    [bus("consumers: [a«|, b»]"), "compatible T: consumers changed from a to a, b"],
    [bus("consumers: [a«, b|»]"), "breaking T: consumers changed from a, b to a"],
    [bus("«|consumers: [a]»"), "breaking T: consumers changed from none to a"],
    [bus("«|producers: many»"), "compatible T: producers changed from none to many"],
    [bus("«producers: many|»"), "breaking T: producers changed from many to none"],
    [region("seqlock: «a|b»"), "breaking G: seqlock changed from u32_le at 0 to u32_le at 4"],
    [
      region("seqlock: { begin: a, end: «b|c» }", ", c: u32"),
      "breaking G: seqlock.end changed from u32_le at 4 to u32_le at 8",
    ],
    [region("seqlock: false, at: «0|64»"), "breaking G: at changed from 0 to 64"],
    [region("seqlock: false, sysv: «0x4E545030|0x4E545031»"), "breaking G: sysv changed from 0x4e545030 to 0x4e545031"],
    [region("seqlock: false, count: «4|rest»"), "compatible G: count changed from 4 to rest"],
    [
      region("seqlock: true", "«|, c: u32»"),
      "breaking G: the schema that its table carries changed, so each side would refuse the other's",
    ],
  ].map(([marked, line]) => ({ marked, line })),
)("$line", ({ marked, line }) => {
  expect(changesOf(marked).filter((each) => !each.startsWith("compatible R"))).toEqual([line]);
});

test("a stamp's formula is compared", () => {
  const marked = `
records: { Cell: { fields: { seq: u64 } } }
ring_layouts:
  L:
    data_at: 128
    cursors: { claimed: { at: 0, repr: atomic_u64, unit: slots }, consumed: { at: 64, repr: atomic_u64, unit: slots } }
    framing: { kind: slots, record_header: Cell, commit: stamp, stamp: { field: seq, ready: n + «1|2», free: n } }`;
  expect(changesOf(marked)).toEqual(["breaking L: framing.stamp.ready changed from n + 1 to n + 2"]);
});
