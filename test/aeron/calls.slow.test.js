import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { startScript } from "../support/processes.js";
import { SCALE, SEED } from "../support/scale.js";
import { freePort, startDriver, udpChannel } from "./driver.js";
import {
  $url,
  blobAt,
  Blobs,
  checker,
  opened,
  quoteAt,
  Quotes,
  range,
  receive,
  send,
  STREAM,
  until,
  withCode,
} from "./streams.js";

async function connect(topic, where, forReader) {
  const reader = await opened(topic.openReader({ ...where, ...forReader }));
  const writer = await opened(topic.openWriter(where));
  await writer.waitForPeer();
  return { reader, writer };
}

const seqsOf = (reader) => {
  const seqs = [];
  reader.poll((quote) => void seqs.push(quote.seq));
  return seqs;
};

test("a writer waits for a subscriber, for room, and again once the subscriber has left", async (context) => {
  const where = { dir: (await startDriver(context)).dir, channel: "aeron:ipc?term-length=64k" };
  const writer = await opened(Quotes.openWriter({ ...where, blockTimeout: 5000 }));
  const impatient = await opened(Quotes.openWriter({ ...where, stream: 7, blockTimeout: 20 }));
  expect(() => impatient.publish(quoteAt(0))).toThrow(withCode("RING_FULL", "no subscriber"));
  await expect(impatient.send(quoteAt(0))).rejects.toThrow(withCode("RING_FULL"));
  expect([writer.isPeerAlive(), writer.tryPublish(quoteAt(0))]).toEqual([false, false]);

  const first = writer.send(quoteAt(0));
  const reader = await opened(Quotes.openReader(where));
  await first;
  let sent = 1;
  while (writer.tryPublish(quoteAt(sent))) sent++;
  expect(writer.stats()).toMatchObject({ records: 512, lag: 32768, unit: "bytes" });
  await until(() => expect(reader.stats().lag).toBe(32768));
  await Promise.all([send(writer, sent, 5000), receive(reader, 5000)]);
  await writer.drained();

  reader.close();
  await until(() => expect(writer.isPeerAlive()).toBe(false));
  expect(writer.tryPublish(quoteAt(0))).toBe(false);
  await writer.drained();
});

test("drained tells a subscriber that read everything and left from one that only left", async (context) => {
  const where = { dir: (await startDriver(context)).dir };
  for (const read of [3, 1]) {
    const { reader, writer } = await connect(Quotes, { ...where, stream: read });
    await send(writer, 0, 3);
    expect(reader.poll(checker(), read)).toBe(read);
    reader.close();
    await until(() => expect(writer.isPeerAlive()).toBe(false));
    if (read === 3) await writer.drained();
    else await expect(writer.drained()).rejects.toThrow(withCode("RECORDS_LOST", "left before .* lost 128 bytes"));
  }
});

test("a record whose handler throws stays the next, however many publishers have others", async (context) => {
  const where = { dir: (await startDriver(context)).dir };
  const { reader, writer } = await connect(Blobs, where);
  const other = await opened(Blobs.openWriter(where));
  await other.waitForPeer();
  for (const [who, each] of [writer, other].entries()) await send(each, 0, 20, 5000, who);
  expect(reader.sessions).toHaveLength(2);

  const check = checker(5000);
  const sessions = new Map();
  for (let left = 40; left > 0; left--) {
    let refused;
    const refuse = (bytes) => {
      refused = bytes.toBytes();
      throw new Error("not now");
    };
    expect(() => reader.poll(refuse)).toThrow("not now");
    const accept = (bytes) => {
      expect(Buffer.from(bytes.toBytes()).equals(refused)).toBe(true);
      expect(sessions.get(refused[4]) ?? reader.session).toBe(reader.session);
      sessions.set(refused[4], reader.session);
      check(bytes);
    };
    expect(reader.poll(accept, 1)).toBe(1);
  }
  expect([...sessions.values()].sort()).toEqual(reader.sessions.sort());
  expect(reader.stats()).toMatchObject({ records: 40, lag: 0, losses: 0 });
});

