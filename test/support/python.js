import { spawnSync } from "node:child_process";
import { skipUnless } from "./tools.js";

/** One that has pyarrow and DuckDB. `.ci/install` makes one. */
export const PYTHON = process.env.LAYOUTGEN_PYTHON ?? "python3";

export function requirePython(context) {
  const check = "from importlib.util import find_spec; assert find_spec('pyarrow') and find_spec('duckdb')";
  skipUnless(context, spawnSync(PYTHON, ["-c", check]).status === 0, `${PYTHON} lacks pyarrow or duckdb`);
}
