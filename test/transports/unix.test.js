import { once } from "node:events";
import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { setImmediate, setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { startScript } from "../support/processes.js";
import { tickAt } from "../support/ticks.js";
import {
  expectTicks,
  openReader,
  openWriter,
  scratchSocket,
  sendTicks,
  take,
  topics,
  until,
  withCode,
} from "./topics.js";

const { Tick, UnixBytes, UnixTicks } = topics;

function frame(payload, length = payload.length) {
  const prefix = Buffer.alloc(4);
  prefix.writeUInt32LE(length);
  return Buffer.concat([prefix, payload]);
}

const tickFrame = (n) => frame(Tick.encode(tickAt(n)));

/** A reader, and the socket through which a plain server writes to it. */
async function readFromPlainServer(topic, options) {
  const path = scratchSocket();
  const server = createServer().listen(path);
  const [[socket], reader] = await Promise.all([once(server, "connection"), openReader(topic, { path, ...options })]);
  server.close();
  onTestFinished(() => socket.destroy());
  return { socket, reader };
}

async function openBoth(writerOptions) {
  const path = scratchSocket();
  const writer = await openWriter(UnixTicks, { path, ...writerOptions });
  return { path, writer, reader: await openReader(UnixTicks, { path }) };
}

/** Sends until a reader that reads nothing has filled every buffer, and gives the count. */
async function fill(writer) {
  let sent = 0;
  for (let before = -1; sent > before && sent < 1e6; await setTimeout(30)) {
    before = sent;
    while (sent < 1e6 && writer.tryPublish(tickAt(sent))) sent++;
  }
  return sent;
}

test("a plain socket gets a little-endian length and the payload, even after shutting its sending half", async () => {
  const path = scratchSocket();
  const writer = await openWriter(UnixTicks, { path });
  const received = buffer(connect({ path, allowHalfOpen: true }).end());
  await writer.waitForReaders();
  await setTimeout(20);
  await sendTicks(writer, 0, 2);
  writer.close();
  expect(await received).toEqual(Buffer.concat([tickFrame(0), tickFrame(1)]));
});

test("frames may be split anywhere", async () => {
  const { socket, reader } = await readFromPlainServer(UnixBytes);
  const payloads = fc.array(fc.uint8Array({ maxLength: 20 }), { minLength: 1, maxLength: 8 });
  const property = fc.asyncProperty(payloads, fc.integer({ min: 1, max: 11 }), async (sent, step) => {
    const bytes = Buffer.concat(sent.map((payload) => frame(payload)));
    const received = take(reader, sent.length);
    for (let at = 0; at < bytes.length; at += step, await setImmediate()) socket.write(bytes.subarray(at, at + step));
    expect(await received).toEqual(sent);
  });
  await fc.assert(property, { seed: 4, numRuns: 100 });
});

test("a record larger than both buffers gets through", async () => {
  const path = scratchSocket();
  const writer = await openWriter(UnixBytes, { path, bufferSize: 100 });
  const reader = await openReader(UnixBytes, { path, bufferSize: 100 });
  const big = Buffer.alloc(5_000_000, "abcdefg");
  const [received] = await Promise.all([take(reader, 2), writer.send(big), writer.send(big)]);
  expect(received.map((bytes) => big.equals(bytes))).toEqual([true, true]);
});

test("a short frame is a loss, and the next is read", async () => {
  const { socket, reader } = await readFromPlainServer(UnixTicks);
  socket.write(Buffer.concat([tickFrame(0), frame(Buffer.alloc(31)), tickFrame(1)]));
  await expectTicks(reader, 0, 2);
  expect(reader.seenLosses).toEqual([{ reason: "corrupt", lost: 1, unit: "records" }]);
});

test.each([2, 4, 35])("a connection that ends %i bytes into a frame is a loss", async (bytes) => {
  const { socket, reader } = await readFromPlainServer(UnixTicks);
  socket.end(Buffer.concat([tickFrame(0), tickFrame(1).subarray(0, bytes)]));
  expect(await take(reader, Infinity)).toEqual([tickAt(0)]);
  expect(reader.seenLosses).toEqual([{ reason: "corrupt", lost: 1, unit: "records" }]);
  expect(reader.finished).toBe(true);
});

test("an oversized length is refused at once, after the records before it", async () => {
  const { socket, reader } = await readFromPlainServer(UnixTicks);
  socket.write(Buffer.concat([tickFrame(0), frame(tickFrame(1), 0xffffffff)]));
  expect(await take(reader, Infinity)).toEqual([tickAt(0)]);
  expect(reader.seenLosses).toEqual([{ reason: "corrupt", lost: 0, unit: "records" }]);
});

test("a writer refuses a payload past maxPayload, and goes on", async () => {
  const path = scratchSocket();
  const writer = await openWriter(UnixBytes, { path, maxPayload: 10 });
  const reader = await openReader(UnixBytes, { path, maxPayload: 10 });
  await expect(writer.send(new Uint8Array(11))).rejects.toThrow(withCode("OUT_OF_RANGE", /at most 10 bytes.*found 11/));
  await writer.send(new Uint8Array(10));
  expect(await take(reader, 1)).toEqual([new Uint8Array(10)]);
});

test("the slowest reader sets the pace, memory stays bounded, and every reader gets everything", async () => {
  const { path, writer, reader: stalled } = await openBoth();
  const quick = await openReader(UnixTicks, { path });
  const quickIsDone = expectTicks(quick, 0, 150_000);
  const sent = await fill(writer);
  expect(sent).toBeLessThan(100_000);
  expect(writer.stats().lag).toBeLessThanOrEqual(writer.stats().capacity);
  expect(stalled.stats().lag).toBeLessThan(1.1 * stalled.stats().capacity);
  await Promise.all([sendTicks(writer, sent, 150_000), expectTicks(stalled, 0, 150_000), quickIsDone]);
});

test("a stalled reader that leaves frees the writer for the next", async () => {
  const { path, writer, reader } = await openBoth();
  const waiting = writer.send(tickAt(await fill(writer)));
  reader.close();
  await until(() => expect(writer.stats().lag).toBe(0));
  await Promise.all([waiting, openReader(UnixTicks, { path })]);
});

test("what the only reader left unconfirmed is a loss", async () => {
  const { writer, reader } = await openBoth();
  await fill(writer);
  const { lag } = writer.stats();
  reader.close();
  await writer.drained();
  expect(writer.seenLosses).toEqual([{ reason: "reset", lost: lag, unit: "records" }]);
  expect(writer.stats()).toMatchObject({ lag: 0, lost: lag });
});

test("so is what it left in the kernel, which has no count", async () => {
  const path = scratchSocket();
  const writer = await openWriter(UnixTicks, { path });
  const socket = connect({ path }).pause();
  await writer.waitForReaders();
  await sendTicks(writer, 0, 3000);
  await writer.drained();
  socket.destroy();
  await until(() => expect(writer.seenLosses).toEqual([{ reason: "reset", lost: 0, unit: "records" }]));
});

test("a stalled reader that leaves beside one that has everything is no loss", async () => {
  const { path, writer, reader: stalled } = await openBoth();
  const quickIsDone = expectTicks(await openReader(UnixTicks, { path }), 0, 100_000);
  const sent = await fill(writer);
  stalled.close();
  await Promise.all([sendTicks(writer, sent, 100_000), quickIsDone]);
  expect(writer.seenLosses).toEqual([]);
});

test("an idle reader that leaves is no longer counted", async () => {
  const { writer, reader } = await openBoth();
  expect(writer.readers).toBe(1);
  reader.close();
  await until(() => expect(writer.readers).toBe(0));
  await expect(writer.waitForReaders(1, { timeout: 10 })).rejects.toThrow(withCode("TIMEOUT"));
});

test("a socket with no reader has no room, so the first reader gets everything", async () => {
  const path = scratchSocket();
  const writer = await openWriter(UnixTicks, { path });
  expect(writer.tryPublish(tickAt(0))).toBe(false);
  const sending = sendTicks(writer, 0, 5);
  await setTimeout(30);
  expect(writer.stats()).toMatchObject({ records: 0, waiting: 1 });
  const reader = await openReader(UnixTicks, { path });
  await Promise.all([sending, expectTicks(reader, 0, 5)]);
  reader.close();
  await until(() => expect(writer.readers).toBe(0));
  expect(writer.tryPublish(tickAt(5))).toBe(false);

  const impatient = await openWriter(UnixTicks, { path: scratchSocket(), blockTimeout: 5 });
  await expect(impatient.send(tickAt(0))).rejects.toThrow(withCode("RING_FULL", /no reader is connected/));
});

test("without onLoss, a writer fails when its last reader leaves records behind", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const { writer, reader } = await openBoth({ onLoss: undefined });
  await fill(writer);
  reader.close();
  await expect(writer.drained()).rejects.toThrow(withCode("RECORDS_LOST", /last reader left/));
  await expect(writer.send(tickAt(0))).rejects.toThrow(withCode("RECORDS_LOST"));
});

