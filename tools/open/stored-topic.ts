// Schemas for rings and tables in layoutgen's own formats, made from the one that they carry.
import { createHash } from "node:crypto";
import { parseSchema } from "../../generator/load-schema.js";
import type { Schema } from "../../generator/model/model.js";
import type { Where } from "../../runtime/topics/index.js";
import { Failure } from "../../cli/support/failure.js";
import { type LoadedTopic, loadTopics } from "./load-topic.js";

export interface StoredRing {
  /** The payload's canonical schema. */
  readonly schema: string;
  readonly overwriting?: boolean;
  readonly consumers?: readonly string[] | undefined;
  readonly producers?: "many" | undefined;
}

export async function readStored(where: Where): Promise<StoredRing> {
  const { readStoredRing } = await import("../../runtime/rings/open/stored-schema.js");
  return readStoredRing(where);
}

export async function loadStoredTopic(where: Where): Promise<LoadedTopic> {
  return loadOwnTopic(await readStored(where), `the schema in ${where.name ?? where.path ?? "the ring"}`);
}

export async function loadOwnTopic(ring: StoredRing, label: string): Promise<LoadedTopic> {
  const schema = schemaWithTopic(ring, label);
  const [topic] = await loadTopics(schema, [schema.topics[0]!.name]);
  return topic;
}

/** A schema whose one topic is such a ring. Messages call it `label`. */
export function schemaWithTopic({ schema, overwriting, consumers, producers }: StoredRing, label: string): Schema {
  const ring = { on_overflow: overwriting ? "drop" : "block", consumers, producers };
  return extended(schema, label, "topics", "Ring", (payload) => ({ payload, shm_ring: ring }));
}

/** A schema whose one region is such a table. */
export const schemaWithTable = (schema: string, label: string): Schema =>
  extended(schema, label, "regions", "Table", (record) => ({ record, count: "rest", seqlock: true }));

function extended(
  text: string,
  label: string,
  section: string,
  stem: string,
  define: (payload: string) => object,
): Schema {
  // Anyone may have written the text. It passes a file's checks and limits before anything else looks at it.
  parseSchema(text, label, { allowImports: false });
  const payload = payloadOf(text);
  if (payload === undefined) throw new Failure(`${label} is not JSON with an "x-payload" that names the payload`);

  // A name made from the text's hash cannot be one that the text defines.
  const name = text.includes(`"${stem}`) ? stem + createHash("sha256").update(text).digest("hex").slice(0, 12) : stem;
  // Spliced in as text, because JSON.parse would round the schema's 64-bit constants.
  const addition = `"${section}":${JSON.stringify({ [name]: define(payload) })}`;
  return parseSchema(`${text.slice(0, text.lastIndexOf("}"))},${addition}}`, label, { allowImports: false });
}

function payloadOf(text: string): string | undefined {
  try {
    const payload = (JSON.parse(text) as Record<string, unknown>)["x-payload"];
    return typeof payload === "string" ? payload : undefined;
  } catch {
    return undefined;
  }
}
