import type { RecordModel, Schema, TopicModel } from "../../generator/model/model.js";
import { type Exports, type GeneratedType, runGenerated } from "./run-generated.js";

export interface LoadedTopic {
  readonly schema: Schema;
  readonly model: TopicModel;
  /** The topic's generated constant. `model.transport.kind` says which kind of topic it is. */
  readonly topic: unknown;
  /** Everything else that was generated with it, by name. */
  readonly generated: Exports;
}

export async function loadTopic(schema: Schema, model: TopicModel): Promise<LoadedTopic> {
  const generated = await runGenerated(schema, model);
  return { schema, model, topic: generated[model.name], generated };
}

/** Absent for a `bytes` payload. */
export const payloadTypeOf = ({ model: { payload }, generated }: LoadedTopic): GeneratedType | undefined =>
  payload.kind === "bytes" ? undefined : (generated[payload.name] as GeneratedType);

export function headerTypeOf({ model, generated }: LoadedTopic): GeneratedType | undefined {
  const header = recordHeaderOf(model);
  return header && (generated[header.name] as GeneratedType);
}

export const payloadName = ({ payload }: TopicModel): string => (payload.kind === "bytes" ? "bytes" : payload.name);

export const recordHeaderOf = ({ transport }: TopicModel): RecordModel | undefined =>
  transport.kind === "shm_ring" ? transport.layout.recordHeader : undefined;

/** What its ring's layout lists as neither observed nor stated. */
export const assumptionsOf = ({ transport }: TopicModel): readonly string[] | undefined =>
  transport.kind === "shm_ring" ? transport.layout.assumed : undefined;

export const isLosslessRing = ({ transport }: TopicModel): boolean =>
  transport.kind === "shm_ring" && transport.onOverflow !== "drop";

/** The schema that it carries, if it is a ring in layoutgen's own format. */
export const carriedSchemaOf = ({ transport }: TopicModel): string | undefined =>
  transport.kind === "shm_ring" ? transport.schema : undefined;

export const isOwnRing = (model: TopicModel): boolean => carriedSchemaOf(model) !== undefined;

export const isStream = ({ transport }: TopicModel): boolean =>
  transport.kind === "nats" && transport.stream !== undefined;

export const hasShutdown = ({ transport }: TopicModel): boolean =>
  transport.kind === "shm_ring" && transport.layout.ring.lifecycle?.shutdown !== undefined;
