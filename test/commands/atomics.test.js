import { truncateSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { mapFile } from "layoutgen/topics";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect, open } from "../regions/support.js";
import { generate } from "../support/generate.js";

const generated = await generate(`
types: { Count: { repr: u64, atomic: true } }
enums: { State: { repr: u8, values: { idle: 0, busy: 7 } } }
records:
  Stats: { packing: c, fields: { sent: Count, note: u32 } }
  Block:
    packing: c
    fields:
      seq: { repr: u32, atomic: true }
      ready: { repr: u32, atomic: true }
      level: { repr: i16, atomic: true }
      state: { repr: State, atomic: true }
      on: { repr: bool, atomic: true }
      wire: { repr: u32_be, atomic: true }
      gain: { repr: f64, atomic: true }
      owner: { repr: i32, null_value: -1, atomic: true }
      plain: u32
      grid: { repr: "u16[2][2]", atomic: true }
      stats: Stats[2]
  Bare: { fields: { value: u32 } }
regions:
  Free: { record: Block, count: 2, seqlock: false }
  Locked: { record: Block, count: 2, seqlock: seq }
  Table: { record: Block, seqlock: true }
`);
const { Bare, Block, Free, Locked, Table } = generated;

const PLACES = {
  "a region": async () => {
    const { writer, reader } = await connect(Free);
    return { atomic: (field) => writer.atomic(field, 1), read: () => reader.snapshot(1) };
  },
  "a SharedArrayBuffer": () => {
    const bytes = new Uint8Array(new SharedArrayBuffer(16 + Block.size), 8);
    return { atomic: (field) => Block.atomic(bytes, field, 8), read: () => Block.decode(bytes, 8) };
  },
  "a mapped file": async () => {
    const { bytes, close } = mapFile((await connect(Free)).path, { write: true });
    onTestFinished(close);
    return { atomic: (field) => Block.atomic(bytes, field), read: () => Block.toObject(Block.view(bytes)) };
  },
};

describe.for(Object.keys(PLACES))("in %s", (place) => {
  test("each kind of field is loaded, stored and exchanged as its property is", async () => {
    const { atomic, read } = await PLACES[place]();
    const values = [
      ["ready", 0, 0xffffffff, 5, ({ ready }) => ready],
      ["level", 0, -300, 9, ({ level }) => level],
      ["state", 0, 7, 1, ({ state }) => state],
      ["on", false, true, false, ({ on }) => on],
      ["wire", 0, 0x01020304, 6, ({ wire }) => wire],
      ["gain", 0, -1.5, 2.25, ({ gain }) => gain],
      ["owner", 0, null, 12, ({ owner }) => owner],
      ["grid[1][0]", 0, 65535, 1, ({ grid }) => grid[1][0]],
      ["stats[1].sent", 0n, 2n ** 64n - 1n, 3n, ({ stats }) => stats[1].sent],
    ];
    for (const [path, zero, first, second, pick] of values) {
      const field = atomic(path);
      expect([field.exchange(first), field.load(), pick(read())], path).toEqual([zero, first, first]);
      expect([field.compareExchange(second, zero), field.load()], path).toEqual([first, first]);
      expect([field.compareExchange(first, second), field.load()], path).toEqual([first, second]);
      field.store(first);
    }
    for (const [path, , first, , pick] of values) expect(pick(read()), path).toBe(first);
  });

  test("add gives the old value, and wraps as in C", async () => {
    const { atomic } = await PLACES[place]();
    const sums = (path, ...amounts) => [...amounts.map((amount) => atomic(path).add(amount)), atomic(path).load()];
    expect(sums("ready", -1, 3)).toEqual([0, 0xffffffff, 2]);
    expect(sums("level", 32767, 1)).toEqual([0, 32767, -32768]);
    expect(sums("wire", 255, 1, -257)).toEqual([0, 255, 256, 0xffffffff]);
    expect(sums("gain", 0.5, 2)).toEqual([0, 0.5, 2.5]);
    expect(sums("stats[0].sent", 2 ** 40, -1n)).toEqual([0n, 2n ** 40n, 2n ** 40n - 1n]);
  });

  test("a wait ends at a change, at its time limit or at its signal", async () => {
    const { atomic } = await PLACES[place]();
    const [ready, wire] = [atomic("ready"), atomic("wire")];
    expect([ready.wait(1), ready.wait(0, 2), await ready.waitAsync(0, { timeout: 2 })]).toEqual([true, false, false]);
    await expect(ready.waitAsync(0, { signal: AbortSignal.timeout(2) })).rejects.toThrow("timeout");
    const waits = [ready.waitAsync(0), ready.waitAsync(0), wire.waitAsync(0)];
    for (const field of [ready, wire]) {
      field.store(1);
      field.notify();
    }
    expect(await Promise.all(waits)).toEqual([true, true, true]);
  });

  test("a bad call is refused by name, and changes nothing", async () => {
    const { atomic, read } = await PLACES[place]();
    const before = read();
    for (const path of ["plain", "stats", "stats[0]", "stats.sent", "grid[0]", "ready.x", "ready[0]", ""]) {
      expect(() => atomic(path)).toThrow(`Block has no atomic field "${path}"; it has seq, ready,`);
    }
    expect(() => atomic("stats[2].sent")).toThrow(expect.objectContaining({ code: "OUT_OF_BOUNDS" }));
    expect(() => atomic("ready").store(-1)).toThrow("Block.ready must be an integer from 0");
    expect(() => atomic("ready").compareExchange(0, "1")).toThrow("Block.ready must be");
    expect(() => atomic("ready").add(0.5)).toThrow("the amount for Block.ready must be an integer");
    expect(() => atomic("on").add(1)).toThrow("use compareExchange");
    expect(() => atomic("gain").wait(0)).toThrow("only a field of 32");
    expect(() => atomic("ready").wait(0, NaN)).toThrow("the timeout");
    await expect(atomic("ready").waitAsync(0, { timeot: 1 })).rejects.toThrow("like { timeout, signal }");
    expect(read()).toEqual(before);
  });
});

