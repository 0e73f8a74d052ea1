// Prints the samples of the event that launcher.c has opened.
import { readSync, writeSync } from "node:fs";
import { PageFaults } from "../../generated/examples/page-faults.js";

const ROUNDS = 8;

const reader = await PageFaults.openReader({
  fd: Number(process.env.EVENT_FD),
  length: Number(process.env.EVENT_BYTES),
});
const work = Number(process.env.WORK_FD);
const capacity = BigInt(reader.stats().capacity);

for (let round = 0; round < ROUNDS; round++) {
  const address = new BigUint64Array(1);
  writeSync(work, "!");
  readSync(work, address);
  console.log(`touched pages from 0x${address[0]!.toString(16)}`);

  reader.poll((event, { size }) => {
    if (event.$type === "Lost") console.log(`  the kernel lost ${event.lost} samples`);
    if (event.$type !== "Sample") return;
    const isSplit = (reader.position % capacity) + BigInt(size) > capacity;
    const note = isSplit ? ", split at the wrap" : "";
    console.log(`  pid ${event.pid} faulted on 0x${event.addr.toString(16)} at ${event.time} ns${note}`);
  });
}
reader.close();
