import { type Command, Option } from "commander";
import type { Address } from "layoutgen/tools";
import { wholeNumber } from "./whole-number.js";

export type Place = Omit<Address, "schema" | "topic" | "buffer" | "connection">;

/** The arguments and options by which a command is told its topic. */
export function addTopicChoice(
  command: Command,
  withoutSchema = "layoutgen's own formats need only --name or --path",
): Command {
  return command
    .argument("[schema]", `a schema file; ${withoutSchema}`)
    .argument("[topic]", "a topic of that schema")
    .addOption(new Option("--name <name>", "a shared-memory name, such as /ticks").conflicts(["path", "sysv", "fd"]))
    .addOption(
      new Option("--path <path>", "a ring's file or folder, a pinned BPF map, or a socket").conflicts(["sysv", "fd"]),
    )
    .addOption(new Option("--sysv <key>", "the key of a System V segment").argParser(wholeNumber).conflicts("fd"))
    .option("--fd <number>", "an inherited descriptor, such as that of a memfd or a BPF map", wholeNumber)
    .option("--offset <bytes>", "where the ring starts inside a larger file", wholeNumber)
    .option("--length <bytes>", "how much of that file is the ring", wholeNumber)
    .option("--servers <addresses>", "NATS servers, separated by commas, in place of the schema's")
    .option("--dir <folder>", "the folder of Aeron's media driver")
    .option("--channel <uri>", "an Aeron channel, in place of the schema's")
    .option("--stream <id>", "an Aeron stream, in place of the schema's", wholeNumber);
}

/** Parts those from the command's other options. */
export function splitAddress<Options extends Place>(
  schema: string | undefined,
  topic: string | undefined,
  { name, path, sysv, fd, offset, length, servers, dir, channel, stream, ...others }: Options,
): [Address, Omit<Options, keyof Place>] {
  return [{ schema, topic, name, path, sysv, fd, offset, length, servers, dir, channel, stream }, others];
}
