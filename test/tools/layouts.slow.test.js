// tail, inspect, record, replay and bridge on each dialect of ring, and at each kind of place.
import { closeSync, openSync, readFileSync } from "node:fs";
import { bridge, inspect, record, replay, tail } from "layoutgen/tools";
import { expect, test } from "vitest";
import { scratchKey } from "../regions/support.js";
import { connect, openReader, openWriter, publishRange, range, readAll, until } from "../rings/support/ends.js";
import { overwrite } from "../rings/support/images.js";
import { parseLines, workspace } from "../support/cli.js";
import { generate } from "../support/generate.js";
import { all, running } from "./support.js";

const cursors = (rest) =>
  `{ published: { at: 0, repr: atomic_u32, ${rest} }, consumed: { at: 8, repr: atomic_u32, ${rest} } }`;
const on = (layout, size, overflow = "block") =>
  `{ payload: Item, shm_ring: { layout: ${layout}, on_overflow: ${overflow}, ${size} } }`;

const schema = `
imports: [layoutgen:bpf, layoutgen:ck-ring, layoutgen:pipewire, layoutgen:shaq, layoutgen:vyukov]
records:
  Item: { packing: packed, fields: { n: u32, price: { repr: f64, default: 0 } } }
  Cell: { fields: { seq: u32 } }
ring_layouts:
  Twice: { data_at: 64, cursors: ${cursors("wraps: twice")}, framing: { kind: slots } }
  Blocks:
    data_at: 64
    cursors: ${cursors("unit: 16")}
    framing: { kind: byte_records, len_prefix: u32, pad_sentinel: 0xFFFFFFFF }
  Seqlocks:
    data_at: 64
    cursors: {}
    framing: { kind: slots, record_header: Cell, commit: stamp, stamp: { field: seq, ready: 2 * lap + 2, busy: 2 * lap + 1 } }
topics:
  Own: { payload: Item, shm_ring: { on_overflow: block, slot_count: 8 } }
  Vyukov: ${on("VyukovQueue", "slot_count: 8")}
  Ck: ${on("CkRing", "slot_count: 8")}
  Shaq: ${on("ShaqQueue", "slot_count: 8")}
  Pipewire: ${on("PipewireRing", "buffer_size: 128")}
  Portaudio: ${on("Twice", "slot_count: 7")}
  VarQueue: ${on("Blocks", "buffer_size: 128")}
  Flux: ${on("Seqlocks", "slot_count: 8", "drop")}
  Bpf: ${on("BpfRing", "buffer_size: 4096")}`;
const topics = await generate(schema);

const waitingIn = async (address) => (await all(tail(address, { follow: false }))).map(({ n }) => n);

/** A folder with the schema, and the address of a topic in its file "ring", or in another. */
function placeOf(topic, files) {
  const folder = workspace({ "s.yaml": schema, ...files });
  return { ...folder, at: (file = "ring") => ({ schema: folder.path("s.yaml"), topic, path: folder.path(file) }) };
}

test.for([
  ["Vyukov", { capacity: 8, lag: 5, unit: "slots" }],
  ["Ck", { capacity: 8, lag: 5, unit: "slots" }],
  ["Shaq", { capacity: 8, lag: 5, unit: "slots" }],
  ["Pipewire", { capacity: 128, lag: 60, unit: "bytes" }],
  ["Portaudio", { capacity: 7, lag: 5, unit: "slots" }],
  ["VarQueue", { capacity: 128, lag: 80, unit: "bytes" }],
])("what waits across the end of a ring of %s is shown, recorded, replayed and bridged", async ([name, state]) => {
  const { at, path } = placeOf(name);
  const { writer, reader } = await connect(topics[name], { where: { path: path("ring") } });
  for (const first of [0, 4, 8]) {
    publishRange(writer, first, first + 4);
    readAll(reader);
  }
  publishRange(writer, 12, 17);
  reader.close();
  const before = readFileSync(path("ring"));
  expect(await waitingIn(at())).toEqual(range(12, 17));
  expect(await inspect(at())).toMatchObject({ ...state, used: state.lag, rate: { published: 0, consumed: 0 } });
  expect(readFileSync(path("ring"))).toEqual(before);
  await record(at(), path("day.mcap"), { consumer: true, limit: 5 });
  await replay(path("day.mcap"), { path: path("copy") });
  expect(await waitingIn(at("copy"))).toEqual(range(12, 17));

  const crossing = running((job) => bridge(at(), { ...at("far"), topic: "Own" }, job));
  const far = (await openReader(topics.Own, { path: path("far"), timeout: 60_000 })).reader;
  const arrived = [];
  for (const first of [17, 21, 25, 29, 33]) {
    await until(() => writer.stats().lag === 0);
    publishRange(writer, first, first + 4);
    await until(() => arrived.push(...readAll(far)) === first - 13);
  }
  expect([arrived, crossing.losses]).toEqual([range(17, 37), []]);
});

