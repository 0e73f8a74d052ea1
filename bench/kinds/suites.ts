import { writeFileSync } from "node:fs";
import { run, script, withPaths } from "../support/processes.js";
import type { Contender, Row, Suite } from "../support/suite.js";

const COUNT = 2 ** 25;
const CALLS = ["write", "publish"];

/** Each topic, its label, and the hand-written ring that commits as it does. */
const SHARED = [
  ["Own", "layoutgen's own ring", "cursor"],
  ["Named", "with a named consumer", "cursor"],
  ["Many", "with `producers: many`", "many"],
  ["Hale", "Hale's", "cursor"],
  ["AgronaOne", "Agrona's one-to-one", "length"],
  ["AgronaMany", "Agrona's many-to-one", "many"],
  ["Stamped", "stamped slots", "stamp"],
  ["Vyukov", "Vyukov's queue", "ticket"],
] as const;

const OTHERS = [
  ["Overwriting", "layoutgen's own, overwriting"],
  ["HaleOverwriting", "Hale's, overwriting"],
  ["Broadcast", "Agrona's broadcast"],
  ["Boost", "Boost's"],
  ["Ck", "Concurrency Kit's"],
  ["Pipewire", "PipeWire's"],
  ["Ringbuf", "ringbuf.js's"],
  ["Shaq", "shaq's"],
  ["Sequenced", "a record header with a sequence"],
] as const;

const pair =
  (name: string, kind: string, call: string): Contender =>
  () =>
    withPaths((path) => {
      if (name === "lean") writeFileSync(path, new Uint8Array(4096 + 2 ** 20));
      return run(...[call, "poll"].map((role) => script(`kinds/${name}`, kind, role, path, COUNT)));
    });

/** Single writes between two processes. */
export function kinds(): Suite {
  const contenders: Record<string, Contender> = {};
  const rows: Row[] = [];
  for (const call of CALLS) {
    for (const [kind, label, way] of SHARED) {
      const [contender, against] = [`${kind} ${call}`, `${way} ${call}`];
      if (!contenders[against]) rows.push({ label: `\`${call}\` by hand: ${way}`, contender: against, unit: "M/s" });
      contenders[against] = pair("lean", way, call);
      contenders[contender] = pair("end", kind, call);
      rows.push({ label: `\`${call}\`: ${label}`, contender, unit: "M/s", against, atLeast: 0.7 });
    }
  }
  return { contenders, rows };
}

/** Writing and then reading a record in one thread. */
export function layouts(): Suite {
  const contenders: Record<string, Contender> = {};
  const rows: Row[] = [];
  for (const call of CALLS) {
    for (const [kind, label] of [...SHARED, ...OTHERS]) {
      const contender = `${kind} ${call}`;
      const target = kind !== "Own" && { against: `Own ${call}`, atMost: 2.5 };
      contenders[contender] = () => withPaths((path) => run(script("kinds/alone", kind, call, path)));
      rows.push({ label: `\`${call}\` and \`poll\`: ${label}`, contender, figure: "both", unit: "ns", ...target });
    }
  }
  return { contenders, rows };
}

/** The calls that read, on layoutgen's own ring. */
export function waysToRead(): Suite {
  const rows = [
    { label: "`poll` of many records", contender: "poll" },
    { label: "the same with a handler that V8 cannot inline", contender: "poll alone", against: "poll" },
    { label: "a `poll` for each record", contender: "poll each", against: "poll" },
    { label: "a bare async iterator", contender: "bare iterator" },
    { label: "`for await`", contender: "for await", against: "bare iterator", atMost: 1.5 },
  ].map((row): Row => ({ ...row, figure: "time", unit: "ns" }));
  const timed = (way: string) => () => withPaths((path) => run(script("kinds/ways-to-read", way, path)));
  return { contenders: Object.fromEntries(rows.map(({ contender }) => [contender, timed(contender)])), rows };
}
