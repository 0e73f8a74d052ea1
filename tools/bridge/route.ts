import { resolve } from "node:path";
import { OptionError } from "../../generator/common/failure.js";
import { canonicalSchema } from "../../generator/model/canonical-schema.js";
import { LayoutError } from "../../runtime/topics/index.js";
import { Carrier } from "../forwarding/carrier.js";
import type { Destination } from "../forwarding/destination.js";
import { droppedHeaderFields } from "../forwarding/headers.js";
import { type AnyReader, refuseDropping, schemaLentBy } from "../internals.js";
import type { Job } from "../job.js";
import { fileAt, type Place } from "../open/address.js";
import { carriedSchemaOf, isLosslessRing, isStream, payloadName } from "../open/load-topic.js";
import type { PlacedTopic } from "../open/place-topic.js";

export interface Route {
  readonly source: PlacedTopic;
  readonly target: PlacedTopic;
  readonly from?: "earliest" | "latest" | bigint | undefined;
  readonly consumer?: string | undefined;
  readonly position?: string | undefined;
  readonly dropHeaders?: boolean | undefined;
}

/** What a running bridge works with. */
export interface Crossing {
  readonly route: Route;
  readonly destination: Destination;
  readonly job: Job;
}

export function checkRoute({ source, target, from: start, consumer, position, dropHeaders }: Route): void {
  const [from, to] = [source.model, target.model];
  if (canonicalSchema(from.payload) !== canonicalSchema(to.payload)) {
    const other = `${payloadName(from) === payloadName(to) ? "another " : ""}${payloadName(to)}`;
    const found = `${from.name} carries ${payloadName(from)} and ${to.name} carries ${other}`;
    throw new LayoutError("LAYOUT_MISMATCH", `a bridge needs the same payload at both ends, but ${found}`);
  }
  const address = spellAddress(source);
  if (address !== undefined && address === spellAddress(target)) {
    const message = `${from.name} and ${to.name} are both at ${address}, so every record would go round for ever`;
    throw new LayoutError("INVALID_ARGUMENT", message);
  }
  const dropped = droppedHeaderFields(from, to).join(", ");
  if (dropped && !dropHeaders) {
    throw new OptionError(
      (option) =>
        `${to.name} has no place for ${dropped} of ${from.name}'s record header; to do without, give ${option("dropHeaders")}`,
    );
  }
  const refuse = (name: string, cause: string): never => {
    throw new OptionError((option) => `${option(name)} ${cause}`);
  };
  const lacksStream = `needs a topic with a stream, and ${from.name} has none`;
  if (typeof start === "bigint" && !isStream(from)) refuse("from", `${start} ${lacksStream}`);
  if (position !== undefined && !isStream(from)) refuse("position", lacksStream);
  if (consumer !== undefined && !isLosslessRing(from))
    refuse("consumer", `needs a lossless ring, and ${from.name} is not one`);
  if (start === "latest" && isLosslessRing(from)) {
    refuse("from", `latest would discard what is waiting in ${from.name}, which is a lossless ring`);
  }
}

/** It is the same for two topics only if they are in one place. */
function spellAddress({ model: { transport }, where }: PlacedTopic): string | undefined {
  if (transport.kind === "nats") {
    return `${transport.subject} on ${String(where.servers ?? transport.servers ?? "the default server")}`;
  }
  if (transport.kind === "aeron") {
    const { channel = transport.channel, stream = transport.stream, dir = process.env["AERON_DIR"] } = where;
    // A channel's other parameters only tune it.
    const socket = /[?|]control=([^|]+)/.exec(channel) ?? /[?|]endpoint=([^|]+)/.exec(channel);
    return `stream ${stream} of ${socket?.[1] ?? (dir ? `the driver in ${resolve(dir)}` : "the default driver")}`;
  }
  const file = fileAt({ ...(transport.kind === "unix" && { path: transport.path }), ...where } satisfies Place);
  return file && (where.offset ? `${file}, offset ${where.offset}` : file);
}

/** A ring may be replaced by one with more fields. The carrier stops before its first record, which stays there. */
export function carrierFor({ route: { source }, destination }: Crossing, reader: AnyReader): Carrier {
  const ours = carriedSchemaOf(source.model);
  let checked = ours;
  const check = (): void => {
    const theirs = schemaLentBy(reader);
    if (ours !== undefined && theirs !== checked) refuseDropping(source.model.name, ours, "the ring", theirs!);
    checked = theirs;
  };
  return new Carrier({ reader, source, lentAs: source, check }, destination);
}
