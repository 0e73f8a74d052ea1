import { type Command, InvalidArgumentError, Option } from "commander";
import type { Schema } from "layoutgen";
import type { Address, BridgeOptions } from "layoutgen/tools";
import { addExamples } from "./support/examples.js";
import { Status } from "./support/status.js";

interface Options extends Pick<BridgeOptions, "from" | "consumer" | "position" | "dropHeaders"> {
  readonly fromName?: string;
  readonly fromPath?: string;
  readonly toName?: string;
  readonly toPath?: string;
  readonly fromDir?: string;
  readonly toDir?: string;
  readonly servers?: string;
  readonly quiet?: boolean;
}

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
    .option("--position <file>", "where a bridge from a stream keeps its position; beside the ring by default")
    .option("--drop-headers", "go ahead although the destination has no place for the source's record headers")
    .addOption(new Option("--from-name <name>", "the source ring's shared-memory name").conflicts("fromPath"))
    .option("--from-path <path>", "the source's file or socket")
    .addOption(new Option("--to-name <name>", "the destination ring's shared-memory name").conflicts("toPath"))
    .option("--to-path <path>", "the destination's file or socket")
    .option("--from-dir <folder>", "the folder of the source's Aeron driver")
    .option("--to-dir <folder>", "the folder of the destination's Aeron driver")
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

async function bridge(file: string, from: string, to: string, options: Options): Promise<void> {
  const { fromName, fromPath, toName, toPath, fromDir, toDir, servers, quiet, ...others } = options;
  const [{ loadSchema }, tools] = await Promise.all([import("layoutgen"), import("layoutgen/tools")]);
  const schema = loadSchema(file);
  const end = (topic: string, name?: string, path?: string, dir?: string): Address => {
    return { schema, topic, name, path, dir, servers: isOnNats(schema, topic) ? servers : undefined };
  };
  await new Status(`${from} -> ${to}`, "forwarded", quiet).show((shown) =>
    tools.bridge(end(from, fromName, fromPath, fromDir), end(to, toName, toPath, toDir), { ...others, ...shown }),
  );
}

const isOnNats = ({ topics, imports }: Schema, topic: string): boolean =>
  topics.some(({ name, transport }) => name === topic && transport.kind === "nats") ||
  imports.some((imported) => isOnNats(imported, topic));
