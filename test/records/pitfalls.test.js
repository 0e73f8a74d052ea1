// What users of similar tools have been bitten by.
import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { enumName } from "../../dist/runtime/records/index.js";
import { generate } from "../support/generate.js";
import { projectPath } from "../support/scratch.js";
import { hex, layoutError } from "../rings/support/ends.js";

const { Magic, Wide, Safe, Aligned, Packed, Bits, Side, Order, Note, Small, Feed } = await generate(`
enums:
  Side: { repr: u8, values: { buy: 0, sell: 1 } }
records:
  Magic: { fields: { magic: { repr: u64_be, expect: 0x4C41594F55544731 } } }
  Wide: { fields: { unsigned: u64, signed: i64 } }
  Safe: { fields: { n: { repr: u64, as: number } } }
  Aligned: { packing: c, fields: { a: u16, b: u32 } }
  Packed: { fields: { a: u16, b: u32 } }
  Bits:
    fields:
      word: { repr: u32, bits: { low: 0-15, high: 16-31 } }
      long: { repr: i64, bits: { below: 0-19, across: 20-51, above: 52-63 } }
  Order: { fields: { side: Side } }
  Note: { fields: { kind: u8, text: { repr: string, len_prefix: u8 } } }
  Small: { fields: { kind: u8, byte: u8, real: f32, letter: char, text: "string[4]" } }
unions:
  Feed: { tag: kind, cases: { 1: Note, 2: Small } }
`);

test("a 64-bit magic stays exact", () => {
  expect(Buffer.from(Magic.encode({})).toString()).toBe("LAYOUTG1");
  expect(() => Magic.view(Buffer.from("LAYOUTG0"))).toThrow(layoutError("LAYOUT_MISMATCH", "Magic.magic"));
});

test.for([
  [0xbbbbbbbbaaaaaaaan, -(2n ** 63n), "aaaaaaaabbbbbbbb0000000000000080"],
  [2n ** 53n + 1n, -(2n ** 53n) - 1n, "0100000000002000ffffffffffffdfff"],
])("%s and %s survive accessors and JSON", ([unsigned, signed, expected]) => {
  const bytes = new Uint8Array(16);
  Object.assign(Wide.edit(bytes), { unsigned, signed });
  expect(hex(bytes)).toBe(expected);
  expect(Wide.fromJSON(JSON.parse(JSON.stringify(Wide.toJSON(Wide.view(bytes)))))).toEqual({ unsigned, signed });
  expect(() => Safe.view(bytes).n).toThrow(layoutError("OUT_OF_RANGE", String(unsigned)));
});

test("a u16 and a u32 take 8 bytes in C packing, and 6 packed", () => {
  expect([Aligned.size, Packed.size]).toEqual([8, 6]);
});

test("a bit range that holds bit 31 or crosses bit 32 is unsigned, and leaves its neighbours alone", () => {
  const bits = Bits.edit(new Uint8Array(12));
  Object.assign(bits, { low: 0x1234, below: 0xabcde, above: 0x987, high: 0xffff, across: 0xffffffff });
  expect([bits.word, bits.high, bits.across]).toEqual([0xffff1234, 0xffff, 0xffffffff]);
  expect(BigInt.asUintN(64, bits.long)).toBe(0x987ffffffffabcden);
  Object.assign(bits, { high: 0, across: 0 });
  expect([bits.low, bits.below, bits.above]).toEqual([0x1234, 0xabcde, 0x987]);
  expect(() => (bits.low = 0x10000)).toThrow(layoutError("OUT_OF_RANGE"));
});

test("an unlisted enum value or tag is returned, and can be encoded again", () => {
  const bytes = Uint8Array.of(7, 8);
  expect([Order.view(bytes).side, enumName(Side, 7), enumName(Side, 1)]).toEqual([7, undefined, "sell"]);
  expect(Order.toJSON(Order.view(bytes))).toEqual({ side: 7 });
  expect(Feed.decode(bytes)).toEqual({ $type: "$unknown", $tag: 7, $bytes: bytes });
  expect(Feed.encode(Feed.view(bytes))).toEqual(bytes);
});

test("a pooled Buffer is read from its own offset, and never past its own length", () => {
  const pool = Buffer.from("zz\x01\x03abcdefgh");
  expect(Note.decode(pool.subarray(2, 7))).toEqual({ kind: 1, text: "abc" });
  expect(() => Note.view(pool.subarray(2, 6)).text).toThrow(layoutError("OUT_OF_BOUNDS", "Note.text"));
  expect(() => Packed.view(pool.subarray(2, 7))).toThrow(layoutError("OUT_OF_BOUNDS", "6", "5"));
  expect(() => Packed.view(pool.subarray(2), -1)).toThrow(/offset/);
});

test.for([
  ["byte", 300],
  ["byte", -1],
  ["byte", 1.5],
  ["byte", NaN],
  ["real", 1e39],
  ["letter", "€"],
  ["text", "abcé"],
])("%s = %o is refused, and changes nothing", ([field, value]) => {
  const bytes = Small.encode({ kind: 2, byte: 9, real: 1.5, letter: "a", text: "keep" });
  const before = hex(bytes);
  expect(() => (Small.edit(bytes)[field] = value)).toThrow(layoutError("OUT_OF_RANGE", `Small.${field}`));
  expect(hex(bytes)).toBe(before);
});

test("a view prints its fields", () => {
  expect(inspect(Packed.view(Packed.encode({ a: 1, b: 2 })))).toContain("{ a: 1, b: 2 }");
});

test("names and docs that mean something to TypeScript are only names and docs", async () => {
  const hostile = await generate(readFileSync(projectPath("test/fixtures/hostile-names.yaml"), "utf8"));
  const keywords = new Uint8Array(hostile.Keywords.size);
  const given = { class: 1, on: 2, then: 3, size: 4, toString: 5, data: 6, at: 7, lease: 8n };
  Object.assign(hostile.Keywords.edit(keywords), given);
  expect(await hostile.Keywords.decode(keywords)).toMatchObject(given);

  const object = { then: 1, size: hostile.Number.class, on: hostile.Option.quote, big: hostile.BigInt.min };
  const data = {
    class: object,
    read: [1, 2],
    write: Array(2).fill([object, object]),
    element: Uint8Array.of(3, 4),
    View: -5,
  };
  expect(hostile.Data.decode(hostile.Data.encode(data))).toEqual(data);
  expect(hostile.Object.toJSON(object)).toEqual({ then: 1, size: "class", on: "quote", big: "min" });
});
