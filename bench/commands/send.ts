// Usage: send futex|semaphore|mailbox|spinning PATH COUNT
//
// Sends commands to consumer.c. The clock is read before the call, so the time of the call counts.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import * as commands from "../../generated/bench/commands.js";

const [kind, path, total] = process.argv.slice(2);
const count = Number(total);
const nothing = new Int32Array(new SharedArrayBuffer(4));
let [number, sent] = [0, 0];

function sendEach(send: () => void): void {
  for (number = 1; number <= count; number++) {
    if (kind !== "spinning") {
      Atomics.wait(nothing, 0, 0, 2);
      sent = Number(process.hrtime.bigint());
    }
    send();
  }
}

function fill(box: commands.MailboxEditor): void {
  const { joints } = box;
  box.sent = sent;
  for (let joint = 0; joint < 32; joint++) joints.set(joint, number);
  box.ready = number;
}

// A writer would create what the consumer has not yet.
while (!existsSync(path!)) await sleep(1);
if (kind === "futex" || kind === "semaphore") {
  const writer = await (kind === "futex" ? commands.FutexOrders : commands.SemaphoreOrders).openWriter({ path });
  const stamp = (order: commands.OrderEditor): void => void (order.sent = sent);
  sendEach(() => writer.write(stamp));
} else {
  const box = await (kind === "mailbox" ? commands.Sleepy : commands.Spinning).open({ path, write: true });
  const done = box.atomic("done");
  sendEach(() => {
    while (done.load() !== number - 1);
    box.update(fill);
  });
}
