import type { Command } from "commander";
import type { Address } from "layoutgen/tools";
import { addExamples } from "./support/examples.js";
import { WrongCall } from "./support/failure.js";
import { interruption } from "./support/interruption.js";
import { warn } from "./support/printable.js";

interface MetricsOptions {
  readonly name?: string[];
  readonly path?: string[];
  readonly listen?: string;
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addMetrics(program: Command): void {
  const command = program
    .command("metrics")
    .summary("give the state of rings and tables to Prometheus")
    .description("Print the state of rings and tables in Prometheus's format, or serve it. It writes to none of them.")
    .argument("[schema]", "a schema file; layoutgen's own formats need only --name or --path")
    .argument("[topics...]", "rings and regions of that schema")
    .option("--name <name>", "a shared-memory name, such as /ticks; give it once for each", collect)
    .option("--path <path>", "likewise, a file", collect)
    .option("--listen <address>", "serve /metrics at this port of loopback, or at an address and a port")
    .action(metrics);
  addExamples(
    command,
    "layoutgen metrics --name /quotes --name /orders --listen 127.0.0.1:9464",
    "layoutgen metrics market.yaml Quotes Books",
  );
}

/** With one topic, one place takes that of its schema, as for the other commands. */
function addressesOf(
  schema: string | undefined,
  topics: string[],
  { name = [], path = [] }: MetricsOptions,
): Address[] {
  const places = [...name.map((each) => ({ name: each })), ...path.map((each) => ({ path: each }))];
  if (schema === undefined) return places;
  if (topics.length === 0) return [{ schema }];
  if (places.length === 0) return topics.map((topic) => ({ schema, topic }));
  if (topics.length > 1) throw new WrongCall("with --name or --path, give one topic, of which each is a ring");
  return places.map((place) => ({ ...place, schema, topic: topics[0] }));
}

async function metrics(schema: string | undefined, topics: string[], options: MetricsOptions): Promise<void> {
  const addresses = addressesOf(schema, topics, options);
  const { listen } = options;
  const tools = await import("layoutgen/tools");
  const onNotice = ({ message }: { message: string }): void => {
    if (listen === undefined) process.exitCode = 1;
    warn(`warning: ${message}`);
  };
  if (listen === undefined) return void process.stdout.write(await tools.metrics(addresses, { onNotice }));
  const onListening = (url: string): void => warn(`serving ${url}`);
  await tools.serveMetrics(addresses, { listen, signal: interruption(), onNotice, onListening });
}
