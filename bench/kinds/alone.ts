// Usage: alone KIND write|publish PATH
// Both ends in one thread: the best time for a record of many passes, which stay in the cache.
import { addQuote, checkSum, type Kind, openReader, openWriter, producerOf, STEP } from "./calls.js";

const [kind, call, path] = process.argv.slice(2) as [Kind, string, string];
const writer = await openWriter(kind, path);
const reader = await openReader(kind, path);
const produce = producerOf(kind, call, writer);
const [PASSES, RECORDS] = [1000, 8192];
const best = { write: Infinity, read: Infinity };

for (let pass = 0; pass < PASSES; pass++) {
  const start = performance.now();
  for (let written = 0; written < RECORDS; written += STEP) produce();
  const middle = performance.now();
  reader.poll(addQuote);
  best.read = Math.min(best.read, ((performance.now() - middle) * 1e6) / RECORDS);
  best.write = Math.min(best.write, ((middle - start) * 1e6) / RECORDS);
}
checkSum(PASSES * RECORDS);
console.log(JSON.stringify({ ...best, both: best.write + best.read }));
