import { run, script, withPaths } from "../support/processes.js";
import type { Figures, Suite } from "../support/suite.js";
import { verified } from "../support/tally.js";

export function oneProcess(): Suite {
  const lanes = (topics: number) => (): Promise<Figures> =>
    withPaths(async (path) => {
      const count = 2 ** 25 / topics;
      const { rate } = verified(await run(script("process/lanes", topics, path, count)), count);
      return { rate: rate! * topics };
    });
  const count = 100 * 2 ** 20;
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
        label: "resident memory's growth from 10 M to 100 M records",
        contender: "memory",
        figure: "growth",
        unit: "%",
        atMost: 10,
      },
    ],
  };
}