test("every way to write reaches every way to read", async (context) => {
  const { reader, writer } = await connect(Quotes, { dir: (await startDriver(context)).dir });
  const fill = (seq) => (quote) => void Object.assign(quote, quoteAt(seq));
  writer.publish(quoteAt(0));
  writer.write(fill(1));
  writer.tryWrite(fill(2));
  writer.writeMany(2, (quote, n) => fill(3 + n)(quote));
  writer.batch(() => range(5, 8).forEach((seq) => writer.publish(quoteAt(seq))));
  expect(() => writer.write(() => writer.publish(quoteAt(0)))).toThrow(withCode("REENTRANT_CALL"));

  const check = checker();
  expect(reader.wait(5000)).toBe(true);
  reader.drain((batch) => void [...batch].forEach(check), 3);
  for await (const quote of reader) {
    check(quote);
    if (quote.seq === 5) break;
  }
  expect(seqsOf(reader)).toEqual([6, 7]);
  expect(reader.wait(20)).toBe(false);
  writer.close();
  expect(() => writer.publish(quoteAt(8))).toThrow(withCode("CLOSED"));
});

test("batches of any messages cross terms, and end in a fill that throws", async (context) => {
  const driver = await startDriver(context);
  const peer = await driver.peer("sub", "aeron:ipc", STREAM, 3000, 3000);
  const writer = await opened(Blobs.openWriter({ dir: driver.dir, channel: "aeron:ipc?term-length=64k" }));
  for (let seq = 0; seq < 3000;) {
    const body = () => {
      for (const end = Math.min(3000, seq + 1 + (seq % 97)); seq < end; seq++) writer.publish(blobAt(seq, 3000));
      writer.write(100, (editor) => (editor.set(Buffer.alloc(100, 1)), expect.fail("no")));
    };
    expect(() => writer.batch(body)).toThrow("no");
  }
  await peer.succeeded();
});

test("terms may be as long as Aeron allows", async (context) => {
  const channel = `aeron:ipc?term-length=1g|sparse=true|init-term-id=0|term-id=2|term-offset=${2 ** 30 - 64_000}`;
  const { dir } = await startDriver(context, { AERON_PERFORM_STORAGE_CHECKS: "false" });
  const quotes = await connect(Quotes, { dir, channel });
  let seq = 0;
  quotes.writer.writeMany(500, (quote) => void Object.assign(quote, quoteAt(seq++)));
  await Promise.all([send(quotes.writer, 500, 2000), receive(quotes.reader, 2000)]);
  const blobs = await connect(Blobs, { dir, channel, stream: 2 });
  await Promise.all([send(blobs.writer, 0, 100, 3000), receive(blobs.reader, 100, checker(3000))]);
});

test("a poll ends although its handler publishes as fast as it reads", async (context) => {
  const { reader, writer } = await connect(Quotes, { dir: (await startDriver(context)).dir });
  await send(writer, 0, 2000);
  const count = reader.poll(() => void writer.tryPublish(quoteAt(0)));
  expect(count).toBeGreaterThanOrEqual(2000);
  expect(count).toBeLessThan(4000);
});

test("fills that fail, or use less than they reserved, leave nothing behind", async (context) => {
  const { reader, writer } = await connect(Blobs, {
    dir: (await startDriver(context)).dir,
    channel: "aeron:ipc?term-length=64k",
  });
  const size = fc.oneof(fc.nat(100), fc.integer({ min: 1370, max: 1380 }), fc.constantFrom(2752, 8192), fc.nat(8192));
  const write = fc.record({ sizes: fc.tuple(size, size), throws: fc.boolean() });
  const roundTrip = fc.property(write, ({ sizes, throws }) => {
    const [used, reserved] = sizes.toSorted((a, b) => a - b);
    const bytes = Buffer.alloc(reserved, 1 + (reserved % 100));
    const attempt = () =>
      writer.write(reserved, (editor) => {
        editor.set(bytes);
        if (throws) throw new Error("no");
        return used;
      });
    if (throws) expect(attempt).toThrow("no");
    else attempt();
    const found = [];
    reader.poll((view) => void found.push(Buffer.from(view.toBytes()).toString("hex")));
    expect(found).toEqual(throws ? [] : [bytes.toString("hex", 0, used)]);
  });
  fc.assert(roundTrip, { seed: SEED, numRuns: 1000 * SCALE, endOnFailure: true });
  expect(() => writer.publish(Buffer.alloc(8193))).toThrow(withCode("OUT_OF_RANGE", "at most 8192 bytes"));
});

