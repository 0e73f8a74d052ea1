import { once } from "node:events";
import { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { jetstream } from "@nats-io/jetstream";
import { expect, test } from "vitest";
import { startScript } from "../support/processes.js";
import { tickAt } from "../support/ticks.js";
import { startNats, startProxy } from "./nats-server.js";
import { expectTicks, openReader, openWriter, sendTicks, store, take, topics, until, withCode } from "./topics.js";

const { StreamBytes, StreamEvents, StreamTicks, Tick } = topics;

/** A server whose stream an operator made. */
async function withStream(context, config) {
  const server = await startNats(context);
  const streams = await server.streams();
  await streams.add({ name: "LOG", subjects: ["log.ticks"], ...config });
  return { server, servers: server.servers, streams };
}

test("a reader starts at the latest record, the earliest, or an earlier reader's position", async (context) => {
  const { servers } = await startNats(context);
  const writer = await openWriter(StreamTicks, { servers });
  await store(writer, 0, 100);
  const latest = await openReader(StreamTicks, { servers });
  const earliest = await openReader(StreamTicks, { servers, from: "earliest" });
  await store(writer, 100, 110);
  await expectTicks(latest, 100, 110);
  await expectTicks(earliest, 0, 40);
  expect([earliest.position, latest.position]).toEqual([41n, 111n]);
  await expectTicks(await openReader(StreamTicks, { servers, from: earliest.position }), 40, 110);
  expect(earliest.poll((tick) => void expect(earliest.position).toBe(tick.id + 1n), 5)).toBe(5);
  await expect(StreamTicks.openReader({ servers, from: 112n })).rejects.toThrow(withCode("OUT_OF_RANGE", /1 to 111/));
});

test("a reader waits for the stream only until its timeout, and reads one that appears from its start", async (context) => {
  const { servers } = await startNats(context);
  await expect(StreamTicks.openReader({ servers })).rejects.toThrow(withCode("RING_NOT_FOUND", /no stream LOG/));
  const opening = openReader(StreamTicks, { servers, timeout: 60_000 });
  await setTimeout(500);
  await store(await openWriter(StreamTicks, { servers }), 0, 3);
  await expectTicks(await opening, 0, 3);
});

test("the position stays at a record whose handling failed, however it was read", async (context) => {
  const { servers } = await startNats(context);
  await store(await openWriter(StreamTicks, { servers }), 0, 5);
  const failAt2 = ({ id }) => void (id === 2n && JSON.parse("{"));
  const ways = [
    [3n, (reader) => reader.subscribe(failAt2)],
    [1n, async (reader) => reader.drain((batch) => void Array.from(batch, failAt2))],
    [
      3n,
      async (reader) => {
        for await (const tick of reader) failAt2(tick);
      },
    ],
  ];
  for (const [position, read] of ways) {
    const reader = await openReader(StreamTicks, { servers, from: "earliest" });
    await until(() => expect(reader.stats().lag).toBe(5));
    await expect(read(reader)).rejects.toThrow(SyntaxError);
    expect(reader.position).toBe(position);
    reader.close();
    expect(reader.position).toBe(position);
  }

  const piped = await openReader(StreamTicks, { servers, from: "earliest" });
  await once(Readable.from(piped), "readable");
  expect(() => piped.position).toThrow(withCode("UNSUPPORTED", /read ahead/));
});

test.for(["SIGINT", "SIGKILL"])("nothing is missed or repeated across a restart by %s", async (signal, context) => {
  const server = await startNats(context);
  const writer = await openWriter(StreamTicks, { servers: server.servers });
  const reader = await openReader(StreamTicks, { servers: server.servers });
  const flowing = Promise.all([store(writer, 0, 60_000), expectTicks(reader, 0, 60_000)]);
  await until(() => expect(reader.stats().records).toBeGreaterThan(1000));
  await server.stop(signal);
  expect(writer.stats().lag).toBeGreaterThan(0);
  await server.start();
  await flowing;
  expect((await (await server.streams()).info("LOG")).state.messages).toBe(60_000);
  expect([writer.seenLosses, reader.seenLosses]).toEqual([[], []]);
});

test("records whose acknowledgements were lost are stored once", async (context) => {
  const server = await startNats(context);
  const proxy = await startProxy(server);
  const writer = await openWriter(StreamTicks, { servers: proxy.servers });
  const reader = await openReader(StreamTicks, { servers: server.servers });
  proxy.muted = true;
  await Promise.all([sendTicks(writer, 0, 50), expectTicks(reader, 0, 50)]);
  expect(writer.stats().lag).toBe(50);
  proxy.muted = false;
  proxy.cut();
  await Promise.all([store(writer, 50, 60), expectTicks(reader, 50, 60)]);
});

test("deliveries that went missing on a live connection are fetched again", async (context) => {
  const server = await startNats(context);
  const proxy = await startProxy(server);
  const writer = await openWriter(StreamTicks, { servers: server.servers });
  const reader = await openReader(StreamTicks, { servers: proxy.servers });
  await Promise.all([store(writer, 0, 5), expectTicks(reader, 0, 5)]);
  proxy.muted = true;
  await store(writer, 5, 10);
  await setTimeout(100);
  proxy.muted = false;
  await Promise.all([store(writer, 10, 15), expectTicks(reader, 5, 15)]);
  expect(reader.seenLosses).toEqual([]);
});

test("a stalled reader holds a bounded part of the stream, and later reads it all", async (context) => {
  const { servers } = await startNats(context);
  const writer = await openWriter(StreamBytes, { servers });
  const reader = await openReader(StreamBytes, { servers });
  for (let n = 0; n < 200; n++) await writer.send(new Uint8Array(100_000).fill(n));
  await writer.drained();
  await setTimeout(100);
  expect(reader.stats().lag).toBeLessThanOrEqual(21);
  expect((await take(reader, 200)).map((bytes) => bytes.at(-1))).toEqual([...Array(200).keys()]);
});

test("records that the stream's limits removed unread are counted", async (context) => {
  const { servers } = await withStream(context, { max_msgs: 10 });
  await store(await openWriter(StreamTicks, { servers }), 0, 100);
  const reader = await openReader(StreamTicks, { servers, from: 5n });
  await expectTicks(reader, 90, 100);
  expect(reader.seenLosses).toEqual([{ reason: "lapped", lost: 86, unit: "records" }]);
});

test("in a stream with other subjects, such a loss has no count", async (context) => {
  const { servers } = await withStream(context, { subjects: ["log.*"], max_msgs: 10 });
  await store(await openWriter(StreamTicks, { servers }), 0, 100);
  const reader = await openReader(StreamTicks, { servers, from: 5n });
  await expectTicks(reader, 90, 100);
  expect(reader.seenLosses).toEqual([{ reason: "lapped", lost: 0, unit: "records" }]);
});

test("topics share a stream, and another subject's messages are no loss", async (context) => {
  const { servers } = await startNats(context);
  const ticks = await openWriter(StreamTicks, { servers });
  const reader = await openReader(StreamTicks, { servers });
  const events = await openWriter(StreamEvents, { servers });
  for (let n = 0; n < 20; n++) {
    await events.send({ $type: "Halt", code: n });
    await events.drained();
    await store(ticks, n, n + 1);
  }
  await expectTicks(reader, 0, 20);
  expect(reader.seenLosses).toEqual([]);
});

test("an operator's stream is never changed", async (context) => {
  const { servers, streams } = await withStream(context, { subjects: ["other"] });
  const mismatch = withCode("LAYOUT_MISMATCH", /LOG to take log\.ticks, found other/);
  await expect(StreamTicks.openWriter({ servers })).rejects.toThrow(mismatch);
  await expect(StreamTicks.openReader({ servers })).rejects.toThrow(mismatch);
  expect((await streams.info("LOG")).config.subjects).toEqual(["other"]);
});

test("another program's messages are read, and a malformed one is a loss", async (context) => {
  const { server, servers } = await withStream(context);
  const plain = jetstream(await server.client());
  for (const data of [Tick.encode(tickAt(0)), "", Tick.encode(tickAt(1))]) await plain.publish("log.ticks", data);
  const reader = await openReader(StreamTicks, { servers, from: "earliest" });
  await expectTicks(reader, 0, 2);
  expect(reader.seenLosses).toEqual([{ reason: "corrupt", lost: 1, unit: "records" }]);
});

test("a stream that is full and refuses new records fails the writer", async (context) => {
  const { servers } = await withStream(context, { max_msgs: 10, discard: "new" });
  const writer = await openWriter(StreamTicks, { servers });
  for (let n = 0; n < 15; n++) writer.tryPublish(tickAt(n));
  await expect(writer.drained()).rejects.toThrow(withCode("TRANSPORT_FAILED", /maximum messages/));
  expect(writer.seenLosses).toEqual([{ reason: "reset", lost: 5, unit: "records" }]);
});

test("the payload limit allows for the header", async (context) => {
  const { servers } = await withStream(context, { subjects: ["log.bytes"], max_msg_size: 1000 });
  const writer = await openWriter(StreamBytes, { servers });
  await expect(writer.send(new Uint8Array(937))).rejects.toThrow(withCode("OUT_OF_RANGE", /936.*max_msg_size/));
  await writer.send(new Uint8Array(936));
  await writer.drained();
});

test("a stream that is replaced is a reset, and is read from its start", async (context) => {
  const { servers, streams } = await withStream(context);
  const reader = await openReader(StreamTicks, { servers });
  await Promise.all([store(await openWriter(StreamTicks, { servers }), 0, 5), expectTicks(reader, 0, 5)]);
  await streams.delete("LOG");
  await store(await openWriter(StreamTicks, { servers }), 100, 120);
  await expectTicks(reader, 100, 120);
  expect(reader.seenLosses).toEqual([{ reason: "reset", lost: 0, unit: "records" }]);
});

test("a stream that stays deleted is an error on both sides", async (context) => {
  const { servers, streams } = await withStream(context);
  const writer = await openWriter(StreamTicks, { servers });
  const reader = await openReader(StreamTicks, { servers });
  await streams.delete("LOG");
  const gone = withCode("TRANSPORT_FAILED", /stream not found/);
  await Promise.all([expect(store(writer, 0, 1)).rejects.toThrow(gone), expect(take(reader, 1)).rejects.toThrow(gone)]);
});

test("a process exits once its readers and writers are closed, even while the server is away", async (context) => {
  const server = await startNats(context);
  const script = startScript(
    `const { StreamTicks, CoreTicks } = await import("${topics.$url}");
     const ends = [];
     for (const topic of [StreamTicks, CoreTicks]) {
       ends.push(await topic.openWriter({ servers: process.argv[1] }), await topic.openReader({ servers: process.argv[1] }));
     }
     console.log("ready");
     process.stdin.resume().on("end", () => ends.forEach((end) => end.close()));`,
    [server.servers],
  );
  await script.printed("ready");
  await server.stop();
  await setTimeout(400);
  script.child.stdin.end();
  await script.succeeded();
});
