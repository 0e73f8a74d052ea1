// Short cursors, the words that move with a cursor, limits, and stamps that are never busy. The tests play the owner.
import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";
import { connect, layoutError, openReader, openWriter, publishRange, range, readAll } from "./support/ends.js";

const cursors = (repr, places, keys = "") =>
  `{ ${Object.entries(places).map(([role, at]) => `${role}: { at: ${at}, repr: atomic_${repr}, ${keys} }`)} }`;
const slots = (count, cursors, more = "") =>
  `{ data_at: 64, slot_count: ${count}, cursors: ${cursors}, framing: { kind: slots }, ${more} }`;
const PAIR = { published: 0, consumed: 4 };

const LAYOUTS = {
  Short: slots(8, cursors("u16", { consumed: 0, published: 2 })),
  ShortBig: slots(8, cursors("u16_be", { consumed: 0, published: 2 })),
  ShortFull: slots(32768, cursors("u16", { consumed: 0, published: 2 })),
  ShortTwice: slots(6, cursors("u16", { consumed: 0, published: 2 }, "wraps: twice")),
  Paired: slots(
    1024,
    cursors("u32", { ...PAIR, claimed: 8, taken: 12, published_cache: 16 }),
    "header: { most: { repr: u32, at: 20 } }, max_records: most",
  ),
  Limited: slots(8, cursors("u32", PAIR), "max_records: 5"),
  Unstated: slots(8, cursors("u32", PAIR)),
  Counting: slots(8, cursors("u32", PAIR, "wraps: false")),
  Indexes: slots(8, cursors("u32", PAIR, "wraps: true")),
  Flagged: slots(4, cursors("u32", PAIR, "wraps: true")).replace("slots }", "slots, record_header: Flag, flag: full }"),
  Second: slots(8, cursors("u32", { published: 96, consumed: 100 })).replace("data_at: 64", "data_at: 128"),
  Unmarked: slots(4, cursors("u32", { claimed: 0 })).replace(
    "slots }",
    "slots, record_header: Stamp, commit: stamp, stamp: { field: index, ready: n + 1 } }",
  ),
};
const topics = await generate(`
records:
  Number: { fields: { n: u32 } }
  Flag: { size: 4, fields: { full: bool } }
  Stamp: { fields: { index: u32 } }
ring_layouts:
${Object.entries(LAYOUTS)
  .map(([name, layout]) => `  ${name}Ring: ${layout}\n`)
  .join("")}
topics:
${Object.keys(LAYOUTS)
  .map(
    (name) =>
      `  ${name}: { payload: Number, shm_ring: { layout: ${name}Ring, on_overflow: ${name === "Unmarked" ? "drop" : "fail"} } }\n`,
  )
  .join("")}`);

const DATA = 16;

function memoryOf(topic) {
  const buffer = new SharedArrayBuffer(topic.byteLength());
  return { where: { buffer }, data: new DataView(buffer), words: new Uint32Array(buffer) };
}

const fill = (writer, from, most) => range(from, from + most).filter((n) => writer.tryPublish({ n }));

describe("16-bit cursors", () => {
  test.for(["Short", "ShortBig"])("of %s overflow, and leave their neighbour alone", async (name) => {
    const { where, data } = memoryOf(topics[name]);
    const both = () => [0, 2].map((at) => data.getUint16(at, name === "Short"));
    for (const at of [0, 2]) data.setUint16(at, 65533, name === "Short");
    const { writer, reader, losses } = await connect(topics[name], { where });
    expect([fill(writer, 0, 20), both()]).toEqual([range(0, 8), [65533, 5]]);
    expect([data.getUint32(64 + 4 * 5, true), data.getUint32(64, true)]).toEqual([0, 3]);
    expect([readAll(reader), both(), losses]).toEqual([range(0, 8), [5, 5], []]);
  });

  test.for([
    ["ShortFull", 32768],
    ["ShortTwice", 6],
  ])("of %s tell a full ring from an empty one", async ([name, count]) => {
    const { writer, reader } = await connect(topics[name]);
    for (const lap of range(0, 3)) {
      const written = fill(writer, lap, count + 1);
      expect([written.length, readAll(reader).join()]).toEqual([count, written.join()]);
    }
  });

  test("wake a reader that sleeps", async () => {
    const { writer, reader } = await connect(topics.Short);
    setTimeout(() => writer.publish({ n: 7 }), 20);
    for await (const { n } of reader) return expect(n).toBe(7);
    expect.unreachable();
  });
});

