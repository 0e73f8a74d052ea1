import { run, script, withPaths } from "../support/processes.js";
import type { Contender, Row, Suite } from "../support/suite.js";

/** Refuses a contender whose sum is not that of the first one that ran with the same `work`. */
function agreeing(): (work: string, contender: Contender) => Contender {
  const sums = new Map<string, number | undefined>();
  return (work, contender) => async () => {
    const figures = await contender();
    if (!sums.has(work)) sums.set(work, figures.sum);
    if (figures.sum !== sums.get(work)) throw new Error(`${work}: expected ${sums.get(work)}, found ${figures.sum}`);
    return figures;
  };
}

interface Comparison {
  readonly label: string;
  /** A workload through a ring, and its arguments, or one that ends in "by hand". */
  readonly contender: string;
  readonly against: string;
  readonly write?: number;
  readonly read?: number;
}

function compare(comparisons: readonly Comparison[]): Suite {
  const checked = agreeing();
  const contenders: Record<string, Contender> = {};
  for (const { contender, against } of comparisons) {
    for (const name of [contender, against]) {
      const [workload, ...rest] = name.split(" ") as [string, ...string[]];
      const start = name.endsWith("by hand")
        ? () => run(script("records/run", workload))
        : () => withPaths((path) => run(script("records/run", workload, path, ...rest)));
      contenders[name] ??= checked(against.split(" ")[0]!, start);
    }
  }
  const rows = comparisons.flatMap(({ label, contender, against, ...limits }) =>
    (["write", "read"] as const).map((figure): Row => {
      const atMost = limits[figure];
      return { label: `${label}: ${figure}`, contender, against, figure, unit: "ns", ...(atMost && { atMost }) };
    }),
  );
  return { contenders, rows };
}

const againstHand = (label: string, contender: string, limits?: Partial<Comparison>): Comparison => ({
  label,
  contender,
  against: `${contender} by hand`,
  ...limits,
});

/** Through a ring, against plain code with no ring and no checks. */
export const records = (): Suite =>
  compare([
    againstHand("four numbers", "plain", { write: 3.5, read: 2 }),
    againstHand("a `bigint` and a `string[8]`", "tick", { write: 1.5, read: 0.4 }),
    againstHand("five nested levels", "book", { write: 4, read: 4 }),
    againstHand("a 35-byte text", "log", { write: 1.5, read: 1.5 }),
    againstHand("four big-endian numbers", "swapped"),
    againstHand("four packed numbers", "packed"),
    againstHand("strings that never repeat", "unique"),
  ]);

/** Other ways through a ring, against a flat record that is written and read in place. */
export const recordKinds = (): Suite =>
  compare([
    { label: "a union of two flat records", contender: "union", against: "plain" },
    { label: "a record header with a sequence", contender: "header", against: "plain" },
    { label: "four numbers as objects", contender: "plainObjects", against: "plain", write: 1.5, read: 1.5 },
    { label: "a tick as objects", contender: "tickObjects", against: "tick", write: 1.5, read: 1.5 },
    { label: "five levels as objects", contender: "bookObjects", against: "book", write: 1.5, read: 1.5 },
    { label: "`writeMany` and `for await`", contender: "awaited", against: "plain" },
  ]);

export function nestedGroups(): Suite {
  const checked = agreeing();
  const time = (label: string, contender: string, against: string, atMost: number): Row => ({
    label,
    contender,
    against,
    atMost,
    figure: "ns",
    unit: "ns",
  });
  const rows = [
    time("a group through `for … of`, against a loop by hand", "iterated 100", "byHand 100", 3),
    time("through `at(index)`", "indexed 100", "byHand 100", 3),
    time("a group among ten times as many, through `for … of`", "iterated 1000", "iterated 100", 1.2),
    time("through `at(index)`", "indexed 1000", "indexed 100", 1.2),
  ];
  const contenders: Record<string, Contender> = { stream: () => run(script("records/stream")) };
  for (const name of rows.flatMap(({ contender, against }) => [contender, against!])) {
    const [walk, groups] = name.split(" ") as [string, string];
    contenders[name] = checked(groups, () => run(script("records/groups", walk, groups)));
  }
  const label = "memory after `stream` has read 1 GiB, against 128 MiB";
  return { contenders, rows: [...rows, { label, contender: "stream", figure: "growth", unit: "", atMost: 1.2 }] };
}
