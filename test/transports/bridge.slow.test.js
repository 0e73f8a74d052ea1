import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { bridge, tail } from "layoutgen/tools";
import { expect, test } from "vitest";
import { workspace } from "../support/cli.js";
import { generate } from "../support/generate.js";
import { startCli, startScript } from "../support/processes.js";
import { scratchFolder, scratchRing } from "../support/scratch.js";
import { tickAt } from "../support/ticks.js";
import { all, running } from "../tools/support.js";
import { startNats } from "./nats-server.js";
import {
  expectTicks,
  openReader,
  openWriter,
  SCHEMA,
  scratchSocket,
  sendTicks,
  store,
  take,
  topics,
  until,
  withCode,
} from "./topics.js";

const { LossyTicks, RingEvents, RingTicks, StreamTicks, UnixEvents, UnixTicks } = topics;

const at = (topic, where) => ({ schema: SCHEMA, topic, ...where });

/** In this process. */
async function cross(source, target, options) {
  const job = running((shown) => bridge(source, target, { ...shown, ...options }));
  await job.started;
  return job;
}

async function startBridge(args) {
  const command = startCli(["bridge", SCHEMA, ...args]);
  await command.printed(/forwarding|error/);
  return Object.assign(command, {
    async interrupt() {
      command.child.kill("SIGINT");
      await command.succeeded();
      return command.output.stderr;
    },
  });
}

test("ring, bridge, stream, bridge, ring: 100,000 records in order across a restart", async (context) => {
  const server = await startNats(context);
  const [near, far] = [scratchRing().name, scratchRing().name];
  const writer = await openWriter(RingTicks, { name: near });
  const up = await startBridge(["RingTicks", "StreamTicks", "--from-name", near, "--servers", server.servers]);
  const down = await startBridge(["StreamTicks", "RingTicks", "--to-name", far, "--servers", server.servers]);
  const reader = await openReader(RingTicks, { name: far });

  const flowing = Promise.all([sendTicks(writer, 0, 100_000), expectTicks(reader, 0, 100_000)]);
  await until(() => expect(reader.stats().records).toBeGreaterThan(20_000));
  await server.stop();
  expect(writer.stats().records).toBeLessThan(100_000);
  await server.start();
  await flowing;

  expect(await up.interrupt()).toMatch(/RingTicks -> StreamTicks: 100,000 records forwarded\n$/);
  expect(await down.interrupt()).toMatch(/100,000 records forwarded\n$/);
  expect([reader.poll(() => {}), reader.seenLosses]).toEqual([0, []]);
});

test("a record stays in the ring until the broker has acknowledged it", async (context) => {
  const server = await startNats(context);
  const { name } = scratchRing();
  const args = ["RingTicks", "StreamTicks", "--from-name", name, "--servers", server.servers];
  const writer = await openWriter(RingTicks, { name });
  const killed = await startBridge(args);
  await sendTicks(writer, 0, 10);
  await until(() => expect(writer.stats().lag).toBe(0));

  await server.stop();
  await sendTicks(writer, 10, 110);
  await setTimeout(300);
  expect(writer.stats().lag).toBe(100);
  killed.child.kill("SIGKILL");
  await killed.exited;

  await server.start();
  const next = await startBridge(args);
  writer.shutdown();
  await next.succeeded();
  expect(writer.stats().lag).toBe(0);
  await expectTicks(await openReader(StreamTicks, { servers: server.servers, from: "earliest" }), 0, 110);
});

