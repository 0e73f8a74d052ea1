// Usage: end KIND write|publish|poll PATH COUNT
import { pinThread } from "layoutgen/topics";
import { Tally } from "../support/tally.js";
import { addQuote, checkSum, type Kind, openReader, openWriter, producerOf, STEP } from "./calls.js";

const [kind, call, path, count] = process.argv.slice(2) as [Kind, string, string, string];
const total = Number(count);

if (call === "poll") {
  const reader = await openReader(kind, path);
  const tally = new Tally(total);
  pinThread(1);
  while (tally.wantsMore() && reader.wait()) tally.count += reader.poll(addQuote);
  checkSum(total);
  tally.print();
} else {
  const writer = await openWriter(kind, path);
  const produce = producerOf(kind, call, writer);
  pinThread(0);
  for (let written = 0; written < total; written += STEP) produce();
  writer.close();
}
