import { tableFromIPC } from "apache-arrow";
import fc from "fast-check";
import { BytesView } from "layoutgen/records";
import * as tools from "layoutgen/tools";
import { expect, test } from "vitest";
import { connect, layoutError, range } from "../rings/support/ends.js";
import { generate } from "../support/generate.js";
import { SCALE, SEED } from "../support/scale.js";
import { add, cancel, columnOf, SCHEMA, tickAt, unlisted } from "./support.js";

const SIZES = [3, 4, 5, 8, 11, 16, 21];
const texts = SIZES.flatMap((size) =>
  ["nul", "space"].map((pad) => `${pad}${size}: { repr: "string[${size}]", pad: ${pad} }`),
);

const topics = await generate(SCHEMA);
const kinds = await generate(`
enums:
  Wide: { repr: i64, values: { low: -5, high: 0x7fffffffffffffff } }
records:
  Point: { fields: { x: i8 } }
  Every:
    fields:
      small: { repr: u24, bits: { flag: 0, part: { range: 1-9, signed: true } } }
      medium: i40
      huge: u128
      half: f16
      price: { repr: i32, decimals: 2, as: float }
      amount: { repr: i128, decimals: 3 }
      day: { repr: u32, time: s }
      micros: { repr: i64_be, time: us, null_value: min }
      letter: char
      wide: Wide
      key: bytes[2]
      points: Point[2]
  Texts: { fields: { ${texts.join(", ")} } }
  Nested: { fields: { texts: Texts } }
  Seconds: { fields: { at: { repr: i64, time: s } } }
  Amount: { fields: { units: { repr: i128, decimals: 3 } } }
  Arrays:
    fields:
      floats: f32_be[30]
      gaps: { repr: "f32[30]", null_value: nan }
      longs: { repr: "u64[30]", as: number }
      times: { repr: "i64[30]", time: s }
      grid: u24[2][30]
  Blank: { size: 2, fields: {} }`);

const { Tick, Timed, Message, Command } = topics;
function toArrow(type, records) {
  const made = tools.toArrow(type, records);
  if (made instanceof Uint8Array) return tableFromIPC(made);
  return Object.fromEntries(Object.entries(made).map(([name, bytes]) => [name, tableFromIPC(bytes)]));
}

const encoded = (type, values) => Buffer.concat(values.map((value) => type.encode(value)));

test("each field has the type that the manual gives", () => {
  const table = toArrow(kinds.Every, new Uint8Array(0));
  expect(table.schema.fields.map(({ name, type }) => `${name} ${type}`)).toEqual([
    "small Uint32",
    "flag Bool",
    "part Int16",
    "medium Int64",
    "huge Utf8",
    "half Float32",
    "price Decimal[10e+2]",
    "amount Decimal[38e+3]",
    "day Timestamp<MILLISECOND>",
    "micros Timestamp<MICROSECOND>",
    "letter Utf8",
    "wide Utf8",
    "key Binary",
    "points List<Struct<{x:Int8}>>",
  ]);
});

test("a table owns its memory, whatever held the bytes and however many batches it has", () => {
  const bytes = Buffer.alloc(1 + 70_000 * Tick.size).subarray(1);
  let n = 0;
  for (const tick of Tick.editEach(bytes)) tick.n = n++;
  const tables = [bytes, new BytesView(bytes), new Uint8Array(bytes).buffer].map((each) => toArrow(Tick, each));
  toArrow(Tick, bytes.fill(0xff));
  for (const table of tables) {
    expect(table.batches.length).toBeGreaterThan(1);
    expect(
      Buffer.from(table.getChild("n").toArray().buffer).equals(Buffer.from(Uint32Array.from(range(0, n)).buffer)),
    ).toBe(true);
  }
});

test("padded text is what a getter gives, whatever its bytes are", () => {
  const { Texts, Nested } = kinds;
  const ascii = fc.constantFrom(0, 0, 0x20, 0x20, 1, 0x41, 0x7f);
  const record = (byte) => fc.array(byte, { minLength: Texts.size, maxLength: Texts.size });
  const records = fc.array(fc.oneof(record(ascii), record(fc.oneof(ascii, ascii, fc.constantFrom(0x80, 0xc3, 0xa9)))));
  const property = fc.property(records, (arrays) => {
    const bytes = Buffer.from(arrays.flat());
    const expected = Array.from(Texts.scan(bytes), Texts.toObject);
    expect(Array.from(toArrow(Texts, bytes), (row) => row.toJSON())).toEqual(expected);
    expect(Array.from(toArrow(Nested, bytes), (row) => row.texts.toJSON())).toEqual(expected);
    const [{ values, valueOffsets, length }] = toArrow(Texts, bytes).getChild("space11").data;
    expect(Buffer.from(values.subarray(0, valueOffsets[length]))).toEqual(
      Buffer.from(expected.map(({ space11 }) => space11).join("")),
    );
  });
  fc.assert(property, { numRuns: 40 * SCALE, seed: SEED });
});