test("the last lap of an overwriting ring that has only stamps is shown, recorded and replayed", async () => {
  const { at, path } = placeOf("Flux");
  publishRange(await openWriter(topics.Flux, { path: path("ring") }), 0, 21);
  await record(at(), path("day.mcap"), { from: "earliest", limit: 8 });
  await replay(path("day.mcap"), { path: path("copy") });
  expect([await waitingIn(at()), await waitingIn(at("copy"))]).toEqual([range(13, 21), range(13, 21)]);
  expect(await inspect(at())).toMatchObject({ capacity: 8, used: 8, overflow: "lap_detect" });
});

test("a BPF ring is shown up to a busy record, and is replayed into our own format, since only a kernel writes it", async () => {
  const image = Buffer.alloc(8192 + 4096);
  const [DISCARDED, BUSY] = [2 ** 30, 2 ** 31];
  [0, DISCARDED, 0, BUSY, 0].forEach((flag, n) => {
    image.writeUInt32LE(12 + flag, 8192 + 24 * n);
    image.writeUInt32LE(n, 8192 + 24 * n + 8);
  });
  image.writeUInt32LE(5 * 24, 4096);
  const { at, path } = placeOf("Bpf", { ring: image });
  expect(await waitingIn(at())).toEqual([0, 2]);
  expect(await inspect(at())).toMatchObject({ layout: "BpfRing", lag: 120, unit: "bytes" });
  await record(at(), path("day.mcap"), { consumer: true, limit: 2 });
  await replay(path("day.mcap"), { path: path("copy") });
  expect(await waitingIn({ path: path("copy") })).toEqual([0, 2]);
});

test("a ring is found by a System V key, and by a descriptor", async () => {
  const { run, path } = workspace();
  const sysv = scratchKey();
  publishRange(await openWriter(topics.Own, { sysv }), 0, 2);
  expect(await waitingIn({ sysv })).toEqual([0, 1]);
  expect(await run(["inspect", "--sysv", sysv])).toContain(`segment 0x${sysv.toString(16)}: Item`);

  publishRange(await openWriter(topics.Own, { path: path("ring") }), 5, 7);
  const fd = openSync(path("ring"), "r");
  const printed = run(["tail", "--fd", 3, "--no-follow"], { stdio: ["ignore", "pipe", "pipe", fd] });
  closeSync(fd);
  expect(parseLines(await printed)).toMatchObject([{ n: 5 }, { n: 6 }]);
});

test("at cursors that no ring has, tail names the keys that may be wrong", async () => {
  const { at, path } = placeOf("Shaq");
  await openWriter(topics.Shaq, { path: path("ring") });
  overwrite(path("ring"), Buffer.of(96), 64);
  await expect(waitingIn(at())).rejects.toThrow(/slot_count.*unit|unit.*slot_count/);
});

test("a ring that cannot show a lap is not recorded by an observer", async () => {
  const { at, path } = placeOf("Portaudio");
  await expect(record(at(), path("day.mcap"), { observe: true })).rejects.toThrow(/miss or tear.*give `consumer`/);
});
