// A recording's channels, as docs/recording.md specifies them. Files that users keep depend on all of it.
import type { Channel, Schema as McapSchema } from "@mcap/core";
import { findDefinition } from "../../generator/definitions.js";
import { type Excerpt, excerptOf } from "../../generator/excerpt.js";
import { parseSchema } from "../../generator/load-schema.js";
import { canonicalSchema } from "../../generator/model/canonical-schema.js";
import type { Schema, TopicModel } from "../../generator/model/model.js";
import * as format from "../../runtime/journal/format.js";
import type { Sizes } from "../../runtime/topics/index.js";
import { type LoadedTopic, loadTopic, payloadName, recordHeaderOf } from "../open/load-topic.js";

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
const IMPORT_PREFIX = "import.";
const SIZE_KEYS = { bufferSize: "buffer_size", slotCount: "slot_count", slotSize: "slot_size" } as const;

export function runChannel(
  schema: Schema,
  model: TopicModel,
  origin: Origin,
  numbering: format.Numbering,
): ChannelSpec {
  const header = recordHeaderOf(model);
  const excerpt = excerptOf(schema, model);
  // A recording that could not be read again must not be begun.
  parseExcerpt(excerpt);
  const metadata = format.toMetadata({
    header_size: header?.size ?? 0,
    header_schema: header && canonicalSchema(header),
    ...format.encodeNumbering(numbering),
    topic: model.name,
    source: excerpt.source,
    ...Object.fromEntries([...excerpt.modules].map(([name, text]) => [IMPORT_PREFIX + name, text])),
    name: origin.name,
    ...Object.fromEntries(Object.entries(SIZE_KEYS).map(([size, key]) => [key, origin[size as keyof Sizes]])),
  });
  return [
    { topic: origin.name ?? model.name, messageEncoding: format.RUN_ENCODING, metadata },
    { name: payloadName(model), encoding: SCHEMA_ENCODING, data: Buffer.from(canonicalSchema(model.payload)) },
  ];
}

/** Anyone may have written it. It passes a file's checks, and can import nothing from the disk. */
const parseExcerpt = ({ source, modules }: Excerpt): Schema => parseSchema(source, "the recorded schema", { modules });

export async function loadRecordedTopic(metadata: format.Metadata): Promise<RecordedTopic> {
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

function jsonChannel(
  topic: string,
  name: string,
  properties: object,
  required: string[],
  metadata = new Map<string, string>(),
): ChannelSpec {
  const types = Object.entries(properties).map(([key, type]) => [key, { type }] as const);
  const schema = { type: "object", properties: Object.fromEntries(types), required };
  return [
    { topic, messageEncoding: "json", metadata },
    { name, encoding: "jsonschema", data: Buffer.from(JSON.stringify(schema)) },
  ];
}

export const lossChannel: ChannelSpec = jsonChannel(
  format.LOSS_TOPIC,
  "layoutgen.Loss",
  { reason: "string", lost: "integer", unit: "string" },
  ["reason", "lost", "unit"],
);

export const markChannel = (membership: format.Membership | undefined): ChannelSpec =>
  jsonChannel(
    format.MARK_TOPIC,
    "layoutgen.Mark",
    { position: "string", ring: "string", end: "string" },
    ["position"],
    membership && format.toMetadata(format.encodeMembership(membership)),
  );
