import { definitionOf } from "../../generator/model/members.js";
import { aligned, codecIn, type Cuttable, endOf, type RecordShape } from "../internals.js";
import type { Job } from "../job.js";
import type { DecodeOptions } from "../open/decode-options.js";
import { type Input, InputBytes } from "../open/input.js";
import { chunksFrom, type FileType, typeOfFile } from "../open/record-file.js";
import { RunCutter, STEP_BYTES } from "./cut-runs.js";
import type { Source } from "./source.js";
import type { Tables } from "./tables.js";

const READ_BYTES = 2 ** 20;

export async function fromFile(
  input: Input,
  options: DecodeOptions,
  path: readonly string[],
  job: Job,
): Promise<Source> {
  const { offset = 0 } = options;
  const file = await typeOfFile(options);
  const { head, ...records } = elementsOf(file, path) ?? { codec: codecIn(file.type), path };
  const bytes = new InputBytes(input);
  const cutter = new RunCutter(records.codec, { label: bytes.label, offset, head });
  let read = offset;
  return {
    ...records,
    get share() {
      return bytes.size ? Math.min(1, read / bytes.size) : undefined;
    },
    async *fill(tables: Tables) {
      for await (const chunk of chunksFrom(bytes, offset, job.signal, READ_BYTES)) {
        for (let at = 0; at < chunk.length && !job.signal.aborted; at += STEP_BYTES) {
          cutter.feed(chunk.subarray(at, at + STEP_BYTES), tables);
          yield tables;
          if (tables.isDone) return;
        }
        read += chunk.length;
      }
      if (!job.signal.aborted) cutter.feed(undefined, tables);
    },
  };
}

/**
 * A whole file is often one record: a head, and then an array to the end, such as a capture's packets. If the rows lie
 * in that array, its elements are read as records of their own, so that the file need not fit in memory.
 */
function elementsOf({ model, type, generated }: FileType, [name, ...path]: readonly string[]) {
  const field = model.kind === "record" && model.openEnded && !model.byteLength ? model.tail.at(-1) : undefined;
  if (field === undefined || field.name !== name || field.condition || field.type.kind !== "sequence") return undefined;
  const { content, count } = field.type;
  if (count.kind !== "rest" || content.kind !== "array") return undefined;
  const { element } = content;
  const definition = definitionOf(element);
  const isLed = (element.kind === "nested" && element.blockLength) || (element.kind === "choice" && element.tag);
  if (isLed || definition === undefined || definition.kind === "enum") return undefined;
  if (definition.needs.length > 0 || model.outerAlign > 1 || "nullValue" in element) return undefined;

  const record = codecIn(type) as RecordShape;
  const { fields, walk } = record.variable!;
  const cut: Cuttable["cut"] = (data, at, end) => {
    if (end - at < record.size) return endOf(record, data, at, end);
    // Without its elements, the head is a whole record, and can be checked as one.
    const start = aligned(at, walk(data, at, end, fields.length - 1), field.align);
    return endOf(record, data, at, Math.min(start, end));
  };
  const head = model.minSize > 0 ? { name: model.name, cut } : undefined;
  // A head that may be empty cannot be cut out.
  if (!head && fields.length > 1) return undefined;
  return { codec: codecIn(generated[definition.name] as object), path, head };
}