test("long arrays of numbers keep their values, nulls and units", () => {
  const numbers = range(0, 30);
  const gaps = numbers.map((n) => (n % 7 ? n : null));
  const value = { floats: numbers, gaps, longs: numbers, times: numbers, grid: [numbers, numbers.toReversed()] };
  const plain = (found) => (found?.[Symbol.iterator] ? Array.from(found, plain) : found);
  const row = toArrow(kinds.Arrays, encoded(kinds.Arrays, [value, value])).get(1);
  expect(Object.fromEntries(Array.from(row, ([name, found]) => [name, plain(found)]))).toEqual({
    ...value,
    longs: numbers.map(BigInt),
    times: numbers.map((n) => 1000 * n),
  });
});

test("records without fields are still counted", () => {
  expect(columnOf(toArrow(kinds.Blank, new Uint8Array(6)), "$order")).toEqual([0n, 1n, 2n]);
});

test("a union gives a table for each case, with the order among all", () => {
  for (let call = 0; call < 2; call++) {
    const { Add, Cancel, $unknown } = toArrow(Message, encoded(Message, [add(5), unlisted, cancel(6), add(7)]));
    expect([columnOf(Add, "$order"), columnOf(Add, "n"), columnOf(Cancel, "$order")]).toEqual([[0n, 3n], [5, 7], [2n]]);
    expect($unknown.get(0).toJSON()).toEqual({ $order: 1n, $tag: "9", $bytes: unlisted.$bytes });
  }
});

test("it takes what is left of a batch, and consumes that", async () => {
  const { reader, writer } = await connect(topics.Ticks);
  for (const n of range(0, 5)) writer.publish(tickAt(n));
  let table, kept;
  const taken = reader.drain((batch) => {
    batch[Symbol.iterator]().next();
    table = toArrow(Tick, (kept = batch));
  });
  expect([taken, columnOf(table, "price"), reader.poll(() => {})]).toEqual([5, [0.25, 0.5, 0.75, 1], 0]);
  expect(() => toArrow(Tick, kept)).toThrow(layoutError("VIEW_EXPIRED"));
});

test("a union that a record header tags needs a batch, and a batch needs its own type", async () => {
  const { reader, writer } = await connect(topics.Commands);
  writer.publish({ $type: "Start", n: 1 });
  writer.publish({ $type: "Stop", n: 2, code: 3 });
  let tables;
  reader.drain((batch) => {
    expect(() => toArrow(topics.Start, batch)).toThrow("expected a batch of Start, found one of Command");
    tables = toArrow(Command, batch);
  });
  expect(tables.Stop.get(0).toJSON()).toEqual({ $order: 1n, n: 2, code: 3 });
  expect(() => toArrow(Command, new Uint8Array(4))).toThrow(layoutError("UNSUPPORTED", "tag outside"));
  expect(() => toArrow({}, new Uint8Array(4))).toThrow(layoutError("INVALID_ARGUMENT", "generated record"));
  expect(() => toArrow(Tick, [tickAt(1)])).toThrow(layoutError("INVALID_ARGUMENT"));
});

test("a fault names the first bad record, and leaves nothing behind for the next call", () => {
  const values = range(0, 9000).map((n) => ({
    n,
    early: n === 8500 ? 2n ** 63n : 1,
    late: n === 8400 ? 2n ** 63n : 1,
  }));
  const bytes = encoded(Timed, values);
  expect(() => toArrow(Timed, bytes)).toThrow(
    layoutError("OUT_OF_RANGE", "record 8401 .Timed. at byte 168000: Timed.late is 9223372036854775808.*null_value"),
  );
  expect(() => toArrow(Timed, bytes.subarray(0, 50))).toThrow(
    expect.objectContaining({ code: "OUT_OF_BOUNDS", offset: 40 }),
  );
  expect(columnOf(toArrow(Timed, bytes.subarray(0, 40)), "n")).toEqual([0, 1]);
});

test.for([
  ["Seconds", "at", 2n ** 63n / 1000n, (units) => 1000n * units],
  ["Amount", "units", 10n ** 38n - 1n, (units) => BigInt.asIntN(64, units)],
])("%s holds its greatest and least values, and refuses the next", ([name, field, most, lowWord]) => {
  const column = (value) => toArrow(kinds[name], kinds[name].encode({ [field]: value })).getChild(field);
  const firstWordOf = ({ buffer, byteOffset }) => new DataView(buffer).getBigInt64(byteOffset, true);
  for (const sign of [1n, -1n]) {
    expect(firstWordOf(column(sign * most).data[0].values)).toBe(lowWord(sign * most));
    expect(() => column(sign * (most + 1n))).toThrow(layoutError("OUT_OF_RANGE", `${name}.${field}`));
  }
});

test("a record that would have too many columns is refused", async () => {
  const fields = (inner) => range(0, 30).map((index) => `f${index}: ${inner}`);
  const { C } = await generate(
    `records: { A: { fields: { ${fields("u8")} } }, B: { fields: { ${fields("A")} } }, C: { fields: { ${fields("B")} } } }`.replaceAll(
      ",f",
      ", f",
    ),
  );
  expect(() => toArrow(C, new Uint8Array(0))).toThrow(layoutError("UNSUPPORTED", "over 20,000 columns"));
});
