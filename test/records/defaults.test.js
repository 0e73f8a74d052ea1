// What a natural program gets with no care taken: the right value, or a refusal.
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { parseLine } from "../../dist/tools/json/lines.js";
import { generate } from "../support/generate.js";
import { chunksOf } from "./support.js";

const { Add, Order, Quote, Nested, Flags, Pay, Line, Floats, Rows } = await generate(`
records:
  Add: { fields: { kind: u8, qty: u8 } }
  Quote: { fields: { id: u8, ask: { repr: i16, null_value: max }, hops: { repr: u8, default: 64 }, sizes: "u8[2]" } }
  Inner: { fields: { magic: { repr: u8, expect: 7 }, venue: { repr: cstring, default: XNAS } } }
  Nested: { fields: { name: cstring, quote: Quote, inner: Inner, note: { repr: string, len_prefix: u8, default: none } } }
  Flags: { fields: { word: { repr: u8, bits: { hasFee: 0, urgent: 1 } }, fee: { repr: u8, if: hasFee } } }
  Pay: { fields: { exact: { repr: i64, decimals: 9 }, handy: { repr: i64, decimals: 9, as: float, default: 0 } } }
  Line: { fields: { text: cstring } }
  Floats: { fields: { values: "f32[]" } }
  Row: { fields: { cells: { repr: Add, len_prefix: u32 } } }
  Rows: { fields: { rows: "Row[]" } }
unions:
  Order: { tag: kind, cases: { 1: Add } }
`);

test("a misspelt key is refused wherever something would take its place", () => {
  const quote = { id: 1, ask: 2, sizes: [0, 0] };
  expect(() => Quote.encode({ ...quote, HOPS: 3 })).toThrow('Quote has no field "HOPS"');
  expect(() => Nested.encode({ name: "", quote, notes: "x", inner: {} })).toThrow('Nested has no field "notes"');
  expect(() => Flags.encode({ urgnet: true })).toThrow('no field "urgnet"');
  expect(() => Flags.encode({ urgent: true, fees: 1 })).toThrow('no field "fees"');
  expect(Quote.encode({ ...quote, hops: 3, comment: "all is given" })).toHaveLength(Quote.size);

  const editor = Quote.edit(new Uint8Array(Quote.size));
  expect(() => (editor.quantity = 5)).toThrow('Quote has no field "quantity"');
  expect(() => (editor.sizes[1] = 5)).toThrow("use set(index, value)");
});

test("editors start from each field's default, or else its null", () => {
  const quote = { id: 0, ask: null, hops: 64, sizes: [0, 0] };
  expect(Quote.toObject(Quote.edit(new Uint8Array(Quote.size)))).toEqual(quote);
  expect(Array.from(Quote.editEach(new Uint8Array(2 * Quote.size)), Quote.toObject)).toEqual([quote, quote]);
  const bytes = new Uint8Array(32);
  Nested.edit(bytes).name = "a";
  expect(Nested.decode(bytes)).toEqual({ name: "a", quote, inner: { magic: 7, venue: "XNAS" }, note: "none" });

  Nested.edit(bytes).note = "";
  expect(Nested.edit(bytes).note).toBe("");
  expect(Quote.edit(Quote.encode({ ...quote, id: 1, ask: 0, hops: 0 })).hops).toBe(0);
});

test("scan refuses an unlisted tag that it cannot pass over, after the records before it", () => {
  const scan = Order.scan(Uint8Array.of(1, 5, 9, 0, 1, 6));
  expect(scan.next().value.qty).toBe(5);
  expect(() => scan.next()).toThrow(expect.objectContaining({ code: "LAYOUT_MISMATCH", offset: 2 }));
});

test("the JSON of a union's view says its case", () => {
  for (const bytes of [Uint8Array.of(1, 5), Uint8Array.of(9, 0)]) {
    const json = JSON.parse(JSON.stringify(Order.view(bytes)));
    expect(json).toEqual(Order.toJSON(Order.view(bytes)));
    expect(Order.encode(Order.fromJSON(json))).toEqual(bytes);
  }
  expect(Add.fromJSON(JSON.parse(JSON.stringify(Add.view(Uint8Array.of(1, 5)))))).toEqual({ kind: 1, qty: 5 });
});

test("a JSON number keeps every digit, or is refused", () => {
  const published = (line) => Pay.toJSON(Pay.view(Pay.encode(Pay.$inputOf(parseLine(Buffer.from(line))))));
  const long = "1700000000.123456789";
  expect(published(`{"exact":${long},"handy":${long}}`)).toEqual({ exact: long, handy: long });
  expect(published('{"exact":101.0,"handy":101}')).toEqual({ exact: "101", handy: "101" });
  expect(published('{"exact":0}').exact).toBe("0");
  expect(() => published('{"exact":101}')).toThrow('write "101" or "0.000000101"');
  expect(() => Add.fromJSON(parseLine(Buffer.from('{"kind":1,"qty":1.00000000000000001}')))).toThrow("an integer");

  expect(Pay.fromJSON({ exact: 1.5 }).exact).toBe(1_500_000_000n);
  expect(() => Pay.fromJSON({ exact: Number(long) })).toThrow("must be in quotes");
  expect(() => Pay.fromJSON({ exact: "0", handy: long })).toThrow("a decimal that a number holds");
});

test("stream goes through a long cstring only a few times", async () => {
  const text = "x".repeat(2 ** 21);
  const lines = [];
  for await (const line of Line.stream(chunksOf(Line.encode({ text }), 64))) lines.push(line.text);
  expect(lines).toEqual([text]);
}, 20_000);

test("and gives it once it is whole, though its source stays open", async () => {
  const source = new Readable({ read() {}, objectMode: true });
  for (const chunk of chunksOf(Line.encode({ text: "x".repeat(100_000) }), 1000)) source.push(chunk);
  for await (const { text } of Line.stream(source)) {
    expect(text).toHaveLength(100_000);
    break;
  }
});

test("a plain value that would end the process is refused", () => {
  const bytes = new Uint8Array(4 * 130e6);
  expect(() => Floats.decode(bytes)).toThrow("Floats.values would take more than 1 GiB as a plain array");
  expect(() => Floats.toJSON(Floats.view(bytes))).toThrow("more than 1 GiB");
  new DataView(bytes.buffer).setUint32(0, 65e6, true);
  expect(() => Rows.decode(bytes.subarray(0, 4 + 130e6))).toThrow("more than 1 GiB");
});
