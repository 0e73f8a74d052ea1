import { tableFromIPC } from "apache-arrow";
import { tailArrow } from "layoutgen/tools";
import { expect, onTestFinished, test } from "vitest";
import { layoutError, openWriter, range } from "../rings/support/ends.js";
import { workspace } from "../support/cli.js";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";
import { add, cancel, columnOf, namesOf, SCHEMA, tickAt } from "./support.js";

const topics = await generate(SCHEMA);
const at = (topic, where) => ({ schema: workspace({ "s.yaml": SCHEMA }).path("s.yaml"), topic, ...where });

async function ringOf(topic, values) {
  const { name } = scratchRing();
  const writer = await openWriter(topics[topic], { name });
  for (const value of values) writer.publish(value);
  return { name, writer, address: at(topic, { name }) };
}

async function whole(stream, chunks = []) {
  for await (const chunk of stream) chunks.push(chunk);
  return tableFromIPC(Buffer.concat(chunks));
}

/** Gives a function that waits for the next batch's numbers. */
async function following(address, options) {
  const stop = new AbortController();
  const stream = tailArrow(address, { signal: stop.signal, ...options });
  onTestFinished(() => (stop.abort(), stream.return()));
  const { value: start } = await stream.next();
  const next = async () => {
    const table = tableFromIPC(Buffer.concat([start, (await stream.next()).value]));
    return table.numRows > 0 ? columnOf(table, "n") : undefined;
  };
  return Object.assign(next, { schema: tableFromIPC(start).schema, stop, end: () => whole(stream, [start]) });
}

test("the schema comes at once, each record without waiting for another, and the end with the producer's", async () => {
  const { name, writer } = await ringOf("Ticks", []);
  const notices = [];
  const next = await following({ name }, { onNotice: ({ message }) => notices.push(message) });
  expect(namesOf(next)).toEqual(["n", "price"]);
  for (const n of range(0, 3)) {
    const coming = next();
    writer.publish(tickAt(n));
    expect(await coming).toEqual([n]);
  }
  writer.publish(tickAt(3));
  writer.shutdown();
  expect([await next(), await next(), notices]).toEqual([[3], undefined, ["the producer has finished"]]);
});

test("a backlog ends at what had been published, and is not consumed", async () => {
  const { writer, name } = await ringOf("Ticks", range(0, 40_000).map(tickAt));
  const stream = tailArrow({ name }, { follow: false });
  const { value: schema } = await stream.next();
  writer.publish(tickAt(-1 >>> 0));
  expect(columnOf(await whole(stream, [schema]), "n")).toEqual(range(0, 40_000));
  expect((await whole(tailArrow({ name }, { limit: 35_000 }))).numRows).toBe(35_000);
  expect((await whole(tailArrow({ name }, { limit: 0 }))).numRows).toBe(0);
});

test("a union needs a case, which keeps its place among all", async () => {
  const { address } = await ringOf("Messages", [add(1), cancel(1), add(2), cancel(2)]);
  await expect(tailArrow(address).next()).rejects.toThrow("give `case`, one of Add, Cancel, $unknown");
  for (const options of [{ follow: false }, { limit: 2 }]) {
    const table = await whole(tailArrow(address, { case: "Cancel", headers: true, ...options }));
    expect([columnOf(table, "$order"), table.get(1).$header.length]).toEqual([[1n, 3n], 6]);
  }
  const packets = await ringOf("Packets", [{ messages: [cancel(1), add(2)] }]);
  const rows = await whole(tailArrow(packets.address, { rows: "messages", case: "Add", follow: false }));
  expect(columnOf(rows, "side")).toEqual(["buy"]);
});

test("a caller that is lapped is told, or else gets an error", async () => {
  const { writer, name } = await ringOf("Lossy", []);
  const losses = [];
  const [told, untold] = [
    await following({ name }, { onLoss: ({ reason }) => losses.push(reason) }),
    await following({ name }),
  ];
  for (const n of range(0, 100)) writer.publish(tickAt(n));
  const coming = told();
  await expect.poll(() => losses).toEqual(["lapped"]);
  writer.publish(tickAt(100));
  expect((await coming)[0]).toBeGreaterThan(30);
  await expect(untold.end()).rejects.toEqual(layoutError("RECORDS_LOST"));
});

test("it goes on into a ring with more fields, and warns once", async () => {
  const { Ticks } = await generate(SCHEMA.replace("price: f64", "price: f64, venue: { repr: u32, default: 1 }"));
  const { writer, name } = await ringOf("Ticks", []);
  const warnings = [];
  const next = await following({ name }, { onNotice: ({ message }) => warnings.push(message) });
  writer.close();
  const newer = await openWriter(Ticks, { name, replace: true });
  for (const n of range(0, 2)) {
    newer.publish(tickAt(n));
    expect(await next()).toEqual([n]);
  }
  expect(warnings).toEqual(["the ring's schema adds Tick.venue, for which this stream has no column"]);
});

test("it reads a socket, and ends at its signal", async () => {
  const where = { path: workspace().path("feed.sock") };
  const writer = await openWriter(topics.Socket, where);
  const next = await following(at("Socket", where));
  await writer.waitForReaders(1);
  await writer.send(tickAt(7));
  expect(await next()).toEqual([7]);
  const coming = next();
  next.stop.abort();
  expect(await coming).toBeUndefined();
});
