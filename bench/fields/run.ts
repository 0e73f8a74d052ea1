// Usage: run CONTENDER
import { contenders, COUNT } from "./passes.js";

const { pass, sum } = contenders[process.argv[2]!]!();

function nanosecondsEach(ms: number): number {
  const start = performance.now();
  let passes = 0;
  for (; performance.now() - start < ms; passes++)
    if (pass() !== sum) throw new Error(`expected the sum ${sum}, found ${pass()}`);
  return ((performance.now() - start) * 1e6) / (passes * COUNT);
}

nanosecondsEach(200);
const ns = nanosecondsEach(300);
console.log(JSON.stringify({ ns, rate: 1000 / ns }));
