import { clearScreenDown, cursorTo } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { type Command, Option } from "commander";
import { addTopicChoice, type Place, splitAddress } from "./support/address.js";
import { addExamples } from "./support/examples.js";
import { describeFailure, Failure } from "./support/failure.js";
import { printJsonLines } from "./support/json-lines.js";
import { sayAll, warn } from "./support/printable.js";
import { describeReport } from "./support/report-text.js";

interface InspectOptions extends Place {
  readonly watch?: boolean;
  readonly json?: boolean;
  readonly check?: boolean;
}

const WATCH_INTERVAL_MS = 500;

export function addInspect(program: Command): void {
  const command = addTopicChoice(program.command("inspect"))
    .summary("show the state of a ring or a region")
    .description(
      "Show a ring's header, cursors, fill, rate and peers, or the state of a region. It writes nothing to either.",
    )
    .option("-w, --watch", "look again twice a second")
    .option("--json", "print each look as one line of JSON")
    .addOption(
      new Option("--check", "exit with 1 for a full ring, an absent consumer or a dead writer").conflicts("watch"),
    )
    .action(inspect);
  addExamples(command, "layoutgen inspect --name /ticks --watch", "layoutgen inspect market.yaml Ticks --json");
}

async function inspect(schema: string | undefined, name: string | undefined, options: InspectOptions): Promise<void> {
  const { inspector } = await import("layoutgen/tools");
  const look = await inspector(splitAddress(schema, name, options)[0]);
  let trouble: string | undefined;
  for (;;) {
    try {
      const report = await look();
      trouble = undefined;
      if (options.json) await printJsonLines([report]);
      else show(describeReport(report), options.watch);
      if (options.check && report.problems.length > 0) throw new Failure(report.problems.join("; "));
    } catch (error) {
      if (!options.watch) throw error;
      // A producer that restarts may remove its ring for a while.
      if (trouble !== (trouble = describeFailure(error))) warn(trouble);
    }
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
