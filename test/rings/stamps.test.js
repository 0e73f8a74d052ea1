import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { scratchRing } from "../support/scratch.js";
import { connect, isPending, layoutError, openReader, openWriter, range, readAll } from "./support/ends.js";
import { DIALECTS, evaluate, generateTopic, itemAt, layoutOf, numberOf } from "./support/stamps.js";

const SLOTS = 8;
const topics = {};
for (const [name, dialect] of Object.entries(DIALECTS)) topics[name] = await generateTopic(layoutOf(dialect));
const LOSSLESS = ["vyukov", "rigtorp"];
const OVERWRITING = ["mcache", "monad", "seqlock"];

const publish = (writer, from, to) => range(from, to).forEach((n) => writer.publish(itemAt(n)));
const read = (reader) => readAll(reader, numberOf);

/** Both ends in a buffer whose words a test can change, as another program would. */
async function inBuffer(topic, options = {}) {
  const buffer = new SharedArrayBuffer(topic.byteLength({ slotCount: SLOTS }));
  const words = new BigUint64Array(buffer);
  const ends = await connect(topic, { where: { buffer }, ...options, writer: { blockTimeout: 0, ...options.writer } });
  const setStamp = (n, stamp) => (words[24 + 3 * (n % SLOTS)] = stamp);
  return { ...ends, words, setStamp };
}
const [CLAIMED, CONSUMED] = [8, 16];

test.for([
  ["vyukov", [0n, 1n, 2n, 3n]],
  ["rigtorp", [0n, 0n, 0n, 0n]],
  ["mcache", [-1n, 0n, 1n, 2n]],
  ["monad", [0n, 0n, 0n, 0n]],
  ["seqlock", [0n, 0n, 0n, 0n]],
])("a new %s ring appears with its first stamps, and is empty", async ([name, stamps]) => {
  const { path } = scratchRing();
  const { reader } = await openReader(topics[name], { path, slotCount: 4, create: true, from: "earliest" });
  const image = readFileSync(path);
  expect(range(0, 4).map((slot) => image.readBigInt64LE(192 + 24 * slot))).toEqual(stamps);
  expect(read(reader)).toEqual([]);
});

test.for(["vyukov", "mcache"])("blank memory is no %s ring until a writer has stamped it", async (name) => {
  const topic = await generateTopic(layoutOf(DIALECTS[name], { header: undefined, slot_count: SLOTS }));
  const buffer = new SharedArrayBuffer(topic.byteLength({ slotCount: SLOTS }));
  await expect(topic.openReader({ buffer, timeout: 0 })).rejects.toEqual(layoutError("RING_NOT_FOUND", "no stamps"));
  const { writer, reader } = await connect(topic, { where: { buffer } });
  publish(writer, 0, 5);
  expect(read(reader)).toEqual(range(0, 5));
});