test("a bridge from a stream goes on where it was stopped or killed, with the same call", async (context) => {
  const { servers } = await startNats(context);
  const { name } = scratchRing();
  await store(await openWriter(StreamTicks, { servers }), 0, 3000);
  const ends = [at("StreamTicks", { servers }), at("RingTicks", { name })];
  const first = await cross(...ends, { from: "earliest" });
  const reader = await openReader(RingTicks, { name });
  const isFull = () => expect(reader.stats().lag).toBe(1024);
  await until(isFull);
  expect(await first.stop()).toEqual({ records: 1024 });

  await expectTicks(reader, 0, 1000);
  const killed = await startBridge(["StreamTicks", "RingTicks", "--to-name", name, "--servers", servers]);
  const [, file] = /going on from 1025, as kept in (.*)/.exec(killed.output.stderr);
  await until(() => expect(JSON.parse(readFileSync(file, "utf8"))).toMatchObject({ stream: "LOG", next: "2025" }));
  killed.child.kill("SIGKILL");
  await killed.exited;

  const last = await cross(...ends, { from: "earliest" });
  await expectTicks(reader, 1000, 3000);
  await last.stop();
  expect(reader.poll(() => {})).toBe(0);
  await cross(...ends, { from: 3000n });
  await expectTicks(reader, 2999, 3000);
});

test("it does not start where it could repeat a stream, or pass over a new one's records", async (context) => {
  const server = await startNats(context);
  const { servers } = server;
  const { name } = scratchRing();
  const source = at("StreamTicks", { servers });
  await store(await openWriter(StreamTicks, { servers }), 0, 3);
  const writer = await openWriter(RingTicks, { name });
  await sendTicks(writer, 0, 1);
  writer.close();
  for (const options of [{}, { position: workspace({ empty: "" }).path("empty") }]) {
    await expect(bridge(source, at("RingTicks", { name }), options)).rejects.toEqual(
      withCode("INVALID_ARGUMENT", /already has records/),
    );
  }
  const socket = at("UnixTicks", { path: scratchSocket() });
  await expect(bridge(source, socket)).rejects.toEqual(withCode("INVALID_ARGUMENT", /`from`.*`position`/));

  const { path } = workspace({ notes: "mine" });
  await expect(bridge(source, socket, { position: path("notes") })).rejects.toEqual(withCode("FILE_EXISTS"));
  expect(readFileSync(path("notes"), "utf8")).toBe("mine");

  const position = path("position");
  const first = await cross(source, socket, { position });
  await expectTicks(await openReader(UnixTicks, { path: socket.path }), 0, 3);
  await first.stop();
  for (const count of [1, 10]) {
    await (await server.streams()).delete("LOG");
    await setTimeout(5);
    await store(await openWriter(StreamTicks, { servers }), 0, count);
    await expect(bridge(source, socket, { position })).rejects.toEqual(withCode("RING_RESET", /was replaced/));
  }
});

test("between lossless rings, a stop leaves every record in one or the other", async () => {
  const [near, far] = [scratchRing().name, scratchRing().name];
  const ends = [at("RingTicks", { name: near }), at("RingTicks", { name: far })];
  const writer = await openWriter(RingTicks, { name: near });
  const first = await cross(...ends);
  await sendTicks(writer, 0, 1500);
  await until(() => expect(writer.stats().lag).toBe(1500 - 1024));
  expect(await first.stop()).toEqual({ records: 1024 });

  writer.shutdown();
  const second = await cross(...ends);
  const reader = await openReader(RingTicks, { name: far });
  await expectTicks(reader, 0, 1500);
  await second.done;
  expect(reader.finished).toBe(true);
});

test("a socket gets nothing until it has a reader, and unlisted cases pass through", async () => {
  const [{ name }, path] = [scratchRing(), scratchSocket()];
  const events = [
    { $type: "Note", kind: 1, text: "open" },
    { $type: "$unknown", $tag: 9, $bytes: Uint8Array.of(9, 8, 7, 6, 5) },
  ];
  const writer = await openWriter(RingEvents, { name });
  for (const event of events) await writer.send(event);
  writer.shutdown();
  const { done } = await cross(at("RingEvents", { name }), at("UnixEvents", { path }));
  await setTimeout(50);
  expect(await take(await openReader(UnixEvents, { path }), Infinity)).toEqual(events);
  await done;
});

