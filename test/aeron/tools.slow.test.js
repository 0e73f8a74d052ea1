import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseLines, toLines, workspace } from "../support/cli.js";
import { start, startCli } from "../support/processes.js";
import { projectPath, scratchRing } from "../support/scratch.js";
import { startDriver } from "./driver.js";
import { quoteAt, range, SCHEMA, STREAM } from "./streams.js";

const quotes = (count) => range(0, count).map((seq) => quoteAt(seq));
const schema = `${SCHEMA}  Ring: { payload: Quote, shm_ring: { on_overflow: block, slot_count: 256 } }\n`;

test("tail prints what C publishes, and C reads what publish sends", async (context) => {
  const driver = await startDriver(context);
  const { run, start } = workspace({ "s.yaml": schema });
  const tail = start(["tail", "s.yaml", "Quotes", "--dir", driver.dir, "--stream", 5, "--limit", 100]);
  driver.startPeer(["pub", "aeron:ipc", 5, 100]);
  const subscriber = await driver.peer("sub", "aeron:ipc", STREAM, 1000);
  await run(["publish", "s.yaml", "Quotes"], { env: driver.env, input: toLines(quotes(1000)) });
  await subscriber.succeeded();
  expect(parseLines(await tail.succeeded())).toEqual(quotes(100));
});

test("what record keeps of a stream, replay gives back", async (context) => {
  const driver = await startDriver(context);
  const { run, start } = workspace({ "s.yaml": schema });
  const recording = start(["record", "s.yaml", "Quotes", "--dir", driver.dir, "--limit", 50_000, "-o", "q.mcap"]);
  driver.startPeer(["pub", "aeron:ipc", STREAM, 50_000]);
  await recording.succeeded();
  const subscriber = await driver.peer("sub", "aeron:ipc", 6, 50_000);
  await run(["replay", "q.mcap", "s.yaml", "Quotes", "--dir", driver.dir, "--stream", 6, "--speed", "max"]);
  await subscriber.succeeded();
});

test("bridges carry a stream through a ring to another driver, and refuse to go round", async (context) => {
  const [near, far] = [await startDriver(context), await startDriver(context)];
  const { refused, start } = workspace({ "s.yaml": schema });
  const { name } = scratchRing();
  const subscriber = await far.peer("sub", "aeron:ipc", STREAM, 50_000);
  const bridges = [
    start(["bridge", "s.yaml", "Quotes", "Ring", "--from-dir", near.dir, "--to-name", name]),
    start(["bridge", "s.yaml", "Ring", "Quotes", "--from-name", name, "--to-dir", far.dir]),
  ];
  near.startPeer(["pub", "aeron:ipc", STREAM, 50_000]);
  await subscriber.succeeded();
  for (const { child } of bridges) child.kill("SIGINT");
  for (const bridge of bridges) await bridge.succeeded();
  expect(await refused(1, ["bridge", "s.yaml", "Quotes", "Quotes"], { env: near.env })).toContain("go round for ever");
});

test("the example prints the SBE messages of a stream", async (context) => {
  const { env } = await startDriver(context);
  const example = (file) => projectPath(`examples/aeron/${file}`);
  const printer = start(process.execPath, [projectPath("dist/examples/aeron/print-executions.js"), 2], { env });
  const input = readFileSync(example("executions.jsonl"));
  await startCli(["publish", example("execution-feed.yaml"), "Executions"], { env, input }).succeeded();
  expect(readFileSync(example("README.md"), "utf8")).toContain(`text\n${await printer.succeeded()}\`\`\``);
});