describe.for(LOSSLESS)("a lossless %s ring", (name) => {
  const topic = topics[name];
  const ready = (n) => evaluate(DIALECTS[name].stamp.ready, BigInt(n), SLOTS);

  test("fills every slot, and no more", async () => {
    const { writer, reader, where } = await inBuffer(topic);
    publish(writer, 0, SLOTS);
    expect(writer.tryPublish(itemAt(SLOTS))).toBe(false);
    expect(await topic.inspect(where)).toMatchObject({ next: 8n, lag: 8, cursors: { claimed: 8n, consumed: 0n } });
    expect(read(reader)).toEqual(range(0, SLOTS));
    await writer.drained();
  });

  test("delivers nothing beyond a ticket whose record is not yet whole, and wakes when it is", async () => {
    const { writer, reader, words, setStamp } = await inBuffer(topic);
    publish(writer, 0, 2);
    words[CLAIMED]++;
    publish(writer, 3, 5);
    expect(read(reader)).toEqual([0, 1]);
    expect(reader.wait(0)).toBe(false);
    const next = reader[Symbol.asyncIterator]().next();
    expect(await isPending(next)).toBe(true);
    new Uint32Array(words.buffer, 192 + 2 * 24 + 8, 4).set(Object.values(itemAt(2)));
    setStamp(2, ready(2));
    expect((await next).value).toEqual(itemAt(2));
  });

  test("unblock() passes over the ticket of a producer that died, and nothing else", async () => {
    const { writer, reader, words } = await inBuffer(topic);
    expect(reader.unblock()).toBe(false);
    publish(writer, 0, 2);
    words[CLAIMED]++;
    publish(writer, 3, 5);
    expect(reader.unblock()).toBe(false);
    expect([read(reader), reader.unblock(), reader.unblock()]).toEqual([[0, 1], true, false]);
    expect([read(reader), reader.unblock()]).toEqual([[3, 4], false]);
    publish(writer, 5, 5 + SLOTS);
    expect(read(reader)).toEqual(range(5, 5 + SLOTS));
  });

  test("takes no ticket for a record that is refused", async () => {
    const { writer, reader, words } = await inBuffer(topic);
    expect(() => writer.publish({ ...itemAt(0), triple: -1 })).toThrow(layoutError("OUT_OF_RANGE"));
    expect(() => writer.write(() => JSON.parse("{"))).toThrow(SyntaxError);
    expect([words[CLAIMED], read(reader)]).toEqual([0n, []]);
  });

  test("tells a writer whose last slot another has taken meanwhile", async () => {
    const { writer, reader, where } = await inBuffer(topic);
    const other = await openWriter(topic, where);
    const overtaken = (n) => ({
      ...itemAt(99),
      get producer() {
        other.tryPublish(itemAt(n));
        return 0;
      },
    });
    const attempts = [
      (n) => expect(writer.tryPublish(overtaken(n))).toBe(false),
      (n) => expect(writer.tryWrite(() => other.publish(itemAt(n)))).toBe(false),
      (n) => expect(() => writer.publish(overtaken(n))).toThrow(layoutError("RING_FULL")),
    ];
    publish(other, 0, SLOTS - 1);
    for (const [index, attempt] of attempts.entries()) {
      attempt(SLOTS - 1 + index);
      reader.poll(() => {}, 1);
    }
    const sent = writer.send(overtaken(SLOTS + 2));
    expect(read(reader)).toEqual(range(3, SLOTS + 3));
    await sent;
    expect([read(reader), writer.stats().records]).toEqual([[99], 1]);
  });

  test.for([
    ["moved its cursor and not freed the slot", 3n],
    ["freed the slot and not moved its cursor", 1n],
  ])("resumes after a consumer that had %s", async ([, consumed]) => {
    const { writer, reader, where, words } = await inBuffer(topic);
    publish(writer, 0, 5);
    reader.poll(() => {}, 2);
    reader.close();
    words[CONSUMED] = consumed;
    expect(read((await openReader(topic, where)).reader)).toEqual([2, 3, 4]);
  });

  test("from: latest discards the backlog and frees its slots", async () => {
    const { writer, reader, where } = await inBuffer(topic);
    reader.close();
    publish(writer, 0, SLOTS);
    const late = (await openReader(topic, { ...where, from: "latest" })).reader;
    publish(writer, SLOTS, 2 * SLOTS);
    expect(read(late)).toEqual(range(SLOTS, 2 * SLOTS));
  });

  test("an observer writes nothing, reads behind the consumer, and counts what it loses", async () => {
    const { writer, reader, where, words } = await inBuffer(topic);
    const { reader: observer, losses } = await openReader(topic, { ...where, observe: true });
    publish(writer, 0, 5);
    read(reader);
    const before = words.slice();
    expect([read(observer), words]).toEqual([range(0, 5), before]);
    for (const n of range(5, 25)) {
      writer.publish(itemAt(n));
      read(reader);
    }
    expect([read(observer), losses]).toEqual([[], [{ reason: "lapped", lost: 20, unit: "slots" }]]);
    publish(writer, 25, 27);
    expect(read(observer)).toEqual([25, 26]);
  });
});

