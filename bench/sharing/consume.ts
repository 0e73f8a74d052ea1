// Usage: consume TOPIC PATH COUNT
// It is each of the topic's consumers in turn. Its figures are those of the one that finishes last.
import { type Batch, pinThread } from "layoutgen/topics";
import * as topics from "../../generated/bench/sharing.js";
import { Tally } from "../support/tally.js";

const [topic, path, total] = process.argv.slice(2);
const names = { One: ["first"], Two: ["first", "second"] }[topic!] ?? [undefined];
const ends = await Promise.all(
  names.map(async (consumer) => ({
    reader: await topics[topic as "Alone"].openReader({ path, consumer, timeout: 10_000 }),
    tally: new Tally(Number(total)),
  })),
);
pinThread(1);

let { tally } = ends[0]!;

function addBatch(batch: Batch<topics.Alone>): void {
  let { sum, prices } = tally;
  for (const quote of batch) {
    sum += quote.seq + quote.time + quote.qty + quote.venue;
    prices += quote.price;
  }
  tally.sum = sum;
  tally.prices = prices;
}

while (ends.some((end) => end.tally.count < Number(total))) {
  for (const end of ends) {
    if (!end.tally.wantsMore() || !end.reader.wait()) continue;
    tally = end.tally;
    tally.count += end.reader.drain(addBatch);
  }
}
if (ends.some((end) => end.tally.sum !== tally.sum)) throw new Error("the consumers read different quotes");
tally.print();
