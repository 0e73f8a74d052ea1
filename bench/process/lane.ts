// Imported once for each topic, under a URL of its own, so that each has its own fill and handler as in a real program.
import type { Batch } from "layoutgen/topics";
import * as topics from "../../generated/bench/lanes.js";
import { Tally } from "../support/tally.js";

const STEP = 512;

export interface Lane {
  readonly tally: Tally;
  /** Writes `STEP` records in a batch, and drains them. */
  step(): void;
}

export async function openLane(number: number, path: string, total: number): Promise<Lane> {
  const topic = topics[`Lane${number}` as "Lane0"];
  const [writer, reader] = [await topic.openWriter({ path }), await topic.openReader({ path })];
  topic.remove({ path });
  const tally = new Tally(total);
  let next = 0;

  function fill(quote: topics.Quote0Editor): void {
    const n = next++;
    quote.seq = n;
    quote.time = n;
    quote.price = n & 255;
    quote.qty = n & 1023;
    quote.venue = 7;
  }
  function writeBatch(): void {
    for (let n = 0; n < STEP; n++) writer.write(fill);
  }
  function addBatch(batch: Batch<topics.Lane0>): void {
    let { sum, prices } = tally;
    for (const quote of batch) {
      sum += quote.seq + quote.time + quote.qty + quote.venue;
      prices += quote.price;
    }
    tally.sum = sum;
    tally.prices = prices;
  }
  return {
    tally,
    step() {
      writer.batch(writeBatch);
      tally.count += reader.drain(addBatch);
    },
  };
}
