import { describe, expect, test } from "vitest";
import { parseSchema } from "../../dist/generator/load-schema.js";
import { layout } from "./rings.js";
import { messagesOf, parse } from "./support.js";

const FIX = "give it packing: c, or packing: packed if the other program's has no padding";
const withRecords = (records, schema) => schema.replace("records:\n", `records:\n  ${records.join("\n  ")}\n`);
const onRing = (records, keys = "layout: L,") =>
  `${withRecords(records, layout({ slot_count: 4 }))}topics: { T: { payload: R, shm_ring: { ${keys} on_overflow: block } } }`;
const MISPLACED = "R: { fields: { a: u32, b: f64 } }";

describe("a record on another program's ring", () => {
  test.for([
    [[MISPLACED], '"R" does not state its packing, so R.b is at 4, where C would put it at 8'],
    [
      ["R: { fields: { a: f64, b: u32 } }"],
      '"R" does not state its packing, so R takes 12 bytes, where C would pad it to a multiple of 8',
    ],
    [
      ["In: { fields: { x: u64 } }", "R: { packing: c, fields: { a: u8, b: 'In[2]' } }"],
      '"In" does not state its packing, so R.b is at 1, where C would put it at 8',
    ],
    [
      ["In: { fields: { x: u8, y: u16, z: u8 } }", "R: { packing: packed, fields: { a: In } }"],
      '"In" does not state its packing, so In.y is at 1, where C would put it at 2',
    ],
  ])("is refused where C would differ: %s", ([records, cause]) => {
    expect(messagesOf(onRing(records))).toEqual([`${cause}; ${FIX}`]);
  });

  test.for([
    "R: { fields: { a: u32, b: u32, c: f64 } }",
    "R: { packing: c, fields: { a: u32, b: f64 } }",
    "R: { packing: packed, fields: { a: u32, b: f64 } }",
    "R: { fields: { a: u32, b: { repr: f64, at: 4 } } }",
    'R: { fields: { a: u32, b: "f64,at=4" } }',
    "R: { size: 12, fields: { a: f64, b: u32 } }",
  ])("is accepted where nothing is in doubt: %s", (record) => {
    expect(parse(onRing([record])).topics).toHaveLength(1);
  });
});

test("our own ring checks the schema itself, so its records need not say", () => {
  expect(parse(onRing([MISPLACED], "")).topics).toHaveLength(1);
});

test("a schema that a recording holds opens as it is", () => {
  expect(parseSchema(onRing([MISPLACED]), "test.yaml", { stored: true }).topics).toHaveLength(1);
});

describe("a region", () => {
  const region = (record, keys) => `records:\n  ${record}\nregions: { G: { record: R, ${keys} } }`;

  test("of another program must say its packing too, and a table need not", () => {
    for (const seqlock of ["false", "a"]) {
      expect(messagesOf(region(MISPLACED, `seqlock: ${seqlock}`))).toEqual([expect.stringContaining(FIX)]);
    }
    expect(parse(region(MISPLACED, "seqlock: true")).regions).toHaveLength(1);
  });

  test("must say its seqlock, unless its schema is stored", () => {
    const silent = region("R: { fields: { a: u32 } }", "count: 2");
    expect(messagesOf(silent)).toEqual([expect.stringContaining('the region "G" must say its seqlock: true for')]);
    expect(parseSchema(silent, "test.yaml", { stored: true }).regions[0].lock).toEqual({ kind: "none" });
  });
});
