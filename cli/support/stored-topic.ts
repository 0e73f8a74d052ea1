import { createHash } from "node:crypto";
import { parseSchema } from "../../generator/load-schema.js";
import { Failure } from "./failure.js";
import { type LoadedTopic, loadTopics } from "./load-topic.js";

/** A topic for a ring in layoutgen's own format, made from the schema that the ring carries. */
export async function loadStoredTopic(where: { name?: string; path?: string }): Promise<LoadedTopic> {
  const { readStoredRing } = await import("../../runtime/rings/open/stored-schema.js");
  const { schema: text, overwriting } = readStoredRing(where);
  const label = `the schema in ${where.name ?? where.path}`;

  // Anyone may have written the text. It passes a file's checks and limits before anything else looks at it.
  parseSchema(text, label, { allowImports: false });
  const payload = payloadOf(text);
  if (payload === undefined) throw new Failure(`${label} is not JSON with an "x-payload" that names the payload`);

  // A name made from the text's hash cannot be one that the text defines.
  const name = text.includes('"Ring') ? `Ring${createHash("sha256").update(text).digest("hex").slice(0, 12)}` : "Ring";
  const topics = { [name]: { payload, shm_ring: { on_overflow: overwriting ? "drop" : "block" } } };
  // Spliced in as text, because JSON.parse would round the schema's 64-bit constants.
  const extended = `${text.slice(0, text.lastIndexOf("}"))},"topics":${JSON.stringify(topics)}}`;
  const [topic] = await loadTopics(parseSchema(extended, label, { allowImports: false }), [name]);
  return topic;
}

function payloadOf(text: string): string | undefined {
  try {
    const payload = (JSON.parse(text) as Record<string, unknown>)["x-payload"];
    return typeof payload === "string" ? payload : undefined;
  } catch {
    return undefined;
  }
}
