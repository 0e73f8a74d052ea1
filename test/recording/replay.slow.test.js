import { existsSync, readFileSync, rmSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { McapWriter, TempBuffer } from "@mcap/core";
import { decode, publish, record, replay } from "layoutgen/tools";
import { expect, test } from "vitest";
import { layoutError, openReader, openWriter, range, readAll, until } from "../rings/support/ends.js";
import { parseLines } from "../support/cli.js";
import { generate } from "../support/generate.js";
import { SCALE, SEED } from "../support/scale.js";
import { scratchRing } from "../support/scratch.js";
import { all, running } from "../tools/support.js";
import {
  mcapRecords,
  numbersIn,
  readIndexed,
  recorded,
  ringOf,
  SCHEMA,
  studio,
  tickAt,
  ticks,
  topics,
} from "./support.js";

const { Bus, Notes, Socket, Ticks } = topics;
const CHUNK_HEADER = 49;
const AT_ONCE = { speed: Infinity, shutdown: true };

async function everything(topic, options) {
  const records = [];
  for await (const record of (await openReader(topic, { timeout: 60_000, ...options })).reader) records.push(record);
  return records;
}

test("it makes a ring like the recorded one, and only where it is told to", async () => {
  const notes = [5, 2_000_000, 0].map((length, n) => ({ n, text: "x".repeat(length) }));
  const { name, file, refused } = await recorded(Notes, notes);
  Notes.remove({ name });
  expect(await refused(2, ["replay", "day.mcap"])).toMatch(/say where to replay.*--name or --path/);
  expect(existsSync(`/dev/shm${name}`)).toBe(false);
  expect(await replay(file, { name }, AT_ONCE)).toMatchObject({ records: 3, share: 1 });
  expect(await everything(Notes, { name })).toEqual(notes);
});

test("it waits for room in a ring that exists, and reads standard input", async () => {
  const { start, path } = await recorded(Ticks, ticks(0, 20_000));
  const { Ticks: Small } = await generate(SCHEMA.replace("65536", "256"));
  const { name, writer } = await ringOf(Small, []);
  writer.close();
  const command = start(["replay", "-", "--name", name, "--speed", "max", "--shutdown"], {
    input: readFileSync(path("day.mcap")),
  });
  expect(await everything(Small, { name })).toEqual(ticks(0, 20_000));
  expect(await command.exited).toMatchObject({ code: 0, stderr: expect.stringContaining("20,000 records replayed") });
});

test("it keeps the original pace, or a multiple of it", async () => {
  const { name, writer } = await ringOf(Ticks, ticks(0, 1));
  const { start, path } = studio();
  const recording = record({ name }, path("day.mcap"), { consumer: true });
  await writer.drained();
  await setTimeout(300);
  writer.publish(tickAt(1));
  writer.shutdown();
  await recording;
  const [first, second] = (await readIndexed(path("day.mcap"))).messages;
  const gap = Number(second.logTime - first.logTime) / 1e6;
  expect(gap).toBeGreaterThan(290);

  /** From just before the first record, so a slow machine can only lengthen it. */
  async function timeOf(speed) {
    const { name } = scratchRing();
    let began;
    await replay(path("day.mcap"), { name }, { speed, shutdown: true, onNotice: () => (began = performance.now()) });
    const time = performance.now() - began;
    expect(await everything(Ticks, { name })).toEqual(ticks(0, 2));
    return time;
  }
  expect(await timeOf()).toBeGreaterThan(gap - 5);
  expect(await timeOf(0.25)).toBeGreaterThan(4 * gap - 5);

  const { name: slow } = scratchRing();
  const stopped = start(["replay", "day.mcap", "--name", slow, "--speed", "0.0001", "--shutdown"]);
  const { reader } = await openReader(Ticks, { name: slow, timeout: 60_000 });
  await until(() => reader.stats().lag === 1);
  stopped.child.kill("SIGINT");
  expect(await stopped.exited).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/1 record replayed[^]*interrupted/),
  });
  expect(reader.isShutdown()).toBe(false);
});

