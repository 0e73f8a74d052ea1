import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { layoutError, range } from "../rings/support/ends.js";
import { generate } from "../support/generate.js";
import { projectPath, scratchFolder, scratchRing } from "../support/scratch.js";
import { connect, open, regions } from "./support.js";

const { AnyTop, Top } = regions;

test("a table's bytes are those that docs/table-format.md gives", async () => {
  const { path, writer } = await connect(Top);
  for (const qty of [8, 9]) writer.update((quote) => void (quote.qty = qty), 2);
  const image = readFileSync(path);
  const schema = image.subarray(4096, 4096 + image.readUInt32LE(52));
  expect(schema.toString()).toMatch(/^\{.*"bid".*"ask".*\}$/s);

  const expected = Buffer.alloc(8192 + 101 * 64);
  [0x4c41594f55545431n, 1n, 8192n, 28n, 100n, 64n].forEach((value, n) => expected.writeBigUInt64LE(value, 8 * n));
  const [slot, undo] = [8192 + 2 * 64, 8192 + 100 * 64];
  const header = { 48: 4096, 52: schema.length, 128: 2 };
  const slots = { [slot]: 4, [slot + 4]: 1, [slot + 40]: 9, [undo + 4]: 1, [undo + 40]: 8 };
  for (const [at, value] of Object.entries({ ...header, ...slots })) expected.writeUInt32LE(value, Number(at));
  schema.copy(expected, 4096);
  expect(image).toEqual(expected);
  expect(Top.byteLength()).toBe(expected.length);
  expect(await Top.inspect({ path })).toMatchObject({
    lock: "table",
    count: 100,
    written: 1,
    updates: 2,
    updating: [],
  });
});

test.for([
  ["ask: f64, bid: f64, symbol: 'string[8]', qty: u32", /Quote\.(ask|bid)/],
  ["bid: f64, ask: f64, symbol: 'string[8]', qty: u32, venue: u8", "Quote.venue"],
])("a table is refused with the fields %s", async ([fields, difference]) => {
  const other = await generate(`
    records: { Quote: { fields: { ${fields} } } }
    regions: { Top: { record: Quote, count: 100, seqlock: true } }`);
  const { path, writer } = await connect(Top);
  writer.close();
  for (const write of [false, true]) {
    await expect(other.Top.open({ path, write })).rejects.toThrow(layoutError("LAYOUT_MISMATCH", difference));
  }
});

test("a table is refused with another count, unless the count is rest", async () => {
  const { path, writer } = await connect(Top, { count: 7 });
  writer.close();
  for (const write of [false, true]) {
    await expect(Top.open({ path, write })).rejects.toThrow(layoutError("LAYOUT_MISMATCH", "100 records, found 7"));
  }
  expect((await open(AnyTop, { path })).count).toBe(7);
});

test.for([
  ["magic", 0, "not a table"],
  ["version", 8, "version 1, found 255"],
  ["data_at", 16, "damaged"],
  ["record_size", 24, "damaged"],
  ["count", 39, "damaged"],
  ["slot_size", 40, "damaged"],
  ["schema_length", 55, "too long"],
])("a table with a wrong %s is refused and left as it is", async ([, at, cause]) => {
  const { path } = scratchRing();
  (await Top.open({ path, write: true })).close();
  const image = readFileSync(path).fill(255, at, at + 1);
  writeFileSync(path, image);
  for (const write of [false, true]) {
    await expect(AnyTop.open({ path, write })).rejects.toThrow(layoutError("LAYOUT_MISMATCH", cause));
  }
  expect(readFileSync(path).equals(image)).toBe(true);
});

test("a table appears whole or not at all, and of creators that race, one gets it", async () => {
  const folder = scratchFolder();
  const path = join(folder, "top");
  let outcomes;
  void Promise.allSettled(range(0, 4).map(() => open(Top, { path, write: true }))).then((all) => (outcomes = all));
  while (!outcomes) {
    const found = await Top.inspect({ path }).catch(({ message }) => message);
    expect(found.count ?? found).toBeOneOf([100, expect.stringContaining("does not exist")]);
    await new Promise(setImmediate);
  }
  expect(outcomes.map(({ reason }) => reason?.code).sort()).toEqual([...Array(3).fill("RING_BUSY"), undefined]);
  expect(readdirSync(folder)).toEqual(["top"]);
});

const FROZEN = projectPath("test/compatibility/frozen");
const goldenFolders = readdirSync(FROZEN, { recursive: true }).filter((path) => /^[^/]+\/tables$/.test(path));

describe.for(goldenFolders)("%s", async (folder) => {
  const file = (name) => join(FROZEN, folder, name);
  const { Level, Levels } = await generate(readFileSync(file("schema.yaml"), "utf8"));
  const expected = JSON.parse(readFileSync(file("records.json"), "utf8"));

  function copyOf(name) {
    const { path } = scratchRing();
    copyFileSync(file(name), path);
    return path;
  }

  async function recordsAt(path) {
    const records = {};
    const reader = await open(Levels, { path, updateTimeout: 10 });
    for await (const { index, value } of reader.changes({ follow: false })) records[index] = Level.toJSON(value);
    return records;
  }

  test("opens whole, and is written on", async () => {
    const path = copyOf("whole.table");
    expect(await recordsAt(path)).toEqual(expected);
    (await open(Levels, { path, write: true })).update((level) => void (level.qty = 1), 0);
    expect(await recordsAt(path)).toEqual({ ...expected, 0: { ...expected[0], qty: 1 } });
  });

  test("is repaired where its writer died", async () => {
    const path = copyOf("unfinished.table");
    await expect(recordsAt(path)).rejects.toThrow(layoutError("UPDATE_UNFINISHED"));
    await open(Levels, { path, write: true });
    expect(await recordsAt(path)).toEqual(expected);
  });
});

test("a record that was never updated reads as its defaults and nulls, and a stored 0 as 0", async () => {
  const { Prices } = await generate(`
    records: { Price: { fields: { hops: { repr: u8, default: 64 }, bid: { repr: i32, null_value: max }, qty: u8 } } }
    regions: { Prices: { record: Price, count: 3, seqlock: true } }`);
  const { reader, writer } = await connect(Prices);
  const zeros = { hops: 0, bid: 0, qty: 0 };
  writer.update((price) => void Object.assign(price, { hops: 0, bid: 0, qty: 7 }), 0);
  expect(reader.snapshot(0).qty).toBe(7);
  expect(() => writer.update(() => JSON.parse("given up"), 2)).toThrow(SyntaxError);
  for (const index of [1, 2]) {
    expect(reader.snapshot(index)).toEqual({ hops: 64, bid: null, qty: 0 });
    expect(reader.read((price) => price.bid, index)).toBe(null);
  }
  writer.update((price) => void Object.assign(price, zeros), 1);
  expect(reader.snapshot(1)).toEqual(zeros);
});
