import { causeOf, reworded } from "../../generator/common/failure.js";
import { cutterOf } from "../internals.js";
import { Job } from "../job.js";
import { checkDecoding, DECODE_KEYS, type DecodeOptions, isRecording } from "../open/decode-options.js";
import { type Input, InputBytes } from "../open/input.js";
import { chunksFrom, typeOfFile } from "../open/record-file.js";
import type { Feed } from "../recording/playback.js";
import { inSteps, JSON_STEP, JsonCodec } from "./json-codec.js";

/** Gives the records of a recording or a file as JSON values, some at a time. Those before a fault come first. */
export async function* decode(input: Input, options: DecodeOptions = {}): AsyncGenerator<unknown[], void> {
  const job = new Job("decode", options, DECODE_KEYS);
  try {
    checkDecoding(options);
    if ((yield* (isRecording(options) ? decodeRecording : decodeFile)(input, options, job)) && job.signal.aborted) {
      throw job.interruption();
    }
  } finally {
    job.end();
  }
}

/** Gives whether it would have taken more records. */
type Decoder = AsyncGenerator<unknown[], boolean>;

async function* decodeRecording(input: Input, options: DecodeOptions, job: Job): Decoder {
  const { limit = Infinity, headers, positions } = options;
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
  const { type } = await typeOfFile(options);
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
