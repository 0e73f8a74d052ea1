// The keys for values, variable layouts and regions.
import { describe } from "vitest";
import { itRefuses } from "./support.js";

const fields = (members, keys = "") => `records: { R: { ${keys} fields: { ${members} } } }`;
const holder = (members) => `records:
  V: { fields: { s: cstring } }
  H: { fields: { n: u8 } }
  R: { fields: { ${members} } }`;
const union = (keys, members = "a: u8") => `records:
  A: { fields: { t: u8, n: u8 } }
  B: { fields: { t: u8, x: u8, n: u8 } }
  R: { fields: { ${members} } }
unions: { U: { ${keys} } }`;
const region = (keys, members = "a: u32, b: u32") => `${fields(members)}\nregions: { G: { record: R, ${keys} } }`;

describe("values", () => {
  itRefuses([
    [fields("a: u8", "»pack: 2,"), "pack limits the alignment of C's fields, so it needs packing: c"],
    [fields("a: u8", "packing: c, pack: »3,"), "pack must be 1, 2, 4, 8 or 16, not 3"],
    [fields("a: { repr: u8, »encoding: utf16 }"), "encoding is only for a string or a cstring"],
    [
      fields("a: u8, b: { repr: u32, »align: 2 }", "packing: c,"),
      "align: 2 has no effect, because C aligns this field to 4; align can only raise it, so use pack, or packing: packed",
    ],
    [
      fields("a: u64", "packing: c, »align: 4,"),
      "align: 4 has no effect, because C aligns this record to 8; align can only raise it, so use pack, or packing: packed",
    ],
    [
      fields("a: { repr: u8, align: 8 }", "»align: 4,"),
      "align: 4 has no effect, because a field aligns this record to 8",
    ],
    [
      fields("a: { repr: u32, »align: 8 }", "packing: c, pack: 2,"),
      "pack: 2 limits this align to 2, as it does in C; to go further, give at",
    ],
    [
      fields("n: u8, s: cstring", "»align: 4,"),
      'align also pads the fixed part, so "s" starts at 4; give size: 1 to start it at 1, or size: 4 to keep it there',
    ],
    [fields("a: { repr: f64, »time: s }"), "time is for an integer of at most 64 bits, not f64_le"],
    [fields("a: { repr: i64, decimals: 3, »time: s }"), "give time or decimals, not both"],
    [fields("a: { repr: f32, »as: typed }"), "as: typed is for an array, such as f32[1024]"],
    [
      fields("a: { repr: 'bool[2]', »as: typed }"),
      "as: typed is for an array of numbers of at most 64 bits, not of bool",
    ],
    ["records: { »f16: { fields: { a: u8 } } }", '"f16" cannot name a record: it is a built-in repr'],
    [fields("a: { repr: f32, »decimals: 2 }"), "decimals is for integers, not f32_le"],
    [fields("a: { repr: i32, »as: float }"), "as: float is for an integer with at least one of decimals"],
    [fields("a: { repr: u8, null_value: »nan }"), "only a float can be nan, not u8; use max, min or a number"],
    [fields("a: { repr: u8, null_value: »256 }"), '"256" does not fit in u8, which holds 0 to 255'],
    [
      fields("a: { repr: bool, »null_value: 0 }"),
      "null_value is for a number, a char, an enum or a flat record that starts with one, not bool",
    ],
    [fields("a: { repr: u8, default: »null }"), "only a field with null_value can be null"],
    [fields("a: { repr: i32, decimals: 2, default: »1.125 }"), '"1.125" has more than 2 decimals'],
    [fields("a: { repr: u8, const: 1, at: »0 }"), "a constant has no bytes, so it takes no at"],
    [fields("a: { repr: u8, »default: 1, expect: 1 }"), "give default or expect, not both"],
    [fields("a: { repr: u8, »inline: true }"), "inline is only for a field that is one record"],
    [holder("n: u8, »h: { repr: H, inline: true }"), '"n" already names a field or bit range of this record'],
  ]);
});

describe("lengths and conditions", () => {
  itRefuses([
    [holder("m: u8, a: 'u8[»-1 - m]'"), '"-1 - m" is negative for every value of "m"'],
    [holder("m: u8, a: 'u8[»0 * m]'"), '"m" is multiplied by 0, so it has no effect'],
    [holder("v: V, a: { repr: u8, at: »9 }"), 'a field from "v" on follows the one before it, so it takes no at'],
    [holder("v: V, a: 'u8[»v.s]'"), '"v" has a variable length, so nothing can refer to it'],
    [holder("h: H, a: 'u8[h.»m]'"), 'the record "H" has no fixed field "m"'],
    [holder("n: u8, a: { repr: u8, if: »n }"), '"n" is not a single bit or a bool; compare it, as in "n != 0"'],
    [
      holder("n: u8, a: { repr: u8, if: »n > 1 && n < 5 }"),
      '"n > 1 && n < 5" is not supported as a condition; write a bit or bool ("hasPrice", "hasPrice == false"), or compare a field with a constant ("version >= 7")',
    ],
    [holder("n: u8, a: { repr: u8, if: »n >= 0 }"), '"n >= 0" is the same for every value of "n"'],
    [
      holder("b: bool, n: { repr: u8, if: b }, a: 'u8[»n]'"),
      '"n" may be absent, so only a field with the same if (b) can refer to it',
    ],
    [holder("n: { repr: u8, null_value: 0 }, a: 'u8[»n]'"), '"n" cannot hold a count: it has null_value or decimals'],
    [
      holder("a: { repr: u32, byte_length: »8 }"),
      "this field's size never changes, so give it a count, or the next field at, and no byte_length",
    ],
    [fields("n: u8, a: u32", "byte_length: »2 * n,"), '"2 * n" cannot express the record\'s 5 bytes'],
    [
      fields("n: u8", "byte_length: »8,"),
      "byte_length comes from a field here; for a size that never changes, give the record size",
    ],
    [
      fields("s: cstring, n: u8", "byte_length: »n,"),
      'byte_length must come from the record\'s fixed part, and "n" lies after that',
    ],
    [fields("n: u8", "»min_block_length: 1,"), "min_block_length is only for a record with a block_length"],
  ]);
});

