// What users recorded with a release must open, whole, in every later one.
import { readFileSync } from "node:fs";
import { decode, record, replay } from "layoutgen/tools";
import { expect, test } from "vitest";
import { parseLines, workspace } from "../support/cli.js";
import { projectPath } from "../support/scratch.js";
import { all } from "../tools/support.js";

const frozen = (file) => projectPath(`test/compatibility/frozen/0.2.0/recordings/${file}`);
const recordsIn = (file) => parseLines(readFileSync(frozen(file), "utf8"));

test("a recording of format 1 with a loss and two schemas is printed, replayed and recorded again", async () => {
  const { start, path, write } = workspace();
  const { code, stdout, stderr } = await start(["decode", frozen("upgraded.mcap")]).exited;
  expect([code, parseLines(stdout)]).toEqual([0, recordsIn("upgraded.jsonl")]);
  expect(stderr).toMatch(/^warning: the recorder lost 102 slots \(evicted\).*\n$/);

  write(
    "s.yaml",
    `
records: { Quote: { fields: { n: u32, price: f64, size: { repr: u32, default: 1 } } } }
topics: { Quotes: { payload: Quote, shm_ring: { path: ring, on_overflow: block } } }`,
  );
  const address = { schema: path("s.yaml"), topic: "Quotes", path: path("ring") };
  await replay(frozen("upgraded.mcap"), address, { speed: Infinity, onLoss() {} });
  await record(address, path("again.mcap"), { consumer: true, limit: 3 });
  expect(await all(decode(path("again.mcap")))).toEqual(
    recordsIn("upgraded.jsonl").map((quote) => ({ size: 1, ...quote })),
  );
});

test("so is one with a foreign layout, imports, record headers and records of any length", async () => {
  const { path } = workspace();
  expect(await all(decode(frozen("agrona.mcap"), { headers: true }))).toEqual(recordsIn("agrona.jsonl"));
  await replay(frozen("agrona.mcap"), { path: path("ring") }, { speed: Infinity });
  const frames = ["0c000000010000000700000000000000", "0e0000000200000068c3a96c6c6f0000", "0800000002000000"].join("");
  expect(readFileSync(path("ring")).toString("hex", 0, frames.length / 2)).toBe(frames);
});
