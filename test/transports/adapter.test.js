import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { startScript } from "../support/processes.js";
import { tickAt } from "../support/ticks.js";
import { expectTicks, memoryAdapter, openReader, openWriter, sendTicks, take, topics, withCode } from "./topics.js";

const { AdapterBytes, AdapterTicks, Tick } = topics;
const oneLost = (reason, lost = 1) => ({ reason, lost, unit: "records" });

test("each send gets the subject and a buffer of its own", async () => {
  const sent = [];
  const send = (subject, bytes) => sent.push([subject, structuredClone(bytes, { transfer: [bytes.buffer] })]);
  const writer = await openWriter(AdapterTicks, { adapter: { send } });
  await sendTicks(writer, 0, 3);
  await writer.drained();
  expect(sent).toEqual([0, 1, 2].map((n) => ["ticks", Tick.encode(tickAt(n))]));
  expect(sent[2][1].buffer.byteLength).toBe(Tick.size);
});

test("an adapter may reuse its buffer, and deliver any kind of bytes", async () => {
  const adapter = memoryAdapter();
  const reader = await openReader(AdapterTicks, { adapter });
  const reused = new Uint8Array(8 + Tick.size);
  const kinds = [reused.subarray(8), new DataView(reused.buffer, 8), Buffer.from(reused.buffer, 8)];
  kinds.forEach((bytes, n) => {
    Tick.encodeInto(tickAt(n), bytes);
    adapter.send("ticks", bytes);
  });
  adapter.send("ticks", reused.buffer.slice(0, Tick.size));
  await expectTicks(reader, 0, 3);
  expect(reader.poll(() => {})).toBe(1);
});

test("a message that is short, or is not bytes, is a loss in its place", async () => {
  const adapter = memoryAdapter();
  const seen = [];
  const reader = await openReader(AdapterTicks, { adapter, onLoss: (loss) => seen.push(loss) });
  for (const message of [Tick.encode(tickAt(0)), new Uint8Array(5), "text", Tick.encode(tickAt(1))]) {
    adapter.send("ticks", message);
  }
  reader.poll((tick) => void seen.push(tick.id));
  expect(seen).toEqual([0n, oneLost("corrupt"), oneLost("corrupt"), 1n]);
});

test("without onLoss, a loss throws in its place, and the next read goes on", async () => {
  const adapter = memoryAdapter();
  const reader = await AdapterTicks.openReader({ adapter, bufferSize: 1 });
  const seen = [];
  const read = () => reader.poll((tick) => void seen.push(tick.id));
  for (const n of [0, 1]) adapter.send("ticks", Tick.encode(tickAt(n)));
  expect(read).toThrow(withCode("RECORDS_LOST"));
  adapter.send("ticks", Tick.encode(tickAt(2)));
  read();
  reader.close();
  expect(seen).toEqual([0n, 2n]);
});

test("a stalled reader keeps bufferSize bytes and counts the rest as lost", async () => {
  const adapter = memoryAdapter();
  const reader = await openReader(AdapterTicks, { adapter, bufferSize: 3600 });
  const writer = await openWriter(AdapterTicks, { adapter });
  await sendTicks(writer, 0, 1000);
  await writer.drained();
  expect(reader.stats()).toMatchObject({ lag: 100, capacity: 100, unit: "records" });
  await expectTicks(reader, 0, 100);
  await Promise.all([sendTicks(writer, 1000, 1010), expectTicks(reader, 1000, 1010)]);
  expect(reader.seenLosses).toEqual([oneLost("lapped", 900)]);
});

test("promises of uneven length do not reorder records", async () => {
  const bus = memoryAdapter();
  const send = (subject, bytes) => setTimeout(bytes[0] % 3).then(() => bus.send(subject, bytes));
  const reader = await openReader(AdapterTicks, { adapter: bus });
  const writer = await openWriter(AdapterTicks, { adapter: { send }, bufferSize: 360 });
  await sendTicks(writer, 0, 50);
  writer.close();
  await writer.drained();
  expect(reader.stats().lag).toBe(50);
  await expectTicks(reader, 0, 50);
});

