import { resolve } from "node:path";
import type { TopicModel } from "../../generator/model/model.js";
import type { Destination } from "../forwarding/destination.js";
import type { ChosenTopic } from "../open/choose-topic.js";
import { Failure, WrongCall } from "../../cli/support/failure.js";
import { isLosslessRing, type LoadedTopic, payloadName } from "../open/load-topic.js";
import type { Status } from "../../cli/support/status.js";

export interface BridgeOptions {
  readonly from?: "earliest" | "latest" | bigint;
  readonly fromName?: string;
  readonly fromPath?: string;
  readonly toName?: string;
  readonly toPath?: string;
  readonly servers?: string;
  readonly consumer?: string;
  readonly quiet?: boolean;
}

export interface Route {
  readonly source: ChosenTopic;
  readonly target: ChosenTopic;
  readonly start: BridgeOptions["from"];
  /** Which of the source ring's consumers the bridge is. */
  readonly consumer: string | undefined;
}

/** What a running bridge works with. */
export interface Crossing {
  readonly route: Route;
  readonly destination: Destination;
  readonly status: Status;
  /** To be called with the source's reader once it has been read. */
  readonly noteSchema: (reader: object) => void;
  /** Aborts when the user stops the bridge. */
  readonly signal: AbortSignal;
}

export function routeOf(source: LoadedTopic, target: LoadedTopic, options: BridgeOptions): Route {
  const end = (loaded: LoadedTopic, name: string | undefined, path: string | undefined): ChosenTopic => {
    const servers = loaded.model.transport.kind === "nats" ? options.servers : undefined;
    const given = Object.entries({ name, path, servers }).filter(([, value]) => value !== undefined);
    return { ...loaded, where: Object.fromEntries(given) };
  };
  return {
    source: end(source, options.fromName, options.fromPath),
    target: end(target, options.toName, options.toPath),
    start: options.from,
    consumer: options.consumer,
  };
}

export const isStream = ({ transport }: TopicModel): boolean =>
  transport.kind === "nats" && transport.stream !== undefined;

export function checkRoute({ source, target, start, consumer }: Route): void {
  checkEnd(source, "--from");
  checkEnd(target, "--to");
  const [from, to] = [source.model, target.model];
  if (payloadName(from) !== payloadName(to)) {
    throw new Failure(
      `a bridge needs the same payload at both ends, but ${from.name} carries ${payloadName(from)} ` +
        `and ${to.name} carries ${payloadName(to)}`,
    );
  }
  const address = addressOf(source);
  if (address !== undefined && address === addressOf(target)) {
    throw new Failure(`${from.name} and ${to.name} are both at ${address}, so every record would go round for ever`);
  }
  if (typeof start === "bigint" && !isStream(from)) {
    throw new WrongCall(`--from ${start} needs a topic with a stream, and ${from.name} has none`);
  }
  if (consumer !== undefined && !isLosslessRing(from)) {
    throw new WrongCall(`--consumer needs a lossless ring, and ${from.name} is not one`);
  }
  if (start === "latest" && isLosslessRing(from)) {
    throw new WrongCall(`--from latest would discard what is waiting in ${from.name}, which is a lossless ring`);
  }
}

function checkEnd({ model: { name, transport }, where }: ChosenTopic, flag: string): void {
  if (transport.kind === "adapter") {
    throw new Failure(`${name} is an adapter topic, which only the application that has the adapter can open`);
  }
  if (where.name !== undefined && where.path !== undefined) {
    throw new WrongCall(`give ${flag}-name or ${flag}-path, not both`);
  }
  if (where.name !== undefined && transport.kind !== "shm_ring") {
    throw new WrongCall(`${flag}-name needs a ring, and ${name} is a ${transport.kind} topic`);
  }
  if (where.path !== undefined && transport.kind === "nats") {
    throw new WrongCall(`${flag}-path needs a ring or a socket, and ${name} is a nats topic`);
  }
}

function addressOf({ model: { transport }, where }: ChosenTopic): string | undefined {
  if (transport.kind === "nats") {
    return `${transport.subject} on ${where.servers ?? transport.servers?.join(",") ?? "the default server"}`;
  }
  const inSchema = transport.kind === "shm_ring" ? transport.location : transport;
  const { name, path }: ChosenTopic["where"] =
    Object.keys(where).length > 0 ? where : { ...(inSchema as ChosenTopic["where"]) };
  return name === undefined ? path && resolve(path) : resolve("/dev/shm", `./${name}`);
}
