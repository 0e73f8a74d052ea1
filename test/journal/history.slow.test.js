import { mkdirSync, rmSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { record } from "layoutgen/tools";
import { expect, test } from "vitest";
import { isPending, layoutError, openReader, range, readAll, until } from "../rings/support/ends.js";
import { projectPath } from "../support/scratch.js";
import { desk, flipBit, newer } from "./support.js";

const BUSES = ["Ticks", "Notes", "Shared"];

async function openBook({ topic, where, journal }, options, as = topic) {
  const { reader, losses } = await openReader(as, { ...where, consumer: "book", history: journal, ...options });
  const [numbers, positions] = [[], []];
  const read = (limit) =>
    reader.poll(({ n }) => {
      numbers.push(n);
      positions.push(reader.position);
    }, limit);
  return {
    reader,
    losses,
    numbers,
    positions,
    read,
    readTo: (end) => until(() => (read(), numbers.at(-1) === end - 1)),
  };
}

/** Lets the book's cursor pass what the ring holds, as an earlier run of the book would have. */
async function consumeAsBook({ topic, where }, limit) {
  const { reader } = await openReader(topic, { ...where, consumer: "book" });
  while (reader.poll(() => undefined, limit) > 0 && limit === undefined);
  reader.close();
}

/** A feed of so many records, all in the journal, which the book has consumed. */
async function feedOf(name, count) {
  const feed = await desk(name);
  for (let step = 0; step < count / 20; step++) {
    feed.publish(20);
    await feed.record(20);
    await consumeAsBook(feed);
  }
  return feed;
}

const whole = (from, to) => ({ numbers: range(from, to), losses: [] });

test.for(BUSES)("wherever the recorder and the book stand in %s, each record comes once", async (name) => {
  for (const [recorded, consumed] of [
    [0, 0],
    [0, 30],
    [10, 20],
    [20, 20],
    [20, 10],
    [30, 0],
    [30, 30],
  ]) {
    const feed = await feedOf(name, 100);
    feed.publish(30);
    await feed.record(recorded);
    await consumeAsBook(feed, consumed);
    const book = await openBook(feed);
    expect([book.read(), book]).toMatchObject([130, whole(0, 130)]);
    feed.publish(5);
    feed.writer.shutdown();
    await book.reader.subscribe(({ n }) => void book.numbers.push(n));
    expect(book).toMatchObject(whole(0, 135));
    await feed.record(35 - recorded);
    expect(book.positions).toEqual((await feed.read()).positions.slice(0, 130));
    expect((await feed.topic.inspect(feed.where)).lag).toBe(0);
  }
});

test.for(BUSES)("in %s it goes on from any position that it gave, recorded yet or not", async (name) => {
  const feed = await feedOf(name, 100);
  feed.publish(30);
  const first = await openBook(feed);
  const atOpen = first.reader.position;
  first.read();
  const atEnd = first.reader.position;
  first.reader.close();
  feed.publish(2);
  expect(atOpen).toBe(first.positions[0]);
  for (const [n, from] of [[130, atEnd], ...[0, 57, 99, 100, 115, 129].map((each) => [each, first.positions[each]])]) {
    for (const given of [from, from % 10n ** 20n]) {
      const book = await openBook(feed, { from: given });
      book.read();
      book.reader.close();
      expect(book).toMatchObject(whole(n, 132));
    }
  }
  await expect(openBook(feed, { from: atEnd + 1000n })).rejects.toEqual(layoutError("OUT_OF_RANGE", "has not come to"));
});

test("it starts at a time, or with what comes next", async () => {
  const feed = await feedOf("Ticks", 40);
  await setTimeout(3);
  const time = new Date();
  await setTimeout(3);
  await feed.fill(20);
  feed.publish(5);
  for (const [from, first] of [
    [time, 40],
    ["latest", 66],
  ]) {
    const book = await openBook(feed, { from });
    feed.publish(1);
    book.read();
    book.reader.close();
    expect(book).toMatchObject(whole(first, feed.next));
  }
});

test.for(BUSES)("across replacements of %s, older records get the default", async (name) => {
  for (const isRecorded of [false, true]) {
    const feed = await feedOf(name, 40);
    for (const as of [newer[name], feed.topic, newer[name]]) {
      feed.publish(10);
      await feed.replace(as);
    }
    feed.publish(10);
    if (isRecorded) await feed.record(40);
    else await consumeAsBook(feed);
    const { reader, losses } = await openBook(feed, {}, newer[name]);
    const venueOf = (n) => (n >= 70 || (n >= 50 && n < 60) ? 7 : 1);
    expect([readAll(reader, ({ n, venue }) => [n, venue]), losses]).toEqual([
      range(0, 80).map((n) => [n, venueOf(n)]),
      [],
    ]);
    reader.close();
  }
});

test("a ring that is made anew loses nothing that was read or seen to finish, and anything else is a loss", async () => {
  const feed = await feedOf("Ticks", 20);
  const live = await openBook(feed);
  const recorder = await feed.startRecorder();
  for (let day = 0; day < 2; day++) {
    await live.readTo(feed.next);
    await feed.makeAnew();
    feed.publish(10);
    await feed.recorded();
  }
  await recorder.stop();
  await live.readTo(40);
  await feed.makeAnew();
  feed.publish(10);
  await live.readTo(50);
  live.reader.close();
  expect(live).toMatchObject(whole(0, 50));

  for (const step of [() => feed.record(10), () => undefined]) {
    const late = await openBook(feed);
    late.read();
    late.reader.close();
    expect(late).toMatchObject({ numbers: range(0, 50), losses: [{ reason: "reset", lost: 0, unit: "slots" }] });
    await step();
  }
});

test("the producer does not wait while it reads the journal", async () => {
  const feed = await feedOf("Ticks", 400);
  await feed.startRecorder();
  const book = await openBook(feed);
  for (let step = 0; step < 10; step++) {
    feed.publish(32);
    await feed.recorded();
    await setTimeout(2);
    book.read(1);
  }
  expect(book.reader.stats().lag).toBe(710);
  await book.readTo(720);
  expect(book).toMatchObject(whole(0, 720));
});

test.for([
  ["Ticks", {}],
  ["Notes", {}],
  ["Sole", { consumer: undefined, observe: true }],
  ["Lossy", { consumer: undefined }],
])("a reader of %s that is overtaken gets from the journal what it missed", async ([name, options]) => {
  const feed = await desk(name);
  await feed.fill(10);
  const book = await openBook(feed, options);
  for (let lap = 0; lap < 3; lap++) {
    await feed.fill(200);
    feed.publish(3);
    book.read();
    expect(book).toMatchObject(whole(0, feed.next));
    await feed.record(3);
  }
  expect(book.reader.stats()).toMatchObject({ losses: 0, lag: 0 });
});

test("what neither the ring nor the journal has is a loss, once a recorder that runs has had its time", async () => {
  const feed = await feedOf("Ticks", 20);
  feed.topic.evict("recorder", feed.where);
  for (let step = 0; step < 5; step++) {
    feed.publish(20);
    await consumeAsBook(feed);
  }
  feed.publish(1);
  const expected = { numbers: [...range(0, 20), 120], losses: [{ reason: "missing", lost: 100, unit: "slots" }] };
  const book = await openBook(feed);
  book.read();
  book.reader.close();
  expect(book).toMatchObject(expected);

  const { Journal } = await import("../../dist/runtime/journal/journal.js");
  const unlock = new Journal(feed.journal).lock();
  feed.publish(1);
  const patient = await openBook(feed, { peerTimeout: 200 });
  expect([patient.read(), patient.losses]).toEqual([20, []]);
  await patient.readTo(122);
  unlock();
  expect(patient.losses).toMatchObject([{ lost: 101 }]);
});

test("history that was pruned or damaged is a loss, and without onLoss an error", async () => {
  const feed = await feedOf("Ticks", 100);
  const [first, , third] = feed.files();
  rmSync(first);
  flipBit(third, (bytes) => bytes.indexOf('{"position"') + 200);
  const book = await openBook(feed);
  book.read();
  book.reader.close();
  expect(book.numbers).toEqual([...range(20, 40), ...range(60, 100)]);
  expect(book.losses).toMatchObject([{ reason: "pruned" }, { reason: "corrupt", lost: 20 }]);
  const { reader } = await openBook(feed, { onLoss: undefined });
  expect(() => readAll(reader)).toThrow(layoutError("RECORDS_LOST", "pruned"));
  expect(() => readAll(reader)).toThrow(layoutError("CORRUPT_RECORDING", third));
});

test("it may start before the recorder, and after a feed that has ended it waits for the next", async () => {
  const feed = await desk("Ticks");
  await expect(openBook(feed)).rejects.toEqual(layoutError("RING_NOT_FOUND", "journal .* does not exist"));
  feed.publish(10);
  feed.writer.shutdown();
  const opening = openBook(feed, { timeout: 60_000 });
  mkdirSync(feed.journal);
  const first = await opening;
  expect([first.read(), first.reader.finished]).toEqual([10, true]);
  first.reader.close();
  await feed.record(10);

  const numbers = [];
  const { reader } = await openBook(feed);
  const reading = (async () => {
    for await (const { n } of reader) numbers.push(n);
  })();
  expect(await isPending(reading)).toBe(true);
  await feed.reopen();
  feed.publish(5);
  feed.writer.shutdown();
  await reading;
  expect(numbers).toEqual(range(0, 15));
});

test("one file will do, but not another ring's, nor one without positions, nor another program's ring", async () => {
  const [feed, other, foreign] = [await desk("Ticks"), await feedOf("Ticks", 20), await desk("Indexed")];
  feed.publish(30);
  await record(feed.address, feed.path("day.mcap"), { consumer: "recorder", limit: 20 });
  await consumeAsBook(feed);
  const old = projectPath("test/compatibility/frozen/0.2.0/recordings/upgraded.mcap");
  await expect(openBook(feed, { history: old })).rejects.toEqual(layoutError("LAYOUT_MISMATCH", "no positions"));
  await expect(openBook(feed, { history: other.journal })).rejects.toEqual(
    layoutError("LAYOUT_MISMATCH", other.where.name),
  );
  await expect(openBook(foreign, { consumer: undefined })).rejects.toEqual(
    layoutError("UNSUPPORTED", "history is only for"),
  );
  const book = await openBook(feed, { history: feed.path("day.mcap") });
  book.read();
  expect(book).toMatchObject(whole(0, 30));
});
