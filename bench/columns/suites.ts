// The commands themselves, from a file on tmpfs to /dev/null.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { Side, Trade, Trades } from "../../generated/bench/columns.js";
import { Capture } from "../../generated/examples/pcap.js";
import { projectPath, run, script, withPaths } from "../support/processes.js";
import type { Contender, Figures, Row, Suite } from "../support/suite.js";
import { messages, MESSAGES_IN_PACKET, packets, trades } from "./inputs.js";

const CLI = projectPath("dist/cli/main.js");
const SCHEMA = projectPath("bench/columns/columns.yaml");
const unit = "M/s";

/** A file of `head`, and then of `block` so many times. */
interface Input {
  readonly args: readonly string[];
  readonly head?: Uint8Array;
  readonly block: Uint8Array;
  /** In each block. */
  readonly rows: number;
}

async function millisecondsOf(args: readonly string[]): Promise<number> {
  const start = performance.now();
  const [code] = await once(
    spawn(process.execPath, [CLI, "decode", ...args], { stdio: ["ignore", "ignore", "inherit"] }),
    "exit",
  );
  if (code !== 0) throw new Error(`decode ${args.join(" ")} failed`);
  return performance.now() - start;
}

/** The time that the command takes for one record does not count. A union's folder is on tmpfs. */
function decoding({ args, head, block, rows }: Input, blocks: number, format: string, isUnion = false): Contender {
  return () =>
    withPaths(async (file, folder) => {
      appendFileSync(file, head ?? "");
      for (let count = 0; count < blocks; count++) appendFileSync(file, block);
      const call = [...args, file, "-q", "--format", format, ...(isUnion ? ["-o", folder, "--force"] : [])];
      const first = (): Promise<number> => millisecondsOf([...call, "--limit", "1"]);
      const startUp = Math.min(await first(), await first());
      return { rate: (blocks * rows) / ((await millisecondsOf(call)) - startUp) / 1000 };
    });
}

/** How long after it was published each of a few lone records, and each one right after, is in `tail`'s output. */
const latency: Contender = () =>
  withPaths(async (path) => {
    const writer = await Trades.openWriter({ path });
    const tail = spawn(process.execPath, [CLI, "tail", "--path", path, "--format", "arrow"]);
    const delays: number[] = [];
    await once(tail.stdout, "data");
    for (let count = 0; count < 40; count++) {
      if (count % 2 === 0) await setTimeout(60);
      const start = performance.now();
      writer.publish({ time: 0, symbol: "", price: 0, qty: 0, side: Side.buy });
      await once(tail.stdout, "data");
      delays.push(performance.now() - start);
    }
    tail.kill();
    writer.close();
    return { worst: Math.max(...delays) };
  });

export function columns(): Suite {
  const flat = { args: [SCHEMA, "Trade"], block: trades(2 ** 20), rows: 2 ** 20 };
  const onTrades = (command: (file: string) => (string | number)[]): Promise<Figures> =>
    withPaths((file) => (appendFileSync(file, Buffer.concat([flat.block, flat.block])), run(command(file))));
  const python = process.env["LAYOUTGEN_PYTHON"] ?? "python3";
  return {
    contenders: {
      json: decoding(flat, 1, "json"),
      arrow: decoding(flat, 24, "arrow"),
      parquet: decoding(flat, 6, "parquet"),
      numpy: () => onTrades((file) => [python, projectPath("bench/columns/numpy-to-arrow.py"), file]),
      toArrow: () => onTrades((file) => [...script("columns/to-arrow", file)]),
      latency,
    },
    rows: [
      { label: `trades of ${Trade.size} bytes to JSON Lines`, contender: "json", unit },
      { label: "to Arrow", contender: "arrow", unit, against: "json", atLeast: 30 },
      { label: "to Parquet", contender: "parquet", unit, against: "json", atLeast: 5 },
      { label: "in memory, by numpy's `frombuffer` and pyarrow", contender: "numpy", unit },
      { label: "by `toArrow`", contender: "toArrow", unit, against: "numpy", atLeast: 0.5 },
      {
        label: "the longest delay of `tail --format arrow`",
        contender: "latency",
        figure: "worst",
        unit: "ms",
        atMost: 100,
      },
    ],
  };
}

export function nestedColumns(): Suite {
  const itch = { args: [projectPath("examples/itch/itch.yaml"), "Message"], block: messages(2 ** 16), rows: 2 ** 16 };
  const pcap = {
    args: [
      projectPath("examples/pcap/pcap.yaml"),
      "Capture",
      "--rows",
      "packets.frame.payload.payload.payload.frames.message",
    ],
    head: Capture.encode({ packets: [] }),
    block: packets(2 ** 13),
    rows: 2 ** 13 * MESSAGES_IN_PACKET,
  };
  const toColumns = (input: string, label: string): Row[] =>
    ["Arrow", "Parquet"].map((format) => ({
      label: `${label} to ${format}`,
      contender: input + format,
      unit,
      against: "json",
    }));
  return {
    contenders: {
      json: decoding(itch, 10, "json"),
      itchArrow: decoding(itch, 128, "arrow", true),
      itchParquet: decoding(itch, 48, "parquet", true),
      pcapArrow: decoding(pcap, 48, "arrow", true),
      pcapParquet: decoding(pcap, 32, "parquet", true),
    },
    rows: [
      { label: "ITCH messages to JSON Lines", contender: "json", unit },
      ...toColumns("itch", "the same"),
      ...toColumns("pcap", "from a capture's packets"),
    ],
  };
}

/** Each runs only once, since it takes long and varies little. */
export function columnsMemory(): Suite {
  const onceFor = (format: string): Contender => {
    let figures: Promise<Figures> | undefined;
    return () => (figures ??= run(script("columns/memory", format)));
  };
  return {
    contenders: { Arrow: onceFor("arrow"), Parquet: onceFor("parquet") },
    rows: ["Arrow", "Parquet"].flatMap((contender) => [
      { label: `${contender}: peak memory in 10 GiB`, contender, figure: "peak", unit: "MiB" },
      { label: "to that in the first", contender, figure: "growth", unit: "", atMost: 1.2 },
    ]),
  };
}
