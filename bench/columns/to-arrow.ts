// Prints the best of some calls of `toArrow` on a file of trades.
import { readFileSync } from "node:fs";
import { toArrow } from "layoutgen/tools";
import { Trade } from "../../generated/bench/columns.js";

const bytes = readFileSync(process.argv[2]!);
let best = Infinity;
for (let call = 0; call < 7; call++) {
  const start = performance.now();
  if (toArrow(Trade, bytes).length < bytes.length) throw new Error("the stream is too short");
  best = Math.min(best, performance.now() - start);
}
console.log(JSON.stringify({ rate: bytes.length / Trade.size / best / 1000 }));