test("a foreign ring keeps its layout, its imports and its record headers", async () => {
  const files = {
    "types.yaml": "records: { Add: { fields: { n: u32 } }, Say: { fields: { text: 'string[]' } } }",
    "jvm.yaml": `
imports: [layoutgen:agrona, types.yaml]
unions: { Event: { tag: header.type, cases: { 1: Add, 2: Say } } }
topics: { Events: { payload: Event, shm_ring: { layout: AgronaOneToOne, on_overflow: block, buffer_size: 4096 } } }`,
  };
  const { path, decode } = studio(files);
  const input = '{"$type":"Add","n":7}\n{"$type":"Say","text":"hello"}\n';
  const first = { schema: path("jvm.yaml"), topic: "Events", path: path("first") };
  await publish([Buffer.from(input)], first);
  const written = readFileSync(path("first"));
  await record(first, path("day.mcap"), { consumer: true, limit: 2 });
  for (const file of Object.keys(files)) rmSync(path(file));
  expect(await decode("day.mcap", { headers: true })).toEqual(
    parseLines(input).map((event, n) => ({ ...event, $header: { length: 12 + n, type: n + 1 } })),
  );
  await replay(path("day.mcap"), { path: path("second") });
  expect(readFileSync(path("second"))).toEqual(written);
});

test("a field that is added during the recording is kept, and is added again during the replay", async () => {
  const newer = SCHEMA.replace("price: f64", "price: f64, size: { repr: u32, default: 1 }");
  const { Bus: NewerBus } = await generate(newer);
  const { name, writer } = await ringOf(Bus, ticks(0, 2));
  const { at, path, decode } = studio({ "newer.yaml": newer });
  const recorder = running((job) => record(at("Bus", { name }), path("day.mcap"), { ...job, consumer: "recorder" }));
  await until(() => existsSync(path("day.mcap")) && numbersIn(path("day.mcap")).length === 2);
  writer.close();
  const successor = await openWriter(NewerBus, { name, replace: true });
  successor.publish({ ...tickAt(2), size: 50 });
  successor.shutdown();
  await recorder.done;
  expect(await decode("day.mcap")).toEqual([...ticks(0, 2), { ...tickAt(2), size: 50 }]);

  const expected = [1, 1, 50].map((size, n) => ({ ...tickAt(n), size }));
  for (const target of [{}, { schema: path("newer.yaml"), topic: "Bus" }]) {
    const copy = scratchRing().name;
    await replay(path("day.mcap"), { ...target, name: copy }, AT_ONCE);
    expect(await everything(NewerBus, { name: copy, consumer: "strategy" })).toEqual(expected);
    NewerBus.remove({ name: copy });
  }
  const older = scratchRing().name;
  await replay(path("day.mcap"), at("Ticks", { name: older }), AT_ONCE);
  expect(await everything(Ticks, { name: older })).toEqual(ticks(0, 3));
});

test("it writes any topic that has the payload, and refuses another by the field's name", async () => {
  const { at, file, write, path } = await recorded(Ticks, ticks(0, 100));
  const { done } = running((job) => replay(file, at("Socket", { path: path("feed.sock") }), job));
  expect(await everything(Socket, { path: path("feed.sock") })).toEqual(ticks(0, 100));
  await done;
  write("s.yaml", SCHEMA.replace("price: f64", "price: i64"));
  await expect(replay(file, at("Ticks", { path: path("ring") }))).rejects.toEqual(
    layoutError("LAYOUT_MISMATCH", "Tick.price"),
  );
  expect(existsSync(path("ring"))).toBe(false);
});

test("a recording that is cut short gives every whole chunk, says so, and fails", async () => {
  const { start, write, path } = await recorded(Ticks, ticks(0, 20_000));
  write("cut.mcap", readFileSync(path("day.mcap")).subarray(0, 150_000));
  const whole = numbersIn(path("cut.mcap")).length;
  const { name } = scratchRing();
  const { code, stderr } = await start(["replay", "cut.mcap", "--name", name, "--speed", "max"]).exited;
  expect([code, stderr]).toEqual([1, expect.stringContaining("cut.mcap was cut short after 150,000 bytes")]);
  expect(whole).toBeGreaterThan(10_000);
  expect(readAll((await openReader(Ticks, { name })).reader)).toEqual(range(0, whole));
});

