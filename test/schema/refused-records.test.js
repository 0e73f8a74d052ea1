import { describe } from "vitest";
import { itRefuses } from "./support.js";

const fields = (text, rest = "") => `records: { R: { fields: { ${text} }, ${rest} } }`;
const union = (body, cases = "A: { fields: { k: u8 } }, B: { fields: { k: u8 } }") =>
  `records: { ${cases} }\nunions: { U: { ${body} } }`;

describe("the file", () =>
  itRefuses([
    ["»# nothing yet", "the schema is empty; expected keys such as records and topics"],
    ["»- records", "the schema must be a mapping, not a list"],
    ["layoutgen: »2\nlater: {}", 'this layoutgen reads version 1 of the schema language, not "2"'],
    ["»record: {}", 'unknown key "record"; did you mean "records"?'],
    [
      "»colour: red",
      'unknown key "colour"; the schema takes layoutgen, imports, endian, types, enums, records, unions, ring_layouts, topics, regions or doc',
    ],
    ["endian: »bug", '"endian" must be little or big, not "bug"; did you mean "big"?'],
    ["»records:", '"records" has no value; expected a mapping'],
    ["imports: »other.yaml", '"imports" must be a list, not "other.yaml"; put it in [ ]'],
    ["records: {}\n»records: {}", 'duplicate key "records"; the first is on line 1'],
    ["records: {}\n»---\nenums: {}", "a schema is one YAML document, and a second starts here"],
    [
      "records:\n  R:\n    packing:»\u00a0c\n    fields: {}",
      "this looks like a space, but to YAML it is a letter; type a plain space instead",
    ],
    ["records:\n»\tR: {}", "YAML does not allow tabs as indentation; use spaces"],
    [
      "doc: »one: two",
      'invalid YAML: a value runs into another key; check the indentation, and quote text that holds ": "',
    ],
    ["doc: »!!binary aGk=", 'YAML tags are not allowed; remove "!!binary"'],
    ["x-a: &common 1\ndoc: »*comon", 'unknown anchor "comon"; did you mean "common"?'],
    ["x-a: &a [»*a]", 'the anchor "a" contains an alias to itself'],
    ["x-a: { »<<: 1 }", '"<<" merges a mapping or a list of mappings'],
    ["x-a: { »[1]: 1 }", "a key must be plain text"],
    [fields("a: »u8[4]"), 'inside { }, YAML needs quotes around this: write "u8[4]"'],
    [fields("a: u8,»at=4"), 'inside { }, YAML ends a value at a comma: write "u8,at=4"'],
    [fields("a: { repr: u8, »at:4 }"), 'unknown key "at:4"; YAML needs a space after the colon'],
    [fields("a: u8", "size: »010"), 'the leading zero makes "010" ambiguous; write 10, or 0o10 for octal'],
    [fields("a: u8", "size: »1.5"), 'expected an integer, found "1.5"'],
  ]));

describe("names", () =>
  itRefuses([
    [fields("a: u8, »a: u16"), 'duplicate key "a"; the first is on line 1'],
    [fields("»constructor: u8"), '"constructor" cannot name a field: every JavaScript object already has it'],
    [fields("»__proto__: u8"), '"__proto__" cannot name a field: every JavaScript object already has it'],
    [fields("»a$b: u8"), '"a$b" cannot name a field: "$" is kept for generated code'],
    [
      fields("»bid-price: u8"),
      '"bid-price" cannot name a field: use ASCII letters, digits and "_", and do not start with a digit; did you mean "bid_price"?',
    ],
    [fields("»x-note: u8"), '"x-note" cannot name a field: x- keys are not ignored where the keys are your own names'],
    ["records: { »string: { fields: { a: u8 } } }", '"string" cannot name a record: it is a built-in repr'],
    ["records: { »class: { fields: { a: u8 } } }", '"class" cannot name a record: TypeScript reserves it'],
    [
      "records: { Tick: { fields: { a: u8 } }, »TickView: { fields: { a: u8 } } }",
      'the record "TickView" and the record "Tick" (line 1) both generate the name "TickView"; rename one',
    ],
    [
      "enums: { T: { repr: u8, values: { a: 1 } } }\nrecords: { »T: { fields: { a: u8 } } }",
      'the record "T" and the enum "T" (line 1) have the same name; rename one',
    ],
  ]));

