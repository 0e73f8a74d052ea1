// Usage: ways-to-read WAY PATH
// Both ends in one thread: the best time to read a record, of many passes.
import { Own, type Quote, type QuoteView } from "../../generated/bench/kinds.js";
import { addQuote, checkSum, producerOf, STEP } from "./calls.js";

const [way, path] = process.argv.slice(2) as [string, string];
const [writer, reader] = [await Own.openWriter({ path }), await Own.openReader({ path })];
const produce = producerOf("Own", "publish", writer);
const [PASSES, RECORDS] = [400, 8192];

/** V8 inlines nothing that is called through `apply`, so each view is really made. */
const hidden = [addQuote];
const addAlone = (quote: QuoteView): void => Reflect.apply(hidden[0]!, undefined, [quote]);

let made = 0;
const bare: AsyncIterableIterator<Quote> = {
  [Symbol.asyncIterator]: () => bare,
  next() {
    const n = made++;
    return Promise.resolve({ value: { seq: n, qty: n & 1023, price: n & 255, venue: 7 }, done: false });
  },
};

async function iterate(quotes: AsyncIterable<Quote>): Promise<void> {
  let left = RECORDS;
  for await (const quote of quotes) {
    addQuote(quote);
    if (--left === 0) break;
  }
}

function pollEach(): void {
  for (let n = 0; n < RECORDS; n++) reader.poll(addQuote, 1);
}

const read = {
  poll: () => reader.poll(addQuote),
  "poll alone": () => reader.poll(addAlone),
  "poll each": pollEach,
  "for await": () => iterate(reader),
  "bare iterator": () => iterate(bare),
}[way]!;

let best = Infinity;
for (let pass = 0; pass < PASSES; pass++) {
  for (let written = 0; written < RECORDS && way !== "bare iterator"; written += STEP) produce();
  const start = performance.now();
  await read();
  best = Math.min(best, ((performance.now() - start) * 1e6) / RECORDS);
}
checkSum(PASSES * RECORDS);
console.log(JSON.stringify({ time: best }));
