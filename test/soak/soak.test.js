import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { generate } from "../support/generate.js";
import { startPeer } from "../support/peers.js";
import { startScript } from "../support/processes.js";
import { projectPath, scratchRing } from "../support/scratch.js";
import { TICK_STRIDE } from "../support/ticks.js";

const COUNT = Number(process.env.SOAK_RECORDS ?? 1e9);

const ticks = readFileSync(projectPath("test/fixtures/schemas/ticks.yaml"), "utf8");
const lapping = await generate(ticks.replace(", zero_copy", ""));
const lossless = await generate(`${ticks.slice(0, ticks.indexOf("ring_layouts:"))}
ring_layouts:
  Queue:
    data_at: 128
    cursors:
      published: { at: 0, repr: atomic_u64, unit: bytes }
      consumed: { at: 64, repr: atomic_u64, unit: bytes }
    framing: { kind: byte_records, len_prefix: u32, align: 8, pad_sentinel: 0xFFFFFFFF }
topics:
  Ticks: { payload: Tick, shm_ring: { layout: Queue, on_overflow: block, buffer_size: 1000008 } }
`);

// The checks allocate, and V8 would go on doubling its young generation for minutes.
const env = { ...process.env, NODE_OPTIONS: "--max-semi-space-size=2" };

/** Node's side has a process of its own, so that its memory is the ring's user's alone. `body` calls `reach(n)`. */
const startNode = ({ $url }, path, body) =>
  startScript(
    `
    import { Ticks } from "${$url}";
    import { isTick, tickAt } from "${new URL("../support/ticks.js", import.meta.url)}";
    const [path, COUNT, report] = ["${path}", ${COUNT}, { megabytes: [] }];
    function reach(n) {
      while (n >= ((report.megabytes.length + 1) * COUNT) / 10) report.megabytes.push(process.memoryUsage.rss() >> 20);
    }
    ${body}
    console.log(JSON.stringify({ ...report, seconds: Math.round(process.uptime()) }));`,
    [],
    { env },
  );

async function expectFlatMemory(node, peer) {
  const [output] = await Promise.all([node.succeeded(), peer.succeeded()]);
  const report = JSON.parse(output.trim().split("\n").at(-1));
  console.log(JSON.stringify(report));
  expect(report.megabytes).toHaveLength(10);
  expect(report.megabytes.at(-1)).toBeLessThanOrEqual(1.1 * Math.max(...report.megabytes.slice(0, 3)));
  return report;
}

test("C to Node, lossless", async (context) => {
  const { path } = scratchRing();
  const producer = startPeer(context, "ticks-queue.c", ["produce", path, COUNT]);
  await producer.printed("ready");
  const consumer = startNode(
    lossless,
    path,
    `const reader = await Ticks.openReader({ path });
     let n = 0;
     await reader.subscribe((tick) => {
       if (!isTick(tick, n)) throw new Error("tick " + n + " is wrong");
       reach(++n);
       if (n === COUNT) reader.close();
     });`,
  );
  await expectFlatMemory(consumer, producer);
});

test("Node to C, lossless", async (context) => {
  const { path } = scratchRing();
  const consumer = startPeer(context, "ticks-queue.c", ["consume", path, COUNT]);
  await consumer.printed("ready");
  const producer = startNode(
    lossless,
    path,
    `const writer = await Ticks.openWriter({ path });
     for (let n = 0; n < COUNT; reach(++n)) writer.publish(tickAt(n));`,
  );
  await expectFlatMemory(producer, consumer);
});

test("C to Node, lapping", async (context) => {
  const CAPACITY = 25_000 * TICK_STRIDE;
  const { path } = scratchRing();
  const producer = startPeer(context, "ticks-producer.c", [path, CAPACITY]);
  await producer.printed("ready");
  const consumer = startNode(
    lapping,
    path,
    `let n = 0;
     const reader = await Ticks.openReader({ path, onLoss: ({ lost }) => reach((n += lost / ${TICK_STRIDE})) });
     const check = (tick) => {
       if (!isTick(tick, n)) throw new Error("tick " + n + " is wrong");
       reach(++n);
     };
     console.log("ready");
     while (n < COUNT && reader.wait(60_000)) reader.poll(check);
     const { records, losses, lost } = reader.stats();
     Object.assign(report, { delivered: records, laps: losses, lost: lost / ${TICK_STRIDE} });`,
  );
  await consumer.printed("ready");
  producer.child.stdin.end(`${COUNT}\n`);
  const { delivered, laps, lost } = await expectFlatMemory(consumer, producer);
  expect(delivered + lost).toBe(COUNT);
  expect(Math.min(delivered, laps)).toBeGreaterThan(0);
});
