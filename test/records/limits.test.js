// Counts and lengths are untrusted: none may make a reader allocate for it, or loop for ever.
import { describe, expect, test } from "vitest";
import { layoutError } from "../rings/support/ends.js";
import { generate } from "../support/generate.js";
import { chunksOf, hexOf } from "./support.js";

const types = await generate(`
records:
  Item: { fields: { text: { repr: string, len_prefix: u8 } } }
  Leg: { fields: { price: u8 } }
  Numbers: { fields: { count: u64, items: "u8[count]" } }
  Items: { fields: { count: u64, items: "Item[count]" } }
  Text: { fields: { items: { repr: string, len_prefix: u64 } } }
  Blocks: { fields: { size: u8, count: u32, items: { repr: "Leg[count]", block_length: size } } }
  Sized: { byte_length: size, fields: { size: u8, items: "bytes[]" } }
  SizedList: { fields: { items: "Sized[]" } }
  Maybe: { fields: { item: Item, on: bool, extra: { repr: u8, if: on } } }
  Only: { fields: { size: u8, kind: u8 } }
  Wide: { fields: { pad: u8, small: u16, whole: u32, real: f64, big: u64, time: { repr: i64, as: number } } }
  Words: { packing: c, fields: { small: u16, whole: u32, real: f64, big: u64, time: { repr: i64, as: number } } }
unions:
  Either: { tag: kind, byte_length: size, cases: { 1: Only } }
`);

async function streamed(type, bytes) {
  for await (const value of type.stream(chunksOf(bytes, 3))) void value;
}

describe.for([
  ["2^32 numbers in ten bytes", "Numbers", "0000000001000000" + "0000"],
  ["2^32 variable records in ten bytes", "Items", "0000000001000000" + "0000"],
  ["2^64 - 1 variable records", "Items", "ffffffffffffffff" + "0000"],
  ["a text of 2^32 bytes", "Text", "0000000001000000" + "0000"],
  ["2^32 - 1 blocks of no size", "Blocks", "00" + "ffffffff"],
  ["a record that states a length of zero", "Sized", "0000"],
  ["such a record in an array", "SizedList", "010000"],
  ["a union that states a length of zero", "Either", "0009"],
])("%s", ([, name, hex]) => {
  const type = types[name];
  const bytes = Buffer.from(hex, "hex");
  const refusal = layoutError("OUT_OF_BOUNDS", "offset 0");

  test("is refused by decode, scan, stream and a view", async () => {
    expect(() => type.decode(bytes)).toThrow(refusal);
    expect(() => [...type.scan(bytes)]).toThrow(refusal);
    await expect(streamed(type, bytes)).rejects.toThrow(refusal);
    expect(() => type.view(bytes).items).toThrow(layoutError("OUT_OF_BOUNDS"));
  });
});

test("a condition that lies beyond the bytes is not read", () => {
  const view = types.Maybe.view(new Uint8Array(8).fill(1, 0, 2).subarray(0, 2));
  expect(() => view.extra).toThrow(layoutError("OUT_OF_BOUNDS", "Maybe.on"));
});

test("a stream takes a record of maxRecordBytes, and refuses one byte more", async () => {
  const first = (text) => types.Item.stream([types.Item.encode({ text })], { maxRecordBytes: 4 }).next();
  expect((await first("abc")).value).toEqual({ text: "abc" });
  await expect(first("abcd")).rejects.toThrow(layoutError("OUT_OF_BOUNDS", "4 bytes"));
});

test("a stream refuses an option that it does not know", async () => {
  const first = types.Item.stream([], { maxRecordSize: 4 }).next();
  await expect(first).rejects.toThrow(layoutError("INVALID_ARGUMENT", "maxRecordSize", "maxRecordBytes"));
});

test("a stream refuses a long record without waiting for it", async () => {
  let chunks = 0;
  function* endless() {
    for (;;) yield (chunks++, Buffer.from("0000000001000000", "hex"));
  }
  await expect(types.Numbers.stream(endless()).next()).rejects.toThrow(layoutError("OUT_OF_BOUNDS", "64 MiB"));
  expect(chunks).toBe(1);
});

// The pages of such a buffer cost nothing until they are touched.
test.for(["Words", "Wide"])("an editor of %s stores the same bytes at any offset, beyond 2 GiB too", (name) => {
  const type = types[name];
  const value = { small: 0xfffe, whole: 0xfffffffd, real: -1.5, big: 2n ** 63n + 1n, time: -(2 ** 40) - 3 };
  const expected = hexOf(type.encode({ pad: 0, ...value }));
  const buffer = new ArrayBuffer(2 ** 31 + 4096);
  for (const start of [0, 2 ** 31 - 64 * 4]) {
    for (let at = start; at < start + 9 * 65; at += 65) {
      Object.assign(type.edit(buffer, at), value);
      expect(hexOf(new Uint8Array(buffer, at, type.size))).toBe(expected);
    }
  }
});
