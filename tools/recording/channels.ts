// What a recording says of its messages, as docs/recording.md specifies. Files that users keep depend on all of it.
import type { Channel, Schema as McapSchema } from "@mcap/core";
import { findDefinition } from "../../generator/definitions.js";
import { type Excerpt, excerptOf } from "../../generator/excerpt.js";
import { parseSchema } from "../../generator/load-schema.js";
import { canonicalSchema } from "../../generator/model/canonical-schema.js";
import type { Schema, TopicModel } from "../../generator/model/model.js";
import type { Loss, Sizes } from "../../runtime/topics/index.js";
import { type LoadedTopic, loadTopic, payloadName, recordHeaderOf } from "../open/load-topic.js";
import { RUN_ENCODING } from "./runs.js";

export type ChannelSpec = [Omit<Channel, "id" | "schemaId">, Omit<McapSchema, "id">];

/** Where a ring was, and how large. */
export interface Origin extends Sizes {
  readonly name?: string | undefined;
}

/** A topic as it was recorded. */
export interface RecordedTopic extends LoadedTopic {
  readonly origin: Origin;
}

const SCHEMA_ENCODING = "layoutgen.schema.v1";
const LOSS_TOPIC = "layoutgen.losses";
const IMPORT_PREFIX = "import.";
const SIZE_KEYS = { bufferSize: "buffer_size", slotCount: "slot_count", slotSize: "slot_size" } as const;

export function runChannel(schema: Schema, model: TopicModel, origin: Origin): ChannelSpec {
  const header = recordHeaderOf(model);
  const excerpt = excerptOf(schema, model);
  // A recording that could not be read again must not be begun.
  parseExcerpt(excerpt);
  const metadata = Object.entries({
    header_size: header?.size ?? 0,
    header_schema: header && canonicalSchema(header),
    topic: model.name,
    source: excerpt.source,
    ...Object.fromEntries([...excerpt.modules].map(([name, text]) => [IMPORT_PREFIX + name, text])),
    name: origin.name,
    ...Object.fromEntries(Object.entries(SIZE_KEYS).map(([size, key]) => [key, origin[size as keyof Sizes]])),
  }).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)] as const]));
  return [
    { topic: origin.name ?? model.name, messageEncoding: RUN_ENCODING, metadata: new Map(metadata) },
    { name: payloadName(model), encoding: SCHEMA_ENCODING, data: Buffer.from(canonicalSchema(model.payload)) },
  ];
}

/** Anyone may have written it. It passes a file's checks, and can import nothing from the disk. */
const parseExcerpt = ({ source, modules }: Excerpt): Schema => parseSchema(source, "the recorded schema", { modules });

export async function loadRecordedTopic({ metadata }: Channel): Promise<RecordedTopic> {
  const [source, topic] = [metadata.get("source"), metadata.get("topic")];
  if (source === undefined || topic === undefined) throw new Error("a channel lacks its source or its topic");
  const imports = [...metadata].filter(([key]) => key.startsWith(IMPORT_PREFIX));
  const modules = new Map(imports.map(([key, text]) => [key.slice(IMPORT_PREFIX.length), text]));
  const schema = parseExcerpt({ source, modules });
  const loaded = await loadTopic(schema, findDefinition(schema, topic, ["topic"]));
  const sizes = Object.entries(SIZE_KEYS).filter(([, key]) => metadata.has(key));
  const origin = Object.fromEntries(sizes.map(([size, key]) => [size, Number(metadata.get(key))]));
  return { ...loaded, origin: { ...origin, name: metadata.get("name") } };
}

const lossSchema = {
  type: "object",
  properties: { reason: { type: "string" }, lost: { type: "integer" }, unit: { type: "string" } },
  required: ["reason", "lost", "unit"],
};

export const lossChannel: ChannelSpec = [
  { topic: LOSS_TOPIC, messageEncoding: "json", metadata: new Map() },
  { name: "layoutgen.Loss", encoding: "jsonschema", data: Buffer.from(JSON.stringify(lossSchema)) },
];

export const isLossChannel = ({ topic }: Channel): boolean => topic === LOSS_TOPIC;

export const encodeLoss = ({ reason, lost, unit }: Loss): Uint8Array =>
  Buffer.from(JSON.stringify({ reason, lost, unit }));

export function decodeLoss(message: Uint8Array): Loss {
  const loss = JSON.parse(Buffer.from(message).toString()) as Partial<Loss> | null;
  if (typeof loss?.reason === "string" && typeof loss.lost === "number" && typeof loss.unit === "string") {
    return loss as Loss;
  }
  throw new Error("a loss lacks its reason, its amount or its unit");
}
