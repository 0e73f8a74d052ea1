// A recording that is many times as large as the memory that its commands may take.
import { statSync } from "node:fs";
import { open } from "node:fs/promises";
import { McapIndexedReader } from "@mcap/core";
import { expect, onTestFinished, test } from "vitest";
import { openReader } from "../rings/support/ends.js";
import { scratchRing } from "../support/scratch.js";
import { recordsOf, ringOf, studio, topics } from "./support.js";

const { Notes } = topics;
/** Each fills a chunk, so the index outgrows what the recorder keeps of it in memory. */
const TEXT = "x".repeat(70_000);
const COUNT = 6000;
const WARM = 1500;
const MOST_GROWTH_MB = 80;

test("400 MB are recorded, indexed and replayed in constant memory", async () => {
  const { name, writer } = await ringOf(Notes, []);
  const { start, path } = studio();
  const recorder = start(["record", "--name", name, "--consumer", "-o", "day.mcap"]);
  let early;
  for (let n = 0; n < COUNT; n++) {
    await writer.send({ n, text: TEXT });
    if (n === WARM) early = recorder.peakMegabytes();
  }
  expect(recorder.peakMegabytes() - early).toBeLessThan(MOST_GROWTH_MB);
  writer.shutdown();
  await recorder.succeeded();

  const file = await open(path("day.mcap"));
  onTestFinished(() => file.close());
  const readable = {
    size: async () => BigInt(statSync(path("day.mcap")).size),
    read: async (at, size) => (await file.read(Buffer.alloc(Number(size)), 0, Number(size), Number(at))).buffer,
  };
  const indexed = await McapIndexedReader.Initialize({ readable });
  expect(indexed.chunkIndexes.length).toBe(indexed.statistics.chunkCount);
  expect(indexed.chunkIndexes.length).toBeGreaterThan(1000);
  const { value: last } = await indexed.readMessages({ reverse: true, topics: [name] }).next();
  expect(recordsOf(last.data).at(-1).payload.readUInt32LE()).toBe(COUNT - 1);

  const copy = scratchRing().name;
  const replay = start(["replay", "day.mcap", "--name", copy, "--speed", "max", "--shutdown"]);
  const { reader } = await openReader(Notes, { name: copy, timeout: 60_000 });
  let next = 0;
  await reader.subscribe(({ n, text }) => {
    expect([n, text.length]).toEqual([next++, TEXT.length]);
    if (n === WARM) early = replay.peakMegabytes();
    // The ring holds fewer than are left, so the replay is still running.
    if (n === COUNT - 100) expect(replay.peakMegabytes() - early).toBeLessThan(MOST_GROWTH_MB);
  });
  await replay.succeeded();
  expect(next).toBe(COUNT);
});
