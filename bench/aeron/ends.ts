// Usage: ends publish|write|writeMany|send|none poll|drain|subscribe|none DIR COUNT
// With both ends it writes and reads by turns, and so times each without the other.
import { type Batch, pinThread } from "layoutgen/topics";
import { type AeronQuoteEditor, AeronQuotes, type AeronQuoteView } from "../../generated/bench/aeron-quotes.js";

const TURN = 65536;
const [writeBy, readBy, dir, total] = process.argv.slice(2);
const where = { dir, timeout: 10_000 };
const reader = readBy === "none" ? undefined : await AeronQuotes.openReader(where);
const writer = writeBy === "none" ? undefined : await AeronQuotes.openWriter(where);
pinThread(writer ? 0 : 1);

// The halves make the sums doubles from the start.
const tally = { written: 0, count: 0, sum: 0.5, prices: 0.5 };

function fill(quote: AeronQuoteEditor): void {
  const n = tally.written++;
  quote.seq = n;
  quote.time = n;
  quote.price = n & 255;
  quote.qty = n & 1023;
  quote.venue = 7;
}

function add(quote: AeronQuoteView): void {
  tally.sum += quote.seq + quote.time + quote.qty + quote.venue;
  tally.prices += quote.price;
}

function addBatch(batch: Batch<AeronQuotes>): void {
  let { sum, prices } = tally;
  for (const quote of batch) {
    sum += quote.seq + quote.time + quote.qty + quote.venue;
    prices += quote.price;
  }
  tally.sum = sum;
  tally.prices = prices;
}

const writes: Record<string, (from: number, to: number) => unknown> = {
  none: () => undefined,
  publish(from, to) {
    for (let n = from; n < to; n++) writer!.publish({ seq: n, time: n, price: n & 255, qty: n & 1023, venue: 7 });
  },
  write(from, to) {
    for (let n = from; n < to; n++) writer!.write(fill);
  },
  writeMany: (from, to) => writer!.writeMany(to - from, fill),
  async send(from, to) {
    for (let n = from; n < to; n++) await writer!.send({ seq: n, time: n, price: n & 255, qty: n & 1023, venue: 7 });
  },
};

const reads: Record<string, (to: number) => unknown> = {
  none: () => undefined,
  poll(to) {
    while (tally.count < to && reader!.wait()) tally.count += reader!.poll(add, to - tally.count);
  },
  drain(to) {
    while (tally.count < to && reader!.wait()) tally.count += reader!.drain(addBatch, to - tally.count);
  },
  subscribe(to) {
    const done = new AbortController();
    const handle = (quote: AeronQuoteView): void => {
      add(quote);
      if (++tally.count === to) done.abort();
    };
    return reader!.subscribe(handle, { signal: done.signal });
  },
};

const count = Number(total);
let [writing, reading] = [0, 0];
for (let done = 0; done < count; done += TURN) {
  // By then the code is compiled, and the log's pages are there.
  if (done === count / 4) writing = reading = 0;
  const start = performance.now();
  await writes[writeBy!]!(done, done + TURN);
  const middle = performance.now();
  await reads[readBy!]!(done + TURN);
  writing += middle - start;
  reading += performance.now() - middle;
}
const rateOf = (ms: number): number => (0.75 * count) / ms / 1000;
const sums = { count: tally.count, sum: Math.floor(tally.sum), prices: Math.floor(tally.prices) };
if (reader) console.log(JSON.stringify({ writing: rateOf(writing), rate: rateOf(reading), ...sums }));
reader?.close();
writer?.close();
