import { loadSchema } from "../../generator/load-schema.js";
import type { RecordModel, Schema, TopicModel } from "../../generator/model/model.js";
import { flatten } from "../../generator/model/scope.js";
import type { TopicTypes } from "../../runtime/topics/index.js";
import type { HeaderRecord, TopicSpec } from "../../runtime/topics/payload.js";
import { findDefinition } from "../../generator/definitions.js";
import { runGenerated } from "./run-generated.js";

export interface LoadedTopic {
  readonly schema: Schema;
  readonly model: TopicModel;
  /** The topic's generated constant. `model.transport.kind` says which kind of topic it is. */
  readonly topic: unknown;
  /** Everything else that was generated with it, by name. */
  readonly generated: Readonly<Record<string, unknown>>;
}

/** Generates and runs the code for some topics of a schema, which is given as its path or already loaded. */
export async function loadTopics<const Names extends readonly string[]>(
  source: string | Schema,
  names: Names,
): Promise<{ [Index in keyof Names]: LoadedTopic }> {
  const schema = typeof source === "string" ? loadSchema(source) : source;
  const models = names.map((name) => findDefinition(schema, name, ["topic"]));
  const generated = await runGenerated({ ...flatten(schema), topics: [...new Set(models)].map(copying) });
  const loaded = models.map((model): LoadedTopic => ({ schema, model, topic: generated[model.name], generated }));
  return loaded as { [Index in keyof Names]: LoadedTopic };
}

/** A command may be slower than the producer, and must never pass on a record that was overwritten under it. */
function copying(topic: TopicModel): TopicModel {
  const { transport } = topic;
  if (transport.kind !== "shm_ring" || transport.onOverflow !== "drop") return topic;
  return { ...topic, transport: { ...transport, zeroCopy: false } };
}

/** What the generated code gave the runtime. */
export function specOf({ topic }: LoadedTopic): TopicSpec<TopicTypes> & { readonly recordHeader?: HeaderRecord } {
  return (topic as { spec: TopicSpec<TopicTypes> }).spec;
}

export const payloadName = ({ payload }: TopicModel): string => (payload.kind === "bytes" ? "bytes" : payload.name);

export const recordHeaderOf = ({ transport }: TopicModel): RecordModel | undefined =>
  transport.kind === "shm_ring" ? transport.layout.recordHeader : undefined;

export const isLosslessRing = ({ transport }: TopicModel): boolean =>
  transport.kind === "shm_ring" && transport.onOverflow !== "drop";

export const isOwnRing = ({ transport }: TopicModel): boolean =>
  transport.kind === "shm_ring" && transport.layout.ring.ownFormat !== undefined;
