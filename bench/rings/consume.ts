// Usage: consume TOPIC drain|poll|recording PATH COUNT
import { openSync, writeSync } from "node:fs";
import { type Batch, pinThread } from "layoutgen/topics";
import * as topics from "../../generated/bench/quotes.js";
import { Tally } from "../support/tally.js";

const [topic, method, path, total] = process.argv.slice(2);
const onLoss = (): never => {
  throw new Error("the consumer lost records");
};
const where = method === "recording" ? { recording: path } : { path, timeout: 10_000 };
const reader = await topics[topic as "Quotes"].openReader({ ...where, from: "earliest", onLoss });
const tally = new Tally(Number(total));
pinThread(1);

const addQuote = (quote: topics.QuoteView): void => tally.add(quote);

function addBatch(batch: Batch<topics.Quotes>): void {
  let { sum, prices } = tally;
  for (const quote of batch) {
    sum += quote.seq + quote.time + quote.qty + quote.venue;
    prices += quote.price;
  }
  tally.sum = sum;
  tally.prices = prices;
}

if (topic === "CopiedQuotes") {
  // A reader of an overwriting ring writes nothing, so the producer is held back from outside, each quarter of a lap.
  const fd = openSync(path!, "r+");
  const QUARTER_LAP = 8192;
  for (let due = QUARTER_LAP; tally.wantsMore();) {
    tally.count += reader.drain(addBatch, due - tally.count);
    if (tally.count < due) continue;
    writeSync(fd, BigUint64Array.of(reader.position), 0, 8, 128);
    due += QUARTER_LAP;
  }
} else if (method === "poll") while (tally.wantsMore() && reader.wait()) tally.count += reader.poll(addQuote);
else if (method === "drain") while (tally.wantsMore() && reader.wait()) tally.count += reader.drain(addBatch);
// Without a limit, one call would read it all, before the clock had started.
else while (tally.wantsMore() && reader.wait()) tally.count += reader.drain(addBatch, 32_768);
tally.print();
