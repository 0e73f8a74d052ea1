import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { buildFolder, type Command, compile, projectPath, run, script, withPaths } from "../support/processes.js";
import type { Contender, Figures, Row, Suite } from "../support/suite.js";
import { verified } from "../support/tally.js";
import { createBareRing } from "./bare-ring.js";

const unit = "M/s";

/** Each command gets the ring's path and the count as its last arguments. */
function pair(
  count: number,
  commands: Command[],
  create: (path: string) => void = createBareRing,
): () => Promise<Figures> {
  return () =>
    withPaths(async (path) => {
      create(path);
      return verified(await run(...commands.map((command) => [...command, path, count])), count);
    });
}

const byProducer = (): void => undefined;
const nodeProducer = (topic: string, batch: number, method = "write"): Command =>
  script("rings/produce", topic, method, batch);
const nodeConsumer = (topic: string, method: string): Command => script("rings/consume", topic, method);

function bareEnds(...flags: string[]): [producer: Command, consumer: Command] {
  const program = compile("rings/bare-ring.c", ...flags);
  return [
    [program, "produce"],
    [program, "consume"],
  ];
}

/** Java has no call that pins a thread. */
function agronaEnds(classPath: string): Command[] {
  execFileSync("javac", ["-cp", classPath, "-d", buildFolder, projectPath("bench/rings/AgronaEnds.java")]);
  const java = ["java", "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED", "-cp", `${classPath}:${buildFolder}`];
  return ["produce", "consume"].map((role, core) => ["taskset", "-c", core, ...java, "AgronaEnds", role]);
}

const createAgronaRing = (path: string): void => writeFileSync(path, new Uint8Array(2 ** 20 + 768));

/** One record at a time, with the same work in each contender. `AGRONA` is a class path that has Agrona. */
export function headline(): Suite {
  const count = 2 ** 25;
  const { AGRONA } = process.env;
  if (!AGRONA) console.log("Agrona is left out, since AGRONA is not set");
  const inNode = (topic: string, method: string, create: (path: string) => void): Contender =>
    pair(count, [nodeProducer(topic, 1, method), nodeConsumer(topic, "poll")], create);
  const ticks = [script("rings/ticks", "write"), script("rings/ticks", "read")];
  const entries: [label: string, contender: Contender, target?: number][] = [
    ["C", pair(2 * count, bareEnds("-DFRAME=32", "-DPACED"))],
    ["`publish`, on our ring", inNode("OwnQuotes", "publish", byProducer), 2],
    ["`write`, on our ring", inNode("OwnQuotes", "write", byProducer), 2],
    ["`publish`, on Agrona's layout", inNode("AgronaQuotes", "publish", createAgronaRing), 2],
    ["`write`, on Agrona's layout", inNode("AgronaQuotes", "write", createAgronaRing), 2],
    ["`write` of the README's `Tick`", pair(count / 2, ticks, byProducer)],
  ];
  if (AGRONA) entries.splice(1, 0, ["Agrona", pair(count, agronaEnds(AGRONA), createAgronaRing)]);
  return {
    contenders: Object.fromEntries(entries.map(([label, contender]) => [label, contender])),
    rows: entries.map(([label, , atLeast]) => ({
      label,
      contender: label,
      unit,
      ...(AGRONA && atLeast && { against: "Agrona", atLeast }),
    })),
  };
}

export function rings(): Suite {
  const count = 48 * 2 ** 20;
  const [producer, consumer] = bareEnds("-DFRAME=32");
  const row = (label: string, contender: string, atLeast?: number, against = "c"): Row => ({
    label,
    contender,
    unit,
    against,
    ...(atLeast && { atLeast }),
  });
  return {
    contenders: {
      c: pair(count, [producer, consumer]),
      paced: pair(count, bareEnds("-DFRAME=32", "-DPACED")),
      byHand: pair(count, [producer, script("rings/consume-by-hand")]),
      drain: pair(count, [producer, nodeConsumer("Quotes", "drain")]),
      poll: pair(count, [producer, nodeConsumer("Quotes", "poll")]),
      copied: pair(count, [producer, nodeConsumer("CopiedQuotes", "drain")]),
      many: pair(count, [nodeProducer("Quotes", 256, "writeMany"), consumer]),
      batch: pair(count, [nodeProducer("Quotes", 256), consumer]),
      single: pair(count / 2, [nodeProducer("Quotes", 1), nodeConsumer("Quotes", "drain")]),
      own: pair(count / 2, [nodeProducer("OwnQuotes", 1), nodeConsumer("OwnQuotes", "drain")], byProducer),
      socket: pair(200_000, [script("rings/messages", "socket")], byProducer),
      send: pair(100_000, [script("rings/messages", "process.send")], byProducer),
    },
    rows: [
      { label: "C to C", contender: "c", unit },
      row("C to C, pausing after short runs", "paced"),
      row("C to a hand-written `DataView` loop", "byHand"),
      row("C to `drain`", "drain", 0.7),
      row("C to `poll`", "poll", 0.5),
      row("C to `drain`, copy and recheck", "copied", 0.5),
      row("`writeMany` of 256, to C", "many", 0.55),
      row("`write` in batches of 256, to C", "batch", 0.45),
      row("single `write`, Node to Node", "single", 0.4),
      row("the same on layoutgen's own format", "own", 0.4),
      { label: "a Unix socket, one record for each write", contender: "socket", unit },
      { label: "`process.send`", contender: "send", unit },
      row("single `write` against the socket", "single", 50, "socket"),
      row("single `write` against `process.send`", "single", 50, "send"),
    ],
  };
}

export function largeRecords(): Suite {
  const suites = [256, 4096].map((size): Suite => {
    const count = 2 ** 31 / size;
    const [producer, consumer] = bareEnds(`-DFRAME=${size}`);
    const against = `c${size}`;
    return {
      contenders: {
        [against]: pair(count, [producer, consumer]),
        [`drain${size}`]: pair(count, [producer, nodeConsumer(`Quotes${size}`, "drain")]),
        [`batch${size}`]: pair(count, [nodeProducer(`Quotes${size}`, 2 ** 16 / size), consumer]),
      },
      rows: [
        { label: `${size}-byte frames, C to C`, contender: against, unit },
        { label: "C to `drain`", contender: `drain${size}`, unit, against },
        { label: "`write` in batches of 64 KiB, to C", contender: `batch${size}`, unit, against },
      ],
    };
  });
  return {
    contenders: { ...suites[0]!.contenders, ...suites[1]!.contenders },
    rows: suites.flatMap(({ rows }) => rows),
  };
}