test("what a socket's reader left unconfirmed stays in the ring, and goes to the next reader", async () => {
  const [{ name }, path] = [scratchRing(), scratchSocket()];
  const writer = await openWriter(RingTicks, { name, slotCount: 2 ** 16 });
  await sendTicks(writer, 0, 60_000);
  writer.shutdown();
  const command = await startBridge(["RingTicks", "UnixTicks", "--from-name", name, "--to-path", path]);
  const stalled = await openReader(UnixTicks, { path, bufferSize: 1 });
  await until(() => expect(stalled.stats().lag).toBeGreaterThan(0));
  stalled.close();
  await command.printed("warning");
  // The kernel had taken a few hundred kilobytes at most.
  const ids = (await take(await openReader(UnixTicks, { path }), Infinity)).map(({ id }) => Number(id));
  expect(ids[0]).toBeLessThan(15_000);
  expect(ids).toEqual(Array.from({ length: 60_000 - ids[0] }, (_, n) => ids[0] + n));
  expect(await command.exited).toMatchObject({ code: 1, stderr: expect.stringContaining("60,000 records forwarded") });
});

test("a bridge is one of a ring's named consumers, from where that one had stopped", async () => {
  const [from, to] = [scratchRing().name, scratchRing().name];
  const writer = await openWriter(topics.BusTicks, { name: from });
  await sendTicks(writer, 0, 100);
  writer.shutdown();
  const earlier = await openReader(topics.BusTicks, { name: from, consumer: "uplink" });
  await expectTicks(earlier, 0, 40);
  earlier.close();
  await bridge(at("BusTicks", { name: from }), at("RingTicks", { name: to }), { consumer: "uplink" });
  await expectTicks(await openReader(RingTicks, { name: to }), 40, 100);
  const { consumers } = await topics.BusTicks.inspect({ name: from });
  expect(consumers.map(({ lag }) => lag)).toEqual([100, 0]);
});

const schemaWith = (field, value = "") => `
enums: { Side: { repr: u8, values: { buy: 0 ${value} } } }
records: { Quote: { fields: { n: u32, side: Side ${field} } } }
topics:
  In: { payload: Quote, shm_ring: { on_overflow: block, consumers: [uplink] } }
  Socket: { payload: Quote, unix: {} }
  Log: { payload: Quote, nats: { subject: quotes, stream: QUOTES } }
  Out: { payload: Quote, shm_ring: { on_overflow: block } }`;
const VERSIONS = [
  schemaWith(""),
  schemaWith("", ", sell: 1"),
  schemaWith(", size: { repr: u32, default: 1 }", ", sell: 1"),
];
const [older, wider, newer] = await Promise.all(VERSIONS.map(generate));

test("a bridge follows an upgrade until it would drop a field, and a tail prints that field", async () => {
  const { path } = workspace({ "old.yaml": VERSIONS[0], "new.yaml": VERSIONS[2] });
  const ends = (file) => ["In", "Out"].map((topic) => ({ schema: path(file), topic, path: path(`${file}.${topic}`) }));
  const [source, target] = ends("old.yaml");
  const quotes = [
    { n: 0, side: 0 },
    { n: 1, side: 1 },
    { n: 2, side: 1, size: 9 },
  ];
  let writer = await openWriter(older.In, { path: source.path });
  writer.publish(quotes[0]);
  const printed = [];
  const printing = all(tail(source), printed);
  await until(() => expect(printed).toHaveLength(1));
  const { done } = await cross(source, target, { consumer: "uplink" });
  for (const [n, version] of [wider, newer].entries()) {
    writer.close();
    writer = await openWriter(version.In, { path: source.path, replace: true });
    writer.publish(quotes[n + 1]);
    await until(() => expect(printed).toHaveLength(n + 2));
  }
  writer.shutdown();
  await expect(done).rejects.toEqual(withCode("LAYOUT_MISMATCH", /Quote.size.*dropped/));
  expect(await printing).toEqual(quotes.map((quote) => ({ ...quote, side: ["buy", "sell"][quote.side] })));
  expect(await take(await openReader(older.Out, { path: target.path }), 2)).toEqual(quotes.slice(0, 2));

  const [, next] = ends("new.yaml");
  await bridge({ ...source, schema: next.schema }, next, { consumer: "uplink" });
  expect(await take(await openReader(newer.Out, { path: next.path }), 5)).toEqual(quotes.slice(2));
});