const SEND = "await writer.send(record);";
const CONFIRM = `${SEND} await writer.drained();`;
const KILL = 'process.kill(process.pid, "SIGKILL");';

test.for([
  ["is killed", "UnixTicks", CONFIRM + KILL, null, 1],
  ["of bytes is killed", "UnixBytes", CONFIRM + KILL, null, 1],
  [
    "is killed after its close",
    "UnixTicks",
    `${CONFIRM} while (writer.tryPublish(record)); writer.close(); ${KILL}`,
    null,
    1,
  ],
  ["throws", "UnixTicks", `${CONFIRM} throw new Error("a bug");`, 1, 1],
  ["exits with a record unconfirmed", "UnixTicks", `${CONFIRM} writer.tryPublish(record); process.exit(0);`, 1, 1],
  ["exits with all confirmed", "UnixTicks", `${CONFIRM} process.exit(0);`, 0, 0],
])(
  "a writer that %s is a loss to its reader only if it had not finished",
  async ([what, name, ending, code, losses]) => {
    const path = scratchSocket();
    const producer = startScript(
      `const { ${name}, Tick } = await import("${topics.$url}");
     const tick = (await import("./test/support/ticks.js")).tickAt(0);
     const record = ${name === "UnixBytes" ? "Tick.encode(tick)" : "tick"};
     const writer = await ${name}.openWriter({ path: process.argv[1] });
     ${ending}`,
      [path],
    );
    const reader = await openReader(topics[name], { path, timeout: 60_000, onLoss: undefined, bufferSize: 1 });
    const { stderr, ...exit } = await producer.exited;
    expect([exit.code, /1 of its 2 records unconfirmed/.test(stderr)]).toEqual([code, what.includes("unconfirmed")]);
    // The next writer changes nothing of how the last one ended.
    await openWriter(topics[name], { path });
    const reading = take(reader, Infinity);
    if (losses === 0) expect(await reading).toHaveLength(1);
    else await expect(reading).rejects.toThrow(withCode("RECORDS_LOST"));
    expect(reader.stats().records).toBeGreaterThan(0);
  },
);