describe("fields", () =>
  itRefuses([
    [fields("a: »uint32_t"), 'unknown repr "uint32_t"; did you mean "u32"?'],
    [fields("a: »u8_le"), 'unknown repr "u8_le"; did you mean "u8"?'],
    [
      "records: { Level: { fields: { a: u8 } }, R: { fields: { a: »Levle } } }",
      'unknown repr "Levle"; did you mean "Level"?',
    ],
    [fields("a: { repr: u8, »expct: 1 }"), 'unknown key "expct"; did you mean "expect"?'],
    [fields("»a: { at: 1 }"), '"a" needs the key "repr"'],
    [
      fields("a: »string"),
      "string needs a length: string[8], string[<earlier field>], string[] for the rest, or len_prefix",
    ],
    [fields('a: »"u8[4"'), 'malformed array "u8[4"; write it like u32[4] or u8[]'],
    [fields('a: "u8[»0]"'), 'a length must be at least 1, found "0"'],
    [
      fields('a: "u8,»align=4"'),
      'only at=<offset> may follow the comma, not "align=4"; use { repr: …, … } for the rest',
    ],
    [fields('a: { repr: »"u8,at=4" }'), "repr takes a type alone; give the offset as its own key, at"],
    [fields("a: { repr: u8, at: »-1 }"), 'at must be at least 0, found "-1"'],
    [fields("a: u32, b: { repr: u8, at: »3 }"), '"b" (byte 3) overlaps "a" (bytes 0 to 3)'],
    [fields("a: { repr: u8, align: »3 }"), "align must be a power of two, not 3"],
    [fields("a: { repr: u8, align: 4, at: »2 }"), "at 2 is not a multiple of the field's align, 4"],
    [fields("a: { repr: u32, »as: number }"), "as: number is for integers wider than 48 bits, not u32_le; remove it"],
    [fields("a: { repr: u8, »pad: space }"), "pad is only for a string, such as string[8]"],
    [fields("a: { repr: u8, expect: »256 }"), '"256" does not fit in u8, which holds 0 to 255'],
    [
      fields("a: { repr: i32, expect: »0xFFFFFFFF }"),
      '"0xFFFFFFFF" does not fit in i32, which holds -2147483648 to 2147483647; the same bits are -1',
    ],
    [fields('a: { repr: "string[2]", expect: »abc }'), '"abc" takes 3 bytes and does not fit in string[2]'],
    [
      fields('a: { repr: "string[4]", expect: »"a\\0b" }'),
      '"a\\u{0}b" can never be read back, because the string ends at its first NUL',
    ],
    [fields("a: { repr: char, expect: »é }"), 'a char is one ASCII character, not "é"'],
    [
      fields("a: { repr: f32, expect: »1 }"),
      "only an integer, enum, char, bool or string can be a constant, not f32_le",
    ],
    [fields("a: { repr: f32, »bits: { b: 0 } }"), "bits are parts of an integer, not of f32_le"],
    [fields("a: { repr: u8, bits: { b: »8 } }"), "bit 8 is outside u8, whose bits are 0 to 7"],
    [fields("a: { repr: u8, bits: { b: »3-0 } }"), "a range starts at its lowest bit; did you mean 0-3?"],
    [fields("a: { repr: u8, bits: { b: »0..3 } }"), 'expected a bit such as 7 or a range such as 0-3, found "0..3"'],
    [fields("a: { repr: u8, bits: { b: 0-3, c: »3-4 } }"), '"c" overlaps "b" at bit 3'],
    [fields("a: { repr: u8, bits: { »a: 0 } }"), '"a" already names a field or bit range of this record'],
    [fields("a: { repr: u32, »fill: monotonic_ns }"), "fill: monotonic_ns needs a 64-bit integer, not u32_le"],
    [fields("a: { repr: u64, »fill: sequence, expect: 1 }"), "give fill or expect, not both"],
    [
      fields("a: { repr: u64, fill: realtime_ns, »as: number }"),
      "realtime_ns is always past 2^53, so it cannot be read as a number",
    ],
  ]));

describe("variable-length fields", () =>
  itRefuses([
    [fields('count: u8, a: "u8[»cuont]"'), 'unknown field "cuont"; did you mean "count"?'],
    [fields('n: f32, a: "u8[»n]"'), '"n" cannot hold a count: it is f32_le, not an integer of at most 64 bits'],
    [
      fields('n: { repr: u8, expect: 1 }, a: "u8[»n]"'),
      '"n" cannot hold a count: writers fill a count in, so it takes no expect, fill or bits',
    ],
    [fields('n: u8, a: "u8[n]", b: "u8[»a]"'), '"a" has a variable length, so nothing can refer to it'],
    [
      fields('n: u8, a: "u8[2][»n]"'),
      "only the first dimension may vary, and not beside len_prefix; give this one a count",
    ],
    [
      fields("a: { repr: string, len_prefix: »f32 }"),
      'len_prefix must be an integer repr of at most 64 bits, not "f32"',
    ],
    [fields("a: { repr: string, len_prefix: u8, »length: 4 }"), "give length or len_prefix, not both"],
    [
      fields("a: { repr: string, len_prefix: u8, at: »4 }"),
      "a variable-length field follows the one before it, so it takes no at",
    ],
    [fields("a: { repr: string, len_prefix: u8, »expect: a }"), "a variable-length field takes no expect"],
  ]));

