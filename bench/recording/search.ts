// Usage: search FOLDER COUNT
// Reads the whole journal, and then opens it at times all through it.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { median } from "simple-statistics";
import { Quotes4096 } from "../../generated/bench/quotes.js";
import { Tally } from "../support/tally.js";

const SEARCHES = 500;
const [recording, total] = process.argv.slice(2) as [string, string];

const tally = new Tally(Number(total));
const whole = await Quotes4096.openReader({ recording });
while (tally.wantsMore() && whole.wait()) tally.count += whole.poll((quote) => tally.add(quote), 1024);
whole.close();
const readerMemory = process.resourceUsage().maxRSS / 1024;

const files = readdirSync(recording).filter((name) => name.endsWith(".mcap"));
const start = statSync(join(recording, files[0]!)).birthtimeMs;
const end = statSync(join(recording, files.at(-1)!)).mtimeMs;
const found = new Set<number>();
const durations = [];
for (let search = 0; search < SEARCHES; search++) {
  const from = new Date(start + ((end - start) * search) / SEARCHES);
  const before = performance.now();
  const reader = await Quotes4096.openReader({ recording, from });
  const count = reader.poll(({ seq }) => void found.add(seq), 1);
  reader.close();
  if (count > 0) durations.push(performance.now() - before);
}
if (found.size < SEARCHES / 5) throw new Error(`${SEARCHES} times led to only ${found.size} records`);
tally.print({ search: median(durations), readerMemory });
