// A file of records that lie back to back.
import { OptionError } from "../../generator/common/failure.js";
import { count } from "../../generator/common/wording.js";
import { findDefinition } from "../../generator/definitions.js";
import { schemaFrom } from "../../generator/load-schema.js";
import type { RecordModel, UnionModel } from "../../generator/model/model.js";
import { LayoutError } from "../../runtime/records/index.js";
import type { DecodeOptions } from "./decode-options.js";
import type { InputBytes } from "./input.js";
import { type Exports, type GeneratedType, runGenerated } from "./run-generated.js";

export interface FileType {
  readonly model: RecordModel | UnionModel;
  readonly type: GeneratedType;
  /** All that was generated with it, by name. */
  readonly generated: Exports;
}

export async function typeOfFile(options: DecodeOptions): Promise<FileType> {
  const name = options.type!;
  const schema = schemaFrom(options.schema!, { assuming: true });
  const model = findDefinition(schema, name, ["record", "union"]);
  if (model.kind === "union" && model.tag.in !== "payload") {
    const cause =
      model.tag.in === "header"
        ? "a ring's record header, which a file lacks; decode one of its cases"
        : "a field of the record that holds it; decode that record";
    throw new LayoutError("UNSUPPORTED", `${name} takes its tag from ${cause}`);
  }
  const generated = await runGenerated(schema);
  return { model, type: generated[name] as GeneratedType, generated };
}

/** A pipe cannot seek, so its first bytes are read and dropped. */
export async function* chunksFrom(
  bytes: InputBytes,
  offset: number,
  signal: AbortSignal,
  highWaterMark?: number,
): AsyncGenerator<Buffer> {
  let position = Math.min(offset, bytes.size ?? 0);
  const options = { ...(position > 0 && { start: position }), ...(highWaterMark && { highWaterMark }) };
  for await (const chunk of bytes.chunks(signal, options)) {
    yield chunk.subarray(Math.max(0, offset - position));
    position += chunk.length;
  }
  if (position >= offset || signal.aborted) return;
  const end = `the end of ${bytes.label}, which has ${count(position, "byte")}`;
  throw new OptionError((option) => `${option("offset")} ${offset} is past ${end}`, "OUT_OF_BOUNDS");
}
