// Schemas for rings and tables in layoutgen's own formats, made from the one that they carry.
import { createHash } from "node:crypto";
import { parseSchema } from "../../generator/load-schema.js";
import type { Schema } from "../../generator/model/model.js";
import { compareSchemas } from "../../runtime/evolution/compare.js";
import { LayoutError } from "../../runtime/topics/index.js";
import { readStoredRing, type StoredRing } from "../internals.js";
import { type Place, spellPlace } from "./address.js";
import { type LoadedTopic, loadTopic } from "./load-topic.js";

const STORED = { allowImports: false, stored: true };

type OwnRing = Partial<StoredRing> & Pick<StoredRing, "schema">;

/** Who will read a ring from its earliest record: a named consumer, or without a name, any. */
export interface Reading {
  readonly consumer?: string | undefined;
}

/**
 * Records may still wait in a ring that was replaced. A stored schema has no defaults with which to read older ones, so
 * a reader gets the schema that asks for the fewest fields.
 */
function ringFor(place: Place, reading: Reading | undefined): StoredRing {
  const present = readStoredRing(place);
  if (!reading) return present;
  const consumers = reading.consumer === undefined ? (present.consumers ?? [""]) : [reading.consumer];
  const schema = consumers
    .map((consumer) => readStoredRing(place, consumer).schema)
    .reduce((least, other) => (compareSchemas(least, other).lacking.length > 0 ? other : least), present.schema);
  return { ...present, schema };
}

export async function loadStoredTopic(place: Place, reading?: Reading): Promise<LoadedTopic> {
  return loadOwnTopic(ringFor(place, reading), `the schema in ${spellPlace(place)}`);
}

export function loadOwnTopic(ring: OwnRing, label: string): Promise<LoadedTopic> {
  const schema = schemaWithTopic(ring, label);
  return loadTopic(schema, schema.topics[0]!);
}

/** A schema whose one topic is such a ring. Messages call it `label`. */
export function schemaWithTopic({ schema, overwriting, consumers, producers }: OwnRing, label: string): Schema {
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
  parseSchema(text, label, STORED);
  const payload = payloadOf(text);
  if (payload === undefined)
    throw new LayoutError("LAYOUT_MISMATCH", `${label} is not JSON with an "x-payload" that names the payload`);

  // A name made from the text's hash cannot be one that the text defines.
  const name = text.includes(`"${stem}`) ? stem + createHash("sha256").update(text).digest("hex").slice(0, 12) : stem;
  // Spliced in as text, because JSON.parse would round the schema's 64-bit constants.
  const addition = `"${section}":${JSON.stringify({ [name]: define(payload) })}`;
  return parseSchema(`${text.slice(0, text.lastIndexOf("}"))},${addition}}`, label, STORED);
}

function payloadOf(text: string): string | undefined {
  try {
    const payload = (JSON.parse(text) as Record<string, unknown>)["x-payload"];
    return typeof payload === "string" ? payload : undefined;
  } catch {
    return undefined;
  }
}