test("nor does it drop a field of a socket's writer, or of a stream's", async (context) => {
  const { servers } = await startNats(context);
  const { path } = workspace({ "s.yaml": VERSIONS[0] });
  const end = (topic, where) => ({ schema: path("s.yaml"), topic, ...where });
  const target = end("Out", { path: path("out") });
  const refusal = withCode("LAYOUT_MISMATCH", /Quote.size.*dropped/);
  await openWriter(newer.Socket, { path: path("feed.sock") });
  await expect(bridge(end("Socket", { path: path("feed.sock") }), target)).rejects.toEqual(refusal);

  for (const [n, version] of [older, newer].entries()) {
    const writer = await openWriter(version.Log, { servers });
    await writer.send({ n, side: 0 });
    await writer.drained();
  }
  for (let run = 0; run < 2; run++) await expect(bridge(end("Log", { servers }), target)).rejects.toEqual(refusal);
  expect(await all(tail(target, { follow: false }))).toEqual([{ n: 0, side: "buy" }]);
});

test("a bridge from a socket ends when the writer closes", async () => {
  const [{ name }, path] = [scratchRing(), scratchSocket()];
  const writer = await openWriter(UnixTicks, { path });
  const { done } = await cross(at("UnixTicks", { path }), at("LossyTicks", { name }));
  await writer.waitForReaders();
  await sendTicks(writer, 0, 500);
  writer.close();
  await done;
  await expectTicks(await openReader(LossyTicks, { name, from: "earliest" }), 0, 500);
});

test("but does not shut its destination down for a writer that was killed", async () => {
  const [{ name }, path] = [scratchRing(), scratchSocket()];
  startScript(
    `const writer = await (await import("${topics.$url}")).UnixBytes.openWriter({ path: process.argv[1] });
     await writer.send(new Uint8Array(${topics.Tick.size}));
     await writer.drained();
     process.kill(process.pid, "SIGKILL");`,
    [path],
  );
  const losses = [];
  await bridge(at("UnixTicks", { path }), at("RingTicks", { name }), { onLoss: ({ reason }) => losses.push(reason) });
  expect([losses, await RingTicks.inspect({ name })]).toMatchObject([["reset"], { lag: 1, shutdown: false }]);
});

