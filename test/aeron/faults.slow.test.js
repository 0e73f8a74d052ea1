import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { startScript } from "../support/processes.js";
import { CHANNELS, freePort, IMPATIENT, startDriver, udpChannel } from "./driver.js";
import { $url, checker, opened, quoteAt, Quotes, receive, send, STREAM, until, withCode } from "./streams.js";

const ENDLESS = 2 ** 32 - 1;

/** Publishes until it is killed, in the way of peer.c. */
const PUBLISHER = `
  const [url, channel, who] = process.argv.slice(1);
  const writer = await (await import(url)).Quotes.openWriter({ channel });
  for (let seq = 0; ; seq++) writer.publish({ seq, who: +who, price: seq * 0.25, time: seq + 0.5, qty: seq & 0xffff, venue: seq & 7 });`;

const SUBSCRIBER = `
  const reader = await (await import(process.argv[1])).Quotes.openReader({ channel: process.argv[2] });
  console.log("ready");
  await reader.subscribe(() => {});`;

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

describe.each(Object.keys(CHANNELS))("over %s", (kind) => {
  test("publishers are killed on the way, and the others go on", async (context) => {
    const driver = await startDriver(context, IMPATIENT);
    const channel = await CHANNELS[kind]();
    const reader = await opened(Quotes.openReader({ dir: driver.dir, channel }));
    const victims = [
      driver.startPeer(["pub", channel, STREAM, ENDLESS, 0, 0]),
      startScript(PUBLISHER, [$url, channel, 1], { env: driver.env }),
    ];
    const check = checker();
    const reading = reader.subscribe(check);
    await until(() => expect(Math.min(check.next[0], check.next[1])).toBeGreaterThan(50_000));
    for (const { child } of victims) child.kill("SIGKILL");
    await driver.startPeer(["pub", channel, STREAM, 50_000, 0, 2]).succeeded();
    await until(() => expect(reader.sessions).toEqual([]));
    reader.close();
    await reading;
    expect([check.next[2], reader.stats().losses]).toEqual([50_000, 0]);
  });

  test("subscribers are killed on the way, and another gets everything", async (context) => {
    const driver = await startDriver(context, IMPATIENT);
    const channel = await CHANNELS[kind]();
    const victims = [
      await driver.peer("sub", channel, STREAM, ENDLESS),
      startScript(SUBSCRIBER, [$url, channel], { env: driver.env }),
    ];
    await victims[1].printed("ready");
    const survivor = await driver.peer("sub", channel, STREAM, 200_000);
    const writer = await opened(Quotes.openWriter({ dir: driver.dir, channel }));
    await send(writer, 0, 50_000);
    for (const { child } of victims) child.kill("SIGKILL");
    await send(writer, 50_000, 200_000);
    await survivor.succeeded();
  });

  test("the driver is killed on the way, and every call that waits says so", async (context) => {
    const driver = await startDriver(context);
    const where = { dir: driver.dir, channel: await CHANNELS[kind](), driverTimeout: 1000 };
    const reader = await opened(Quotes.openReader(where));
    const writer = await opened(Quotes.openWriter(where));
    const lonely = await opened(Quotes.openWriter({ ...where, stream: 2 }));
    const blocking = await opened(Quotes.openWriter({ ...where, stream: 3 }));
    const check = checker();
    const dead = withCode("TRANSPORT_FAILED", "is dead or stopped");
    const calls = [reader.subscribe(check), send(writer, 0, ENDLESS), lonely.waitForPeer()];
    const failing = Promise.all(calls.map((call) => expect(call).rejects.toThrow(dead)));
    await until(() => expect(check.next[0]).toBeGreaterThan(50_000));
    driver.child.kill("SIGKILL");
    expect(() => blocking.publish(quoteAt(0))).toThrow(dead);
    await failing;
    if (kind === "IPC") expect(check.next[0]).toBe(writer.stats().records);
    expect(() => writer.tryPublish(quoteAt(0))).toThrow(dead);
    await expect(Quotes.openReader(where)).rejects.toThrow(withCode("RING_NOT_FOUND", "is dead or stopped"));
  });
});