describe("unions", () => {
  itRefuses([
    [
      union("tag: t, byte_length: n, cases: { 1: A, 2: »B }"),
      'the length "n" must be the same in every case; it is u8 at 2 in "B", but u8 at 1 in "A"',
    ],
    [union("tag: t, cases: { 1-5: A, »5: B }"), '"5" shares a tag with "1-5"'],
    [union("tag: t, cases: { »5-1: A }"), 'a range starts at its lowest tag, and "5-1" does not'],
    [
      union("cases: { 1: A }", "u: »U"),
      '"U" has no tag of its own, so this field needs tag: <the earlier field that chooses the case>',
    ],
    [
      union("tag: t, cases: { 1: A }", "k: u8, u: { repr: »U, tag: k }"),
      '"U" has a tag of its own, so this field takes none',
    ],
    [union("cases: { »300: A }", "k: u8, u: { repr: U, tag: k }"), '"300" does not fit in u8, which holds 0 to 255'],
  ]);
});

describe("regions", () => {
  itRefuses([
    [
      "records: { R: {  fields: { s: cstring } } }\nregions: { G: { record: »R, count: 1 } }",
      '"R" cannot be a region\'s record: its size varies; to read such records in a file, use mapFile',
    ],
    [region("count: »many"), 'a region\'s count is a number or rest, found "many"'],
    [region("seqlock: »a", "a: u8"), '"a" cannot hold a seqlock: it is u8, not an integer of 16, 32 or 64 bits'],
    [
      region("seqlock: »b", "a: u8, b: u32"),
      '"b" must lie at a multiple of 4 to be read atomically, and it is at byte 1',
    ],
    [
      region("seqlock: »a, count: 2", "a: u32, b: u8"),
      '"a" must lie at a multiple of 4 to be read atomically, and in the second record it is at byte 5',
    ],
    [
      region("seqlock: { begin: a, end: »a }"),
      "begin and end are the same field; for one counter that is odd during a write, give seqlock: a",
    ],
    [
      region("seqlock: { begin: a, end: »b }", "a: u32, b: u16"),
      '"a" and "b" are compared with each other, so they need the same size and byte order',
    ],
    [
      region("seqlock: true, »at: 64"),
      "with seqlock: true, the table's header says where its records are; to put the table inside a larger file, open it with offset",
    ],
    [region("name: /a, »sysv: 1"), "give name or sysv, not both"],
    [region("sysv: »0"), "the key 0 is IPC_PRIVATE, by which no segment can be found"],
  ]);
});

describe("varints, marks, footers, checksums and outer values", () => {
  const within = (inner, outer) => `records:\n  E: { fields: { ${inner} } }\n  R: { fields: { ${outer} } }`;
  itRefuses([
    [fields("a: { repr: uleb32, »null_value: 0 }"), "a varint takes no null_value"],
    [fields("a: { repr: 'u8[4]', »until: 0 }"), "until is for an array with no count, such as u8[]"],
    [
      fields("a: { repr: 'f32[]', until: »0 }"),
      'to end at "0", each element must start with an integer, a char, an enum or a text',
    ],
    [
      fields("a: 'u8[]', »b: cstring"),
      '"a" takes the rest of the record, so only fields of a fixed size, with no if or alignment, may follow it',
    ],
    [fields("a: { repr: u16, »checksum: crc32 }"), "checksum: crc32 needs a u32, not u16_le"],
    [
      region("count: 1, seqlock: false", "a: { repr: u32, checksum: crc32 }").replace("G:", "»G:"),
      "a region's record is read in place, so it can have no checksum",
    ],
    [
      within("a: 'u8[outer.»chanels]'", "channels: u8, e: E"),
      'no record around this one has an earlier field "chanels", as far out as "R"',
    ],
    [
      within("a: 'u8[outer.»n]'", "n: f32, e: E"),
      'an outer value must be an integer of at most 64 bits, and "n" is f32_le',
    ],
    [
      `${within("a: 'u8[outer.n]'", "n: u8, e: E")}\ntopics: { »T: { payload: E, unix: {} } }`,
      '"E" cannot be a payload: it takes "n" from a record around it',
    ],
    [
      fields("v: u8, a: { repr: u8, at: 1, »if: v > 1 }"),
      "a field with both at and if needs a record with a block_length, which is not truncated",
    ],
    [
      fields("s: cstring", "»truncated: zeros,"),
      "a record with variable fields can only be truncated by a block_length",
    ],
    [
      fields("»a: { repr: f64, len_prefix: u32 }", "packing: c, align_from: outer,"),
      'nothing would align the elements of "a" after their len_prefix; give their count a field',
    ],
  ]);
});
