// Runs a day of trading with two kills and an upgrade in the middle, and then the same strategy on its journal alone.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Quotes } from "../../generated/examples/trading.js";
import { projectPath, workFolder } from "../workshop.js";

const name = `/trading-quotes-${process.pid}`;
const journal = join(workFolder, "quotes/");
const stopAll = new AbortController();
process.on("exit", () => (stopAll.abort(), Quotes.remove({ name })));

interface Program {
  /** Resolves at its first output. */
  readonly printed: Promise<unknown>;
  /** Resolves with all of it. */
  readonly done: Promise<string>;
  stop(signal: NodeJS.Signals): Promise<string>;
}

function start(script: string, ...args: string[]): Program {
  const child = spawn(process.execPath, [projectPath(`dist/${script}.js`), ...args], { stdio: ["ignore", "pipe", 2] });
  stopAll.signal.addEventListener("abort", () => child.kill());
  let output = "";
  child.stdout!.on("data", (text) => (output += text)).pipe(process.stdout);
  const done = once(child, "close").then(([code]) => {
    if (code !== 0 && !child.killed) throw new Error(`${script} failed`);
    return output;
  });
  return { printed: once(child.stdout!, "data"), done, stop: (signal) => (child.kill(signal), done) };
}

const example = (script: string, ...args: string[]): Program => start(`examples/trading/${script}`, ...args);
const startStrategy = (): Program => example("strategy", journal, name);
const startRecorder = (): Program =>
  start("cli/main", "record", "--name", name, "--consumer", "recorder", "-o", journal, "--roll", "1MiB", "--quiet");

(await Quotes.openWriter({ name })).close();
const risk = example("risk", name);
const oldFeed = example("feed", name, "old");
let [strategy, recorder] = [startStrategy(), startRecorder()];

await strategy.printed;
await Promise.all([strategy.stop("SIGKILL"), recorder.stop("SIGKILL")]);
console.log("the strategy and the recorder were killed, and start again");
[strategy, recorder] = [startStrategy(), startRecorder()];

const newFeed = example("feed", name, "new");
const [result] = await Promise.all([strategy, risk, oldFeed, newFeed].map(({ done }) => done));
// A journal's recorder would wait for tomorrow's feed.
while ((await Quotes.inspect({ name })).lag !== 0) await setTimeout(10);
await recorder.stop("SIGTERM");

if ((await example("strategy", journal).done) !== result) throw new Error("the backtest gave another result");
console.log("the backtest gave the same result");
