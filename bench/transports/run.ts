// Usage: run WAY ADDRESS COUNT
//
// Receives, and starts its own sender.
import { fork } from "node:child_process";
import { once } from "node:events";
import { Tally } from "../support/tally.js";
import { ways } from "./ways.js";

const [name, address, total] = process.argv.slice(2) as [string, string, string];
const way = ways[name]!;

if (process.send) {
  process.on("disconnect", () => process.exit());
  const send = await way.sender(address);
  process.send("open");
  await once(process, "message");
  await send(Number(total));
} else {
  const sender = fork(process.argv[1]!, process.argv.slice(2));
  const tally = new Tally(Number(total));
  await once(sender, "message");
  await way.receiver(address, (quote) => {
    tally.add(quote);
    tally.count++;
    if (tally.wantsMore()) return;
    tally.print();
    sender.kill();
    process.exit();
  });
  sender.send("go");
}
