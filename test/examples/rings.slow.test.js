import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { startPeer } from "../support/peers.js";
import { start } from "../support/processes.js";
import { projectPath, scratchRing } from "../support/scratch.js";
import { requireTools, skipUnless } from "../support/tools.js";

const startExample = (script, ...args) => start(process.execPath, [projectPath(`dist/examples/${script}.js`), ...args]);

test("the demo prints ticks, a rate and a loss count that accounts for every tick", async (context) => {
  requireTools(context, "cc");
  const output = await startExample("ticks/demo").succeeded();
  expect(output).toMatch(/^{"id":"?\d+"?,"price":[\d.]+,"qty":\d+,"side":"(buy|sell)","symbol":"[A-Z]{4}"}$/m);
  const [, read] = /read (\d+) ticks .* at [\d.]+ M\/s/.exec(output);
  const [, lost, losses] = /lost (\d+) ticks, in (\d+) reported/.exec(output);
  expect(Number(read)).toBeGreaterThan(0);
  expect(Number(lost) > 0).toBe(Number(losses) > 0);
});

test.for([
  ["producer", "consumer"],
  ["consumer", "producer"],
])("the order bus carries its million orders when the %s starts first", async ([first, second]) => {
  const { path } = scratchRing();
  const sides = { [first]: startExample(`order-bus/${first}`, path) };
  await sides[first].printed("waiting for");
  sides[second] = startExample(`order-bus/${second}`, path);
  expect(await sides.consumer.succeeded()).toMatch(
    /1,000,000\n.*549,460,000\n.*82,974,045,200\.00\n.*orders\/s[^]*Percentile/,
  );
  await sides.producer.succeeded();
  expect(existsSync(path)).toBe(false);
});

test.for(["producer", "consumer"])("Node's %s starts first on a bus that Java left finished", async (side, context) => {
  const { path } = scratchRing();
  const java = (...args) => startPeer(context, "OrderBus.java", args);
  await Promise.all([java("produce", path, 10).succeeded(), java("consume", path).succeeded()]);
  const node = startExample(`order-bus/${side}`, path);
  await node.printed("waiting for");
  const peer = side === "producer" ? java("consume", path) : java("produce", path, 1_000_000);
  expect(await node.succeeded()).toMatch(/1,?000,?000/);
  expect(await peer.succeeded()).toContain('"orders":1000000');
  expect(existsSync(path)).toBe(false);
});

test("the perf example prints a sample for each page that was touched, split ones too", async (context) => {
  requireTools(context, "cc");
  const { code, stdout, stderr } = await startExample("perf/run").exited;
  skipUnless(context, !stderr.includes("perf_event_open"), "this kernel or sandbox refuses perf_event_open");
  expect(code, stderr).toBe(0);
  const rounds = stdout.split("touched pages from ").slice(1);
  expect(rounds).toHaveLength(8);
  for (const round of rounds) {
    const first = BigInt(round.split("\n")[0]);
    const offsets = [...round.matchAll(/faulted on (\w+)/g)].map(([, address]) => Number(BigInt(address) - first));
    const touched = offsets.slice(offsets.indexOf(0)).slice(0, 40);
    expect(touched).toEqual(Array.from({ length: 40 }, (_, page) => page * touched[1]));
  }
  expect(stdout).toContain("split at the wrap");
});

test("the polyglot example's consumers agree on what Rust wrote", async (context) => {
  requireTools(context, "cc", "rustc");
  const lines = (await startExample("polyglot/run").succeeded()).trim().split("\n");
  expect(lines.sort()).toEqual(["C", "Node"].map((side) => `${side} read 100000 readings, 100 degraded, mean 20.875`));
});

test("the trading example survives two kills and an upgrade, and its backtest gives the same result", async () => {
  const lines = (await startExample("trading/run").succeeded()).trim().split("\n");
  const result = "strategy  made 22176 cents with 3385 trades in 200000 quotes";
  expect(lines).toContain("risk      checked 175000 quotes from MAIN and 25000 quotes from DARK");
  expect(lines.filter((line) => line.startsWith("strategy  made"))).toEqual([result, result]);
  expect(lines).toContain("the strategy and the recorder were killed, and start again");
  expect(lines.at(-1)).toBe("the backtest gave the same result");
});
