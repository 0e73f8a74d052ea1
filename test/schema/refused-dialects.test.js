import { describe, expect, test } from "vitest";
import { parseSchema } from "../../dist/generator/load-schema.js";
import { cursor, headed, layout, OVERWRITING, prefixed } from "./rings.js";
import { entries, itRefuses, messagesOf, parse } from "./support.js";

const TICKETS = `{ claimed: ${cursor(0)}, consumed: ${cursor(8)} }`;
const BUSY = { free: null, busy: "n" };

function stamped(stamp, framing, changes) {
  const keys = `{ ${entries({ field: "crc", ready: "n + 1", free: "n" }, stamp)} }`;
  const defaults = { kind: "slots", record_header: "Head", commit: "stamp", stamp: keys };
  return layout({ cursors: TICKETS, framing: `{ ${entries(defaults, framing)} }`, ...changes });
}
const both = (keys, other = keys) => `{ published: ${cursor(0, keys)}, consumed: ${cursor(8, other)} }`;
const masked = (slot_count) => layout({ header: "{ mask: { repr: u32, at: 16 } }", slot_count });
const withTopic = (schema, payload, keys = "") =>
  `${schema}topics:\n  T: { payload: ${payload}, shm_ring: { layout: L, on_overflow: fail, ${keys} } }\n`;

describe("stamps", () =>
  itRefuses([
    [stamped({}, { commit: "»stamp", stamp: null }), "commit: stamp needs stamp: { field, ready, and free or busy }"],
    [
      stamped({}, { commit: null }, { cursors: both("") }).replace("stamp: {", "»$&"),
      "stamp is only for commit: stamp",
    ],
    [layout({ framing: prefixed({ commit: "»stamp" }) }), "commit: stamp is for slots, not byte_records"],
    [
      stamped({ field: "»small" }),
      "a stamp is a whole field of 32 or 64 bits at a multiple of its size, because it is read atomically",
    ],
    [stamped({ ready: "»1" }), "ready must count in n or lap, or it could not tell laps apart"],
    [stamped({ ready: "»seq + 1" }), 'a stamp counts in n, the record\'s number, or in lap, and not in "seq"'],
    [stamped({ free: "»lap" }), "free must count as ready does, as in n"],
    [stamped({ free: "»n + 1" }), "free must be less than ready, since a stamp only rises"],
    [
      stamped({ ready: "lap + 1", free: "»lap" }),
      "free for the next lap must be more than ready, or a whole record would look unwritten",
    ],
    [
      stamped({ busy: 0 }).replace("stamp: {", "»$&"),
      "a stamp has either free, on a lossless ring, or busy, on an overwriting one",
    ],
    [stamped({ ...BUSY, busy: "»0x100000000" }), '"0x100000000" does not fit in a stamp of 32 bits'],
    [stamped({}, {}, { overflow: "»lap_detect" }), "a stamp with free works only with overflow: backpressure"],
    [stamped(BUSY).replace("consumed: ", "»$&"), '"consumed" is only for overflow: backpressure'],
    [
      stamped({}, { producers: "many" }, { "»cursors": `{ consumed: ${cursor(8)} }` }),
      'producers: many needs the cursor "claimed", from which each takes its ticket',
    ],
    [
      stamped(BUSY, {}, { cursors: OVERWRITING, "»in_flight": 1 }),
      "in_flight is not for commit: stamp, where each slot says whether it is whole",
    ],
    [
      stamped({}, {}, { cursors: `{ consumed: ${cursor(8, "unit: »bytes")} }` }),
      "with commit: stamp, cursors count slots",
    ],
    [
      stamped({}, {}, { data_at: "»66" }),
      "commit: stamp needs data_at to be a multiple of 4, because stamps are read atomically",
    ],
    [
      stamped({}, {}, { slot_size: "»50" }),
      "slot_size is 50, but it must be a multiple of 4, because stamps are read atomically",
    ],
    [
      stamped({}, {}, { slot_count: "»12" }),
      "slot_count is 12, but it must be a power of two, or a 32-bit stamp would lose its place when it overflows",
    ],
    [stamped({}, {}, { slot_count: "»1" }), "slot_count is 1, but it must be at least 2"],
  ]));

