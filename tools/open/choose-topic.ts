import { type Command, Option } from "commander";
import type { Schema, TopicModel } from "../../generator/model/model.js";
import { WrongCall } from "../../cli/support/failure.js";
import { type LoadedTopic, loadTopics } from "./load-topic.js";
import { loadStoredTopic } from "./stored-topic.js";
import { wholeNumber } from "../../cli/support/whole-number.js";

/** Where a topic is, overriding its schema. The names are those of the open options. */
export interface Where {
  readonly name?: string;
  readonly path?: string;
  readonly sysv?: number;
  readonly fd?: number;
  readonly offset?: number;
  readonly length?: number;
  readonly servers?: string;
}

export interface ChosenTopic extends LoadedTopic {
  readonly where: Where;
}

const WHERE_KEYS = {
  shm_ring: ["name", "path", "sysv", "fd", "offset", "length"],
  unix: ["path"],
  nats: ["servers"],
} as const satisfies Record<string, readonly (keyof Where)[]>;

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
    .option("--servers <addresses>", "NATS servers, separated by commas, in place of the schema's");
}

/** Those of a command's options that say where its topic is. */
export function whereIn(options: Where): Where {
  const keys = Object.values(WHERE_KEYS).flat();
  return Object.fromEntries(keys.flatMap((key) => (options[key] === undefined ? [] : [[key, options[key]]])));
}

/** How messages name a place in shared memory. */
export function spellPlace({ name, path, sysv, fd }: Where): string | undefined {
  if (sysv !== undefined) return `System V segment 0x${(sysv >>> 0).toString(16)}`;
  return fd === undefined ? (name ?? path) : `descriptor ${fd}`;
}

export async function chooseTopic(
  schema: string | Schema | undefined,
  topic: string | undefined,
  options: Where,
): Promise<ChosenTopic> {
  const where = whereIn(options);
  if (schema === undefined) {
    if (spellPlace(where) === undefined) {
      throw new WrongCall("give a schema and a topic, or the --name or --path of a ring in layoutgen's own format");
    }
    return placed(await loadStoredTopic(where), where);
  }
  if (topic === undefined) {
    const file = typeof schema === "string" ? schema : schema.path;
    throw new WrongCall(`give a topic after the schema; or, if "${file}" is a ring, put --name or --path before it`);
  }
  const [loaded] = await loadTopics(schema, [topic]);
  return placed(loaded, where);
}

/** The topic at `where`. A ring is at its schema's location unless that gives another. */
export function placed(loaded: LoadedTopic, where: Where): ChosenTopic {
  const { name, transport } = loaded.model;
  if (transport.kind === "adapter") {
    throw new WrongCall(`${name} is an adapter topic, which only an application can open`);
  }
  const allowed: readonly string[] = WHERE_KEYS[transport.kind];
  const misplaced = Object.keys(where).find((key) => !allowed.includes(key));
  if (misplaced) throw new WrongCall(`--${misplaced} does not apply to ${name}, which is a ${transport.kind} topic`);
  if (transport.kind !== "shm_ring" || spellPlace(where) !== undefined) return { ...loaded, where };
  if (transport.location) return { ...loaded, where: { ...where, ...transport.location } };
  throw new WrongCall(`${loaded.schema.path} does not say where ${name}'s ring is; give --name or --path`);
}

export const hasShutdown = ({ transport }: TopicModel): boolean =>
  transport.kind === "shm_ring" && transport.layout.ring.lifecycle?.shutdown !== undefined;

export function checkCanShutDown(model: TopicModel): void {
  if (hasShutdown(model)) return;
  throw new WrongCall(`--shutdown needs a ring whose lifecycle has a shutdown field, and ${model.name} has none`);
}
