// Usage: messages socket|process.send PATH COUNT
//
// One quote for each message, in the ways that Node has built in. It starts its own producer.
import { fork } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { promisify } from "node:util";
import { Quote } from "../../generated/bench/quotes.js";
import { fillQuote, Tally } from "../support/tally.js";

const [way, path, total] = process.argv.slice(2) as [string, string, string];
const count = Number(total);

async function produce(): Promise<void> {
  const socket = way === "socket" ? connect(path) : undefined;
  if (socket) await once(socket, "connect");
  const sendAndWait = promisify(
    (message: object, done: (error: Error | null) => void) => void process.send!(message, done),
  );
  for (let n = 0; n < count; n++) {
    if (socket) {
      const bytes = Buffer.allocUnsafe(Quote.size);
      fillQuote(Quote.edit(bytes), n);
      if (!socket.write(bytes)) await once(socket, "drain");
    } else {
      const quote = { seq: n, time: n, price: n & 255, qty: n & 1023, venue: 7 };
      if (n % 256 === 255) await sendAndWait(quote);
      else process.send!(quote);
    }
  }
  socket?.end();
}

function consume(): void {
  const tally = new Tally(count);
  function add(quote: Omit<Quote, "$at">): void {
    tally.add(quote);
    tally.count++;
    if (tally.wantsMore()) return;
    tally.print();
    process.exit();
  }
  let rest = Buffer.alloc(0);
  function onBytes(chunk: Buffer): void {
    const bytes = Buffer.concat([rest, chunk]);
    const whole = bytes.length - (bytes.length % Quote.size);
    for (const quote of Quote.scan(bytes.subarray(0, whole))) add(quote);
    rest = bytes.subarray(whole);
  }
  createServer((socket) => socket.on("data", onBytes)).listen(path, () => {
    fork(process.argv[1]!, process.argv.slice(2)).on("message", add);
  });
}

if (process.send) await produce();
else consume();
