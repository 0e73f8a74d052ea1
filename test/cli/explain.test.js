import { explain } from "layoutgen";
import { expect, test } from "vitest";
import { parse } from "../schema/support.js";
import { expectNoControls, fixture, hostileText, workspace } from "../support/cli.js";

const ticks = fixture("ticks.yaml");

test("--json gives offsets, sizes and holes", async () => {
  const { size, align, fields, holes } = JSON.parse(await workspace().run(["explain", ticks, "Tick", "--json"]));
  expect({ size, align, holes }).toEqual({ size: 32, align: 8, holes: [{ offset: 29, size: 3 }] });
  expect(fields.map(({ name, offset, size }) => `${name} ${offset}+${size}`).join()).toBe(
    "id 0+8,price 8+8,qty 16+4,side 20+1,symbol 21+8",
  );
});

test("the table has a row for each field, hole and cursor", async () => {
  const table = await workspace().run(["explain", ticks]);
  for (const row of [/16 +4 +qty +u32/, /29 +3 +.*(hole|padding)/, /64 +8 +.*published/]) expect(table).toMatch(row);
});

test("a ready layout is explained by its name", () => {
  expect(explain("layoutgen:agrona").toText()).toContain("AgronaManyToOne");
  expect(() => explain("layoutgen:aeron")).toThrow("the ready layouts are agrona, ");
});

test("an unknown name gets a suggestion", () => {
  expect(() => explain(ticks, { name: "Tock" })).toThrow(/"Tock".*did you mean "Tick"/);
});

test.for([[[]], [["--json"]], [["--svg"]]])("docs and constants stay text with %j", async ([options]) => {
  const text = `<script>&${hostileText}`;
  const schema = { records: { Tick: { doc: text, fields: { id: { repr: "string[40]", doc: text, expect: text } } } } };
  const output = await workspace({ "tick.json": JSON.stringify(schema) }).run(["explain", "tick.json", ...options]);
  expectNoControls(output);
  expect(output).toContain("script");
  if (options[0] === "--svg") expect(output).not.toMatch(/<script|&(?!#?\w+;)/);
});

const explained = (schema, name) => explain(parse(schema), { name }).toText();

const book = `
enums: { Mode: { repr: u8, values: { idle: 0, off: 0 } } }
records:
  Level: { fields: { price: { repr: i64, decimals: 9 } } }
  Book:
    byte_length: words * 4
    fields:
      words: u8
      flags: { repr: u8, bits: { hasNote: 0, mode: { range: 1-2, enum: Mode }, trim: { range: 4-7, signed: true } } }
      venue: { repr: "string[4]", const: XCME }
      stride: { repr: u16, after_block: true, align: 4 }
      levels: { repr: Level, len_prefix: u8, block_length: stride }
      note: { repr: cstring, encoding: utf16, if: hasNote }
      kind: u8
      event: { repr: Event, tag: kind }
  Halt: { fields: { why: u8 } }
unions: { Event: { cases: { 1: Halt, 0x20-0x23: Halt } } }`;

test("a variable record shows every key, and each offset that the data does not move", () => {
  const table = explained(book, "Book");
  for (const row of [
    /byte_length +4 \* words/,
    /venue +string\[4\], const "XCME"/,
    /mode: bits 1-2 as Mode, trim: signed bits 4-7/,
    /2 +2 +\(hole\)/,
    /4 +2 +stride/,
    /6 +… +levels +Level\[\] +length: u8 prefix, block_length stride/,
    /… +… +note +cstring .*if hasNote, encoding utf16/,
    /… +1 +kind/,
    /decimals 9, absent from a shorter block/,
    /1, 32-35 +Halt/,
    /off \(alias\)/,
  ]) {
    expect(table).toMatch(row);
  }
});

test("a region shows its counters, and then its record", () => {
  const schema = `
records: { Car: { fields: { first: u32, speed: f32, last: u32 } } }
regions: { Cars: { record: Car, sysv: 0xC0FFEE00, count: rest, seqlock: { begin: first, end: last } } }`;
  expect(explained(schema, "Cars")).toMatch(
    /^region Cars\n.*sysv +0xc0ffee00\n.*seqlock.end +last \(u32_le at 8\)\n\nrecord Car:/s,
  );
});

test("a layout shows its stamp", () => {
  const table = explain("layoutgen:vyukov").toText();
  expect(table).toMatch(/framing.stamp.ready +n \+ 1\n +framing.stamp.free +n\n/);
});