describe("the small dialects", () =>
  itRefuses([
    [masked("»8 - mask"), 'slot_count must rise with "mask"'],
    [masked("»4 + 4"), '"4 + 4" names no header field; write 8'],
    [
      layout({ cursors: both("unit: »48", ""), framing: prefixed() }),
      "a block's size must be a power of two up to 2^30, not 48",
    ],
    [
      layout({ cursors: both("unit: 64"), framing: prefixed({ align: "»8" }) }),
      "the cursors count blocks of 64 bytes, so align must be at least that",
    ],
    [
      layout({ cursors: both("unit: 8", "unit: »bytes"), framing: prefixed() }),
      'the cursor "published" counts blocks of 8 bytes, so "consumed" must too',
    ],
    [
      layout({ cursors: both("wraps: twice", "wraps: true") }).replace("consumed: ", "»$&"),
      'the cursor "published" has wraps: twice, so "consumed" needs it too',
    ],
    [
      layout({ framing: "{ kind: slots, skip: [»{ field: type, value: 0 }] }" }),
      "skip names a field of record_header, and there is none",
    ],
    [
      layout({ cursors: OVERWRITING, framing: headed({ align: 16, "»busy": "{ field: crc, value: 1 }" }) }),
      "busy is only for overflow: backpressure",
    ],
    [
      layout({
        cursors: TICKETS,
        framing: headed({ align: 16, commit: "length", clear: "consumer", "»busy": "{ field: crc, value: 1 }" }),
      }),
      "busy is not for commit: length, where the length says so",
    ],
  ]));

describe("an owner's rules", () => {
  itRefuses([
    [layout({ rules: "{ »max_payload: 1/8 }" }), "max_payload is not for slots, which slot_size limits"],
    [
      layout({ framing: prefixed(), rules: "{ max_payload: »128 }" }),
      'expected a share of buffer_size such as 1/8, found "128"',
    ],
    [
      layout({ rules: "{ »on_breach: warn }" }),
      "what breaks a rule of the ring's owner is always refused; remove on_breach, or the rule",
    ],
    [layout({ rules: "{ min: { »type: 1 } }" }), "min names fields of record_header, and there is none"],
    [
      layout({ cursors: OVERWRITING, rules: "{ »spare: 1 }" }),
      "spare is only for commit: cursor with overflow: backpressure",
    ],
    [
      withTopic(layout({ rules: "{ power_of_two: true }" }), "Tick", "slot_count: »100"),
      "slot_count is 100, but it must be a power of two, as the owner of L requires",
    ],
  ]);

  test.for([
    ["boost-spsc", "BoostSpscQueue", "{ fields: { n: { repr: u64, align: 8 } } }", "", undefined],
    ["boost-spsc", "BoostSpscQueue", "{ fields: { n: { repr: u64, align: 16 } } }", "", /aligned to 16, but the owner/],
    ["agrona", "AgronaOneToOne", '{ fields: { n: "u8[128]" } }', "buffer_size: 1024", undefined],
    ["agrona", "AgronaOneToOne", '{ fields: { n: "u8[129]" } }', "buffer_size: 1024", /129 bytes, .* allows 128/],
    ["agrona", "AgronaManyToOne", "{ fields: { n: u8 } }", "buffer_size: 1000", /must be a power of two/],
    ["jvm-bus", "JvmBus", "{ fields: { n: u8 } }", "slot_count: 100", /must be a power of two/],
  ])(
    "of %s refuse what its owner cannot take, unless the schema is stored: %s %s %s",
    ([file, name, record, keys, error]) => {
      const schema = `imports: [layoutgen:${file}]
records: { Item: ${record} }
topics: { T: { payload: Item, shm_ring: { layout: ${name}, on_overflow: fail, ${keys} } } }`;
      if (error) expect(messagesOf(schema)).toEqual([expect.stringMatching(error)]);
      expect(parseSchema(schema, "test.yaml", { stored: error !== undefined }).topics).toHaveLength(1);
    },
  );
});

