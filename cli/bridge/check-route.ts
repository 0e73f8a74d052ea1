import { resolve } from "node:path";
import type { TopicModel } from "../../generator/model/model.js";
import { Failure, WrongCall } from "../support/failure.js";
import { type End, isLosslessRing, isStream, type Route } from "./route.js";

const payloadName = ({ payload }: TopicModel): string => (payload.kind === "bytes" ? "bytes" : payload.name);

export function checkRoute({ source, target, start }: Route): void {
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
  if (start === "latest" && isLosslessRing(from)) {
    throw new WrongCall(`--from latest would discard what is waiting in ${from.name}, which is a lossless ring`);
  }
}

function checkEnd({ model: { name, transport }, where }: End, flag: string): void {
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

function addressOf({ model: { transport }, where }: End): string | undefined {
  if (transport.kind === "nats") {
    return `${transport.subject} on ${where.servers ?? transport.servers?.join(",") ?? "the default server"}`;
  }
  const inSchema = transport.kind === "shm_ring" ? transport.location : transport;
  const { name, path }: End["where"] = Object.keys(where).length > 0 ? where : { ...(inSchema as End["where"]) };
  return name === undefined ? path && resolve(path) : resolve("/dev/shm", `./${name}`);
}
