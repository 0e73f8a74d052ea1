import { compile, run, script, withPaths } from "../support/processes.js";
import type { Contender, Row, Suite } from "../support/suite.js";

const KINDS = { Table: "a table", Foreign: "another program's region" };

export function regions(): Suite {
  const bare = compile("regions/bare-seqlock.c");
  const contenders: Record<string, Contender> = {};
  const rows: Row[] = [];
  for (const call of ["read", "update"]) {
    contenders[call] = () => run([bare, call]);
    rows.push({ label: `bare C's ${call} of 64 bytes`, contender: call, figure: "ns", unit: "ns" });
    for (const [name, kind] of Object.entries(KINDS)) {
      for (const [suffix, fields] of Object.entries({ "": "eight", Two: "two" })) {
        const contender = call + suffix + name;
        const label = `\`${call}\` of ${fields} fields of ${kind}`;
        contenders[contender] = () => withPaths((path) => run(script("regions/calls", call + suffix, name, path)));
        rows.push(
          { label, contender, figure: "ns", unit: "ns", against: call },
          { label: "its garbage collections in 10 M calls", contender, figure: "collections", unit: "", atMost: 0 },
        );
      }
    }
  }
  for (const [contender, kind] of Object.entries({ Large: KINDS.Table, LargeForeign: KINDS.Foreign })) {
    contenders[contender] = () => withPaths((path) => run(script("regions/idle", contender, path)));
    rows.push({ label: `idle \`changes\` of ${kind} of 10,000`, contender, figure: "idle", unit: "%", atMost: 3 });
  }
  return { contenders, rows };
}
