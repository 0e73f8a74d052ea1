import { describe, expect, test } from "vitest";
import { workspace } from "../support/cli.js";
import { messagesOf, parse } from "./support.js";

const record = (fields, keys = "") => `records: { R: { ${keys} fields: { ${fields} } } }\n`;
const topic = (transport, where) => `${record("a: u8")}topics: { T: { payload: R, ${transport}, where: [${where}] } }`;

describe("nothing of another size or meaning is suggested", () => {
  test.for([
    [record("a: i10"), "a range with signed: true under bits"],
    [record("a: u33"), "a range under bits"],
    [record("a: wchar_t"), "a string with encoding: utf32"],
    [record("a: 'u32?'"), "null_value or if"],
    [record("a: 'u8*'"), "a pointer means nothing outside its process"],
    [record("a: 'u8:3'"), "write a bit-field under bits"],
    [record("a: f128"), "floats are f16, f32 and f64"],
    [record("a: long"), "i64 on 64-bit Linux, i32 on 32-bit"],
    [record("a: u256"), "write bytes[n] for its n bytes"],
    [record("a: str"), "text is string[n], or cstring"],
    [record("a: varint"), "LEB128 integers are uleb32"],
    [record("a: Vec<u8>"), "an array is T[n]"],
    [record("a: '[u8; 4]'"), "write it like u32[4]"],
    [record("n: u8, a: 'u8[max(n, 1)]'"), "an expression has the form a * name + b"],
    [record("n: u8, a: { repr: u8, if: 7 <= n }"), 'compare a field with a constant ("version >= 7")'],
    [record("f: bool, a: { repr: u8, if: '!f' }"), '"hasPrice == false"'],
    [record("a: x32"), 'unknown repr "x32"'],
    [record("a: i64_me"), 'unknown repr "i64_me"'],
    [record("mask: u8, a: 'u8[mask / 2]'"), "an expression has the form a * name + b"],
    [record("m: u8, n: u8, a: 'u8[m + n]'"), "a second name is not supported"],
    [record("len1: u8, a: 'u8[len2]'"), 'unknown field "len2"'],
    [record("bidQuantity: u8, a: 'u8[askQuantity]'"), 'unknown field "askQuantity"'],
    [record("a: { repr: 'string[2]', encoding: utf16be }"), "must be utf8, latin1, utf16 or utf32"],
    [record("a: { repr: u8, bits: { b: { range: 0-2, unsigned: true } } }"), "takes range, signed"],
    [record("a: u8", "bit_length: a,"), "takes fields, packing"],
    [record("a: u8", "max_block_length: 1,"), "takes fields, packing"],
    [topic("unix: {}", "inter_machine"), "cross_machine"],
  ])("for %s", ([schema, advice]) => {
    expect(messagesOf(schema)).toEqual([expect.stringContaining(advice)]);
    expect(messagesOf(schema)[0]).not.toContain("did you mean");
  });
});

test.for(["!!omap", "!!pairs"])("%s is refused by name", (tag) => {
  expect(messagesOf(`records: ${tag}\n  - R: { fields: { a: u8 } }`)).toEqual([expect.stringContaining(tag)]);
});

describe("a warning is given", () => {
  test.for([
    [
      `enums: { E: { repr: u8, values: { a: 9 } } }\n${record("w: { repr: u8, bits: { e: { range: 0-1, enum: »E } } }")}`,
      'the range holds 0 to 3, so it can never be "a"',
    ],
  ])("for %s", ([marked, message]) => {
    const before = marked.slice(0, marked.indexOf("»")).split("\n");
    expect(parse(marked.replace("»", "")).warnings).toMatchObject([
      { line: before.length, column: before.at(-1).length + 1, message: expect.stringContaining(message) },
    ]);
  });
});

test.for([
  record("a: u8, b: { repr: u32, align: 8 }", "packing: c,"),
  record("a: u8, b: { repr: u32, align: 2 }"),
  record("n: u8, s: cstring", "align: 4, size: 1,"),
  topic("shm_ring: { on_overflow: block }", "intra_process"),
  topic("unix: {}", "intra_machine"),
])("no warning is given for %s", (schema) => {
  expect(parse(schema).warnings).toEqual([]);
});

test("a warning goes to standard error, and fails only with --strict", async () => {
  const { start, refused } = workspace({
    "s.yaml": `enums: { E: { repr: u8, values: { a: 9 } } }\n${record("w: { repr: u8, bits: { e: { range: 0, enum: E } } }")}`,
  });
  const warning = /s\.yaml:2:\d+: warning: the range holds 0 to 1/;
  expect(await start(["s.yaml"]).exited).toMatchObject({ code: 0, stderr: expect.stringMatching(warning) });
  expect(await refused(1, ["s.yaml", "--strict"])).toMatch(warning);
});
