// Quote n has seq n, time n, price n mod 256, qty n mod 1024 and venue 7. Every consumer reads every field.
import type { Quote, QuoteEditor } from "../../generated/bench/quotes.js";
import type { Figures } from "./suite.js";

export function fillQuote(quote: QuoteEditor, n: number): void {
  quote.seq = n;
  quote.time = n;
  quote.price = n & 255;
  quote.qty = n & 1023;
  quote.venue = 7;
}

/** What a consumer has read. Its clock starts after the first quarter, when the code has been compiled. */
export class Tally {
  count = 0;
  sum = 0;
  prices = 0;
  private readonly total: number;
  private timedFrom = 0;
  private start = 0;

  constructor(total: number) {
    this.total = total;
  }

  /** Sums are doubles. One that is cut to 32 bits at each step takes longer than reading the record does. */
  add(quote: Omit<Quote, "$at">): void {
    this.sum += quote.seq + quote.time + quote.qty + quote.venue;
    this.prices += quote.price;
  }

  /** Called between polls. */
  wantsMore(): boolean {
    if (this.timedFrom === 0 && this.count >= this.total / 4) {
      this.timedFrom = this.count;
      this.start = performance.now();
    }
    return this.count < this.total;
  }

  print(more: Figures = {}): void {
    const rate = (this.count - this.timedFrom) / (performance.now() - this.start) / 1000;
    console.log(JSON.stringify({ rate, count: this.count, sum: this.sum, prices: this.prices, ...more }));
  }
}

/** Passes the figures on if they are those of `count` quotes. Up to 90 million, their sum is exact. */
export function verified(figures: Figures, count: number): Figures {
  const below = (n: number): bigint => (BigInt(n) * BigInt(n - 1)) / 2n;
  const sumModulo = (period: number): bigint =>
    BigInt(Math.floor(count / period)) * below(period) + below(count % period);
  const sum = Number(2n * below(count) + sumModulo(1024) + 7n * BigInt(count));
  if (figures.count === count && figures.sum === sum && figures.prices === Number(sumModulo(256))) return figures;
  throw new Error(`expected ${count} quotes with the sum ${sum}, found ${JSON.stringify(figures)}`);
}
