import { writeFileSync } from "node:fs";
import { run, script, withPaths } from "../support/processes.js";
import type { Figures, Suite } from "../support/suite.js";

const REPRS = ["u8", "u32", "i16_be", "f64", "u64", "string[8]", "bool"];

function generate(records: number): Promise<Figures> {
  const fields = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`field${n}`, REPRS[n % REPRS.length]]));
  const schema = { records: Object.fromEntries(Array.from({ length: records }, (_, n) => [`Record${n}`, { fields }])) };
  return withPaths((file, output) => {
    writeFileSync(file, JSON.stringify(schema, null, 1));
    return run(script("generator/timed-cli", file, "-o", output));
  });
}

export function generator(): Suite {
  return {
    contenders: {
      async allowance() {
        const { seconds } = await generate(1);
        return { one: seconds!, seconds: 2 * seconds! + 1 };
      },
      hundred: () => generate(100),
      thousand: () => generate(1000),
    },
    rows: [
      { label: "one record of 20 fields", contender: "allowance", figure: "one", unit: "s" },
      {
        label: "100 records, against twice that and a second",
        contender: "hundred",
        figure: "seconds",
        unit: "s",
        against: "allowance",
        atMost: 1,
      },
      {
        label: "1000 records, against 100",
        contender: "thousand",
        figure: "seconds",
        unit: "s",
        against: "hundred",
        atMost: 12,
      },
      {
        label: "their memory, against 100",
        contender: "thousand",
        figure: "megabytes",
        unit: "MB",
        against: "hundred",
        atMost: 12,
      },
    ],
  };
}
