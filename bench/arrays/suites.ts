import { run, script, withPaths } from "../support/processes.js";
import type { Contender, Row, Suite } from "../support/suite.js";

export function arrays(): Suite {
  const row = (label: string, contender: string, against?: string, atMost?: number): Row => ({
    label,
    contender,
    figure: "time",
    unit: "µs",
    ...(against && { against }),
    ...(atMost && { atMost }),
  });
  const rows = [
    row("1 MiB of floats, by a typed array's `set`", "set"),
    row("`copyTo`", "copyTo", "set", 1.2),
    row("a setter", "assign", "set", 1.2),
    row("`copyTo` in a `poll` with `zero_copy`", "poll", "set", 1.2),
    row("`copyTo` from an odd address", "skewedCopyTo", "set", 1.2),
    row("a setter to one", "skewedAssign", "set", 1.2),
    row("`copyTo` from big-endian", "swappedCopyTo", "set"),
    row("a setter to big-endian", "swappedAssign", "set"),
    row("`borrow` in a `poll` with `zero_copy`", "borrow", "set"),
    row("and without", "borrowCopied", "set"),
    row("to each of two slots in turn, by `set`", "setInTurn"),
    row("`publish`, and the `poll` that frees the slot", "publish", "setInTurn", 1.2),
    row("into new memory, by `slice`", "slice"),
    row("`toTypedArray`", "toTypedArray", "slice", 1.2),
    row("`encode`", "encode", "slice", 1.2),
  ];
  const timing =
    (way: string): Contender =>
    () =>
      withPaths((path) => run(script("arrays/run", way, path)));
  return { contenders: Object.fromEntries(rows.map(({ contender }) => [contender, timing(contender)])), rows };
}