test("a writer with room to spare that never yields learns that the driver is dead", async (context) => {
  const driver = await startDriver(context);
  await opened(Quotes.openReader({ dir: driver.dir }));
  const writer = await opened(Quotes.openWriter({ dir: driver.dir, driverTimeout: 500 }));
  await writer.send(quoteAt(0));
  driver.child.kill("SIGKILL");
  const trickle = () => {
    for (let seq = 1; seq < 500; seq++, block(10)) writer.publish(quoteAt(seq));
  };
  expect(trickle).toThrow(withCode("TRANSPORT_FAILED"));
});

test.for([
  ["SIGTERM", "TRANSPORT_FAILED", "has shut down"],
  ["SIGKILL", "RING_RESET", "was restarted"],
])(
  "after %s and a restart, what was left is read, and an open waits for the new driver",
  async ([signal, code, message], context) => {
    const driver = await startDriver(context);
    const where = { dir: driver.dir };
    const [reader, writer] = [await opened(Quotes.openReader(where)), await opened(Quotes.openWriter(where))];
    await send(writer, 0, 100);
    await until(() => expect(reader.sessions).toHaveLength(1));
    driver.child.kill(signal);
    await driver.exited;
    const reopening = opened(Quotes.openReader({ ...where, timeout: 30_000 }));
    const next = await startDriver(context, {}, driver.dir);
    await until(() => expect(() => writer.isPeerAlive()).toThrow(withCode(code, message)));
    await until(() => expect(reader.sessions).toEqual([]));
    expect(reader.poll(checker())).toBe(100);
    expect(() => reader.poll(checker())).toThrow(withCode(code, message));
    next.startPeer(["pub", "aeron:ipc", STREAM, 10]);
    await receive(await reopening, 10);
  },
);

test("a claim that was aborted, or whose publisher died, holds nothing up for good", async (context) => {
  const driver = await startDriver(context, IMPATIENT);
  const reader = await opened(Quotes.openReader({ dir: driver.dir }));
  const victim = await driver.peer("stall", "aeron:ipc", STREAM, 10, 0, 0);
  await victim.printed("stalled");
  await driver.peer("shared", "aeron:ipc", STREAM, 10, 0, 1);
  victim.child.kill("SIGKILL");
  await receive(reader, 21);
  expect(reader.stats().losses).toBe(0);
});

test("clients stay alive while JavaScript is busy for longer than the driver waits", async (context) => {
  const where = { dir: (await startDriver(context, IMPATIENT)).dir };
  const [reader, writer] = [await opened(Quotes.openReader(where)), await opened(Quotes.openWriter(where))];
  block(2500);
  await Promise.all([send(writer, 0, 20_000), receive(reader, 20_000)]);
});

test("a process that was stopped is told that it was dropped, and leaves its counters' new owners alone", async (context) => {
  const driver = await startDriver(context, IMPATIENT);
  const script = `
    const { Quotes } = await import(process.argv[1]);
    const [reader, writer] = [await Quotes.openReader(), await Quotes.openWriter()];
    const quote = { seq: 0, who: 0, price: 0, time: 0, qty: 0, venue: 0 };
    await writer.send(quote);
    reader.poll(() => {
      console.log("stopping");
      process.kill(process.pid, "SIGSTOP");
      // Long enough for a few heartbeats.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);
    });
    for (const call of [() => reader.poll(() => {}), () => writer.tryPublish(quote)]) {
      try { call(); } catch (error) { console.log(error.code); }
    }`;
  const stopped = startScript(script, [$url], { env: driver.env });
  await stopped.printed("stopping");
  await until(() => expect(driver.holdings()).toEqual([]));
  await sleep(200);
  const where = { dir: driver.dir };
  const readers = [];
  const writer = await opened(Quotes.openWriter(where));
  for (let n = 0; n < 4; n++) readers.push(await opened(Quotes.openReader(where)));
  const before = driver.positions();
  stopped.child.kill("SIGCONT");
  expect(await stopped.succeeded()).toBe("stopping\nEVICTED\nEVICTED\n");
  expect(driver.positions()).toEqual(before);
  await Promise.all([send(writer, 0, 20_000), ...readers.map((reader) => receive(reader, 20_000))]);
});