test("threads that add and update at once lose nothing", async () => {
  const buffer = new SharedArrayBuffer(Free.byteLength());
  const region = await open(Free, { buffer, write: true });
  const source = `import(${JSON.stringify(generated.$url)}).then(({ Block }) => {
    const fields = ["ready", "wire", "gain"].map((field) => Block.atomic(require("worker_threads").workerData, field));
    for (let n = 0; n < 20000; n++) for (const field of fields) field.add(1);
  });`;
  const worker = new Worker(source, { eval: true, workerData: buffer });
  const exited = new Promise((resolve, reject) => worker.on("exit", resolve).on("error", reject));
  const fields = ["ready", "wire", "gain"].map((field) => region.atomic(field, 0));
  while (fields[0].load() === 0) await fields[0].waitAsync(0, { timeout: 1 });
  for (let n = 0; n < 20000; n++) {
    for (const field of fields) field.add(1);
    region.update((block) => void (block.plain = block.level = n), 0);
  }
  await exited;
  expect(fields.map((field) => field.load())).toEqual([40000, 40000, 40000]);
});

describe.for([
  ["no lock", Free],
  ["a seqlock", Locked],
])("an update with %s", ([, region]) => {
  test("stores nothing if it throws, and else all that it set", async () => {
    const { writer, reader } = await connect(region);
    const fill = (block) => {
      block.plain = 1;
      block.ready = 2;
      block.plain += block.ready;
      block.grid = [[1, 2], Uint16Array.of(3, 4)];
      block.stats.set(1, { sent: 5n, note: 6 });
      block.stats.at(1).sent += 1n;
    };
    const before = reader.snapshot(1);
    expect(() => writer.update((block) => (fill(block), (block.level = 1e6)), 1)).toThrow("Block.level");
    expect(reader.snapshot(1)).toEqual(before);
    writer.update(fill, 1);
    expect(reader.snapshot(1)).toMatchObject({ plain: 3, ready: 2, stats: [{ sent: 0n }, { sent: 6n, note: 6 }] });
    expect([...reader.view(1).grid.toTypedArray()]).toEqual([1, 2, 3, 4]);
  });

  test("loads an atomic field as it is now, and stores one that it sets to the value that it had", async () => {
    const { path, writer, reader } = await connect(region);
    const { bytes, close } = mapFile(path, { write: true });
    onTestFinished(close);
    const other = Block.edit(bytes);
    writer.update((block) => {
      block.stats.at(0).note = 8;
      Object.assign(other, { plain: 5, level: 1 });
      expect([block.level, block.plain, block.stats.at(0).note]).toEqual([1, 5, 8]);
      other.ready = 1;
      block.ready = 0;
      other.plain = 6;
    }, 0);
    expect(reader.snapshot(0)).toMatchObject({ ready: 0, level: 1, plain: 6, stats: [{ note: 8 }, {}] });
  });
});

test("only update moves a seqlock that is atomic", async () => {
  const { writer } = await connect(Locked);
  writer.update((block) => void (block.seq = 77), 0);
  expect(writer.atomic("seq", 0).load()).toBe(2);
  expect(() => writer.atomic("seq", 0).add(1)).toThrow("update moves the seqlock");
});

test("memory that cannot take an operation refuses it", async () => {
  const { path, writer, reader } = await connect(Free);
  const file = mapFile(path);
  const table = await connect(Table);
  table.writer.update((block) => void (block.ready = 3));
  expect(table.reader.snapshot().ready).toBe(3);
  expect(() => table.writer.atomic("ready")).toThrow("is a table");
  expect(() => reader.atomic("ready", 0).store(1)).toThrow("write: true");
  expect(() => Block.atomic(file.bytes, "ready").add(1)).toThrow("read-only");
  expect(() => Bare.atomic(new Uint8Array(4), "value")).toThrow("Bare has no atomic field");
  expect(() => Block.atomic(new Uint8Array(200), "ready").notify()).toThrow("memory that is shared");
  expect(() => Block.atomic(new Uint8Array(200), "ready", 2)).toThrow("multiple of 4");
  expect(() => Block.view(file.bytes, 2).ready).toThrow("multiple of 4");
  expect(() => Block.view(new SharedArrayBuffer(200), 2).ready).toThrow("multiple of 4");
  expect(() => writer.update((block) => void Block.atomic(Block.bytesOf(block), "ready").add(1), 0)).toThrow("draft");

  const [mapped, field] = [Block.atomic(file.bytes, "ready"), reader.atomic("ready", 0)];
  const waiting = field.waitAsync(0);
  reader.close();
  await expect(waiting).rejects.toMatchObject({ code: "CLOSED" });
  truncateSync(path);
  expect(() => mapped.load()).toThrow("truncated");
  file.close();
  expect(() => mapped.load()).toThrow("expired");
});

test("private bytes hold atomic fields at any offset", () => {
  const bytes = new Uint8Array(1 + Block.size);
  Object.assign(Block.edit(bytes, 1), { ready: 7, gain: 0.5 });
  expect([Block.view(bytes, 1).gain, Block.decode(bytes, 1).ready, bytes[5]]).toEqual([0.5, 7, 7]);
});
