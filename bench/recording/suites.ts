// The commands themselves, between a ring and a file on tmpfs.
import { readFileSync, writeFileSync } from "node:fs";
import { McapStreamReader } from "@mcap/core";
import { type Command, compile, projectPath, run, script, withPaths } from "../support/processes.js";
import type { Figures, Suite } from "../support/suite.js";
import { verified } from "../support/tally.js";

const COUNT = 8 * 2 ** 20;
const unit = "M/s";

const createBareRing = (path: string): void => writeFileSync(path, Buffer.alloc(4096 + 2 ** 20));
const layoutgen = (...args: Command): Command => [process.execPath, projectPath("dist/cli/main.js"), ...args, "-q"];
const drain = (ring: string): Command => script("rings/consume", "Quotes", "drain", ring, COUNT);

/** By the recording's own times. As in every consumer here, the clock starts after the first quarter. */
function rateOf(file: string): Figures {
  const reader = new McapStreamReader({ validateCrcs: false });
  reader.append(readFileSync(file));
  let count = 0;
  let first: { count: number; time: bigint } | undefined;
  let time = 0n;
  for (let entry; (entry = reader.nextRecord());) {
    if (entry.type !== "Message" || entry.channelId !== 1) continue;
    time = entry.logTime;
    count += Buffer.from(entry.data.buffer, entry.data.byteOffset).readUInt32LE();
    if (count >= COUNT / 4) first ??= { count, time };
  }
  if (count !== COUNT) throw new Error(`expected ${COUNT} quotes in the recording, found ${count}`);
  return { rate: ((count - first!.count) * 1000) / Number(time - first!.time) };
}

export function recording(): Suite {
  const producer = compile("rings/bare-ring.c", "-DFRAME=32");

  async function fromC(ring: string, consumer: Command): Promise<Figures> {
    createBareRing(ring);
    return run([producer, "produce", ring, COUNT], consumer);
  }
  const record = (ring: string, file: string): Promise<Figures> =>
    fromC(
      ring,
      layoutgen(
        "record",
        projectPath("bench/quotes.yaml"),
        "Quotes",
        "--path",
        ring,
        "--consumer",
        "-n",
        COUNT,
        "-o",
        file,
      ),
    );

  return {
    contenders: {
      drain: () => withPaths(async (ring) => verified(await fromC(ring, drain(ring)), COUNT)),
      record: () => withPaths((ring, file) => record(ring, file).then(() => rateOf(file))),
      replay: () =>
        withPaths(async (ring, file) => {
          await record(ring, file);
          createBareRing(ring);
          return verified(await run(layoutgen("replay", file, "--path", ring, "--speed", "max"), drain(ring)), COUNT);
        }),
    },
    rows: [
      { label: "C to `drain`", contender: "drain", unit },
      { label: "C to `record`", contender: "record", unit, against: "drain", atLeast: 0.2 },
      { label: "`replay --speed max` to `drain`", contender: "replay", unit, against: "drain", atLeast: 0.2 },
    ],
  };
}
