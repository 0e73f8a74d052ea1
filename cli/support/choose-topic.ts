import { type Command, Option } from "commander";
import { WrongCall } from "./failure.js";
import { type LoadedTopic, loadTopics } from "./load-topic.js";
import { loadStoredTopic } from "./stored-topic.js";
import { wholeNumber } from "./whole-number.js";

/** Where a ring is, overriding its schema. The names are those of the open options. */
export interface Where {
  readonly name?: string;
  readonly path?: string;
  readonly offset?: number;
  readonly length?: number;
}

export interface ChosenTopic extends LoadedTopic {
  readonly where: Where;
}

/** The arguments and options by which `tail`, `inspect` and `publish` are told their topic. */
export function addTopicChoice(command: Command): Command {
  return command
    .argument("[schema]", "a schema file; a ring in layoutgen's own format needs only --name or --path")
    .argument("[topic]", "a topic of that schema")
    .addOption(new Option("--name <name>", "the ring's shared-memory name, such as /ticks").conflicts("path"))
    .option("--path <path>", "the ring's file or folder, or the socket of a unix topic")
    .option("--offset <bytes>", "where the ring starts inside a larger file", wholeNumber)
    .option("--length <bytes>", "how much of that file is the ring", wholeNumber);
}

export async function chooseTopic(
  schema: string | undefined,
  topic: string | undefined,
  options: Where,
): Promise<ChosenTopic> {
  const keys = (["name", "path", "offset", "length"] as const).filter((key) => options[key] !== undefined);
  const where: Where = Object.fromEntries(keys.map((key) => [key, options[key]]));
  if (schema === undefined) {
    if (where.name === undefined && where.path === undefined) {
      throw new WrongCall("give a schema and a topic, or the --name or --path of a ring in layoutgen's own format");
    }
    return { ...(await loadStoredTopic(where)), where };
  }
  if (topic === undefined) {
    throw new WrongCall(`give a topic after the schema; or, if "${schema}" is a ring, put --name or --path before it`);
  }

  const [loaded] = await loadTopics(schema, [topic]);
  const { transport } = loaded.model;
  if (transport.kind === "adapter") {
    throw new WrongCall(`${topic} is an adapter topic, which only an application can open`);
  }
  const misplaced = keys.find((key) => transport.kind === "nats" || (transport.kind === "unix" && key !== "path"));
  if (misplaced) throw new WrongCall(`--${misplaced} does not apply to ${topic}, which is a ${transport.kind} topic`);
  if (transport.kind === "shm_ring" && (transport.location ?? where.name ?? where.path) === undefined) {
    throw new WrongCall(`${schema} does not say where ${topic}'s ring is; give --name or --path`);
  }
  return { ...loaded, where };
}