describe("an owner with two cursors on each side", () => {
  test("finds each pair equal, whenever our ends are between calls", async () => {
    const { where, words } = memoryOf(topics.Paired);
    const { writer, reader } = await connect(topics.Paired, { where });
    const pairs = () => [
      [words[0], words[2]],
      [words[1], words[3], words[4]],
    ];
    publishRange(writer, 0, 5);
    expect(() => writer.write(() => JSON.parse("{"))).toThrow(/JSON/);
    reader.poll(() => {}, 3);
    expect(pairs()).toEqual([
      [5, 5],
      [3, 3, 3],
    ]);
  });

  test("says in its header how many records it may hold", async () => {
    const { where, words } = memoryOf(topics.Paired);
    words[5] = 1000;
    expect(fill(await openWriter(topics.Paired, where), 0, 2000)).toHaveLength(1000);
  });
});

test("max_records holds a writer up although slots are free", async () => {
  const { writer, reader } = await connect(topics.Limited);
  for (const from of [0, 10, 20])
    expect([fill(writer, from, 9), readAll(reader)]).toEqual(Array(2).fill(range(from, from + 5)));
});

test("a flag is set in each slot that is published, and cleared once it is consumed", async () => {
  const { where, words } = memoryOf(topics.Flagged);
  const { writer, reader } = await connect(topics.Flagged, { where });
  const flags = () => range(0, 4).map((slot) => words[DATA + 2 * slot]);
  publishRange(writer, 0, 3);
  reader.poll(() => {}, 2);
  expect(flags()).toEqual([0, 0, 1, 0]);
  writer.batch(() => publishRange(writer, 3, 5));
  expect(flags()).toEqual([1, 0, 1, 1]);
  expect([readAll(reader), flags()]).toEqual([
    [2, 3, 4],
    [0, 0, 0, 0],
  ]);
});

describe("stamps that are never busy", () => {
  function owner({ words }) {
    const begin = (n) => ([words[0], words[DATA + 2 * (n % 4) + 1]] = [n + 1, 0xbad]);
    const push = (n) => (begin(n), words.set([n + 1, n], DATA + 2 * (n % 4)));
    return { begin, push };
  }

  test("a record that is being overwritten is a loss, and is not delivered", async () => {
    const memory = memoryOf(topics.Unmarked);
    const { begin, push } = owner(memory);
    const { reader, losses } = await openReader(topics.Unmarked, memory.where);
    range(0, 4).forEach(push);
    begin(4);
    expect([readAll(reader), losses]).toEqual([[], [{ reason: "lapped", lost: 4, unit: "slots" }]]);
    const late = await openReader(topics.Unmarked, { ...memory.where, from: "earliest" });
    expect([readAll(late.reader), late.losses]).toEqual([[1, 2, 3], []]);
    push(4);
    expect(readAll(reader)).toEqual([4]);
  });

  test("the record whose stamp overflows to 0 is read like any other", async () => {
    const memory = memoryOf(topics.Unmarked);
    const { push } = owner(memory);
    range(2 ** 32 - 7, 2 ** 32 - 3).forEach(push);
    const { reader, losses } = await openReader(topics.Unmarked, memory.where);
    for (const n of range(2 ** 32 - 3, 2 ** 32 + 6)) {
      push(n);
      expect([readAll(reader), losses]).toEqual([[n >>> 0], []]);
    }
  });
});

describe("a published cursor that goes back while consumed stays", () => {
  async function wrapped(topic) {
    const { where, words } = memoryOf(topic);
    words.set([6, 6]);
    const ends = await openReader(topic, where);
    words[0] = 1;
    return ends;
  }

  test("names wraps, and is no reset", async () => {
    const { reader, losses } = await wrapped(topics.Unstated);
    expect(() => readAll(reader)).toThrow(layoutError("LAYOUT_MISMATCH", "cursors of UnstatedRing wraps: true"));
    expect(losses).toEqual([]);
  });

  test("is a reset if the layout says that it does not wrap", async () => {
    const { reader, losses } = await wrapped(topics.Counting);
    readAll(reader);
    expect(losses).toMatchObject([{ reason: "reset" }]);
  });
});

test.for([
  ["Indexes", "wraps"],
  ["Short", "16-bit"],
])("an observer of %s must ask for best effort", async ([name, cause]) => {
  const { where, writer } = await connect(topics[name]);
  writer.publish({ n: 3 });
  const look = { ...where, observe: true };
  await expect(topics[name].openReader(look)).rejects.toEqual(layoutError("UNSUPPORTED", cause, "bestEffort"));
  expect(readAll((await openReader(topics[name], { ...look, bestEffort: true })).reader)).toEqual([3]);
});

test("two rings in one file have their own locks", async () => {
  const { path } = scratchRing();
  writeFileSync(path, Buffer.alloc(256));
  const [first, second] = [
    await connect(topics.Counting, { where: { path } }),
    await connect(topics.Second, { where: { path } }),
  ];
  first.writer.publish({ n: 1 });
  second.writer.publish({ n: 2 });
  expect([readAll(first.reader), readAll(second.reader)]).toEqual([[1], [2]]);
  for (const open of ["openReader", "openWriter"]) {
    await expect(topics.Second[open]({ path })).rejects.toEqual(layoutError("RING_BUSY"));
  }
});
