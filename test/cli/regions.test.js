import { inspect, tail } from "layoutgen/tools";
import { expect, onTestFinished, test } from "vitest";
import { parseLines, workspace } from "../support/cli.js";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";
import { all } from "../tools/support.js";

const schema = `
records:
  Quote: { fields: { bid: u32, ask: u32 } }
  Page: { fields: { generation: u32, time: u32 } }
regions:
  Top: { record: Quote, count: 1000, seqlock: true }
  Clock: { record: Page, path: clock, seqlock: generation }
  Pages: { record: Page, path: clock, count: rest, seqlock: generation }`;
const { Top } = await generate(schema);

async function table() {
  const { name } = scratchRing();
  const top = await Top.open({ name, write: true });
  onTestFinished(() => top.close());
  const set = (index, bid) => top.update((quote) => void (quote.bid = bid), index);
  set(3, 30);
  set(900, 90);
  return { name, set };
}

const pages = (...words) => workspace({ "s.yaml": schema, clock: Buffer.from(Uint32Array.of(...words).buffer) });

test("tail needs no schema for a table, and prints its values and then its changes", async () => {
  const { name, set } = await table();
  const command = workspace().start(["tail", "--name", name, "--limit", "3"]);
  await command.printed("900");
  set(3, 31);
  expect(parseLines(await command.succeeded())).toEqual([
    { $index: 3, bid: 30, ask: 0 },
    { $index: 900, bid: 90, ask: 0 },
    { $index: 3, bid: 31, ask: 0 },
  ]);
});

test("inspect shows a table's size, use and writer", async () => {
  const { name } = await table();
  expect(await inspect({ name })).toEqual({
    ...{ region: name, record: "Quote", lock: "table", count: 1000, recordSize: 8 },
    ...{ written: 2, updates: 2, rate: 0, writer: true, updating: [], problems: [] },
  });
});

test("tail prints another program's struct", async () => {
  const { path } = pages(4, 77);
  const address = { schema: path("s.yaml"), topic: "Clock", path: path("clock") };
  expect(await all(tail(address, { follow: false }))).toEqual([{ generation: 4, time: 77 }]);
});

test("inspect names a record that was left in mid-update, and a count that it inferred", async () => {
  const printed = await pages(2, 1, 5, 1, 0, 0).run(["inspect", "s.yaml", "Pages"]);
  expect(printed).toMatch(/3 records of 8 bytes\n.*inferred[^]*updating +1 /);
});
