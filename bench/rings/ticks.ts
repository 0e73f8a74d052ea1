// Usage: ticks write|read PATH COUNT
// The README's record, as a user would write and read it. It does no arithmetic on bigints, which would cost
// more than the ring does: ids come from a table and are compared with it. Its fields add up to what a quote's do.
import { pinThread } from "layoutgen/topics";
import { type TickEditor, Ticks, type TickView } from "../../generated/bench/quotes.js";
import { Tally } from "../support/tally.js";

const SYMBOLS = ["AAPL", "MSFT", "NVDA", "AMZN"];
const IDS = Array.from({ length: 1024 }, (_, n) => 2n ** 60n + BigInt(n));
const [role, path, count] = process.argv.slice(2);
const total = Number(count);

async function produce(): Promise<void> {
  const writer = await Ticks.openWriter({ path, idle: "spin" });
  pinThread(0);
  let next = 0;
  function fill(tick: TickEditor): void {
    const n = next++;
    tick.id = IDS[n & 1023]!;
    tick.price = n & 255;
    tick.qty = n & 1023;
    tick.symbol = SYMBOLS[n & 3]!;
  }
  function writeEach(): void {
    for (let n = 0; n < 256; n++) writer.write(fill);
  }
  while (next < total) writeEach();
  writer.close();
}

async function consume(): Promise<void> {
  const reader = await Ticks.openReader({ path, timeout: 10_000 });
  const tally = new Tally(total);
  pinThread(1);
  let next = 0;
  function add(tick: TickView): void {
    const n = tick.id === IDS[next & 1023] ? next++ : NaN;
    tally.sum += 2 * n + tick.qty + tick.symbol.length + 3;
    tally.prices += tick.price;
  }
  while (tally.wantsMore() && reader.wait()) tally.count += reader.poll(add);
  tally.print();
}

await (role === "read" ? consume() : produce());
