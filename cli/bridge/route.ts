import type { RecordModel, TopicModel } from "../../generator/model/model.js";
import type { LoadedTopic } from "../support/load-topic.js";

export interface BridgeOptions {
  readonly from?: "earliest" | "latest" | bigint;
  readonly fromName?: string;
  readonly fromPath?: string;
  readonly toName?: string;
  readonly toPath?: string;
  readonly servers?: string;
  readonly quiet?: boolean;
}

export interface End extends LoadedTopic {
  /** The open options that say where the topic is. */
  readonly where: { readonly name?: string; readonly path?: string; readonly servers?: string };
}

export interface Route {
  readonly source: End;
  readonly target: End;
  readonly start: BridgeOptions["from"];
}

export function routeOf(source: LoadedTopic, target: LoadedTopic, options: BridgeOptions): Route {
  const end = (loaded: LoadedTopic, name: string | undefined, path: string | undefined): End => {
    const servers = loaded.model.transport.kind === "nats" ? options.servers : undefined;
    const given = Object.entries({ name, path, servers }).filter(([, value]) => value !== undefined);
    return { ...loaded, where: Object.fromEntries(given) };
  };
  return {
    source: end(source, options.fromName, options.fromPath),
    target: end(target, options.toName, options.toPath),
    start: options.from,
  };
}

export const isStream = ({ transport }: TopicModel): boolean =>
  transport.kind === "nats" && transport.stream !== undefined;

export const isLosslessRing = ({ transport }: TopicModel): boolean =>
  transport.kind === "shm_ring" && transport.onOverflow !== "drop";

export const recordHeaderOf = ({ transport }: TopicModel): RecordModel | undefined =>
  transport.kind === "shm_ring" ? transport.layout.recordHeader : undefined;