describe.for(OVERWRITING)("an overwriting %s ring", (name) => {
  const topic = topics[name];
  const busy = (n) => evaluate(DIALECTS[name].stamp.busy, BigInt(n), SLOTS);

  test("has any number of readers, each of which counts what it loses", async () => {
    const { writer, reader, losses, where } = await inBuffer(topic);
    const other = await openReader(topic, where);
    publish(writer, 0, SLOTS);
    expect(read(other.reader)).toEqual(range(0, SLOTS));
    publish(writer, SLOTS, 13);
    expect([read(other.reader), other.losses]).toEqual([range(SLOTS, 13), []]);
    expect([read(reader), losses]).toEqual([[], [{ reason: "lapped", lost: 13, unit: "slots" }]]);
    expect(await topic.inspect(where)).toMatchObject({ next: 13n });
  });

  test("from: earliest gives the last lap, without the slot that is being written", async () => {
    const { writer, where, setStamp } = await inBuffer(topic);
    publish(writer, 0, 21);
    setStamp(21, busy(21));
    expect(read((await openReader(topic, { ...where, from: "earliest" })).reader)).toEqual(range(14, 21));
  });

  test("a writer resumes at the record that its predecessor left busy", async () => {
    const { writer, reader, where, setStamp, losses } = await inBuffer(topic);
    publish(writer, 0, 3);
    writer.close();
    setStamp(3, busy(3));
    publish(await openWriter(topic, where), 3, 6);
    expect([read(reader), losses]).toEqual([range(0, 6), []]);
  });

  test("a live view that is overwritten is reported", async () => {
    const live = await generateTopic(layoutOf(DIALECTS[name]), { where: ["zero_copy"] });
    const { writer, reader, losses } = await inBuffer(live);
    publish(writer, 0, 1);
    reader.poll(() => publish(writer, 1, SLOTS + 1), 1);
    expect(losses.map(({ reason }) => reason)).toEqual(["overrun"]);
  });

  test("a producer that starts again is a reset", async () => {
    const { writer, reader, where, words, losses } = await inBuffer(topic);
    const fresh = words.slice();
    publish(writer, 0, 5);
    read(reader);
    writer.close();
    words.set(fresh);
    publish(await openWriter(topic, where), 0, 2);
    expect([...read(reader), ...read(reader)]).toEqual([0, 1]);
    expect(losses.map(({ reason }) => reason)).toEqual(["reset"]);
  });

  test("one stamp from the far future is damage, and no loss", async () => {
    const { writer, reader, setStamp, losses } = await inBuffer(topic);
    publish(writer, 0, 5);
    setStamp(2, evaluate(DIALECTS[name].stamp.ready, BigInt(2 + 1000 * SLOTS), SLOTS));
    expect(() => read(reader)).toThrow(layoutError("CORRUPT_RING", "impossible stamp"));
    expect(losses).toEqual([]);
  });
});

test("the one record in 2^32 whose 32-bit stamp is also busy is reported as lost", async () => {
  const topic = await generateTopic(layoutOf(DIALECTS.monad), { repr: "u32" });
  const buffer = new SharedArrayBuffer(topic.byteLength({ slotCount: SLOTS }));
  const words = new Uint32Array(buffer);
  const start = 2 ** 32 - 4;
  [words[0], words[16]] = [SLOTS, start];
  for (const n of range(start - SLOTS, start)) words[48 + 5 * (n % SLOTS)] = n + 1;
  const { writer, reader, losses } = await connect(topic, { where: { buffer } });
  publish(writer, 0, 7);
  expect([...read(reader), ...read(reader), ...read(reader)]).toEqual([0, 1, 2, 4, 5, 6]);
  expect(losses).toEqual([{ reason: "lapped", lost: 1, unit: "slots" }]);
});

test.for([
  ["another ring's stamps", layoutOf(DIALECTS.rigtorp)],
  ["the wrong slot_size", layoutOf(DIALECTS.vyukov, { slot_size: 48, header: undefined, slot_count: SLOTS / 2 })],
])("a description with %s is refused, with the keys to check", async ([, layout]) => {
  const { writer, where } = await inBuffer(topics.vyukov);
  publish(writer, 0, 5);
  const wrong = await generateTopic(layout);
  for (const observe of [false, true]) {
    await expect(wrong.openReader({ ...where, observe })).rejects.toEqual(
      layoutError("CORRUPT_RING", "impossible stamp", "check these keys of Stamped: stamp, slot_size"),
    );
  }
});
