import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { start, startCli } from "../support/processes.js";
import { projectPath, scratchFolder } from "../support/scratch.js";

const printFeed = async (...args) =>
  (await start(process.execPath, [projectPath("dist/examples/itch/print-feed.js"), ...args]).succeeded())
    .trimEnd()
    .split("\n");

// Messages are put together here from the protocol's field widths, with nothing generated.
const uint = (size, value) => Buffer.from(value.toString(16).padStart(2 * size, "0"), "hex");
const alpha = (size, text) => Buffer.from(text.padEnd(size));
function message(type, ...fields) {
  const body = Buffer.concat([alpha(1, type), uint(2, 13), uint(2, 2), uint(6, 57_600_123_456_789), ...fields]);
  return Buffer.concat([uint(2, body.length), body]);
}

test("the example reads each message type, and steps over one that the schema lacks", async () => {
  const big = 2n ** 53n + 1n;
  const order = (side) => [uint(8, big), alpha(1, side), uint(4, 500), alpha(8, "MSFT"), uint(4, 4_123_456)];
  const file = join(scratchFolder(), "feed.itch");
  const feed = [
    message("S", alpha(1, "M")),
    message("A", ...order("B")),
    message("F", ...order("S"), alpha(4, "ABC")),
    message("Y", alpha(8, "MSFT"), alpha(1, "0")),
    message("E", uint(8, 1), uint(4, 20), uint(8, 900)),
    message("C", uint(8, 2), uint(4, 30), uint(8, 901), alpha(1, "Y"), uint(4, 10_001)),
    message("X", uint(8, 3), uint(4, 40)),
    message("D", uint(8, 4)),
    message("U", uint(8, 5), uint(8, 6), uint(4, 50), uint(4, 25_000)),
    message("P", ...order("B"), uint(8, 902)),
  ];
  writeFileSync(file, Buffer.concat(feed));

  expect(await printFeed(file)).toEqual([
    "16:00:00.123  endOfMarketHours",
    "16:00:00.123  order 9007199254740993: buy 500 MSFT at $412.3456",
    "16:00:00.123  order 9007199254740993: sell 500 MSFT at $412.3456 by ABC",
    "16:00:00.123  order 1: 20 executed",
    "16:00:00.123  order 2: 30 executed at $1.0001",
    "16:00:00.123  order 3: 40 cancelled",
    "16:00:00.123  order 4: deleted",
    "16:00:00.123  order 5: replaced by 6, 50 at $2.5000",
    "16:00:00.123  trade 902: 500 MSFT at $412.3456",
    "messages of other types: 1",
  ]);
});

test("without a file, the example writes a sample and reads it back", async () => {
  expect(await printFeed()).toEqual([
    "09:30:00.000  startOfMarketHours",
    "09:30:00.002  order 7: buy 300 ZVZZT at $10.1500",
    "09:30:00.015  order 7: 100 executed",
    "09:30:00.040  order 7: 50 cancelled",
    "09:30:00.090  order 7: deleted",
  ]);
});

test("each message has the protocol's length", async () => {
  const call = ["explain", projectPath("examples/itch/itch.yaml"), "Message", "--json"];
  const { cases } = JSON.parse(await startCli(call).succeeded());
  expect(Object.fromEntries(cases.map(({ tag, size }) => [tag, size]))).toEqual({
    S: 12,
    A: 36,
    F: 40,
    E: 31,
    C: 36,
    X: 23,
    D: 19,
    U: 35,
    P: 44,
  });
});
