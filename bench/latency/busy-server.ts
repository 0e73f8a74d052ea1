// Usage: busy-server PATH COUNT
//
// An HTTP server, which this process keeps asking, beside a subscriber that never runs out of records.
import { once } from "node:events";
import { createServer, get, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { Quotes } from "../../generated/bench/quotes.js";
import { Tally } from "../support/tally.js";

const [path, total] = process.argv.slice(2);
const reader = await Quotes.openReader({ path });
const tally = new Tally(Number(total));
const server = createServer((_, response) => response.end("ok"));
await once(server.listen(0, "127.0.0.1"), "listening");

let answers = 0;
async function keepAsking(): Promise<void> {
  for (; tally.wantsMore(); answers++) {
    const [response] = await once(get({ host: "127.0.0.1", port: (server.address() as AddressInfo).port }), "response");
    await once((response as IncomingMessage).resume(), "end");
  }
}

const delay = monitorEventLoopDelay({ resolution: 1 });
delay.enable();
const subscription = reader.subscribe((quote) => {
  tally.add(quote);
  if (++tally.count === Number(total)) reader.close();
});
await Promise.all([subscription, keepAsking()]);
tally.print({ delay: delay.percentile(99) / 1e6, answers: answers / process.uptime() });
process.exit();
