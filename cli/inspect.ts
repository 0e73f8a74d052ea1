import { clearScreenDown, cursorTo } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { watchRegion } from "../tools/inspect/region.js";
import { watchRing } from "../tools/inspect/ring.js";
import { chooseTopicOrRegion } from "../tools/open/choose-region.js";
import { addTopicChoice, type Where } from "../tools/open/choose-topic.js";
import { addExamples } from "./support/examples.js";
import { describeFailure } from "./support/failure.js";
import { JsonLines } from "./support/json-lines.js";
import { sayAll, warn } from "./support/printable.js";

interface InspectOptions extends Where {
  readonly watch?: boolean;
  readonly json?: boolean;
}

/** A rate takes two looks. These are the times between them. */
const FIRST_INTERVAL_MS = 200;
const WATCH_INTERVAL_MS = 500;

export function addInspect(program: Command): void {
  const command = addTopicChoice(program.command("inspect"))
    .summary("show the state of a ring or a region")
    .description(
      "Show a ring's header, cursors, fill, rate and peers, or the state of a region. It writes nothing to either.",
    )
    .option("-w, --watch", "look again twice a second")
    .option("--json", "print each look as one line of JSON")
    .action(inspect);
  addExamples(command, "layoutgen inspect --name /ticks --watch", "layoutgen inspect market.yaml Ticks --json");
}

async function inspect(schema: string | undefined, name: string | undefined, options: InspectOptions): Promise<void> {
  const chosen = await chooseTopicOrRegion(schema, name, options);
  const look = await ("region" in chosen ? watchRegion(chosen) : watchRing(chosen));
  const json = new JsonLines();
  let trouble: string | undefined;
  await sleep(FIRST_INTERVAL_MS);
  for (;;) {
    try {
      const report = await look();
      trouble = undefined;
      if (options.json) json.add(report.json);
      else show(report.lines, options.watch);
    } catch (error) {
      if (!options.watch) throw error;
      // A producer that restarts may remove its ring for a while.
      if (trouble !== (trouble = describeFailure(error))) warn(trouble);
    }
    await json.flush();
    if (!options.watch) return;
    await sleep(WATCH_INTERVAL_MS);
  }
}

/** A terminal that is being watched shows the latest look only; a pipe gets them all. */
function show(lines: readonly string[], watching = false): void {
  const { stdout } = process;
  if (!watching) return sayAll(lines);
  if (!stdout.isTTY) return sayAll([...lines, ""]);
  cursorTo(stdout, 0, 0);
  clearScreenDown(stdout);
  sayAll(stdout.rows > 1 ? lines.slice(0, stdout.rows - 1) : lines);
}
