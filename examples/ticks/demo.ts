// Starts the C producer, and reads its ticks.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Tick, Ticks } from "../../generated/examples/ticks.js";
import { build, projectPath } from "../workshop.js";

const COUNT = 40_000_000;
const name = `/layoutgen-demo-${process.pid}`;

const program = build("producer", "cc", "-std=gnu11", "-O2", projectPath("examples/ticks/producer.c"), "-lrt");
const producer = spawn(program, [name, String(COUNT)], { stdio: ["pipe", "inherit", "inherit"] });
const exited = once(producer, "exit");
process.on("exit", () => {
  producer.kill();
  Ticks.remove({ name });
});

const reader = await Ticks.openReader({ name, timeout: 10_000 });
const first: Tick[] = [];
const totals = { volume: 0 };
function onTick(tick: Ticks["view"]): void {
  totals.volume += tick.qty;
  if (first.length < 3) first.push(Tick.toObject(tick));
}

producer.stdin.end("\n");
const start = performance.now();
const subscription = reader.subscribe(onTick);
await exited;
reader.poll(onTick);
const seconds = (performance.now() - start) / 1000;
reader.close();
await subscription;

const { records } = reader.stats();
for (const tick of first) console.log(JSON.stringify(Tick.toJSON(tick)));
console.log(
  `read ${records} ticks for ${totals.volume} shares at ${(records / seconds / 1e6).toFixed(1)} M/s, the producer's pace`,
);
console.log(`lost ${COUNT - records} ticks, in ${reader.stats().losses} reported losses`);
