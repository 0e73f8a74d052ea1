import { clearScreenDown, cursorTo } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import type { RingTopic, TopicTypes } from "../runtime/topics/v1.js";
import { ringReport, type Sample } from "./inspect/ring-report.js";
import { toText } from "./inspect/text.js";
import { addTopicChoice, chooseTopic, type Where } from "./support/choose-topic.js";
import { addExamples } from "./support/examples.js";
import { describeFailure, WrongCall } from "./support/failure.js";
import { JsonLines } from "./support/json-lines.js";
import { sayAll, warn } from "./support/printable.js";

interface InspectOptions extends Where {
  readonly watch?: boolean;
  readonly json?: boolean;
}

/** A rate takes two looks. These are the times between them, in ms. */
const firstInterval = 200;
const watchInterval = 500;

export function addInspect(program: Command): void {
  const command = addTopicChoice(program.command("inspect"))
    .summary("show a ring's header, cursors, fill, rate and peers")
    .description("Show a ring's header, cursors, fill, rate and peers. It writes nothing to the ring.")
    .option("-w, --watch", "look again twice a second")
    .option("--json", "print each look as one line of JSON")
    .action(inspect);
  addExamples(command, "layoutgen inspect --name /ticks --watch", "layoutgen inspect market.yaml Ticks --json");
}

async function inspect(schema: string | undefined, name: string | undefined, options: InspectOptions): Promise<void> {
  const { model, topic, where } = await chooseTopic(schema, name, options);
  const { transport } = model;
  if (transport.kind !== "shm_ring") throw new WrongCall(`${name} is a ${transport.kind} topic, which has no ring`);
  const ring = where.name ?? where.path ?? Object.values(transport.location!).join();
  const sample = async (): Promise<Sample> => ({
    snapshot: await (topic as RingTopic<TopicTypes>).inspect(where),
    time: performance.now(),
  });

  const json = new JsonLines();
  let earlier = await sample();
  let trouble: string | undefined;
  await sleep(firstInterval);
  for (;;) {
    try {
      const later = await sample();
      const report = ringReport(ring, model, earlier, later);
      [earlier, trouble] = [later, undefined];
      if (options.json) json.add(report);
      else show(toText(report, transport.layout), options.watch);
    } catch (error) {
      if (!options.watch) throw error;
      // A producer that restarts may remove its ring for a while.
      if (trouble !== (trouble = describeFailure(error))) warn(trouble);
    }
    await json.flush();
    if (!options.watch) return;
    await sleep(watchInterval);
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