test("a bad record in a lossless ring is reported once, and headers are carried or given up by name", async () => {
  const text = `
    records:
      Stamp: { fields: { at: u32 } }
      Marked: { fields: { mark: { repr: u32, expect: 7 }, n: u32 } }
      Unmarked: { fields: { mark: u32, n: u32 } }
    ring_layouts:
      Slots:
        data_at: 128
        slot_count: 16
        cursors:
          published: { at: 0, repr: atomic_u64, unit: slots }
          consumed: { at: 64, repr: atomic_u64, unit: slots }
        framing: { kind: slots, record_header: Stamp }
    topics:
      Checked: { payload: Marked, shm_ring: { layout: Slots, on_overflow: block } }
      Plain: { payload: Marked, shm_ring: { on_overflow: block } }
      Unchecked: { payload: Unmarked, shm_ring: { layout: Slots, on_overflow: block } }`;
  const schema = join(scratchFolder(), "marked.yaml");
  writeFileSync(schema, text);
  const { Checked, Unchecked } = await generate(text);
  const [near, far] = [scratchRing().name, scratchRing().name];
  const writer = await openWriter(Unchecked, { name: near });
  [7, 7, 0, 7, 0, 7].forEach((mark, n) => writer.publish({ mark, n }, { at: 100 + n }));

  const toPlain = [
    { schema, topic: "Checked", name: near },
    { schema, topic: "Plain", name: scratchRing().name },
  ];
  await expect(bridge(...toPlain)).rejects.toThrow(/no place for at of Checked's record header.*`dropHeaders`/);
  const { losses, stop } = await cross(...[near, far].map((name) => ({ schema, topic: "Checked", name })));
  await until(() => expect(writer.stats().lag).toBe(0));
  const seen = [];
  (await openReader(Checked, { name: far })).poll(({ n }, { at }) => void seen.push([n, at]));
  expect(seen).toEqual([0, 1, 3, 5].map((n) => [n, 100 + n]));
  expect(losses).toMatchObject(Array(2).fill({ reason: "corrupt", lost: 1, by: "reader" }));

  await stop();
  writer.publish({ mark: 7, n: 6 }, { at: 106 });
  await cross(...toPlain, { dropHeaders: true });
  expect(await all(tail(toPlain[1], { limit: 1 }))).toEqual([{ mark: 7, n: 6 }]);
});

test("a record that the stream refuses stays in the ring, and the bridge fails", async (context) => {
  const server = await startNats(context);
  await (await server.streams()).add({ name: "LOG", subjects: ["log.ticks"], max_msgs: 10, discard: "new" });
  const { name } = scratchRing();
  const writer = await openWriter(RingTicks, { name });
  await sendTicks(writer, 0, 15);
  const { done } = await cross(at("RingTicks", { name }), at("StreamTicks", { servers: server.servers }));
  await expect(done).rejects.toEqual(withCode("TRANSPORT_FAILED", /maximum messages/));
  expect(await take(await openReader(RingTicks, { name }), 1)).toEqual([tickAt(10)]);
});

test("a bridge waits for its source, and can be stopped meanwhile", async () => {
  const job = running((shown) =>
    bridge(at("UnixTicks", { path: scratchSocket() }), at("RingTicks", { name: scratchRing().name }), shown),
  );
  await until(() => expect(job.notices).toContain("waiting for UnixTicks"));
  expect(await job.stop()).toEqual({ records: 0 });
});

test.for([
  ["RingTicks", "UnixBytes", {}, /RingTicks carries Tick and UnixBytes carries bytes/],
  ["AdapterTicks", "RingTicks", {}, /adapter topic/],
  ["RingTicks", "LossyTicks", {}, /go round for ever/],
  ["UnixTicks", "StreamTicks", { from: 7n }, /needs a topic with a stream/],
  ["RingTicks", "StreamTicks", { from: "latest" }, /would discard/],
  ["UnixTicks", "StreamTicks", { consumer: "a" }, /needs a lossless ring/],
])("a bridge from %s to %s with %o is refused", async ([from, to, options, message]) => {
  const { path } = scratchRing();
  const end = (topic) => at(topic, topic === "StreamTicks" ? {} : { path });
  await expect(bridge(end(from), end(to), options)).rejects.toThrow(message);
});

test("the command names the flag of the end that is wrong, and repeats no password", async () => {
  const url = "nats://user:sekret@127.0.0.1:1";
  const { refused } = workspace({
    "s.yaml": `topics: { A: { payload: bytes, nats: { subject: a, servers: "${url}" } } }`,
  });
  const errors = await Promise.all([
    refused(2, ["bridge", SCHEMA, "UnixTicks", "CoreTicks", "--from-name", "/ticks"]),
    refused(2, ["bridge", SCHEMA, "CoreTicks", "CoreTicks", "--servers", url]),
    refused(2, ["bridge", SCHEMA, "CoreTicks", "StreamTicks", `--server=${url}`]),
    refused(1, ["bridge", "s.yaml", "A", "A"]),
  ]);
  expect(errors[0]).toContain("--from-name does not apply to UnixTicks");
  expect(errors[1]).toContain("--servers holds credentials");
  expect(errors.join()).not.toContain("sekret");
});
