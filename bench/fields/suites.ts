import { run, script } from "../support/processes.js";
import type { Row, Suite } from "../support/suite.js";

export function fields(): Suite {
  const time = (label: string, contender: string, more?: Partial<Row>): Row => ({
    label,
    contender,
    figure: "ns",
    unit: "ns",
    ...more,
  });
  const lead = (label: string, contender: string, against: string): Row => ({
    label,
    contender,
    unit: "M/s",
    against,
    atLeast: 2,
  });
  const rows = [
    time("four field reads by hand", "readByHand"),
    time("through a view", "read", { against: "readByHand", atMost: 1.15 }),
    time("four field writes by hand", "writeByHand"),
    time("through an editor", "write", { against: "writeByHand", atMost: 1.15 }),
    lead("reads against flatbuffers", "read", "flatbuffers"),
    lead("reads against capnp-es", "read", "capnp"),
    lead("`decode` against binary-parser", "decode", "binaryParser"),
    time("a `u64` with `as: number`", "asNumber"),
    time("a `u64` as a `bigint`", "bigint", { against: "asNumber" }),
    time("a string of four letters", "strings"),
  ];
  const names = new Set(rows.flatMap(({ contender, against }) => [contender, against ?? contender]));
  return {
    contenders: Object.fromEntries([...names].map((name) => [name, () => run(script("fields/run", name))])),
    rows,
  };
}
