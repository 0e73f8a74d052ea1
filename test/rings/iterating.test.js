// `for await`, which must be as safe as a subscription.
import { spawnSync } from "node:child_process";
import { PassThrough, Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { expect, test } from "vitest";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";
import { connect, layoutError, openReader, openWriter, publishRange, readAll, startWorker } from "./support/ends.js";
import { generateLocal } from "./support/schemas.js";

const { Blocking, $url } = await generateLocal("own.yaml");

test("a record whose handling is cut short by a kill is delivered again", async () => {
  const { name } = scratchRing();
  publishRange(await openWriter(Blocking, { name }), 1, 4);
  const program = `
    const reader = await (await import(process.argv[1])).Blocking.openReader({ name: process.argv[2] });
    for await (const { n } of reader) if (n === 2) process.kill(process.pid, "SIGKILL");`;
  expect(spawnSync(process.execPath, ["--input-type=module", "-e", program, $url, name]).signal).toBe("SIGKILL");
  expect(readAll((await openReader(Blocking, { name })).reader)).toEqual([2, 3]);
});

test.for([
  ["a break", () => "break"],
  ["a throw", () => Promise.reject(new Error("mine"))],
  ["a close", (reader) => reader.close()],
])("%s leaves the record in hand for the next consumer", async ([, leave]) => {
  const { reader, writer, where } = await connect(Blocking);
  publishRange(writer, 1, 4);
  const loop = async () => {
    for await (const { n } of reader) if (n === 2 && (await leave(reader)) === "break") break;
  };
  await loop().catch((error) => expect(error.message).toBe("mine"));
  expect(writer.stats().lag).toBe(2);
  reader.close();
  expect(readAll((await openReader(Blocking, where)).reader)).toEqual([2, 3]);
});

test.for([
  ["a poll", (reader) => reader.poll(() => {}, 0), [3, 4]],
  ["a wait", (reader) => reader.wait(0), [3, 4]],
  ["a skip", (reader) => reader.skip(), [3, 4]],
  ["a skip of two", (reader) => reader.skip(2), [4]],
])("%s after the loop consumes the record that it ended on", async ([, goOn, left]) => {
  const { reader, writer, where } = await connect(Blocking);
  publishRange(writer, 1, 5);
  for await (const { n } of reader) if (n === 2) break;
  goOn(reader);
  reader.close();
  expect(readAll((await openReader(Blocking, where)).reader)).toEqual(left);
});

test("a stream, which would lose what it had read ahead, may observe and may not consume", async () => {
  const { reader, writer, where } = await connect(Blocking);
  publishRange(writer, 0, 3);
  writer.shutdown();
  const refusal = layoutError("UNSUPPORTED", "stream", "for await");
  expect(() => Readable.from(reader)).toThrow(refusal);
  await expect(pipeline(reader, new PassThrough({ objectMode: true }))).rejects.toEqual(refusal);
  const observer = await openReader(Blocking, { ...where, observe: true });
  expect(await Readable.from(observer.reader).toArray()).toEqual([{ n: 0 }, { n: 1 }, { n: 2 }]);
  expect(readAll(reader)).toEqual([0, 1, 2]);
});

test("a poll inside the loop goes on after the record in hand", async () => {
  const { reader, writer } = await connect(Blocking);
  publishRange(writer, 0, 6);
  writer.shutdown();
  const seen = [];
  for await (const { n } of reader) {
    seen.push(n);
    reader.poll((item) => void seen.push(item.n), 1);
  }
  expect(seen).toEqual([0, 1, 2, 3, 4, 5]);
});

test("calls of next() that overlap settle in order", async () => {
  const { reader, writer } = await connect(Blocking);
  const iterator = reader[Symbol.asyncIterator]();
  const steps = Promise.all([iterator.next(), iterator.next(), iterator.next(), iterator.next()]);
  publishRange(writer, 0, 2);
  writer.shutdown();
  expect((await steps).map(({ value, done }) => (done ? "done" : value.n))).toEqual([0, 1, "done", "done"]);
});

test.for(["poll", "drain", "subscribe", "subscribeBatches"])("%s without a handler consumes nothing", async (call) => {
  const { reader, writer } = await connect(Blocking);
  publishRange(writer, 0, 2);
  await expect(async () => reader[call]()).rejects.toEqual(layoutError("INVALID_ARGUMENT", "handler"));
  expect(readAll(reader)).toEqual([0, 1]);
});

test("objects from live views of an overwriting ring are whole, and the rest are counted", async () => {
  const { Wides, $url } = await generate(`
    records: { Wide: { fields: { words: "u32[64]" } } }
    topics: { Wides: { payload: Wide, shm_ring: { on_overflow: drop, slot_count: 4 }, where: [zero_copy] } }`);
  const buffer = new SharedArrayBuffer(Wides.byteLength());
  const stop = new Int32Array(new SharedArrayBuffer(4));
  (await Wides.openWriter({ buffer })).close();
  const { reader } = await openReader(Wides, { buffer, onLoss() {} });
  const { worker } = startWorker(
    `const writer = await (await import(workerData.$url)).Wides.openWriter({ buffer: workerData.buffer });
     const words = Array(64);
     let count = 0;
     while (Atomics.load(workerData.stop, 0) === 0) writer.publish({ words: words.fill(count++) });
     writer.shutdown();
     parentPort.postMessage(count);`,
    { $url, buffer, stop },
  );
  const written = new Promise((resolve) => worker.once("message", resolve));
  let [received, torn, end] = [0, 0, undefined];
  for await (const { words } of reader) {
    if (words[0] !== words[63]) torn++;
    if (++received === 20_000 || performance.now() > (end ??= performance.now() + 2000)) Atomics.store(stop, 0, 1);
  }
  expect({ torn, total: received + reader.stats().lost }).toEqual({ torn: 0, total: await written });
});
