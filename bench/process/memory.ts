// Usage: memory PATH COUNT
import { GCProfiler } from "node:v8";
import { openLane } from "./lane.js";

const [path, total] = process.argv.slice(2) as [string, string];
const { step, tally } = await openLane(0, path, Number(total));

function runTo(count: number): void {
  while (tally.wantsMore() && tally.count < count) step();
}

runTo(10e6);
const early = process.memoryUsage.rss();
const profiler = new GCProfiler();
profiler.start();
runTo(20e6);
const collections = profiler.stop().statistics.length;
runTo(Infinity);
tally.print({ collections, growth: (process.memoryUsage.rss() / early - 1) * 100 });
