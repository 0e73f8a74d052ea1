// Usage: echo THERE BACK COUNT
import { pinThread } from "layoutgen/topics";
import { type QuoteEditor, Quotes, type QuoteView } from "../../generated/bench/quotes.js";
import { fillQuote } from "../support/tally.js";

const [there, back, total] = process.argv.slice(2);
const reader = await Quotes.openReader({ path: there });
const writer = await Quotes.openWriter({ path: back });
pinThread(1);

let seq = 0;
const fill = (quote: QuoteEditor): void => fillQuote(quote, seq);
function echo(quote: QuoteView): void {
  seq = quote.seq;
  writer.write(fill);
}

for (let left = Number(total); left > 0;) left -= reader.poll(echo);
