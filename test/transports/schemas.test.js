// Two ends whose schemas differ.
import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { generate } from "../support/generate.js";
import { startNats } from "./nats-server.js";
import { openReader, openWriter, scratchSocket, take, until, withCode } from "./topics.js";

const withFields = (fields, payload = "Quote") =>
  generate(`
records:
  Quote: { fields: { ${fields} } }
topics:
  Unix: { payload: ${payload}, unix: {} }
  Core: { payload: ${payload}, nats: { subject: live } }
  Stream: { payload: ${payload}, nats: { subject: log, stream: LOG } }`);

const first = await withFields("bid: u32, ask: u32");
const swapped = await withFields("ask: u32, bid: u32");
const longer = await withFields("bid: u32, ask: u32, size: { repr: u16, default: 100 }");
const strict = await withFields("bid: u32, ask: u32, size: u16");
const raw = await withFields("bid: u32", "bytes");

describe.each(["Unix", "Core", "Stream"])("over %s", (transport) => {
  /** What a reader of one topic makes of a record that a writer of another sends. */
  async function exchange(context, from, to, record) {
    const where = transport === "Unix" ? { path: scratchSocket() } : { servers: (await startNats(context)).servers };
    const writer = await openWriter(from, where);
    const reader = await openReader(to, where);
    for (let n = 0; n < 3; n++) await writer.send(record);
    const records = await take(reader, 3);
    expect([reader.seenLosses, records[1], records[2]]).toEqual([[], records[0], records[0]]);
    return records[0];
  }
  const quote = { bid: 1, ask: 2 };

  test("swapped fields are refused by name", async (context) => {
    await expect(exchange(context, first[transport], swapped[transport], quote)).rejects.toThrow(
      withCode("LAYOUT_MISMATCH", /another schema.*Quote\.(bid|ask)/),
    );
  });

  test("an appended field is passed over by an older reader, and is its default to a newer", async (context) => {
    expect(await exchange(context, longer[transport], first[transport], { ...quote, size: 7 })).toEqual(quote);
    expect(await exchange(context, first[transport], longer[transport], quote)).toEqual({ ...quote, size: 100 });
  });

  test("one without a default is refused by name", async (context) => {
    await expect(exchange(context, first[transport], strict[transport], quote)).rejects.toThrow(
      withCode("LAYOUT_MISMATCH", /Quote\.size/),
    );
  });

  test("an end of bytes states no schema, and connects either way", async (context) => {
    expect(await exchange(context, raw[transport], first[transport], first.Quote.encode(quote))).toEqual(quote);
    expect(await exchange(context, first[transport], raw[transport], quote)).toEqual(first.Quote.encode(quote));
  });
});

test("a socket's schema goes with its writer, and says nothing of the next", async () => {
  const path = scratchSocket();
  const writer = await openWriter(swapped.Unix, { path });
  await expect(first.Unix.openReader({ path })).rejects.toThrow(withCode("LAYOUT_MISMATCH"));
  expect(writer.readers).toBe(0);
  writer.close();
  expect(existsSync(`${path}.schema`)).toBe(false);
});

test("a reader that joins a stream midway finds each writer's schema", async (context) => {
  const { servers } = await startNats(context);
  for (const topics of [first, longer, swapped]) {
    const writer = await openWriter(topics.Stream, { servers });
    for (let bid = 0; bid < 3; bid++) await writer.send({ bid, ask: 9, ...(topics === longer && { size: 5 }) });
    await writer.drained();
  }
  const reader = await openReader(longer.Stream, { servers, from: 3n });
  expect((await take(reader, 4)).map(({ bid, size }) => [bid, size])).toEqual([
    [2, 100],
    [0, 5],
    [1, 5],
    [2, 5],
  ]);
  await expect(take(reader, 1)).rejects.toThrow(withCode("LAYOUT_MISMATCH", /message 7 /));
});

test("a subscriber that joins a writer of another schema midway misreads nothing", async (context) => {
  const { servers } = await startNats(context);
  const writer = await openWriter(swapped.Core, { servers });
  await writer.send({ bid: 1, ask: 2 });
  await writer.drained();
  const reader = await openReader(first.Core, { servers });
  const seen = [];
  await until(async () => {
    await writer.send({ bid: 1, ask: 2 });
    await setTimeout(5);
    expect(() => reader.poll((quote) => void seen.push(quote.bid))).toThrow(withCode("LAYOUT_MISMATCH"));
  });
  expect(seen).toEqual([]);
});

test("a subscriber tells apart writers that take turns, and a plain client among them", async (context) => {
  const { servers } = await startNats(context);
  const reader = await openReader(longer.Core, { servers });
  const writers = await Promise.all([first, longer, raw].map(({ Core }) => openWriter(Core, { servers })));
  const quote = { bid: 1, ask: 2, size: 7 };
  const records = [{ bid: 1, ask: 2 }, quote, longer.Quote.encode({ ...quote, size: 8 })];
  for (let turn = 0; turn < 9; turn++) {
    await writers[turn % 3].send(records[turn % 3]);
    await writers[turn % 3].drained();
  }
  expect((await take(reader, 9)).map(({ size }) => size)).toEqual([100, 7, 8, 100, 7, 8, 100, 7, 8]);
});
