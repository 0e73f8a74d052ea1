// Usage: calls read|update|readTwo|updateTwo Table|Foreign PATH
//
// Reads or sets every field, or two, of each of 1,024 records, again and again.
import { GCProfiler } from "node:v8";
import * as books from "../../generated/bench/books.js";
import { outOfLine } from "../../runtime/records/out-of-line.js";

const STRETCHES = 500;
const PASSES = 20;
const [call, name, path] = process.argv.slice(2) as [keyof typeof passes, "Table" | "Foreign", string];
const region = await books[name].open({ path, write: true });
const { count } = region;
const total = new Float64Array(1);
let next = 0;

function fill(book: books.BookEditor): void {
  book.count = next;
  // With whole prices, V8 would spend longer on turning them into integers and back than on reading them.
  book.bid = book.ask = book.last = book.high = book.low = book.open = book.volume = next + 0.5;
}
function add(book: books.BookView): void {
  total[0]! += book.count + book.bid + book.ask + book.last + book.high + book.low + book.open + book.volume;
}
function updateAll(): void {
  for (let index = 0; index < count; index++) region.update(fill, (next = index));
}
function readAll(): void {
  total[0] = 0;
  for (let index = 0; index < count; index++) region.read(add, index);
  if (total[0] !== 4 * count * (count - 1) + 3.5 * count) throw new Error(`the sum is wrong: ${total[0]}`);
}
const setPrices = (book: books.BookEditor): void => void (book.bid = book.ask = next + 0.5);
function updateTwo(): void {
  for (let index = 0; index < count; index++) region.update(setPrices, (next = index));
}
function readTwo(): void {
  let sum = 0;
  for (let index = 0; index < count; index++) sum += region.read((book) => book.bid + book.ask, index);
  if (sum !== count * count) throw new Error(`the sum is wrong: ${sum}`);
}
const passes = { read: readAll, update: updateAll, readTwo, updateTwo };
// Or the clock's calls would use up what V8 inlines into one function.
const pass = outOfLine(passes[call]);

/** Times stretches of passes, so that one in which the thread lost its core does not count. */
function timeInto(nanosecondsEach: Float64Array): void {
  for (let stretch = 0; stretch < STRETCHES; stretch++) {
    const start = performance.now();
    for (let done = 0; done < PASSES; done++) pass();
    nanosecondsEach[stretch] = ((performance.now() - start) * 1e6) / (PASSES * count);
  }
}

const times = new Float64Array(STRETCHES);
updateAll();
timeInto(times);
const profiler = new GCProfiler();
profiler.start();
timeInto(times);
const collections = profiler.stop().statistics.length;
readAll();
console.log(JSON.stringify({ ns: times.sort()[STRETCHES / 2], collections }));
