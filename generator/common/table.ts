import Table from "cli-table3";
import { printable } from "./printable.js";

const lines = "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left-mid mid mid-mid right";
const chars = { ...Object.fromEntries(lines.split(" ").map((line) => [line, ""])), "right-mid": "" };

/** Indented lines with aligned columns. The first `numeric` columns are aligned to the right. */
export function table(rows: readonly (readonly string[])[], numeric = 0): string[] {
  const laidOut = new Table({
    chars: { ...chars, left: "  ", middle: "  " },
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
    colAligns: Array<"right">(numeric).fill("right"),
  });
  for (const row of rows) laidOut.push(row.map(printable));
  return rows.length === 0
    ? []
    : laidOut
        .toString()
        .split("\n")
        .map((line) => line.trimEnd());
}
