import { createBareRing } from "../rings/bare-ring.js";
import { type Command, compile, run, script, withPaths } from "../support/processes.js";
import type { Figures, Row, Suite } from "../support/suite.js";
import { verified } from "../support/tally.js";

export function roundTrip(): Suite {
  const program = compile("latency/round-trip.c");
  const against = (echo: Command) => (): Promise<Figures> =>
    withPaths((there, back) => {
      for (const path of [there, back]) createBareRing(path);
      const args = [there, back, 1_000_000];
      return run([program, "ping", ...args], [...echo, ...args]);
    });
  const percentiles = { p50: "p50", p99: "p99", p999: "p99.9" };
  return {
    contenders: { c: against([program, "echo"]), node: against(script("latency/echo")) },
    rows: Object.entries(percentiles).flatMap(([figure, name]): Row[] => [
      { label: `C ↔ C, ${name}`, contender: "c", figure, unit: "ns" },
      {
        label: `Node ↔ C, ${name}`,
        contender: "node",
        figure,
        unit: "ns",
        against: "c",
        ...(figure === "p50" && { atMost: 1.25 }),
      },
    ]),
  };
}

export function waiting(): Suite {
  const futex = compile("latency/futex-wake.c");
  const producer = compile("rings/bare-ring.c", "-DFRAME=32");
  const [wakes, quotes] = [1000, 60_000_000];
  return {
    contenders: {
      futex: () => run([futex, wakes]),
      sleeper: () =>
        withPaths((path) => run(...["write", "subscribe"].map((role) => script("latency/sleeper", role, path, wakes)))),
      server: () =>
        withPaths(async (path) => {
          createBareRing(path);
          return verified(
            await run([producer, "produce", path, quotes], script("latency/busy-server", path, quotes)),
            quotes,
          );
        }),
    },
    rows: [
      { label: "a futex wakes a C process, p50", contender: "futex", figure: "p50", unit: "µs" },
      {
        label: "a write wakes a subscriber, p50",
        contender: "sleeper",
        figure: "p50",
        unit: "µs",
        against: "futex",
        atMost: 3,
      },
      { label: "an idle subscriber's CPU", contender: "sleeper", figure: "idle", unit: "%", atMost: 1 },
      { label: "a saturated subscriber beside an HTTP server", contender: "server", unit: "M/s" },
      { label: "that server's answers", contender: "server", figure: "answers", unit: "/s" },
      { label: "its event loop's delay, p99", contender: "server", figure: "delay", unit: "ms", atMost: 5 },
    ],
  };
}
