// Usage: consume-by-hand PATH COUNT
//
// What one would write with a bare mapping and no checks.
import { fstatSync, openSync } from "node:fs";
import { pinThread } from "layoutgen/topics";
import { MappedMemory } from "../../runtime/memory/mapped-memory.js";
import { Tally } from "../support/tally.js";

const [path, total] = process.argv.slice(2) as [string, string];
const fd = openSync(path, "r+");
const { data, words } = MappedMemory.map(path, fd, 0, fstatSync(fd).size, {
  writable: true,
  prefault: true,
  hugePages: false,
});
const tally = new Tally(Number(total));
pinThread(1);

/** The counts stay under 2^32 bytes, so the cursors' low halves are enough. */
function drain(from: number): number {
  const published = Atomics.load(words, 0);
  if (published === from) return from;
  let { count, sum, prices } = tally;
  for (let position = from; position !== published; count++) {
    const at = 4096 + (position & 0xfffff);
    const time = data.getUint32(at + 8, true) + data.getUint32(at + 12, true) * 2 ** 32;
    sum += data.getUint32(at + 4, true) + time + data.getUint32(at + 24, true) + data.getUint32(at + 28, true);
    prices += data.getFloat64(at + 16, true);
    position = (position + ((data.getInt32(at, true) + 11) & ~7)) | 0;
  }
  tally.count = count;
  tally.sum = sum;
  tally.prices = prices;
  Atomics.store(words, 32, published);
  return published;
}

for (let position = 0; tally.wantsMore();) position = drain(position);
tally.print();
