// Usage: feed.js MODULE TOPIC RING FOLDER [last]
// It takes over from whichever schema the ring has, and goes on after the last record that was ever published.
import { setTimeout } from "node:timers/promises";
import { LAST, recordAt } from "./market.js";

const [url, topicName, name, folder, isLast] = process.argv.slice(2);
const topic = (await import(url))[topicName];
const writer = await topic.openWriter({ name, replace: true, timeout: Infinity });

const past = await topic.openReader({ name, observe: true, history: `${folder}/journal` });
let next = 0;
do past.poll(({ n }) => void (next = n + 1));
while (past.stats().lag > 0 && past.wait());
past.close();
console.log("ready");

for (let bursts = isLast ? 10 : Infinity; bursts > 0; bursts--) {
  for (const end = next + 1 + (next % 251); next < end; next++) await writer.send(recordAt(next));
  await setTimeout(1);
}
await writer.send({ ...recordAt(next), qty: LAST });
writer.shutdown();
writer.close();
