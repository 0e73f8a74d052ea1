// What is decoded, whatever it becomes.
import { OptionError } from "../../generator/common/failure.js";
import type { SchemaSource } from "../../generator/load-schema.js";
import { checkCount, type JobOptions } from "../job.js";
import { checkRange, type Range } from "../recording/range.js";

/** What `decode` takes. */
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

export const DECODE_KEYS = ["schema", "type", "offset", "limit", "headers", "positions", "from", "to"];

export const isRecording = ({ schema, type }: DecodeOptions): boolean => schema === undefined && type === undefined;

export function checkDecoding(options: DecodeOptions): void {
  for (const key of ["offset", "limit"] as const) checkCount(key, options[key]);
  if (isRecording(options)) {
    if (options.offset) throw new OptionError((option) => `${option("offset")} does not apply to a recording`);
    return checkRange(options);
  }
  if (options.schema === undefined || options.type === undefined)
    throw new OptionError(() => "give both the schema and the type");
  const misplaced = (["headers", "positions", "from", "to"] as const).find((key) => (options[key] ?? false) !== false);
  if (misplaced) {
    throw new OptionError((option) => `${option(misplaced)} needs a recording, since a file of records has none`);
  }
}
