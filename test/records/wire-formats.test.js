// What the worked cases and the random schemas do not show of varints, marks, checksums, outer values and short blocks.
import { expect, test } from "vitest";
import { openReader, openWriter } from "../rings/support/ends.js";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";
import { hexOf } from "./support.js";

const types = await generate(`
records:
  Section: { fields: { size: uleb32, body: "bytes[size]", end: u8 } }
  Path: { fields: { steps: { repr: "u8[]", until: 255 }, last: u8 } }
  Labels: { fields: { labels: { repr: "cstring[]", until: 0 } } }
  Event: { fields: { samples: "u8[outer.channels]" } }
  Run: { fields: { channels: u8, events: { repr: Event, len_prefix: u8 } } }
  Reading: { align_from: outer, packing: c, fields: { value: u32 } }
  Report: { fields: { name: cstring, reading: Reading } }
  Head: { fields: { size: u8, crc: { repr: u16, checksum: crc16_ccitt } } }
  Frame: { fields: { head: Head, kind: u8, data: "u8[head.size]", crc: { repr: u32, checksum: crc32 } } }
  Fix: { byte_length: size, truncated: zeros, fields: { size: u8, altitude: u32, seen: u8 } }
  Trade: { byte_length: size, fields: { size: u8, qty: { repr: u16, default: 1 } } }
  Leg: { min_block_length: 1, fields: { price: u8, qty: u8 } }
  Order: { fields: { block: u8, legs: { repr: Leg, len_prefix: u8, block_length: block } } }
  Odd: { fields: { sign: char, name: "string[3]", size: u8, note: "string[size]" } }
  Bar: { fields: { size: u8, kind: u8, close: u8 } }
  Price: { fields: { value: { repr: i64, decimals: 9, as: float } } }
unions:
  Message: { tag: kind, byte_length: size, cases: { 1: Bar } }
topics:
  Frames: { payload: Frame, shm_ring: { on_overflow: block, buffer_size: 4096 } }
  Messages: { payload: Message, shm_ring: { on_overflow: block, buffer_size: 4096 } }
`);
const { Section, Path, Labels, Event, Run, Report, Frame, Fix, Trade, Order, Odd, Message, Price } = types;

const bytes = (hex) => Uint8Array.from(Buffer.from(hex.replaceAll(" ", ""), "hex"));
const refusal = (code, more) => expect.objectContaining({ code, ...more });

test("an editor makes room for a varint that grows, and takes it back", () => {
  const editor = Object.assign(Section.edit(new Uint8Array(256)), { end: 9 });
  for (const length of [200, 1]) {
    const body = new Uint8Array(length).fill(7);
    editor.body = body;
    expect(Section.bytesOf(editor).toBytes()).toEqual(Section.encode({ body, end: 9 }));
  }
});

test("an endless varint and a missing mark are refused, with an offset", () => {
  expect(() => Section.decode(new Uint8Array(2 ** 20).fill(0x80), 3)).toThrow(
    refusal("LAYOUT_MISMATCH", { offset: 3 }),
  );
  expect(() => Path.decode(new Uint8Array(2 ** 20))).toThrow(refusal("OUT_OF_BOUNDS", { offset: 0 }));
  expect(() => Labels.decode(new Uint8Array(2 ** 20).fill(65))).toThrow(refusal("OUT_OF_BOUNDS", { offset: 0 }));
});

test("no element can be the mark, and a new array is only its mark", () => {
  expect(() => Path.encode({ steps: [1, 255], last: 0 })).toThrow("starts with the value that ends it");
  expect(() => Labels.encode({ labels: ["a", ""] })).toThrow("starts with the value that ends it");
  const editor = Object.assign(Path.edit(new Uint8Array(8)), { last: 4 });
  expect(Path.bytesOf(editor).toString("hex")).toBe("ff04");
  expect(editor.steps.set).toBeUndefined();
});

test("a record agrees with an outer count, and cannot stand alone", () => {
  expect(() => Run.encode({ channels: 2, events: [{ samples: [1] }] })).toThrow(
    "channels must be 1 for the length of samples",
  );
  expect(() => Event.decode(bytes("01"))).toThrow("Event takes channels from a record around it");
  expect(() => Event.encode({ samples: [] })).toThrow(refusal("UNSUPPORTED"));
});

test("an editor does not change what the records in a later field mean", () => {
  const run = Run.edit(bytes("02 01 0506 0000"));
  expect(() => (run.channels = 1)).toThrow("would change how Run.events is laid out");
  expect(Run.toObject(run)).toEqual({ channels: 2, events: [{ samples: [5, 6] }] });

  const report = Report.edit(bytes("6100 0000 07000000 00000000"));
  expect(() => (report.name = "ab")).toThrow("would change how Report.reading is laid out");
  report.name = "abcde";
  expect(Report.toObject(report)).toEqual({ name: "abcde", reading: { value: 7 } });
});

