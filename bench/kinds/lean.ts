// Usage: lean cursor|length|many|stamp|ticket write|publish|poll PATH COUNT
//
// The least that each way to commit takes by hand. It checks ranges, zeroes, looks at a doorbell, and lends each record
// an editor or view that expires. It has no pads, laps or 64-bit cursors, and its sizes are constants.
import { openSync } from "node:fs";
import { pinThread } from "layoutgen/topics";
import { MappedMemory } from "../../runtime/memory/mapped-memory.js";
import { Tally } from "../support/tally.js";
import { checkSum, STEP } from "./calls.js";

const [kind, call, path, count] = process.argv.slice(2) as [string, string, string, string];
const [SLOTS, HEAD, TAIL, BELL] = [32768, 0, 32, 64];
const options = { writable: true, prefault: true, hugePages: false };
const { buffer } = MappedMemory.map(path, openSync(path, "r+"), 0, 4096 + 32 * SLOTS, options).data;
const [i32, u32, f64] = [new Int32Array(buffer), new Uint32Array(buffer), new Float64Array(buffer)];
const total = Number(count);
const loan = { turn: 0, isOut: false };

/** Of record n's payload, which follows two words of header. */
const wordOf = (n: number): number => 1026 + ((n & (SLOTS - 1)) << 3);

function refuse(): never {
  throw new Error("refused");
}

class Lent {
  readonly word: number;
  readonly turn: number;

  constructor(word: number) {
    this.word = word;
    this.turn = loan.turn;
  }

  get at(): number {
    return loan.turn === this.turn ? this.word : refuse();
  }

  get seq(): number {
    return u32[this.at]!;
  }

  set seq(value: number) {
    if (value >>> 0 === value && loan.turn === this.turn) u32[this.word] = value;
    else refuse();
  }

  get qty(): number {
    return u32[this.at + 1]!;
  }

  set qty(value: number) {
    if (value >>> 0 === value && loan.turn === this.turn) u32[this.word + 1] = value;
    else refuse();
  }

  get price(): number {
    return f64[(this.at >> 1) + 1]!;
  }

  set price(value: number) {
    if (typeof value === "number" && loan.turn === this.turn) f64[(this.word >> 1) + 1] = value;
    else refuse();
  }

  get venue(): number {
    return u32[this.at + 4]!;
  }

  set venue(value: number) {
    if (value >>> 0 === value && loan.turn === this.turn) u32[this.word + 4] = value;
    else refuse();
  }
}

const Quote = Lent;
const mark = (n: number): void => void (i32[wordOf(n) - 2] = -32);
const takeTicket = (n: number): void => void (Atomics.compareExchange(i32, HEAD, n, n + 1) === n || refuse());
const storeLength = (n: number): void => void ((i32[wordOf(n) - 1] = 1), (i32[wordOf(n) - 2] = 32));
const storeStamp = (n: number): void => void (i32[wordOf(n) - 2] = n + 1);
const nothing = (): void => undefined;

const ways: Record<string, [claim: (n: number) => void, commit: (n: number) => void]> = {
  cursor: [nothing, (n) => void (i32[HEAD] = n + 1)],
  length: [(n) => void ((i32[HEAD] = n + 1), mark(n)), storeLength],
  many: [(n) => (takeTicket(n), mark(n)), storeLength],
  stamp: [nothing, storeStamp],
  ticket: [takeTicket, storeStamp],
};
const [claim, commit] = ways[kind]!;

const writer = {
  n: 0,
  stop: 0,

  refill(): void {
    if (loan.isOut) refuse();
    while ((this.stop = Atomics.load(i32, TAIL) + SLOTS) - this.n < STEP);
  },

  write(fill: (quote: Lent) => unknown): void {
    if (this.n === this.stop) this.refill();
    const { n, stop } = this;
    const word = wordOf(n);
    claim(n);
    f64[word >> 1] = f64[(word >> 1) + 1] = f64[(word >> 1) + 2] = 0;
    this.stop = n;
    loan.isOut = true;
    try {
      if (fill(new Quote(word)) !== undefined) refuse();
    } finally {
      loan.turn = (loan.turn + 1) & 0x3fffffff;
      loan.isOut = false;
    }
    this.stop = stop;
    commit(this.n++);
    if (i32[BELL] !== 0) refuse();
  },

  publish({ seq, qty, price, venue }: Omit<Lent, "word" | "turn" | "at">): void {
    if (this.n === this.stop) this.refill();
    if (seq >>> 0 !== seq || qty >>> 0 !== qty || typeof price !== "number" || venue >>> 0 !== venue) refuse();
    const word = wordOf(this.n);
    claim(this.n);
    u32[word] = seq;
    u32[word + 1] = qty;
    f64[(word >> 1) + 1] = price;
    u32[word + 4] = venue;
    u32[word + 5] = 0;
    commit(this.n++);
    if (i32[BELL] !== 0) refuse();
  },
};

function produce(): void {
  let n = 0;
  function fill(quote: Lent): void {
    quote.seq = n;
    quote.qty = n & 1023;
    quote.price = n & 255;
    quote.venue = 7;
  }
  function write(): void {
    for (const end = n + STEP; n < end; n++) writer.write(fill);
  }
  function publish(): void {
    for (const end = n + STEP; n < end; n++) writer.publish({ seq: n, qty: n & 1023, price: n & 255, venue: 7 });
  }
  for (const step = call === "write" ? write : publish; n < total;) step();
}

const [byCursor, byLength] = [commit === ways.cursor![1], commit === storeLength];
const sum = new Float64Array(2);
const add = (quote: Lent): void => void (sum[0]! += quote.seq + quote.qty + quote.price + quote.venue);

function poll(from: number): number {
  const most = Math.min(from + 1024, (from | (SLOTS - 1)) + 1);
  let to = byCursor ? Math.min(most, Atomics.load(i32, HEAD)) : from;
  if (byLength) while (to < most && i32[wordOf(to) - 2]! > 0) to++;
  else if (!byCursor) while (to < most && i32[wordOf(to) - 2] === to + 1) to++;
  for (let n = from; n < to; n++) add(new Quote(wordOf(n)));
  loan.turn = (loan.turn + 1) & 0x3fffffff;
  if (byLength) i32.fill(0, wordOf(from) - 2, wordOf(from) - 2 + 8 * (to - from));
  if (to > from) Atomics.store(i32, TAIL, to);
  // A pause after a short run lets the producer keep its cache lines.
  if (to - from < STEP) for (let step = 0; step < 2000; step++) sum[1]! += 1;
  return to;
}

function consume(): void {
  const tally = new Tally(total);
  while (tally.wantsMore()) tally.count = poll(tally.count);
  checkSum(total, sum[0]);
  tally.print();
}

pinThread(call === "poll" ? 1 : 0);
if (call === "poll") consume();
else produce();
