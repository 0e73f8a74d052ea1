import { loadSchema } from "../../generator/load-schema.js";
import type { Schema, TopicModel } from "../../generator/model/model.js";
import { flatten } from "../../generator/model/scope.js";
import { findDefinition } from "./definitions.js";
import { runGenerated } from "./run-generated.js";

export interface LoadedTopic {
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
  const schema = flatten(typeof source === "string" ? loadSchema(source) : source);
  const models = names.map((name) => findDefinition(schema, name, ["topic"]));
  const generated = await runGenerated({ ...schema, topics: [...new Set(models)].map(copying) });
  const loaded = models.map((model): LoadedTopic => ({ model, topic: generated[model.name], generated }));
  return loaded as { [Index in keyof Names]: LoadedTopic };
}

/** A command may be slower than the producer, and must never pass on a record that was overwritten under it. */
function copying(topic: TopicModel): TopicModel {
  const { transport } = topic;
  if (transport.kind !== "shm_ring" || transport.onOverflow !== "drop") return topic;
  return { ...topic, transport: { ...transport, zeroCopy: false } };
}
