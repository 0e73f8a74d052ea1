import { compile, run, script, withPaths } from "../support/processes.js";
import type { Contender, Row, Suite } from "../support/suite.js";

const SLEEPERS = { futex: "a ring's futex", semaphore: "a ring's semaphore", mailbox: "a mailbox's futex" };

export function commands(): Suite {
  const consumer = compile("commands/consumer.c");
  const contenders: Record<string, Contender> = {};
  for (const [kind, count] of Object.entries({ futex: 1000, semaphore: 1000, mailbox: 1000, spinning: 1_000_000 })) {
    contenders[`${kind}C`] = () => withPaths((path) => run([consumer, kind, path, count, "send"]));
    contenders[kind] = () =>
      withPaths((path) => run([consumer, kind, path, count], script("commands/send", kind, path, count)));
  }
  const wakes = Object.entries(SLEEPERS).flatMap(([contender, bell]): Row[] => [
    { label: `C wakes C on ${bell}, p50`, contender: `${contender}C`, figure: "p50", unit: "µs" },
    { label: "Node wakes it, p50", contender, figure: "p50", unit: "µs", against: `${contender}C`, atMost: 2 },
  ]);
  const answered: Row[] = [
    { label: "a command of 32 joints from C, and its answer", contender: "spinningC", figure: "ns", unit: "ns" },
    { label: "the same from Node", contender: "spinning", figure: "ns", unit: "ns", against: "spinningC" },
    { label: "stale joints in a million of those", contender: "spinning", figure: "stale", unit: "", atMost: 0 },
  ];
  return { contenders, rows: [...wakes, ...answered] };
}