test("a message over maxPayload, or one that is no record, is a loss, and the next is read", async (context) => {
  const where = { dir: (await startDriver(context)).dir };
  const losses = [];
  const { reader, writer } = await connect(Blobs, where, { maxPayload: 1000, onLoss: (loss) => losses.push(loss) });
  const strict = await opened(Quotes.openReader(where));
  for (const length of [31, 1001, 5000, 1000]) writer.publish(Buffer.alloc(length));
  const lengths = [];
  reader.poll((bytes) => void lengths.push(bytes.length));
  expect(lengths).toEqual([31, 1000]);
  expect(losses).toEqual([1056, 5152].map((lost) => ({ reason: "corrupt", lost, unit: "bytes" })));
  await until(() => expect(strict.sessions).toHaveLength(1));
  expect(() => seqsOf(strict)).toThrow(withCode("RECORDS_LOST", "expected a whole Quote"));
  expect(seqsOf(strict)).toHaveLength(3);
});

test("a spy reads what goes out over UDP to another driver", async (context) => {
  const [near, far] = [await startDriver(context), await startDriver(context)];
  const channel = udpChannel(await freePort());
  const spy = await opened(Blobs.openReader({ dir: near.dir, channel: `aeron-spy:${channel}` }));
  const reader = await opened(Blobs.openReader({ dir: far.dir, channel }));
  const writer = await opened(Blobs.openWriter({ dir: near.dir, channel }));
  const reading = [spy, reader].map((each) => receive(each, 500, checker(4000)));
  await send(writer, 0, 500, 4000);
  await writer.drained();
  writer.close();
  await Promise.all(reading);
  for (const each of [spy, reader]) {
    await until(() => expect(each.sessions).toEqual([]));
    expect(each.poll(() => {})).toBe(0);
  }
});

test("what was written is read after its writer has closed, and closing leaves nothing in the driver", async (context) => {
  const driver = await startDriver(context);
  for (const channel of ["aeron:ipc", udpChannel(await freePort())]) {
    const { reader, writer } = await connect(Blobs, { dir: driver.dir, channel });
    writer.publish(blobAt(0, 3000));
    writer.close();
    await sleep(100);
    await receive(reader, 1, checker(3000));
    expect(driver.holdings()).not.toEqual([]);
    reader.close();
    // Sooner than the driver would find the clients silent.
    await expect.poll(driver.holdings, { timeout: 5000 }).toEqual([]);
  }
});

test("a refused channel is named, and leaves nothing in the driver", async (context) => {
  const driver = await startDriver(context);
  for (const open of ["openReader", "openWriter"]) {
    const refusal = withCode("INVALID_ARGUMENT", `refused stream ${STREAM} on "aeron:tcp": .`);
    await expect(Quotes[open]({ dir: driver.dir, channel: "aeron:tcp" })).rejects.toThrow(refusal);
  }
  const channel = "aeron:ipc?term-length=1000";
  await expect(Quotes.openWriter({ dir: driver.dir, channel })).rejects.toThrow(/refused[^]*term.length/i);
  await expect.poll(driver.holdings, { timeout: 5000 }).toEqual([]);
});

test("a sleeping subscriber wakes for a new publisher, by AERON_DIR, and lets its process end", async (context) => {
  const driver = await startDriver(context);
  const script = `
    const reader = await (await import(process.argv[1])).Quotes.openReader();
    console.log("ready");
    reader.wait();
    for await (const { seq } of reader) if (console.log(seq) || seq === 1) break;`;
  const child = startScript(script, [$url], { env: driver.env });
  await child.printed("ready");
  for (const seq of [0, 1]) {
    await (await opened(Quotes.openWriter({ dir: driver.dir }))).send(quoteAt(seq));
    await child.printed(`${seq}\n`);
  }
  expect(await child.succeeded()).toBe("ready\n0\n1\n");
});
