import { LayoutError } from "../../runtime/records/index.js";
import { Job, type Progress } from "../job.js";
import { checkDecoding, DECODE_KEYS } from "../open/decode-options.js";
import type { Input } from "../open/input.js";
import type { ConvertOptions } from "./options.js";
import type { TableOutput } from "./outputs.js";

/** Writes a file of records, a recording or a journal as Parquet or Arrow. A file is there only if it is whole. */
export function convert(input: Input, output: TableOutput, options: ConvertOptions): Promise<Progress> {
  return Job.run("convert", options, [...DECODE_KEYS, "format", "force", "rows", "case"], async (job) => {
    const { format } = options;
    if (format !== "parquet" && format !== "arrow") {
      throw new LayoutError("INVALID_ARGUMENT", `expected the format "parquet" or "arrow", found ${String(format)}`);
    }
    checkDecoding(options);
    const { Conversion } = await import("./conversion.js");
    await new Conversion(input, output, options, job).run();
  });
}