test("what a revoked publication had left unread is a loss", async (context) => {
  const driver = await startDriver(context);
  const reader = await opened(Quotes.openReader({ dir: driver.dir }));
  driver.startPeer(["revoke", "aeron:ipc", STREAM, 10_000]);
  // A window holds 8192, so the publisher cannot revoke before this has begun.
  await until(() => expect(reader.stats().lag).toBe(8192 * 64));
  const read = reader.poll(checker(), 5000);
  await until(() => expect(reader.sessions).toEqual([]));
  expect(() => reader.poll(checker())).toThrow(
    withCode("RECORDS_LOST", `taken away .* lost ${(10_000 - read) * 64} bytes`),
  );
});

test("a publisher whose own driver dies is a loss", async (context) => {
  const [near, far] = [await startDriver(context, { AERON_IMAGE_LIVENESS_TIMEOUT: "1s" }), await startDriver(context)];
  const channel = udpChannel(await freePort());
  const reader = await opened(Quotes.openReader({ dir: near.dir, channel }));
  await send(await opened(Quotes.openWriter({ dir: far.dir, channel })), 0, 10);
  await receive(reader, 10);
  far.child.kill("SIGKILL");
  await expect(reader.subscribe(checker())).rejects.toThrow(withCode("RECORDS_LOST", "cut off before its end"));
  expect(reader.poll(checker())).toBe(0);
});

test("a reader with no tether that is left behind reports it, and joins again", async (context) => {
  const quick = { AERON_UNTETHERED_WINDOW_LIMIT_TIMEOUT: "100ms", AERON_UNTETHERED_RESTING_TIMEOUT: "100ms" };
  const { dir } = await startDriver(context, quick);
  const losses = [];
  const slow = await opened(
    Quotes.openReader({ dir, channel: "aeron:ipc?tether=false", onLoss: (loss) => losses.push(loss) }),
  );
  const [fast, writer] = [await opened(Quotes.openReader({ dir })), await opened(Quotes.openWriter({ dir }))];
  await writer.send(quoteAt(0));
  // It is in the middle of a run all the while.
  const records = slow[Symbol.asyncIterator]();
  expect((await records.next()).value.seq).toBe(0);
  await Promise.all([send(writer, 1, 50_000), receive(fast, 50_000)]);
  await until(() => expect(slow.sessions).toHaveLength(1));
  await writer.send(quoteAt(50_000));
  let last = 0;
  for await (const quote of records) {
    expect(quote.seq).toBeGreaterThan(last);
    if ((last = quote.seq) === 50_000) break;
  }
  expect(losses.map(({ reason }) => reason)).toContain("reset");
});

test.for([true, false])("packets are dropped on a channel with reliable=%s", async (reliable, context) => {
  const lossy = {
    AERON_UDP_CHANNEL_INCOMING_INTERCEPTORS: "loss",
    AERON_UDP_CHANNEL_TRANSPORT_BINDINGS_LOSS_ARGS: "rate=0.05|seed=7|recv-msg-mask=0x2",
  };
  const { dir } = await startDriver(context, lossy);
  const channel = `${udpChannel(await freePort())}|term-length=64k`;
  let [next, lost] = [0, 0];
  const onLoss = (loss) => {
    expect(loss).toMatchObject({ reason: "lapped", unit: "bytes" });
    lost += loss.lost;
    next += loss.lost / 64;
  };
  const reader = await opened(Quotes.openReader({ dir, channel: `${channel}|reliable=${reliable}`, onLoss }));
  const writer = await opened(Quotes.openWriter({ dir, channel }));
  const reading = reader.subscribe((quote) => void (quote.seq === next++ || expect(quote.seq).toBe(next - 1)));
  await send(writer, 0, 20_000);
  await Promise.race([reading, until(() => expect(next).toBe(20_000))]);
  expect(lost > 0).toBe(!reliable);
});
