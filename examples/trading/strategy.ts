// Usage: strategy JOURNAL [NAME]
// It buys below a moving average and sells above it, so its result depends on every quote and on their order.
// It saves nothing: each start rebuilds its books from the journal. Without a ring's name, it is a backtest.
// It is built with the old schema, and never learns of the new one.
import { Quotes } from "../../generated/examples/trading.js";

const [journal, name] = process.argv.slice(2);
const reader = await Quotes.openReader(
  name === undefined ? { recording: journal } : { name, consumer: "strategy", history: journal, timeout: Infinity },
);

const books = new Map<string, { average: number; holds: boolean }>();
let [quotes, trades, cash] = [0, 0, 0];
await reader.subscribe(({ symbol, cents }) => {
  if (++quotes === 60_000) console.log("strategy  is under way");
  const book = books.get(symbol) ?? { average: cents, holds: false };
  books.set(symbol, book);
  book.average += (cents - book.average) / 50;
  if (book.holds ? cents < book.average + 30 : cents > book.average - 30) return;
  cash += book.holds ? cents : -cents;
  book.holds = !book.holds;
  trades++;
});
reader.close();
console.log(`strategy  made ${cash} cents with ${trades} trades in ${quotes} quotes`);
