// Converts 10 GiB that it makes as it goes, and prints the most memory that it had by the first and by the last.
import { convert } from "layoutgen/tools";
import { projectPath } from "../support/processes.js";
import { depths } from "./inputs.js";

const GIB = 2 ** 30;
const block = depths(4096);
const peaks: number[] = [];

function* chunks(): Generator<Uint8Array> {
  for (let done = block.length; done <= 10 * GIB; done += block.length) {
    yield Buffer.from(block);
    if (done % GIB === 0) peaks.push(process.resourceUsage().maxRSS / 1024);
  }
}

const format = process.argv[2] as "parquet" | "arrow";
await convert(chunks(), "/dev/null", { schema: projectPath("bench/columns/columns.yaml"), type: "Depth", format });
console.log(JSON.stringify({ peak: peaks[9], growth: peaks[9]! / peaks[0]! }));