test("every way of reading checks a checksum", async () => {
  const frame = Frame.encode({ kind: 1, data: [2, 3], crc: 0 });
  for (const at of [1, 3, 5, frame.length - 1]) {
    const damaged = frame.with(at, frame[at] ^ 1);
    for (const read of [Frame.decode, Frame.view, (given) => [...Frame.scan(given)]]) {
      expect(() => read(damaged)).toThrow(refusal("CHECKSUM_MISMATCH", { offset: 0 }));
    }
    await expect(Frame.stream([damaged]).next()).rejects.toThrow(refusal("CHECKSUM_MISMATCH"));
  }
});

test("every way of writing stores it, and no part can be changed behind its back", async () => {
  const expected = Frame.encode({ kind: 1, data: [2, 3] });
  const fill = (frame) => void Object.assign(frame, { data: [2, 3], kind: 1 });
  const editor = Frame.edit(new Uint8Array(32));
  fill(editor);
  expect(Frame.bytesOf(editor).toBytes()).toEqual(expected);
  expect(editor.data.set).toBeUndefined();

  const { name } = scratchRing();
  const writer = await openWriter(types.Frames, { name });
  const { reader } = await openReader(types.Frames, { name });
  writer.write(32, fill);
  writer.write(32, () => {});
  const found = [];
  reader.poll((frame) => void found.push(Frame.bytesOf(frame).toBytes()));
  expect(found).toEqual([expected, Frame.encode({ kind: 0, data: [] })]);
});

test("a length that ends inside a field is refused, unless the record is truncated", () => {
  for (const read of [Trade.decode, (given) => Trade.view(given).qty, (given) => [...Trade.scan(given)]]) {
    expect(() => read(bytes("02 05"))).toThrow("ends inside Trade.qty");
  }
  const given = bytes("03 2c01 ffffff");
  const editor = Fix.edit(given);
  expect([editor.altitude, editor.seen]).toEqual([300, 0]);
  editor.altitude = 301;
  expect(() => (editor.altitude = 2 ** 16)).toThrow("truncated before the end of Fix.altitude");
  expect(hexOf(given)).toBe("032d01ffffff");
});

test.for([
  ["older blocks", Order, "01 02 0a 0b", "01 02 0a 0b"],
  ["newer blocks", Order, "03 01 0a05ff", "02 01 0a05"],
  ["an older record", Trade, "01", "03 0100"],
  ["a newer record", Trade, "04 0500 ff", "03 0500"],
  ["a newer case", Message, "04 01 09 ff", "03 01 09"],
  ["bytes that are no text", Odd, "ff 41ffff 01 ff", "ff 41ffff 03 efbfbd"],
])("encode takes what decode gives for %s, and keeps the bytes of a view", ([, type, given, encoded]) => {
  expect(type.encode(type.decode(bytes(given)))).toEqual(bytes(encoded));
  expect(type.encode(type.view(bytes(given)))).toEqual(bytes(given));
});

test("a view keeps digits that its numbers lack", () => {
  const given = bytes("15cd853dfe9c9717");
  expect(Price.encode(Price.view(given))).toEqual(given);
});

test("a newer record goes from ring to ring whole", async () => {
  const [from, to] = await Promise.all(
    [scratchRing(), scratchRing()].map(async ({ name }) => ({
      writer: await openWriter(types.Messages, { name }),
      ...(await openReader(types.Messages, { name })),
    })),
  );
  from.writer.publish(Message.view(bytes("05 01 09 aabb")));
  from.reader.poll((message) => to.writer.publish(message));
  const found = [];
  to.reader.poll((message) => void found.push(Message.bytesOf(message).toString("hex")));
  expect(found).toEqual(["050109aabb"]);
});

test("a list gives its elements in any order, and its iterator gives nothing to read past the last", () => {
  const samples = [1, 2, 3, 4].map((sample) => [sample]);
  const { events } = Run.view(Run.encode({ channels: 1, events: samples.map((each) => ({ samples: each })) }));
  const order = [0, 1, 1, 3, 2, 3, 0, 2];
  expect(order.map((index) => events.at(index).samples.at(0) - 1)).toEqual(order);
  expect(() => events.at(3) && events.at(4)).toThrow(refusal("OUT_OF_BOUNDS"));

  const { legs } = Order.view(bytes("02 01 0a05 ffff"));
  for (const [array, read] of [
    [events, (event) => event.samples.at(0)],
    [legs, (leg) => leg.price],
  ]) {
    const iterator = array[Symbol.iterator]();
    expect([...iterator]).toHaveLength(array.length);
    const { done, value } = iterator.next();
    expect(done).toBe(true);
    expect(() => read(value)).toThrow(expect.objectContaining({ name: "LayoutError" }));
  }
});
