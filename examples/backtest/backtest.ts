// A test that records a feed once, and replays it into the code under test. It all runs in this process.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { record, replay } from "layoutgen/tools";
import { Trades } from "../../generated/examples/backtest.js";
import { workFolder } from "../workshop.js";
import { averagePrice } from "./average.js";

const COUNT = 10_000;
const recording = join(workFolder, "day.mcap");

await test("a live feed is recorded whole", async () => {
  const live = { path: join(workFolder, "live") };
  const feed = await Trades.openWriter(live);
  const recorded = record(live, recording, { consumer: true });
  for (let id = 0; id < COUNT; id++) await feed.send(id % 2 ? { id, price: 104, qty: 1 } : { id, price: 100, qty: 3 });
  feed.shutdown();
  feed.close();
  assert.equal((await recorded).records, COUNT);
});

await test("the average price weighs each trade by its quantity", async (context) => {
  const ring = { path: join(workFolder, "replayed") };
  const reader = await Trades.openReader({ ...ring, create: true });
  context.after(() => reader.close());
  const [average] = await Promise.all([
    averagePrice(reader),
    replay(recording, ring, { speed: Infinity, shutdown: true }),
  ]);
  assert.equal(average, 101);
});
