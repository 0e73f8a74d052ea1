import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fixture, workspace } from "../support/cli.js";

const old = readFileSync(fixture("ticks.yaml"), "utf8");
const diff = (from, to, ...options) =>
  workspace({ "old.yaml": old, "new.yaml": old.replace(from, to) }).start(["diff", "old.yaml", "new.yaml", ...options])
    .exited;

test("another spelling is no change", async () => {
  expect(await diff("bid: u32_le", "bid: U32")).toMatchObject({ code: 0, stdout: "the wire format is unchanged\n" });
});

test.for([
  ["a wider field", "qty: u32\n", "qty: u64\n", "Tick.qty", true],
  ["another byte order", "venue: u16_be", "venue: u16", "L1.venue", true],
  ["another enum value", "sell: 1", "sell: 2", "Side.sell", true],
  ["swapped tags", "1: L1, 2: L2", "2: L1, 1: L2", "Quote", true],
  ["a moved cursor", "at: 64", "at: 72", "ForeignRing", true],
  ["a new enum value", "sell: 1", "sell: 1, cross: 2", "Side.cross", false],
  ["a renamed field", "bid:", "best_bid:", "L1.bid", false],
])("%s", async ([, from, to, subject, breaking]) => {
  const { code, stdout } = await diff(from, to, "--json");
  expect(JSON.parse(stdout)).toContainEqual(
    expect.objectContaining({ breaking, subject: expect.stringContaining(subject) }),
  );
  expect(code).toBe(breaking ? 1 : 0);
});
