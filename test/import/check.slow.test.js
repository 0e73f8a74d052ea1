import { expect, test } from "vitest";
import { checkSchema } from "../../dist/generator/import/import-schema.js";
import { answered } from "./support/rings.js";
import { project } from "./support/samples.js";

const HEADER = `#include <stdint.h>
enum side { SIDE_BUY, SIDE_SELL };
struct level { int32_t price; uint16_t qty; };
struct order_book {
  uint8_t depth;
  uint64_t order_id;
  enum side side;
  uint8_t halted : 1, venue : 3;
  struct level levels[2];
};
struct ring { uint64_t head; uint64_t tail; uint32_t magic; struct level slots[8]; };
`;

const BY_HAND = `
enums:
  Side: { repr: u32, values: { buy: 0, sell: 1 } }
records:
  Level: { packing: c, fields: { price: { repr: i32, decimals: 2 }, qty: u16 } }
  OrderBook:
    packing: c
    fields:
      depth: u8
      orderId: u64
      side: Side
      flags: { repr: u8, bits: { halted: 0, venue: 1-3 } }
      levels: Level[2]
`;

const check = (here, ...args) => here.start(["import", "book.h", "--check", "book.yaml", ...args]).exited;

test("a schema that was written by hand agrees in its own style", async () => {
  const result = await check(project({ "book.h": HEADER, "book.yaml": BY_HAND }));
  expect(result).toMatchObject({ code: 0, stdout: "book.yaml agrees with book.h in 3 types\n" });
});

test.for([
  [
    "struct order_book",
    "struct __attribute__((packed)) order_book",
    "OrderBook.orderId is at offset 8 in the schema, but 1",
  ],
  ["uint16_t qty", "int16_t qty", "Level.qty is u16_le in the schema, but i16_le in the source"],
  ["uint16_t qty", "uint16_t qty, count", "Level.count is u16_le at offset 6 in the source, but is not in the schema"],
  ["uint8_t depth;", "", "OrderBook.depth is at offset 0 in the schema, but is not in the source"],
  ["venue : 3", "venue : 4", "OrderBook.venue is 3 bits in the schema, but 4 bits in the source"],
  ["halted : 1", ": 1", "OrderBook.halted is at bit 0 of offset 20 in the schema, but is not in the source"],
  ["levels[2]", "levels[3]", "OrderBook.levels has the length 2 in the schema, but 3 in the source"],
  ["SIDE_SELL", "SIDE_SELL = 2", "Side.sell is 1 in the schema, but 2 in the source"],
  ["order_book", "book", "OrderBook is not in the source"],
])("changing %j to %j fails the check", async ([before, after, message]) => {
  const { path } = project({ "book.h": HEADER.replace(before, after), "book.yaml": BY_HAND });
  expect((await checkSchema(path("book.yaml"), path("book.h"))).differences.join("\n")).toContain(message);
});

test("an imported ring is checked as its heading says, whatever its assumptions were changed to", async () => {
  const here = project({ "book.h": HEADER });
  const yaml = await here.import(["book.h", "--ring", "struct ring", "--published", "head", "--consumed", "tail"]);
  here.write("book.yaml", yaml);
  expect(await check(here)).toMatchObject({ code: 1, stdout: expect.stringContaining("still has assumed: [wraps") });
  here.write("book.yaml", answered(yaml).replace(/^#.*/, ""));
  expect(await check(here)).toMatchObject({ code: 1, stdout: expect.stringContaining("RingLayout was not compared") });
  here.write("book.yaml", answered(yaml).replaceAll("wraps: false", "wraps: true"));
  expect(await check(here)).toMatchObject({ code: 0, stderr: "" });

  here.write(
    "book.h",
    HEADER.replace("uint64_t tail", "_Alignas(64) uint64_t tail").replace("[8]", "[16]").replace("uint32_t magic;", ""),
  );
  const { code, stdout } = await check(here);
  expect(code).toBe(1);
  expect(stdout).toContain("RingLayout.consumed is at offset 8 in the schema, but 64 in the source");
  expect(stdout).toContain("RingLayout.magic is in the schema, but not in the source");
  expect(stdout).toContain("RingLayout.slot_count is 8 in the schema, but 16 in the source");
});

test("compiler flags in a schema's heading are not used", async () => {
  const here = project({ "book.h": HEADER });
  await here.import(["book.h", "--output", "book.yaml", "--", "-fpack-struct"]);
  expect(await check(here)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("none are given: -- -fpack-struct"),
  });
  expect((await check(here, "--", "-fpack-struct")).code).toBe(0);
});
