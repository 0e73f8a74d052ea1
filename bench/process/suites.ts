import { run, script, withPaths } from "../support/processes.js";
import type { Figures, Row, Suite } from "../support/suite.js";
import { verified } from "../support/tally.js";

export function oneProcess(): Suite {
  const lanes = (topics: number) => (): Promise<Figures> =>
    withPaths(async (path) => {
      const count = 2 ** 25 / topics;
      const { rate } = verified(await run(script("process/lanes", topics, path, count)), count);
      return { rate: rate! * topics };
    });
  const count = 80 * 2 ** 20;
  return {
    contenders: {
      one: lanes(1),
      eight: lanes(8),
      memory: () => withPaths(async (path) => verified(await run(script("process/memory", path, count)), count)),
    },
    rows: [
      { label: "one topic, written and read", contender: "one", unit: "M/s" },
      { label: "eight different topics", contender: "eight", unit: "M/s", against: "one", atLeast: 0.85 },
      { label: "garbage collections in 10 M records", contender: "memory", figure: "collections", unit: "", atMost: 0 },
      {
        label: "resident memory's growth from 10 M to 80 M records",
        contender: "memory",
        figure: "growth",
        unit: "%",
        atMost: 10,
      },
    ],
  };
}

export function crowd(): Suite {
  const readers = (role: string, count: number) => (): Promise<Figures> =>
    withPaths((path) => run(...["write", role].map((each) => script("process/crowd", each, path, count))));
  const rowsOf = (contender: string, wakeUp: Partial<Row>): Row[] => [
    { label: `200 idle ${contender}: threads added`, contender, figure: "threads", unit: "", atMost: 8 },
    { label: "their CPU", contender, figure: "idle", unit: "%", atMost: 5 },
    { label: "a write wakes one of them, p50", contender, figure: "p50", unit: "µs", ...wakeUp },
  ];
  return {
    contenders: {
      alone: readers("subscribe", 1),
      subscribers: readers("subscribe", 200),
      observers: readers("observe", 200),
    },
    rows: [
      { label: "a write wakes a lone subscriber, p50", contender: "alone", figure: "p50", unit: "µs" },
      ...rowsOf("subscribers", { against: "alone" }),
      ...rowsOf("observers", {}),
    ],
  };
}
