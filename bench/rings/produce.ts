// Usage: produce TOPIC write|publish|writeMany BATCH PATH COUNT
import { pinThread } from "layoutgen/topics";
import * as topics from "../../generated/bench/quotes.js";
import { fillQuote } from "../support/tally.js";

const [topic, method, batch, path, total] = process.argv.slice(2);
const writer = await topics[topic as "Quotes"].openWriter({ path, idle: "spin" });
/** Agrona wants a type on every message. */
const typed = writer as unknown as topics.AgronaQuotesWriter;
pinThread(0);

let next = 0;
const fill = (quote: topics.QuoteEditor): void => fillQuote(quote, next++);
const fillTyped: Parameters<typeof typed.write>[0] = (quote, header) => {
  header.type = 1;
  fill(quote);
};

const loops: Record<string, (count: number) => void> = {
  write(count) {
    for (let n = 0; n < count; n++) writer.write(fill);
  },
  publish(count) {
    for (let n = next; n < next + count; n++) {
      writer.publish({ seq: n, time: n, price: n & 255, qty: n & 1023, venue: 7 });
    }
    next += count;
  },
  writeMany: (count) => void writer.writeMany(count, fill),
  "typed write"(count) {
    for (let n = 0; n < count; n++) typed.write(fillTyped);
  },
  "typed publish"(count) {
    for (let n = next; n < next + count; n++) {
      typed.publish({ seq: n, time: n, price: n & 255, qty: n & 1023, venue: 7 }, { type: 1 });
    }
    next += count;
  },
};

const loop = loops[topic === "AgronaQuotes" ? `typed ${method}` : method!]!;
const size = Number(batch);
const writeBatch = (): void => loop(size);
while (next < Number(total)) {
  if (size === 1) loop(1024);
  else if (method === "writeMany") writeBatch();
  else writer.batch(writeBatch);
}
writer.close();
