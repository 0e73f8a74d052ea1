import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { generate, generateFixture } from "../support/generate.js";
import { startPeer } from "../support/peers.js";
import { projectPath, scratchRing } from "../support/scratch.js";
import { isTick, TICK_STRIDE, tickAt } from "../support/ticks.js";
import { openReader, openWriter, stall, until } from "./support/ends.js";
import { foreignRing } from "./support/images.js";

const { Ticks } = await generateFixture("ticks.yaml");
const schema = readFileSync(projectPath("test/fixtures/schemas/ticks.yaml"), "utf8");
const { Ticks: CopiedTicks } = await generate(schema.replace(", zero_copy", ""));

describe.for([31n, 32n, 53n])("from just under 2^%s", (power) => {
  const start = 2n ** power - 4000n;
  const COUNT = 2_000_000;
  // No power of two, so that an index worked out from a rounded or narrowed position is wrong.
  const CAPACITY = 1_000_008;
  // The ring has no backpressure, so the test keeps the producer within two of these of the consumer.
  const WINDOW = 10_000;

  test.for([
    ["C", "ticks-producer.c", Ticks],
    ["Rust", "ticks-producer.rs", CopiedTicks],
  ])("two million ticks travel from %s to Node", async ([, peer, topic], context) => {
    const { name, path } = scratchRing();
    const producer = startPeer(context, peer, [path, CAPACITY, start]);
    await producer.printed("ready");
    const { reader } = await openReader(topic, { name, onLoss: (loss) => expect.unreachable(JSON.stringify(loss)) });

    let n = 0;
    let lastPosition;
    producer.child.stdin.write(`${2 * WINDOW}\n`);
    await reader.subscribe((tick) => {
      if (!isTick(tick, n)) expect.unreachable(`tick ${n} is wrong`);
      if (++n === COUNT) {
        lastPosition = reader.position;
        reader.close();
      } else if (n % WINDOW === 0 && n + WINDOW < COUNT) producer.child.stdin.write(`${WINDOW}\n`);
    });
    producer.child.stdin.end();
    expect(await producer.succeeded()).toContain(`wrote ${COUNT} up to ${lastPosition + BigInt(TICK_STRIDE)}\n`);
  });

  test("two million ticks travel from Node to C", async (context) => {
    const { name, path } = scratchRing();
    writeFileSync(path, foreignRing({ capacity: CAPACITY, published: start }));
    const writer = await openWriter(Ticks, { name });
    const consumer = startPeer(context, "ticks-consumer.c", [path, COUNT, WINDOW]);
    await consumer.printed("ready");

    const hasRead = (count) => consumer.output.stdout.includes(`\n${count}\n`) || consumer.child.exitCode !== null;
    for (let first = 0; first < COUNT; first += WINDOW) {
      if (first > WINDOW) await until(() => hasRead(first - WINDOW));
      const publish = () => {
        for (let n = first; n < first + WINDOW; n++) writer.publish(tickAt(n));
      };
      if (first % (2 * WINDOW) === 0) publish();
      else writer.batch(publish);
    }
    expect(await consumer.succeeded()).toContain(`read ${COUNT} up to ${readFileSync(path).readBigUInt64LE(64)}\n`);
  });
});

test("a handler that stalls while C laps a 4 KiB ring sees no torn tick, and every tick is delivered or lost", async (context) => {
  const perLap = Math.floor(4096 / TICK_STRIDE);
  const positionOf = (n) => Math.floor(n / perLap) * 4096 + (n % perLap) * TICK_STRIDE;
  const { name, path } = scratchRing();
  const producer = startPeer(context, "ticks-producer.c", [path, 4096]);
  await producer.printed("ready");
  const { reader, losses } = await openReader(CopiedTicks, { name });

  const totals = { delivered: 0, lost: 0, laps: 0 };
  let next = 0;
  /** The bytes reported lost since the last tick must be those of the ticks before this one, and their pads. */
  function accountUpTo(n) {
    const reported = losses.splice(0);
    if (n === next && reported.length === 0) return;
    const bytes = reported.reduce((sum, loss) => sum + loss.lost, 0);
    expect(new Set(reported.map((loss) => `${loss.reason} ${loss.unit}`))).toEqual(new Set(["lapped bytes"]));
    expect(bytes).toBeGreaterThanOrEqual(positionOf(n - 1) + TICK_STRIDE - positionOf(next));
    expect(bytes).toBeLessThanOrEqual(positionOf(n) - (next && positionOf(next - 1) + TICK_STRIDE));
    totals.lost += n - next;
    totals.laps += reported.length;
  }
  function handler(tick) {
    const n = Number(tick.id);
    if (totals.delivered % 16 === 0) stall(0.2);
    if (!isTick(tick, n) || reader.position !== BigInt(positionOf(n))) expect.unreachable(`tick ${n} is torn`);
    accountUpTo(n);
    next = n + 1;
    totals.delivered++;
  }

  let written = 0;
  while (totals.delivered < 5000 || totals.laps < 50) {
    // Long bursts race with the reader's copy. Short ones make sure that there is something to deliver.
    for (const burst of [200_000, 60]) {
      producer.child.stdin.write(`${burst}\n`);
      written += burst;
      const end = BigInt(positionOf(written - 1) + TICK_STRIDE);
      for (const deadline = Date.now() + 60_000; reader.position < end; reader.poll(handler)) {
        if (Date.now() > deadline) expect.unreachable("the reader never caught up");
      }
    }
  }
  producer.child.stdin.end();
  expect(await producer.succeeded()).toContain(`wrote ${written} `);
  accountUpTo(written);
  expect(totals.delivered + totals.lost).toBe(written);
  expect(reader.stats()).toMatchObject({ records: totals.delivered, losses: totals.laps });
});