test("a damaged chunk ends it, after the records before it", async () => {
  const { start, write, path } = await recorded(Ticks, ticks(0, 20_000));
  const bytes = readFileSync(path("day.mcap"));
  const [first, second] = mcapRecords(path("day.mcap")).filter(({ type }) => type === "Chunk");
  bytes[bytes.indexOf(second.records) + 1000] ^= 1;
  write("bad.mcap", bytes);
  const { code, stdout, stderr } = await start(["decode", "bad.mcap"]).exited;
  expect([code, stderr]).toEqual([1, "error: bad.mcap is damaged: a chunk does not match its checksum\n"]);
  expect(parseLines(stdout)).toEqual(ticks(0, parseLines(stdout).length));
  expect(parseLines(stdout).length * 12).toBeGreaterThan(0.9 * first.records.length);
});

test("a chunk that a flipped bit hides is an error at that place", async () => {
  const { file } = await recorded(Ticks, ticks(0, 20_000));
  const chunks = mcapRecords(file).filter(({ type }) => type === "Chunk");
  for (const chunk of [chunks[1], chunks.at(-1)]) {
    for (const bit of range(0, 8)) {
      const bytes = readFileSync(file);
      bytes[bytes.indexOf(chunk.records) - CHUNK_HEADER] ^= 1 << bit;
      const found = [];
      await expect(all(decode([bytes], { onLoss() {} }), found)).rejects.toEqual(layoutError("CORRUPT_RECORDING"));
      expect(found.map(({ n }) => n)).toEqual(range(0, found.length));
    }
  }
});

test("whichever byte of a complete recording has a flipped bit, it is read whole or refused", async () => {
  const { file } = await recorded(Ticks, ticks(0, 3));
  const whole = readFileSync(file);
  // A flip in the text of a schema costs a compilation, so there only some bytes are tried.
  const isText = (at) => whole.subarray(at, at + 9).every((byte) => byte >= 32 && byte < 127);
  const outcomes = new Set();
  for (const at of range(0, whole.length).filter((at) => !isText(at) || (at + SEED) % Math.ceil(16 / SCALE) === 0)) {
    const bytes = Buffer.from(whole);
    bytes[at] ^= 1 << ((at + SEED) & 7);
    const outcome = await all(decode([bytes])).catch(({ name }) => name);
    expect([ticks(0, 3), "LayoutError", "SchemaError"], `byte ${at}`).toContainEqual(outcome);
    outcomes.add(typeof outcome);
  }
  expect(outcomes.size).toBe(2);
});

test("another tool's file may number its messages as it likes, and is held to its statistics", async () => {
  const { file } = await recorded(Ticks, ticks(0, 20_000));
  const writable = new TempBuffer();
  const writer = new McapWriter({ writable, chunkSize: 1000 });
  await writer.start({ profile: "", library: "another tool" });
  const records = mcapRecords(file);
  const schemaId = await writer.registerSchema(records.find(({ type }) => type === "Schema"));
  const channelId = await writer.registerChannel({ ...records.find(({ type }) => type === "Channel"), schemaId });
  for (const each of (await readIndexed(file)).messages) await writer.addMessage({ ...each, channelId, sequence: 0 });
  await writer.end();
  const bytes = Buffer.from(writable.get());
  expect(await all(decode([bytes]))).toEqual(ticks(0, 20_000));
  const { reader } = await readIndexed(bytes);
  bytes[Number(reader.chunkIndexes[2].chunkStartOffset)] ^= 0x80;
  await expect(all(decode([bytes]))).rejects.toEqual(layoutError("CORRUPT_RECORDING", "says that it has"));
});

test("what is no recording, or no speed, is refused", async () => {
  const { path, refused } = studio();
  const target = { path: path("ring") };
  await expect(replay(path("s.yaml"), target)).rejects.toEqual(
    layoutError("CORRUPT_RECORDING", "not an MCAP recording"),
  );
  await expect(replay(path("none"), target)).rejects.toEqual(
    layoutError("SYSTEM_ERROR", "cannot read .*none: no such file"),
  );
  await expect(replay(path("s.yaml"), target, { speed: 0 })).rejects.toEqual(
    layoutError("INVALID_ARGUMENT", "above 0"),
  );
  expect(await refused(2, ["replay", "day.mcap", "--speed", "0"])).toMatch(/a factor above 0/);
});
