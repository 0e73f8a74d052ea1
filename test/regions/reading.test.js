import { closeSync, openSync, readFileSync, statSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { mapFile } from "../../dist/runtime/topics/index.js";
import { layoutError, range } from "../rings/support/ends.js";
import { SCALE, SEED } from "../support/scale.js";
import { scratchRing } from "../support/scratch.js";
import { connect, indexIn, LOCKED, open, regions, scratchKey, setTo, startCWriter, valuesOf } from "./support.js";

const { Counters, Longs, None, Odds, Top, U32 } = regions;

describe.for([...LOCKED, "None"])("%s", (name) => {
  const index = indexIn(name);

  test("gives what was written, as a plain object, a lent view and a live view", async () => {
    const { writer, reader } = await connect(regions[name]);
    const live = reader.view(index);
    for (const n of [1, 2]) {
      writer.update(setTo(n), index);
      expect(reader.snapshot(index)).toMatchObject({ magic: 0x53414d50, values: valuesOf(n) });
      expect(reader.read(({ values }) => [...values], index)).toEqual(valuesOf(n));
      expect([...live.values]).toEqual(valuesOf(n));
    }
  });

  test("keeps the fields that an update leaves, and all of them if it throws", async () => {
    const { writer, reader } = await connect(regions[name]);
    writer.update(setTo(1), index);
    writer.update((sample) => void (sample.spare = 7), index);
    const failing = (sample) => {
      setTo(2)(sample);
      sample.spare = -1;
    };
    expect(() => writer.update(failing, index)).toThrow(layoutError("OUT_OF_RANGE", "spare"));
    expect(() => writer.update(async (sample) => setTo(3)(sample), index)).toThrow(/async|promise/i);
    expect(reader.snapshot(index)).toMatchObject({ spare: 7, values: valuesOf(1) });
  });

  test("takes back what it lent", async () => {
    const { writer, reader } = await connect(regions[name]);
    const kept = [];
    writer.update((editor) => void kept.push(editor), index);
    reader.read((view) => void kept.push(view), index);
    const live = reader.view(index);
    reader.close();
    for (const view of [...kept, live]) expect(() => view.spare).toThrow(layoutError("VIEW_EXPIRED"));
    expect(() => (kept[0].spare = 1)).toThrow(layoutError("VIEW_EXPIRED"));
  });
});

describe("a counter", () => {
  const AT = { seq32: 4, seq64: 8, big64: 16, seq16: 26, begin: 28, end: 128 };

  test.for([
    ["U16", { seq16: "feff" }, { seq16: "0000" }],
    ["U32", { seq32: "feffffff" }, { seq32: "00000000" }],
    ["U64", { seq64: "feffffff01000000" }, { seq64: "0000000002000000" }],
    ["Be64", { big64: "00000001fffffffe" }, { big64: "0000000200000000" }],
    ["Pair", { begin: "ffffffff", end: "ffffffff" }, { begin: "00000000", end: "00000000" }],
  ])("of %s wraps or carries, whatever the editor stores in it", async ([name, before, after]) => {
    const { path, writer, reader } = await connect(regions[name]);
    const image = readFileSync(path);
    for (const [field, hex] of Object.entries(before)) image.write(hex, AT[field], "hex");
    writeFileSync(path, image, { flag: "r+" });
    writer.update((sample) => {
      setTo(5)(sample);
      for (const field of Object.keys(before)) sample[field] = field.endsWith("64") ? 77n : 77;
    });
    for (const [field, hex] of Object.entries(after)) {
      expect(readFileSync(path).toString("hex", AT[field], AT[field] + hex.length / 2)).toBe(hex);
    }
    expect(reader.snapshot().values).toEqual(valuesOf(5));
  });
});

describe.for(["U32", "Table"])("%s", (name) => {
  const region = regions[name];
  const index = indexIn(name);

  function inDescriptor() {
    const { path } = scratchRing();
    writeFileSync(path, Buffer.alloc(region.byteLength()));
    const fd = openSync(path, "r+");
    onTestFinished(() => closeSync(fd));
    return { fd };
  }

  test.for([
    ["a POSIX name", () => ({ name: scratchRing().name })],
    ["a descriptor", inDescriptor],
    ["a buffer", () => ({ buffer: new SharedArrayBuffer(region.byteLength()) })],
    ["part of a buffer", () => ({ buffer: new SharedArrayBuffer(region.byteLength() + 72), offset: 72 })],
    ["a System V segment", () => ({ sysv: scratchKey() })],
  ])("lives in %s, and outlives its writer", async ([, place]) => {
    const where = place();
    await expect(region.open(where)).rejects.toThrow(layoutError("RING_NOT_FOUND"));
    const waiting = open(region, { ...where, timeout: 60_000 });
    const writer = await open(region, { ...where, write: true });
    writer.update(setTo(3), index);
    writer.close();
    for (const end of [await waiting, await open(region, { ...where, write: true })]) {
      expect(end.snapshot(index).values).toEqual(valuesOf(3));
    }
  });

  test("has one writer at a time", async () => {
    const { path, writer } = await connect(region);
    await expect(region.open({ path, write: true })).rejects.toThrow(layoutError("RING_BUSY"));
    expect(await region.inspect({ path })).toMatchObject({ writer: true });
    writer.close();
    await open(region, { path, write: true });
  });

  test("is removed, while those who have it open read on", async () => {
    const { path, writer, reader } = await connect(region);
    region.remove({ path });
    region.remove({ path });
    await expect(region.open({ path })).rejects.toThrow(layoutError("RING_NOT_FOUND"));
    writer.update(setTo(2), index);
    expect(reader.snapshot(index).values).toEqual(valuesOf(2));
  });
});

test("a System V segment that a C program made is read", async (context) => {
  const { where, peer } = await startCWriter(context, "stick", "U32", { sysv: scratchKey() });
  peer.child.kill();
  expect((await open(None, where)).snapshot()).toMatchObject({ seq32: 3 });
});

test("a reader maps its region read-only, and a new one has the mode asked for", async () => {
  const { path } = scratchRing();
  (await Top.open({ path, write: true, mode: 0o640 })).close();
  await open(Top, { path });
  const maps = readFileSync("/proc/self/maps", "utf8").split("\n");
  expect(maps.filter((line) => line.endsWith(path)).map((line) => line.split(" ")[1])).toEqual(["r--s"]);
  expect(statSync(path).mode & 0o777).toBe(0o640);
});

test("constants are checked at open, and a file that is too short is waited for", async () => {
  const { path } = scratchRing();
  writeFileSync(path, Buffer.alloc(136, 1));
  for (const write of [false, true]) {
    await expect(U32.open({ path, write })).rejects.toThrow(layoutError("LAYOUT_MISMATCH", "Sample.magic"));
  }
  expect(readFileSync(path)).toEqual(Buffer.alloc(136, 1));
  writeFileSync(path, "PMAS");
  await expect(U32.open({ path })).rejects.toThrow(layoutError("RING_NOT_FOUND", "136 bytes, found 4"));
});

test("count: rest takes the records that follow `at`, and writers without a lock work side by side", async () => {
  const { path } = scratchRing();
  await expect(Counters.open({ path, write: true })).rejects.toThrow(layoutError("INVALID_ARGUMENT", "pass count"));
  writeFileSync(path, Buffer.alloc(4096 + 3 * 8 + 7));
  const [first, second] = [await open(Counters, { path, write: true }), await open(Counters, { path, write: true })];
  first.update((counter) => {
    counter.value = 1n;
    second.update((other) => void (other.value = 2n ** 63n), 2);
  }, 1);
  expect(first.count).toBe(3);
  expect([8, 16].map((at) => readFileSync(path).readBigUInt64LE(4096 + at))).toEqual([1n, 2n ** 63n]);
});

test.for(["Flags", "ShiftedFlags"])("two writers of %s keep each other's fields, however close", async (name) => {
  const { path, writer, reader } = await connect(regions[name]);
  const other = await open(regions[name], { path, write: true });
  writer.update((flags) => {
    Object.assign(flags, { a: 1, d: 4, f: 0x0606 });
    other.update((same) => void Object.assign(same, { b: 2, c: 3, e: 5 }));
  });
  expect(reader.snapshot()).toEqual({ a: 1, b: 2, c: 3, d: 4, e: 5, f: 0x0606 });
});

test("records at any alignment are read and written byte for byte", async () => {
  const { path, writer, reader } = await connect(Odds);
  const image = readFileSync(path);
  const byte = fc.integer({ min: 0, max: 255 });
  const fields = { a: byte, b: fc.nat(0xffff), c: fc.nat(2 ** 32 - 1), d: fc.tuple(byte, byte, byte, byte) };
  const property = fc.property(fc.nat(8), fc.record(fields, { requiredKeys: [] }), (index, change) => {
    writer.update((editor) => void Object.assign(editor, change), index);
    Object.assign(regions.Odd.edit(image, 3 + 11 * index), change);
    expect(readFileSync(path)).toEqual(image);
    expect(reader.snapshot(index)).toEqual(regions.Odd.decode(image.subarray(3 + 11 * index, 14 + 11 * index)));
  });
  fc.assert(property, { seed: SEED, numRuns: 200 * SCALE });
});

test("a long record is copied whole", async () => {
  const { writer, reader } = await connect(Longs);
  for (const index of [0, 1, 2]) writer.update((long) => void (long.values = range(index, index + 1000)), index);
  for (const index of [0, 1, 2]) expect(reader.snapshot(index)).toEqual({ seq: 2, values: range(index, index + 1000) });
});

test("a handler may read other records, and keeps its own", async () => {
  const { writer, reader } = await connect(Top);
  for (const index of [1, 2]) writer.update((quote) => void (quote.qty = index), index);
  const both = (outer) => [reader.read(({ qty }) => qty, 2), reader.snapshot(2).qty, outer.qty];
  expect(reader.read(both, 1)).toEqual([2, 2, 1]);
});

test("a view or editor that was kept throws during a later call too", async () => {
  const { reader, writer } = await connect(Top);
  let kept;
  reader.read((view) => void (kept = view), 0);
  expect(() => reader.read(() => kept.qty, 1)).toThrow(layoutError("VIEW_EXPIRED"));
  writer.update((editor) => void (kept = editor), 0);
  expect(() => writer.update(() => void (kept.qty = 1), 1)).toThrow(layoutError("VIEW_EXPIRED"));
});

describe("misuse is named", () => {
  const nothing = () => {};
  const CALLS = [
    ["snapshot", (end, index) => end.snapshot(index)],
    ["read", (end, index) => end.read(nothing, index)],
    ["view", (end, index) => end.view(index)],
    ["update", (end, index) => end.update(nothing, index)],
  ];

  test.for(CALLS)("%s with a bad index, or after close", async ([, call]) => {
    const { writer } = await connect(Top);
    for (const index of [-1, 100, 0.5, NaN]) expect(() => call(writer, index)).toThrow(layoutError("OUT_OF_BOUNDS"));
    for (const index of [undefined, "1", 1n])
      expect(() => call(writer, index)).toThrow(layoutError("INVALID_ARGUMENT"));
    writer.close();
    expect(() => call(writer, 0)).toThrow(layoutError("CLOSED"));
  });

  test("an update by a reader, or from inside an update", async () => {
    const { writer, reader } = await connect(Top);
    expect(() => reader.update(nothing, 0)).toThrow(layoutError("INVALID_ARGUMENT", "write: true"));
    expect(() => writer.update(() => writer.update(nothing, 1), 0)).toThrow(layoutError("REENTRANT_CALL"));
    expect(() => writer.update(() => void writer.snapshot(0), 0)).toThrow(layoutError("REENTRANT_CALL"));
    expect(reader.snapshot(0).qty).toBe(0);
  });

  test("a close from inside an update, which is given up", async () => {
    const { writer, reader } = await connect(Top);
    const closing = (quote) => {
      quote.qty = 5;
      writer.close();
    };
    expect(() => writer.update(closing, 0)).toThrow(layoutError("CLOSED"));
    expect(reader.snapshot(0).qty).toBe(0);
  });

  test.for([{ count: 0 }, { write: "yes" }, { updateTimeout: -1 }, { mode: 0o1000 }, { offset: 4 }, { onLoss: 1 }])(
    "the option %o",
    async (option) => {
      const opening = Top.open({ path: scratchRing().path, ...option });
      await expect(opening).rejects.toThrow(layoutError("INVALID_ARGUMENT", Object.keys(option)[0]));
    },
  );
});

test("every call refuses an option that it does not know", async () => {
  const { Table } = regions;
  const { reader, path } = await connect(Table);
  const calls = [
    () => Table.open({ path, file: path }),
    () => Table.inspect({ path, file: path }),
    () => Table.remove({ file: path }),
    () => Table.byteLength({ file: path }),
    () => reader.changes({ file: path }),
    () => mapFile(path, { file: path }),
  ];
  for (const call of calls) await expect(async () => call()).rejects.toThrow('the option "file" is unknown');
});
