// Usage: sleeper write|subscribe PATH COUNT
//
// The writer sends the time every 2 ms, then keeps quiet for two seconds while the subscriber counts its CPU time.
import { setTimeout as sleep } from "node:timers/promises";
import { median } from "simple-statistics";
import { OwnQuotes } from "../../generated/bench/quotes.js";

const [role, path, total] = process.argv.slice(2);
const count = Number(total);
const nowNs = (): number => Number(process.hrtime.bigint());

if (role === "write") {
  const writer = await OwnQuotes.openWriter({ path });
  await writer.waitForPeer();
  const nothing = new Int32Array(new SharedArrayBuffer(4));
  for (let n = 0; n < count; n++) {
    Atomics.wait(nothing, 0, 0, 2);
    writer.write((quote) => void (quote.price = nowNs()));
  }
  await sleep(2000);
  writer.shutdown();
} else {
  const reader = await OwnQuotes.openReader({ path, timeout: 10_000 });
  const times: number[] = [];
  let quietFrom = { cpu: process.cpuUsage(), ms: 0 };
  await reader.subscribe((quote) => {
    if (times.push((nowNs() - quote.price) / 1000) === count)
      quietFrom = { cpu: process.cpuUsage(), ms: performance.now() };
  });
  const { user, system } = process.cpuUsage(quietFrom.cpu);
  const idle = (user + system) / (performance.now() - quietFrom.ms) / 10;
  console.log(JSON.stringify({ p50: median(times.slice(count / 2)), idle }));
}