test("a consumer's cursor may not overflow before the stamps do", () => {
  const narrow = { cursors: "{ consumed: { at: 8, repr: atomic_u32 } }" };
  parse(stamped({}, {}, narrow));
  expect(messagesOf(stamped({ ready: "2 * lap + 1", free: "2 * lap" }, {}, narrow))).toEqual([
    expect.stringMatching("cannot be opened after 2\\^32 records"),
  ]);
});

describe("short cursors, second cursors, flags and limits", () => {
  const short = (keys = "") =>
    `{ published: { at: 0, repr: atomic_u16, ${keys} }, consumed: { at: 2, repr: atomic_u16, ${keys} } }`;
  const lossless = "is only for commit: cursor with overflow: backpressure";
  itRefuses([
    [
      layout({ cursors: "{ published: { at: 0, repr: »atomic_u16 } }" }),
      "a 16-bit cursor does not work with lap_detect, because 16 bits cannot count laps",
    ],
    [
      layout({ cursors: short(), slot_count: "»65536" }),
      "slot_count is 65536, but it must be at most 2^15, which is all that these cursors span",
    ],
    [
      layout({ cursors: short("wraps: true"), slot_count: "»65537" }),
      "slot_count is 65537, but it must be at most 2^16, which is all that these cursors span",
    ],
    [
      layout({ cursors: short(), slot_count: "»100" }),
      "slot_count is 100, but it must be a power of two, or a 16-bit cursor without wraps would lose its place when it overflows",
    ],
    [
      layout({ cursors: `{ published: ${cursor(0)}, »taken: ${cursor(8)} }` }),
      '"taken" is only for overflow: backpressure',
    ],
    [layout({ cursors: OVERWRITING, "»max_records": 7 }), `max_records ${lossless}`],
    [layout({ framing: prefixed(), "»max_records": 7 }), "max_records is not for byte_records framing"],
    [layout({ cursors: OVERWRITING, framing: "{ kind: slots, record_header: Head, »flag: crc }" }), `flag ${lossless}`],
    [layout({ framing: "{ kind: slots, »flag: crc }" }), "flag names a field of record_header, and there is none"],
  ]);
});

describe("what is assumed", () => {
  const schema = layout({ assumed: "[wraps, data_at]" });

  test("is an error that asks each question, and says how to answer it", () => {
    expect(messagesOf(schema)).toEqual([
      expect.stringMatching(/^wraps of L is only assumed. Do the cursors go back.*\? Give each wraps.*--push/),
      expect.stringMatching(
        /^data_at of L is only assumed. Does the first.*\? .*set data_at.* Then remove data_at from/,
      ),
    ]);
  });

  test("is a warning for those who only look", () => {
    expect(parseSchema(schema, "test.yaml", { assuming: true }).warnings).toMatchObject([
      { message: expect.stringContaining("wraps of L is only assumed, so what is shown may be wrong") },
      { message: expect.stringContaining("data_at of L") },
    ]);
  });

  itRefuses([[layout({ assumed: "[»wrap]" }), '"wrap" cannot be assumed; did you mean "wraps"?']]);
});

test.for([
  ["nats: { subject: a }", "intra_machine", "nats cannot keep intra_machine"],
  ["nats: { subject: a }", "intra_process", "nats cannot keep intra_process"],
  ["unix: {}", "intra_process", "unix cannot keep intra_process"],
  ["shm_ring: { name: /a, on_overflow: block }", "intra_process", "a ring with name cannot keep"],
  ["shm_ring: { on_overflow: block, consumers: [a] }", "zero_copy", "zero_copy cannot hold with consumers"],
])("%s is refused where: [%s], unless the schema is stored", ([transport, where, message]) => {
  const schema = `${layout()}topics: { T: { payload: Tick, ${transport}, where: [${where}] } }`;
  expect(messagesOf(schema)).toEqual([expect.stringContaining(message)]);
  expect(parseSchema(schema, "test.yaml", { stored: true }).topics).toHaveLength(1);
});
