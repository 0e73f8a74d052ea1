// Usage: run WORKLOAD [PATH]
//
// Prints the ns for each record in the best of many passes: through a ring at PATH, or else by hand.
import { byHand } from "./by-hand.js";
import { COUNT, total } from "./inputs.js";
import { throughRings } from "./through-rings.js";

const ROUNDS = 400;

const [name, path] = process.argv.slice(2) as [string, string?];
const passes = path === undefined ? byHand[name]!() : await throughRings[name]!(path);
const best = { write: Infinity, read: Infinity };
for (let round = 0; round < ROUNDS; round++) {
  for (const pass of ["write", "read"] as const) {
    const start = performance.now();
    const pending = passes[pass]();
    if (pending) await pending;
    best[pass] = Math.min(best[pass], ((performance.now() - start) * 1e6) / COUNT);
  }
}
console.log(JSON.stringify({ ...best, sum: total[0] }));
