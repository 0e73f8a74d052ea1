// Usage: end KIND write|publish|poll PATH COUNT
import { pinThread } from "layoutgen/topics";
import { Stopwatch } from "../support/stopwatch.js";
import { addQuote, type Kind, openReader, openWriter, producerOf, STEP, sumOf, sumSoFar } from "./calls.js";

const [kind, call, path, count] = process.argv.slice(2) as [Kind, string, string, string];
const total = Number(count);

if (call === "poll") {
  const reader = await openReader(kind, path);
  const stopwatch = new Stopwatch(total);
  pinThread(1);
  while (stopwatch.wantsMore() && reader.wait()) stopwatch.count += reader.poll(addQuote);
  stopwatch.print({ sum: sumSoFar() }, { sum: sumOf(total) });
} else {
  const writer = await openWriter(kind, path);
  const produce = producerOf(kind, call, writer);
  pinThread(0);
  for (let written = 0; written < total; written += STEP) produce();
  writer.close();
}
