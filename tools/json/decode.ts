import { causeOf, OptionError, reworded } from "../../generator/common/failure.js";
import { count } from "../../generator/common/wording.js";
import { findDefinition } from "../../generator/definitions.js";
import { schemaFrom, type SchemaSource } from "../../generator/load-schema.js";
import { LayoutError } from "../../runtime/records/index.js";
import { cutterOf } from "../internals.js";
import { checkCount, Job, type JobOptions } from "../job.js";
import { type Input, InputBytes } from "../open/input.js";
import { type GeneratedType, runGenerated } from "../open/run-generated.js";
import type { Feed } from "../recording/playback.js";
import { checkRange, type Range } from "../recording/range.js";
import { inSteps, JSON_STEP, JsonCodec } from "./json-codec.js";

export interface DecodeOptions extends JobOptions, Range {
  /** With `type`, for a file of back-to-back records. Without them, the input is a recording. */
  readonly schema?: SchemaSource | undefined;
  /** A record or union of that schema. */
  readonly type?: string | undefined;
  /** Where the first of those records starts. */
  readonly offset?: number | undefined;
  /** Stop after this many records. */
  readonly limit?: number | undefined;
  /** Add each recorded header as `$header`. */
  readonly headers?: boolean | undefined;
  /** Add each recorded record's `$position`, and the `$time` at which it was recorded. */
  readonly positions?: boolean | undefined;
}

/** Gives the records of a recording or a file as JSON values, some at a time. Those before a fault come first. */
export async function* decode(input: Input, options: DecodeOptions = {}): AsyncGenerator<unknown[], void> {
  const job = new Job("decode", options, ["schema", "type", "offset", "limit", "headers", "positions", "from", "to"]);
  try {
    for (const key of ["offset", "limit"] as const) checkCount(key, options[key]);
    const isRecording = options.schema === undefined && options.type === undefined;
    if ((yield* (isRecording ? decodeRecording : decodeFile)(input, options, job)) && job.signal.aborted) {
      throw job.interruption();
    }
  } finally {
    job.end();
  }
}

/** Gives whether it would have taken more records. */
type Decoder = AsyncGenerator<unknown[], boolean>;

async function* decodeRecording(input: Input, options: DecodeOptions, job: Job): Decoder {
  const { offset, limit = Infinity, headers, positions } = options;
  checkRange(options);
  if (offset) throw new OptionError((option) => `${option("offset")} does not apply to a recording`);
  const { Playback } = await import("../recording/playback.js");
  let current: { feed: Feed; codec: JsonCodec; reader: ReturnType<Feed["openReader"]> } | undefined;
  let left = limit;
  for await (const { feed, time } of new Playback(input, job, options)) {
    if (current?.feed !== feed) current = { feed, codec: new JsonCodec(feed.topic), reader: feed.openReader() };
    const { codec, reader } = current;
    const $time = positions && new Date(Number(time / 1_000_000n)).toJSON();
    while (left > 0 && !reader.finished && !job.signal.aborted) {
      yield* inSteps((step) => {
        const add = (view: unknown, header: unknown): void => {
          const json = codec.toJSON(view, headers ? header : undefined);
          const fields = positions && (typeof json === "string" ? { $bytes: json } : (json as object));
          step.push(fields ? { ...fields, $position: String(reader.position), $time } : json);
        };
        left -= reader.poll(add, Math.min(left, JSON_STEP));
      });
    }
    if (left === 0) break;
  }
  return left > 0;
}

async function* decodeFile(input: Input, options: DecodeOptions, job: Job): Decoder {
  const { offset = 0, limit = Infinity } = options;
  const type = await typeFor(options);
  const bytes = new InputBytes(input);
  const cutter = cutterOf(type);
  let records = 0;

  // It goes through views, which lose no digit of a decimal.
  const fill = (step: unknown[]): void => {
    try {
      for (; records < limit && step.length < JSON_STEP && cutter.next(); records++) {
        step.push(type.toJSON(type.view(new Uint8Array(cutter.data.buffer, 0, cutter.end), cutter.start)));
      }
    } catch (error) {
      const where = `record ${records + 1} (${options.type}) at byte ${offset + cutter.offset}`;
      throw reworded(error, `${bytes.label}: cannot decode ${where}: ${causeOf(error)}`);
    }
  };
  for await (const chunk of cutter.pacing(chunksFrom(bytes, offset, job.signal))) {
    cutter.append(chunk);
    while ((yield* inSteps(fill)) > 0);
    if (records === limit) return false;
  }
  if (job.signal.aborted) return true;
  cutter.finish();
  while ((yield* inSteps(fill)) > 0);
  return false;
}

async function typeFor(options: DecodeOptions): Promise<GeneratedType> {
  const { schema: source, type: name } = options;
  if (source === undefined || name === undefined) throw new OptionError(() => "give both the schema and the type");
  const misplaced = (["headers", "positions", "from", "to"] as const).find((key) => (options[key] ?? false) !== false);
  if (misplaced) {
    throw new OptionError((option) => `${option(misplaced)} needs a recording, since a file of records has none`);
  }
  const schema = schemaFrom(source, { assuming: true });
  const model = findDefinition(schema, name, ["record", "union"]);
  if (model.kind === "union" && model.tag.in !== "payload") {
    const cause =
      model.tag.in === "header"
        ? "a ring's record header, which a file lacks; decode one of its cases"
        : "a field of the record that holds it; decode that record";
    throw new LayoutError("UNSUPPORTED", `${name} takes its tag from ${cause}`);
  }
  return (await runGenerated(schema))[name] as GeneratedType;
}

/** A pipe cannot seek, so its first bytes are read and dropped. */
async function* chunksFrom(bytes: InputBytes, offset: number, signal: AbortSignal): AsyncGenerator<Buffer> {
  let position = Math.min(offset, bytes.size ?? 0);
  for await (const chunk of bytes.chunks(signal, position > 0 ? { start: position } : {})) {
    yield chunk.subarray(Math.max(0, offset - position));
    position += chunk.length;
  }
  if (position >= offset || signal.aborted) return;
  const end = `the end of ${bytes.label}, which has ${count(position, "byte")}`;
  throw new OptionError((option) => `${option("offset")} ${offset} is past ${end}`, "OUT_OF_BOUNDS");
}