test("closing frees the path at once, rejects a waiting send, and still delivers what was accepted", async () => {
  const { path, writer, reader } = await openBoth();
  const sent = await fill(writer);
  const waiting = writer.send(tickAt(sent));
  writer.close();
  await expect(waiting).rejects.toThrow(withCode("CLOSED"));
  await openWriter(UnixTicks, { path });
  await expectTicks(reader, 0, sent);
  expect(await take(reader, 1)).toEqual([]);
  await writer.drained();
  expect([existsSync(path), reader.seenLosses, writer.seenLosses]).toEqual([true, [], []]);
});

test("a close gives up on a stalled reader after blockTimeout, and says how much is in doubt", async () => {
  const { writer, reader } = await openBoth({ blockTimeout: 20 });
  const sent = await fill(writer);
  writer.close();
  await expect(writer.drained()).rejects.toThrow(withCode("TIMEOUT"));
  const { length } = await take(reader, Infinity);
  expect(length).toBeLessThan(sent);
  expect(length + writer.seenLosses[0].lost).toBeGreaterThanOrEqual(sent);
});

test("a process that sends and closes exits once its reader has everything", async () => {
  const path = scratchSocket();
  const producer = startScript(
    `const { UnixTicks } = await import("${topics.$url}");
     const { tickAt } = await import("./test/support/ticks.js");
     const writer = await UnixTicks.openWriter({ path: process.argv[1] });
     await writer.waitForReaders();
     for (let n = 0; n < 100000; n++) await writer.send(tickAt(n));
     writer.close();`,
    [path],
  );
  await expectTicks(await openReader(UnixTicks, { path, timeout: 60_000 }), 0, 100_000);
  await producer.succeeded();
  expect(existsSync(path)).toBe(false);
});