describe("records", () =>
  itRefuses([
    [fields("a: u32", "size: »3"), "size is 3, but the fields need 4 bytes"],
    [fields("a: u32", "packing: c, size: »6"), "size must be a multiple of the record's alignment, 4; did you mean 8?"],
    [fields("a: u8", "packing: »paked"), '"packing" must be packed, c or union, not "paked"; did you mean "packed"?'],
    [fields("a: { repr: u8, at: »1 }", "packing: union"), "with packing: union, every field is at 0"],
    [
      fields("a: { repr: u8, »expect: 1 }", "packing: union"),
      "with packing: union, the fields share their bytes, so none takes expect",
    ],
    [fields('»a: "u8[]"', "packing: union"), "with packing: union, no field may have a variable length"],
    [fields("a: »R"), 'the record "R" contains itself: R → R'],
    ["records: { A: { fields: { b: B } }, B: { fields: { a: »A } } }", 'the record "A" contains itself: A → B → A'],
    [
      "records: { A: { fields: {} }, B: { fields: { a: »A } } }",
      '"A" has no bytes, so it cannot nest or form an array',
    ],
    [
      "records: { A: { fields: { n: { repr: u8, fill: sequence } } }, B: { fields: { a: »A } } }",
      '"A" cannot be nested: its field "n" has fill, which works only in a ring\'s record header',
    ],
  ]));

describe("enums", () =>
  itRefuses([
    ["enums: { E: { repr: »f32, values: { a: 1 } } }", 'an enum\'s repr must be an integer or char, not "f32"'],
    ["enums: { E: { repr: u8, »values: {} } }", "an enum needs at least one value"],
    [
      "enums: { E: { repr: u8, values: { a: »-1 } } }",
      '"-1" does not fit in u8, which holds 0 to 255; the same bits are 255',
    ],
    ["enums: { E: { repr: char, values: { a: »65 } } }", 'a char is one ASCII character, not "65"'],
    [
      `enums: { E: { repr: u8, values: { sell: 1 } } }\n${fields("a: { repr: E, expect: »sel }")}`,
      'the enum "E" has no value "sel"; did you mean "sell"?',
    ],
  ]));

describe("unions", () =>
  itRefuses([
    [union("tag: k, »cases: {}"), "a union needs at least one case"],
    [union("tag: k, cases: { 1: »C }"), 'unknown record "C"'],
    [union("tag: »kind, cases: { 1: A }"), 'the record "A" has no fixed field "kind"'],
    [union("tag: »a-b, cases: { 1: A }"), 'a tag is a field\'s name, a dotted path or header.<field>, not "a-b"'],
    [union("tag: k, cases: { 1: A, »0x1: B }"), '"0x1" is the same tag as "1"'],
    [union("tag: k, cases: { »256: A }"), '"256" does not fit in u8, which holds 0 to 255'],
    [
      union("tag: k, cases: { 1: A, 2: »B }", "A: { fields: { k: u8 } }, B: { fields: { j: u8, k: u8 } }"),
      'the tag "k" must be the same in every case; it is u8 at 1 in "B", but u8 at 0 in "A"',
    ],
    [
      union("tag: »k, cases: { 1: A }", "A: { fields: { k: f32 } }"),
      'a tag must be an integer, an enum, a char or a UTF-8 string of up to 8 bytes, and "k" is f32_le',
    ],
    [
      union("tag: »k, cases: { 1: A }", "A: { fields: { j: { repr: u8, bits: { k: 0-3 } } } }"),
      'a tag must be a whole field, and "k" is a bit range',
    ],
    [
      union("tag: k, cases: { »1: A }", "A: { fields: { k: { repr: u8, expect: 2 } } }"),
      '"A" expects "k" to be "2", not "1"',
    ],
    [union("tag: k, cases: { 1: »A }", 'A: { fields: { k: u8, s: "string[k]" } }'), '"A" uses the tag "k" as a count'],
    [
      union("tag: k, cases: { 1: »A }", "A: { packing: union, fields: { k: u8 } }"),
      '"A" has packing: union, so its fields would overwrite the tag',
    ],
    [
      union("tag: header.k, cases: { »order: A }"),
      '"order" is not an integer, and no topic in this file has a layout that gives the tag an enum',
    ],
  ]));
