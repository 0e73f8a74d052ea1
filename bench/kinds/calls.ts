// A user's loops, for any topic of kinds.yaml. Quote n has seq n, qty n mod 1024, price n mod 256 and venue 7.
import * as topics from "../../generated/bench/kinds.js";

export type Kind = "Own" | "Named" | "AgronaOne";
type Writer = topics.OwnWriter | topics.AgronaOneWriter;

/** How many records a producer writes between two looks at its count. */
export const STEP = 256;

const sum = new Float64Array(1);

export function addQuote(quote: Omit<topics.Quote, "$at">): void {
  sum[0]! += quote.seq + quote.qty + quote.price + quote.venue;
}

export function checkSum(count: number, found = sum[0]!): void {
  const expected = (count * (count - 1)) / 2 + count * (511.5 + 127.5 + 7);
  if (found !== expected) throw new Error(`expected the sum ${expected}, found ${found}`);
}

export const openReader = (kind: Kind, path: string): Promise<topics.OwnReader> =>
  topics[kind as "Own"].openReader({ path, timeout: 10_000, ...(kind === "Named" && { consumer: "only" }) });

export const openWriter = (kind: Kind, path: string): Promise<Writer> =>
  topics[kind].openWriter({ path, idle: "spin" });

/** Gives a function that writes the next `STEP` records. */
export function producerOf(kind: string, call: string, writer: Writer): () => void {
  const plain = writer as topics.OwnWriter;
  const typed = writer as topics.AgronaOneWriter;
  let n = 0;
  function fill(quote: topics.QuoteEditor): void {
    quote.seq = n;
    quote.qty = n & 1023;
    quote.price = n & 255;
    quote.venue = 7;
  }
  const fillTyped: Parameters<typeof typed.write>[0] = (quote, header) => {
    header.type = 1;
    fill(quote);
  };
  const calls: Record<string, () => void> = {
    write() {
      for (const end = n + STEP; n < end; n++) plain.write(fill);
    },
    publish() {
      for (const end = n + STEP; n < end; n++) plain.publish({ seq: n, qty: n & 1023, price: n & 255, venue: 7 });
    },
    "typed write"() {
      for (const end = n + STEP; n < end; n++) typed.write(fillTyped);
    },
    "typed publish"() {
      for (const end = n + STEP; n < end; n++) {
        typed.publish({ seq: n, qty: n & 1023, price: n & 255, venue: 7 }, { type: 1 });
      }
    },
  };
  // Agrona wants a type on every message.
  return calls[/^Agrona|^Broadcast/.test(kind) ? `typed ${call}` : call]!;
}