test("a live socket is not taken over, and a dead writer's is", async () => {
  const path = scratchSocket();
  const other = startScript(
    `(await import("node:net")).createServer().listen(process.argv[1], () => console.log("ready"))`,
    [path],
  );
  await other.printed("ready");
  await expect(UnixTicks.openWriter({ path })).rejects.toThrow(withCode("RING_BUSY"));
  other.child.kill("SIGKILL");
  await other.exited;
  await expect(UnixTicks.openReader({ path })).rejects.toThrow(withCode("RING_NOT_FOUND"));
  expect(existsSync(path)).toBe(true);

  const rivals = await Promise.allSettled([openWriter(UnixTicks, { path }), openWriter(UnixTicks, { path })]);
  expect(rivals.map(({ reason }) => reason?.code).sort()).toEqual(["RING_BUSY", undefined]);
  const reader = await openReader(UnixTicks, { path });
  await Promise.all([sendTicks(rivals.find(({ value }) => value).value, 0, 3), expectTicks(reader, 0, 3)]);
});

test("a second writer that is refused takes none of the first one's records", async () => {
  const path = scratchSocket();
  const writer = await openWriter(UnixTicks, { path });
  const sending = sendTicks(writer, 0, 3);
  await expect(UnixTicks.openWriter({ path })).rejects.toThrow(withCode("RING_BUSY"));
  await setTimeout(30);
  expect(writer.stats()).toMatchObject({ records: 0, losses: 0 });
  await Promise.all([sending, expectTicks(await openReader(UnixTicks, { path }), 0, 3)]);
});

test("a file that is not a socket is left alone", async () => {
  const path = scratchSocket();
  writeFileSync(path, "precious");
  await expect(UnixTicks.openWriter({ path })).rejects.toThrow(withCode("LAYOUT_MISMATCH"));
  expect(readFileSync(path, "utf8")).toBe("precious");
  renameSync(path, `${path}.schema`);
  await expect(UnixTicks.openWriter({ path })).rejects.toThrow(withCode("SYSTEM_ERROR", /another kind of file/));
  expect(readFileSync(`${path}.schema`, "utf8")).toBe("precious");
});

test("the socket is private unless mode says otherwise", async () => {
  const modes = [];
  for (const options of [{}, { mode: 0o660 }]) modes.push(statSync((await openBoth(options)).path).mode & 0o777);
  expect(modes).toEqual([0o600, 0o660]);
});

test("a missing path, a missing folder and a path that Linux would cut short are refused", async () => {
  await expect(UnixTicks.openWriter()).rejects.toThrow(withCode("INVALID_ARGUMENT", /path/));
  const inMissingFolder = UnixTicks.openWriter({ path: `${scratchSocket()}/feed` });
  await expect(inMissingFolder).rejects.toThrow(withCode("SYSTEM_ERROR", /no such file/));
  const path = scratchSocket() + "x".repeat(100);
  await expect(UnixTicks.openWriter({ path })).rejects.toThrow(withCode("INVALID_ARGUMENT", /107 bytes/));
});

test("a signal ends the wait for a writer", async () => {
  const opening = UnixTicks.openReader({ path: scratchSocket(), timeout: Infinity, signal: AbortSignal.timeout(30) });
  await expect(opening).rejects.toMatchObject({ name: "TimeoutError" });
});
