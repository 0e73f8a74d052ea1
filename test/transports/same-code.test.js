import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scratchRing } from "../support/scratch.js";
import { tickAt } from "../support/ticks.js";
import { startNats } from "./nats-server.js";
import {
  expectTicks,
  memoryAdapter,
  openReader,
  openWriter,
  scratchSocket,
  sendTicks,
  take,
  topics,
  until,
  withCode,
} from "./topics.js";

const onNats = async (context) => ({ servers: (await startNats(context)).servers });

const PLACES = {
  Ring: () => ({ name: scratchRing().name }),
  Unix: () => ({ path: scratchSocket() }),
  Adapter: () => ({ adapter: memoryAdapter() }),
  Core: onNats,
  Stream: onNats,
};

describe.each(Object.keys(PLACES))("the same code over %s", (transport) => {
  async function open(context, payload, forWriter) {
    const topic = topics[transport + payload];
    const where = await PLACES[transport](context);
    const writer = await openWriter(topic, { ...where, ...forWriter });
    return { writer, reader: await openReader(topic, where) };
  }

  test("delivers every record whole and in order", async (context) => {
    const { writer, reader } = await open(context, "Ticks");
    await Promise.all([sendTicks(writer, 0, 40_000), expectTicks(reader, 0, 40_000)]);
    expect(writer.stats().records).toBe(40_000);
    expect(reader.stats()).toMatchObject({ records: 40_000, lag: 0, losses: 0, lost: 0 });
  });

  test("keeps the order of sends that were not awaited", async (context) => {
    const { writer, reader } = await open(context, "Ticks");
    const sends = Array.from({ length: 35_000 }, (_, n) => writer.send(tickAt(n)));
    await Promise.all([...sends, expectTicks(reader, 0, 35_000)]);
  });

  test("lets nothing overtake the sends that wait for room", async (context) => {
    const { writer, reader } = await open(context, "Ticks", transport === "Ring" ? {} : { bufferSize: 1024 });
    const sends = [];
    while (writer.stats().waiting < 2) sends.push(writer.send(tickAt(sends.length)));
    let next = sends.length;
    const total = next + 100;
    const reading = expectTicks(reader, 0, total);
    // Room comes in a turn of the event loop, and these calls try to get at it before the sends do.
    while (next < total) {
      const tick = tickAt(next);
      if (next % 2 ? writer.tryPublish(tick) : writer.tryPublishBytes(topics.Tick.encode(tick))) next++;
      else await setImmediate();
    }
    await Promise.all([...sends, reading]);
  });

  test("refuses an option that it does not know, in every call that takes options", async (context) => {
    const topic = topics[`${transport}Ticks`];
    const where = await PLACES[transport](context);
    const unknown = (text) => withCode("INVALID_ARGUMENT", text);
    await expect(openWriter(topic, { ...where, blocktimeout: 5 })).rejects.toEqual(
      unknown("did you mean blockTimeout"),
    );
    const writer = await openWriter(topic, where);
    await expect(openReader(topic, { ...where, observer: true })).rejects.toEqual(unknown('"observer" is unknown'));
    await expect(openReader(topic, { ...where, onLoss: true })).rejects.toEqual(unknown("onLoss to be a function"));
    const reader = await openReader(topic, { ...where, unset: undefined });

    const { signal } = new AbortController();
    const wrong = { ...where, abort: signal };
    const calls = [
      () => reader.subscribe(() => {}, { abort: signal }),
      () => reader.subscribeBatches(() => {}, { abort: signal }),
      reader.waitForPeer && (() => reader.waitForPeer({ abort: signal })),
      writer.waitForPeer && (() => writer.waitForPeer({ abort: signal })),
      writer.waitForReaders && (() => writer.waitForReaders(1, { abort: signal })),
      topic.inspect && (() => topic.inspect(wrong)),
      topic.remove && (async () => topic.remove(wrong)),
      topic.evict && (async () => topic.evict("risk", wrong)),
      topic.byteLength && (async () => topic.byteLength({ abort: signal })),
    ];
    for (const call of calls.filter(Boolean)) await expect(call()).rejects.toEqual(unknown('"abort" is unknown'));
    await expect(reader.subscribe(() => {}, signal)).rejects.toEqual(unknown("the options to be"));
  });

  test("carries unions, variable records and unlisted tags", async (context) => {
    const { writer, reader } = await open(context, "Events");
    const events = [
      { $type: "Note", kind: 1, text: "größer" },
      { $type: "Halt", kind: 2, code: 7 },
      { $type: "$unknown", $tag: 9, $bytes: Uint8Array.of(9, 1, 2, 3, 4) },
    ];
    for (const event of events) await writer.send(event);
    expect(await take(reader, 3)).toEqual(events);
  });

  test("carries bytes of any length, none included", async (context) => {
    const { writer, reader } = await open(context, "Bytes");
    const lengths = fc.oneof(fc.nat(40), fc.nat(100_000));
    const property = fc.asyncProperty(fc.array(lengths, { minLength: 1, maxLength: 12 }), async (sizes) => {
      const payloads = sizes.map((size, n) => Buffer.alloc(size, `${n}:${size},`));
      const [received] = await Promise.all([
        take(reader, sizes.length),
        ...payloads.map((bytes) => writer.send(bytes)),
      ]);
      expect(received.map((bytes, n) => payloads[n].equals(bytes))).not.toContain(false);
    });
    await fc.assert(property, { seed: 9, numRuns: 25, examples: [[[0, 0, 1, 0]]] });
  });

  test("leaves unread what comes after a limit or a break, and what a handler threw on", async (context) => {
    const { writer, reader } = await open(context, "Ticks");
    for (let n = 0; n < 10; n++) expect(writer.tryPublish(tickAt(n))).toBe(true);
    await until(() => expect(reader.stats().lag).toBe(10));
    expect(reader.poll(() => {}, 2)).toBe(2);
    reader.drain((batch) => {
      for (const tick of batch) if (tick.id === 3n) break;
    });
    const refuseFive = (tick) => {
      if (tick.id === 5n) throw new Error("five");
    };
    await expect(reader.subscribe(refuseFive)).rejects.toThrow("five");
    expect(() => reader.drain((batch) => void (Array.from(batch), JSON.parse("{")))).toThrow(SyntaxError);
    expect(() => reader.poll(refuseFive)).toThrow("five");
    expect(reader.skip()).toBe(1);
    for await (const tick of reader) if (tick.id === 7n) break;
    expect(reader.stats().lag).toBe(3);
    await expectTicks(reader, 8, 10);
  });

  test("yields again the record at which a loop threw", async (context) => {
    const { writer, reader } = await open(context, "Ticks");
    await sendTicks(writer, 0, 3);
    const loop = async () => {
      for await (const tick of reader) if (tick.id === 1n) throw new Error("one");
    };
    await expect(loop()).rejects.toThrow("one");
    expect(reader.skip(0)).toBe(0);
    expect(await take(reader, 2)).toEqual([tickAt(1), tickAt(2)]);
  });

  test("publishes nothing of a value that does not fit", async (context) => {
    const { writer, reader } = await open(context, "Ticks");
    await expect(writer.send({ ...tickAt(7), qty: -1 })).rejects.toThrow(withCode("OUT_OF_RANGE"));
    await Promise.all([sendTicks(writer, 0, 2), expectTicks(reader, 0, 2)]);
  });

  test("lends a view only for the call", async (context) => {
    const { writer, reader } = await open(context, "Ticks");
    await writer.send(tickAt(0));
    let kept;
    await reader.subscribe((tick) => {
      kept = tick;
      reader.close();
    });
    expect(() => kept.price).toThrow(withCode("VIEW_EXPIRED"));
  });

  test("delivers what was sent just before the writer closed", async (context) => {
    const { writer, reader } = await open(context, "Ticks");
    for (let n = 0; n < 500; n++) writer.tryPublish(tickAt(n));
    writer.close();
    writer.close();
    await expectTicks(reader, 0, 500);
    await expect(writer.send(tickAt(0))).rejects.toThrow(withCode("CLOSED"));
  });

  test("ends an idle subscription at an abort or a close", async (context) => {
    const { reader } = await open(context, "Ticks");
    await reader.subscribe(expect.unreachable, { signal: AbortSignal.timeout(10) });
    setTimeout(() => reader.close(), 10);
    await reader.subscribe(expect.unreachable);
    expect(() => reader.poll(() => {})).toThrow(withCode("CLOSED"));
  });
});
