// Commands that read or write records run the code that users would generate, so there is only one decoder.
import type { Schema } from "../../generator/model/model.js";
import type { BytesView } from "../../runtime/records/index.js";

/** What the commands use of a record's or union's generated constant. */
export interface GeneratedType {
  view(bytes: Uint8Array, offset: number): { readonly $type?: string };
  bytesOf(view: unknown): BytesView;
  toJSON(view: unknown): object;
  fromJSON(json: unknown): object;
}

/** The exports generated from the schema and all that it imports. */
export async function runGenerated(schema: Schema): Promise<Readonly<Record<string, unknown>>> {
  const { toExecutable } = await import("../../generator/emit/ts/executable.js");
  const code = Buffer.from(toExecutable(schema)).toString("base64");
  return (await import(`data:text/javascript;base64,${code}`)) as Record<string, unknown>;
}
