// Tools that read or write records run the code that users would generate, so there is only one decoder.
import type { RegionModel, Schema, TopicModel } from "../../generator/model/model.js";
import { flatten, withImports } from "../../generator/model/scope.js";
import type { BytesView } from "../../runtime/records/index.js";
import { cachedCode } from "./code-cache.js";

/** What the tools use of a record's or union's generated constant. */
export interface GeneratedType {
  view(bytes: Uint8Array, offset?: number): unknown;
  bytesOf(view: unknown): BytesView;
  toObject(view: unknown): Record<string, unknown>;
  toJSON(view: unknown): object;
  fromJSON(json: unknown): object;
  $inputOf(json: unknown): unknown;
}

export type Exports = Readonly<Record<string, unknown>>;

/** A tool may be slower than the producer, and must never pass on a record that was overwritten under it. */
function copying(topic: TopicModel): TopicModel {
  const { transport } = topic;
  if (transport.kind !== "shm_ring" || transport.onOverflow !== "drop") return topic;
  return { ...topic, transport: { ...transport, zeroCopy: false } };
}

/** The exports generated from the types of a schema and its imports, and from one of its topics or regions. */
export async function runGenerated(schema: Schema, chosen?: TopicModel | RegionModel): Promise<Exports> {
  const code = await cachedCode([chosen?.name ?? "", ...withImports(schema).map(({ text }) => text!)], async () => {
    const { toExecutable } = await import("../../generator/emit/ts/executable.js");
    const topics = chosen?.kind === "topic" ? [copying(chosen)] : [];
    return toExecutable({ ...flatten(schema), topics, regions: chosen?.kind === "region" ? [chosen] : [] });
  });
  return (await import(`data:text/javascript;base64,${Buffer.from(code).toString("base64")}`)) as Exports;
}
