import type { ProgressOptions } from "../job.js";
import type { DecodeOptions } from "../open/decode-options.js";

export type Format = "parquet" | "arrow";

/** With these, a `limit` counts the rows that are kept. */
export interface RowOptions {
  /** The fields that lead from each record to its rows, such as `packets.messages`. */
  readonly rows?: string | undefined;
  /** Keep only this case of a union. */
  readonly case?: string | undefined;
}

/** What `convert` takes. */
export interface ConvertOptions extends DecodeOptions, ProgressOptions, RowOptions {
  readonly format: Format;
  /** Replace a file that exists. */
  readonly force?: boolean | undefined;
}
