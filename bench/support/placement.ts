// A host may move a virtual machine's cores at any time, and a ring's rate changes tenfold with their distance.
import { setTimeout as sleep } from "node:timers/promises";
import { compile, run } from "./processes.js";
import type { Contender, Figures } from "./suite.js";

const PATIENCE_MS = 600_000;

/** Gives a way to run contenders so that a cache line's round trip is within `range`, in ns, just before and after. */
export function placedWithin(range: string): (contender: Contender) => Promise<Figures> {
  const [least, most] = range.split("-").map(Number) as [number, number];
  if (!(least < most)) throw new Error(`expected a range of nanoseconds such as 0-200, found ${range}`);
  const probe = compile("support/core-distance.c");
  const isPlaced = async (): Promise<boolean> => {
    const trip = (await run([probe])).p50!;
    return trip >= least && trip < most;
  };

  return async (contender) => {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(20)) {
      if (!(await isPlaced())) continue;
      const figures = await contender();
      if (await isPlaced()) return figures;
    }
    throw new Error(`the cores never stayed ${range} ns apart for a whole run`);
  };
}