test("an adapter that never settles holds up the writer", async () => {
  const adapter = { send: () => new Promise(() => {}) };
  const writer = await openWriter(AdapterTicks, { adapter, bufferSize: 360, blockTimeout: 20 });
  await sendTicks(writer, 0, 10);
  expect(writer.tryPublish(tickAt(10))).toBe(false);
  await expect(writer.send(tickAt(10))).rejects.toThrow(withCode("RING_FULL"));
  writer.close();
  await expect(writer.drained()).rejects.toThrow(withCode("TIMEOUT"));
  expect(writer.seenLosses).toEqual([oneLost("reset", 10)]);
});

test("a throw or a rejection fails the writer, and reaches the next call", async () => {
  const throwing = await openWriter(AdapterTicks, { adapter: { send: () => JSON.parse("{") } });
  await throwing.send(tickAt(0));
  await expect(throwing.drained()).rejects.toThrow(withCode("TRANSPORT_FAILED", /could not send: .*JSON/));

  const rejecting = await openWriter(AdapterTicks, { adapter: { send: () => Promise.reject(new Error("no route")) } });
  for (const n of [0, 1]) rejecting.tryPublish(tickAt(n));
  await expect(rejecting.drained()).rejects.toThrow(withCode("TRANSPORT_FAILED", /no route/));
  await expect(rejecting.send(tickAt(2))).rejects.toThrow(/no route/);
  expect(rejecting.stats()).toMatchObject({ losses: 1, lost: 2 });
});

test("a handler may send to its own topic, however much", async () => {
  const adapter = memoryAdapter();
  const reader = await openReader(AdapterBytes, { adapter });
  const writer = await openWriter(AdapterBytes, { adapter });
  await writer.send(Uint8Array.of(1));
  await writer.send(Uint8Array.of(2));
  await writer.drained();
  const seen = [];
  reader.poll((bytes) => {
    writer.tryPublish(new Uint8Array(300_000).fill(bytes.readUInt8() + 2));
    seen.push(bytes.readUInt8());
  });
  expect(seen).toEqual([1, 2]);
  expect((await take(reader, 2)).map((bytes) => [bytes.length, bytes.at(-1)])).toEqual([
    [300_000, 3],
    [300_000, 4],
  ]);
});

test.each([
  ["a function", (stop) => stop],
  ["a promise of an object", async (stop) => ({ unsubscribe: stop })],
])("closing unsubscribes once through %s", async (_, wrap) => {
  let stops = 0;
  const reader = await openReader(AdapterTicks, { adapter: { subscribe: () => wrap(() => stops++) } });
  reader.close();
  reader.close();
  expect(stops).toBe(1);
});

test("opening needs an adapter", async () => {
  await expect(AdapterTicks.openReader()).rejects.toThrow(withCode("INVALID_ARGUMENT", /adapter.*subscribe/));
  await expect(AdapterTicks.openWriter({ adapter: {} })).rejects.toThrow(withCode("INVALID_ARGUMENT", /send/));
});

test.for([
  ["never confirms", "new Promise(() => {})", "", /exited with 1 of its 1 records unconfirmed/],
  ["fails, and no call is left to throw that", 'Promise.reject(new Error("no route"))', "", /^layoutgen: .*no route/m],
  ["fails, and that was caught", 'Promise.reject(new Error("no route"))', "await writer.drained().catch(() => {});"],
])("a process whose adapter %s", async ([, outcome, ending, complaint]) => {
  const { code, stderr } = await startScript(
    `const { AdapterBytes } = await import("${topics.$url}");
     const writer = await AdapterBytes.openWriter({ adapter: { send: () => ${outcome} } });
     await writer.send(Uint8Array.of(1));
     ${ending}`,
  ).exited;
  expect(code).toBe(complaint ? 1 : 0);
  if (complaint) expect(stderr).toMatch(complaint);
});
