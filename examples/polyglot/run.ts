// Generates C and Rust, builds the two programs, and is itself the consumer in Node.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { Health, Readings } from "../../generated/examples/sensors.js";
import { build, projectPath, workFolder } from "../workshop.js";

const source = (file: string): string => projectPath(`examples/polyglot/${file}`);
execFileSync(process.execPath, [
  projectPath("dist/cli/main.js"),
  source("sensors.yaml"),
  "--lang",
  "c,rust",
  "-o",
  workFolder,
]);
copyFileSync(source("producer.rs"), join(workFolder, "producer.rs"));
const programs = [
  build("consumer", "cc", "-std=c11", "-O2", "-pthread", `-I${workFolder}`, source("consumer.c")),
  build("producer", "rustc", "--edition=2021", "-O", join(workFolder, "producer.rs")),
];

const name = `/layoutgen-readings-${process.pid}`;
process.on("exit", () => Readings.remove({ name }));
const exits = programs.map((program) => once(spawn(program, [name], { stdio: "inherit" }), "exit"));

const reader = await Readings.openReader({ name, from: "earliest", timeout: 10_000 });
let [count, degraded, sum] = [0, 0, 0];
await reader.subscribe((reading) => {
  count++;
  if (reading.health === Health.degraded) degraded++;
  sum += reading.celsius;
});
reader.close();
console.log(`Node read ${count} readings, ${degraded} degraded, mean ${(sum / count).toFixed(3)}`);
if ((await Promise.all(exits)).some(([code]) => code !== 0)) process.exitCode = 1;
