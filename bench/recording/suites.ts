import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { McapStreamReader } from "@mcap/core";
import { buildFolder, type Command, compile, projectPath, run, script, withPaths } from "../support/processes.js";
import type { Contender, Figures, Row, Suite } from "../support/suite.js";
import { verified } from "../support/tally.js";

const COUNT = 16 * 2 ** 20;
const SCHEMA = projectPath("bench/quotes.yaml");
const unit = "M/s";

const createBareRing = (path: string): void => writeFileSync(path, Buffer.alloc(4096 + 2 ** 20));
const layoutgen = (...args: Command): Command => [process.execPath, projectPath("dist/cli/main.js"), ...args, "-q"];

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

/** The commands themselves, between a ring that C writes and a journal on tmpfs. */
function suiteOf(topic: string, producer: string, create?: (ring: string) => void): Suite {
  const consume = (method: string, path: string): Command => script("rings/consume", topic, method, path, COUNT);
  async function fromC(ring: string, consumer: Command): Promise<Figures> {
    create?.(ring);
    return run([producer, "produce", ring, COUNT], consumer);
  }
  const afterRecording =
    (measure: (ring: string, journal: string) => Figures | Promise<Figures>): Contender =>
    () =>
      withPaths(async (ring, journal) => {
        await fromC(
          ring,
          layoutgen("record", SCHEMA, topic, "--path", ring, "--consumer", "-n", COUNT, "-o", `${journal}/`),
        );
        rmSync(ring);
        return measure(ring, journal);
      });

  return {
    contenders: {
      drain: () => withPaths(async (ring) => verified(await fromC(ring, consume("drain", ring)), COUNT)),
      record: afterRecording((_, journal) => rateOf(join(journal, "0000000001.mcap"))),
      read: afterRecording(async (_, journal) => verified(await run(consume("recording", journal)), COUNT)),
      replay: afterRecording(async (ring, journal) => {
        create?.(ring);
        const replay = layoutgen("replay", journal, "--path", ring, "--speed", "max");
        return verified(await run(replay, consume("drain", ring)), COUNT);
      }),
    },
    rows: [
      { label: "C to `drain`", contender: "drain", unit },
      { label: "C to `record`", contender: "record", unit, against: "drain", atLeast: 0.3 },
      { label: "a journal to `drain`", contender: "read", unit, against: "drain", atLeast: 0.5 },
      { label: "`replay --speed max` to `drain`", contender: "replay", unit, against: "drain", atLeast: 0.2 },
    ],
  };
}

/** Another program's ring, whose frames have gaps between their payloads. */
export const recording = (): Suite => suiteOf("Quotes", compile("rings/bare-ring.c", "-DFRAME=32"), createBareRing);

/** A ring of slots in layoutgen's own format. */
export async function recordingOwn(): Promise<Suite> {
  await run([process.execPath, projectPath("dist/cli/main.js"), SCHEMA, "--lang", "c", "-o", buildFolder]);
  return suiteOf("OwnQuotes", compile("generated/ring.c", `-I${buildFolder}`));
}

/** Journals of 1 GiB and of 10 GiB. Each is recorded once, in the temporary folder, and then read in every round. */
export async function journalSize(): Promise<Suite> {
  const producer = compile("rings/bare-ring.c", "-DFRAME=4096");

  async function contenderOf(gibibytes: number): Promise<Contender> {
    const [folder, count] = [join(buildFolder, `journal-${gibibytes}`), gibibytes * 2 ** 18];
    const recorded = await withPaths((ring) => {
      createBareRing(ring);
      return run([producer, "produce", ring, count], script("recording/keep", ring, folder, count));
    });
    return async () => ({ ...recorded, ...verified(await run(script("recording/search", folder, count)), count) });
  }
  // The first recorder also compiles the schema's code, for which it needs more memory than for its work.
  await contenderOf(1 / 64);
  const compared = (label: string, figure: string, unit: string, atMost: number): Row[] => [
    { label: `${label}, 1 GiB`, contender: "small", figure, unit },
    { label: `${label}, 10 GiB`, contender: "large", figure, unit, against: "small", atMost },
  ];

  return {
    contenders: { small: await contenderOf(1), large: await contenderOf(10) },
    rows: [
      ...compared("opening at a time, and reading one record", "search", "ms", 2),
      ...compared("the recorder's peak memory", "recorderMemory", "MiB", 1.2),
      ...compared("the peak memory of a reader of it all", "readerMemory", "MiB", 1.2),
    ],
  };
}
