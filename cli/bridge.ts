import { type Command, InvalidArgumentError } from "commander";
import { fromFeed } from "../tools/bridge/from-feed.js";
import { fromLosslessRing } from "../tools/bridge/from-lossless-ring.js";
import { type BridgeOptions, checkRoute, routeOf } from "../tools/bridge/route.js";
import { Destination } from "../tools/forwarding/destination.js";
import { newerSchemaNotice } from "./support/describe-loss.js";
import { addExamples } from "./support/examples.js";
import { interruption } from "./support/interruption.js";
import { isLosslessRing, loadTopics } from "../tools/open/load-topic.js";
import { Status } from "./support/status.js";

export function addBridge(program: Command): void {
  const command = program
    .command("bridge")
    .summary("forward one topic to another")
    .description(
      "Forward encoded payloads between two topics with the same payload, until interrupted or the producer has " +
        "finished. A record leaves a lossless ring only once the destination has confirmed it.",
    )
    .argument("<schema>", "the schema that has both topics")
    .argument("<from>", "the topic to read")
    .argument("<to>", "the topic to write")
    .option("--from <start>", "earliest, latest or a stream's sequence number; earliest for a lossless source", start)
    .option("--consumer <name>", "which of the source ring's consumers to be, if it names them")
    .option("--from-name <name>", "the source ring's shared-memory name")
    .option("--from-path <path>", "the source's file or socket")
    .option("--to-name <name>", "the destination ring's shared-memory name")
    .option("--to-path <path>", "the destination's file or socket")
    .option("--servers <addresses>", "NATS servers, separated by commas, in place of the schema's")
    .option("-q, --quiet", "print only warnings and errors")
    .action(bridge);
  addExamples(
    command,
    "layoutgen bridge market.yaml Ticks TickLog",
    "layoutgen bridge market.yaml TickLog Ticks --to-name /replica --from 120001",
  );
}

function start(text: string): BridgeOptions["from"] {
  if (text === "earliest" || text === "latest") return text;
  if (/^[1-9]\d*$/.test(text)) return BigInt(text);
  throw new InvalidArgumentError("Expected earliest, latest or a sequence number.");
}

async function bridge(schema: string, from: string, to: string, options: BridgeOptions): Promise<void> {
  const route = routeOf(...(await loadTopics(schema, [from, to])), options);
  checkRoute(route);
  const signal = interruption();
  const status = new Status(`${from} -> ${to}`, "forwarded", options.quiet);
  try {
    const destination = await Destination.open(route.target, status, signal);
    status.follow(() => destination.progress());
    // Closing is what puts a limit on the wait for the last confirmations.
    signal.addEventListener("abort", () => destination.close());
    try {
      const forward = isLosslessRing(route.source.model) ? fromLosslessRing : fromFeed;
      const noteSchema = newerSchemaNotice(route.source.model, "forwarded", (line) => status.loss(line));
      if (await forward({ route, destination, status, noteSchema, signal })) destination.finish();
    } finally {
      destination.close();
    }
  } catch (error) {
    if (!signal.aborted || error !== signal.reason) throw error;
  } finally {
    status.end();
  }
}
