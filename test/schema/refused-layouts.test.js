import { describe } from "vitest";
import { cursor, headed, indexed, layout, OVERWRITING, prefixed } from "./rings.js";
import { itRefuses } from "./support.js";

const header = (fields, changes) => layout({ header: `{ ${fields} }`, ...changes });
const framed = (framing, changes) => layout({ framing, ...changes });
const cursors = (text, changes) => layout({ cursors: `{ ${text} }`, ...changes });
const CLAIMED = `{ claimed: ${cursor(0)}, consumed: ${cursor(8)} }`;
const byLength = (framing, changes) =>
  framed(headed({ commit: "»length", clear: "consumer", ...framing }), { cursors: CLAIMED, ...changes });
const segmented = (changes) =>
  layout({
    segments: "{ control: { file: c, size: 16 }, data: { file: d } }",
    cursors: `{ published: ${cursor("control+0")} }`,
    data_at: "data+0",
    ...changes,
  });
const NARROW = "{ published: { at: 0, repr: atomic_u32 }, consumed: { at: 4, repr: atomic_u32 } }";
const WRAPPING = `{ published: ${cursor(0, "wraps: true")}, consumed: ${cursor(8, "wraps: true")} }`;

describe("a ring's header", () =>
  itRefuses([
    [header("»magic: u32"), 'the header field "magic" needs at, its position'],
    [header('»text: "string[]"'), 'the header field "text" must have a fixed size'],
    [header("n: { repr: u64, at: 16, »fill: sequence }"), "fill works only in a record header, not in the ring's own"],
    [
      header("a: { repr: u64, at: 16 }, b: { repr: u8, at: »23 }"),
      'the header field "b" (byte 23) overlaps the header field "a" (bytes 16 to 23)',
    ],
    [
      header("a: { repr: u64, at: »60 }"),
      'the header field "a" (bytes 60 to 67) reaches into the data, which starts at 64',
    ],
    [header("a: { repr: u16, at: 16, expect: »0x10000 }"), '"0x10000" does not fit in u16, which holds 0 to 65535'],
    [
      header('»a: { repr: "string[257]", at: 16, expect: a }', { data_at: 512 }),
      'the constant "a" is larger than the limit of 256 bytes in a ring\'s header',
    ],
    [
      header("»a: { repr: Magic, at: 16 }").replace(
        "records:",
        "$&\n  Magic: { fields: { m: { repr: u8, expect: 1 } } }",
      ),
      'attaching would not check the expect inside "Magic"; list its fields in the header',
    ],
  ]));

describe("positions and sizes", () =>
  itRefuses([
    [layout({ data_at: null }).replace("L:", "»L:"), '"L" needs the key "data_at"'],
    [
      header("data_offset: { repr: u32, at: 16 }", { data_at: "»data_ofset" }),
      'unknown header field "data_ofset"; did you mean "data_offset"?',
    ],
    [layout({ data_at: "»trailer+0", trailer_size: 64 }), "the data cannot be in the trailer, which follows it"],
    [header("a: { repr: u8, at: »trailer+0 }"), "this layout has no trailer; give it a trailer_size"],
    [
      header("a: { repr: u8, at: »trailer }", { trailer_size: 8 }),
      'expected a position such as 64, trailer+128 or <segment>+64, found "trailer"; did you mean "trailer+0"?',
    ],
    [
      header("a: { repr: u16, at: »trailer+7 }", { trailer_size: 8 }),
      'the header field "a" (bytes 7 to 8) reaches past the end of the trailer, which has 8 bytes',
    ],
    [
      header("n: { repr: u16, at: trailer+0 }", { trailer_size: 8, slot_count: "»n" }),
      '"n" cannot hold slot_count: it is in the trailer, which cannot be found without it',
    ],
    [
      header("n: { repr: f32, at: 16 }", { slot_count: "»n" }),
      '"n" cannot hold slot_count: it is f32_le, not an integer of at most 64 bits',
    ],
    [
      header("n: { repr: u32, at: 16 }", { slot_size: "n", slot_count: "»n" }),
      '"n" cannot hold slot_count: it already holds slot_size',
    ],
    [header("n: { repr: u32, at: 16, expect: 0 }", { slot_count: "»n" }), '"n" cannot hold slot_count: it expects 0'],
    [
      layout({ slot_count: "»all" }),
      'unknown header field "all"; slot_count is a number, a header field\'s name or rest',
    ],
    [layout({ slot_count: "»0" }), 'slot_count must be at least 1, found "0"'],
    [layout({ slot_size: "»rest" }), "slot_size is a number or a header field's name, not rest"],
    [layout({ "»buffer_size": 64 }), "buffer_size is not for slots framing, whose capacity is slot_count"],
    [
      framed(prefixed(), { "»slot_count": 64 }),
      "slot_count is not for byte_records framing, whose capacity is buffer_size",
    ],
    [framed(prefixed(), { buffer_size: "»100" }), "buffer_size is 100, but it must be a multiple of align, 8"],
    [
      framed("{ kind: slots, record_header: Head }", { slot_size: "»8" }),
      "slot_size is 8, but it must be at least 26, which the record header takes",
    ],
    [
      layout({ cursors: NARROW, slot_count: "»100" }),
      "slot_count is 100, but it must be a power of two, or a 32-bit cursor without wraps would lose its place when it overflows",
    ],
    [
      layout({ cursors: NARROW, slot_count: "»0x1_0000_0000" }),
      "slot_count is 4294967296, but it must be at most 2^31, which is all that these cursors span",
    ],
    [
      layout({ cursors: WRAPPING, slot_count: "»1" }),
      "slot_count is 1, but it must be at least 2, since a producer leaves 1 empty",
    ],
    [
      layout({ cursors: OVERWRITING, slot_count: "»4", in_flight: 4 }),
      "slot_count is 4, but it must be more than in_flight, 4, or no record is ever safe to read",
    ],
    [
      framed(prefixed(), { cursors: OVERWRITING, buffer_size: "»64", in_flight: 32 }),
      "buffer_size is 64, but it must be more than twice in_flight, 64, or no record is ever safe to read",
    ],
    [
      cursors(`published: ${cursor("trailer+0")}`, { trailer_size: 8, slot_size: 3, slot_count: "»3" }),
      "slot_count is 3, but that puts the trailer at 73, where its cursors of 8 bytes are misaligned",
    ],
  ]));

describe("segments", () =>
  itRefuses([
    [layout({ "»segments": "{}" }), "segments is empty; list the ring's files, or remove it"],
    [segmented({ data_at: "»64" }), "with segments, a position says which one it is in, as in control+64"],
    [segmented({ data_at: "»dta+0" }), 'unknown segment "dta"; did you mean "data"?'],
    [segmented({ data_at: "»control+16" }), 'the data does not fit in the segment "control", which has 16 bytes'],
    [
      segmented({ header: "{ a: { repr: u8, at: »control+16 } }" }),
      'the header field "a" (byte 16) reaches past the end of the segment "control", which has 16 bytes',
    ],
    [
      segmented({ segments: "{ data: { file: »../d } }" }),
      'a segment\'s file is a name without a directory, not "../d"',
    ],
    [
      segmented({ segments: "{ control: { file: d }, data: { file: »d } }" }),
      '"d" is already the file of the segment "control"',
    ],
    [
      segmented({ segments: "{ »trailer: { file: d } }" }),
      '"trailer" cannot name a segment: positions use it for the trailer',
    ],
  ]));

describe("cursors", () =>
  itRefuses([
    [cursors(`»publishd: ${cursor(0)}`), 'unknown key "publishd"; did you mean "published"?'],
    [
      cursors("published: { at: 0, repr: »u64 }"),
      '"repr" must be atomic_u16, atomic_u16_le, atomic_u16_be, atomic_u32, atomic_u32_le, atomic_u32_be, atomic_u64, atomic_u64_le or atomic_u64_be, not "u64"',
    ],
    [
      cursors(`published: ${cursor(0, "load: »release")}`),
      '"load" must be relaxed, consume, acquire or seq_cst, not "release"',
    ],
    [
      cursors(`published: ${cursor("»4")}`),
      'the cursor "published" is misaligned at 4: an atomic of 8 bytes must be at a multiple of 8',
    ],
    [
      cursors(`published: ${cursor("»64")}`),
      'the cursor "published" (bytes 64 to 71) reaches into the data, which starts at 64',
    ],
    [
      cursors(`published: ${cursor("»128")}`, { slot_size: 8, slot_count: 8 }),
      'the cursor "published" (bytes 128 to 135) reaches into the data, which starts at 64; what follows the data is placed as trailer+<offset>',
    ],
    [
      cursors(`published: ${cursor(0)}, consumed: ${cursor("»0")}`),
      'the cursor "consumed" (bytes 0 to 7) overlaps the cursor "published" (bytes 0 to 7)',
    ],
    [
      cursors(`published: ${cursor("»0")}`, { header: "{ a: { repr: u8, at: 7 } }" }),
      'the cursor "published" (bytes 0 to 7) overlaps the header field "a" (byte 7)',
    ],
    [
      cursors(`published: ${cursor(0, "unit: »bytes")}, consumed: ${cursor(8)}`),
      "with slots framing, cursors all count slots or all count bytes",
    ],
    [
      cursors(`published: ${cursor(0, "»wraps: true")}`),
      "wraps does not work with lap_detect, because an index cannot show a lap",
    ],
    [
      cursors(`published: ${cursor(0, "wraps: true")}, »consumed: ${cursor(8)}`),
      'the cursor "published" has wraps: true, so "consumed" needs it too',
    ],
    [
      cursors(`published: ${cursor(0)}, »consumed_cache: ${cursor(8)}`),
      '"consumed_cache" is only for overflow: backpressure',
    ],
    [
      layout({ "»cursors": `{ consumed: ${cursor(8)} }` }),
      'slots framing with overflow: backpressure needs the cursor "published"',
    ],
    [
      layout({ "»cursors": OVERWRITING, overflow: "backpressure" }),
      'slots framing with overflow: backpressure needs the cursor "consumed"',
    ],
    [
      layout({ "»cursors": OVERWRITING, in_flight: null }),
      'an overwriting ring without a "claimed" cursor must say its in_flight. How far past published may the producer write before it publishes? Set in_flight to its largest batch, or to record if it publishes each record before it starts the next.',
    ],
    [layout({ "»in_flight": 2 }), 'in_flight is only for an overwriting ring without a "claimed" cursor'],
  ]));

describe("framing", () =>
  itRefuses([
    [framed("{ kind: »slot }"), '"kind" must be slots, byte_records or indexed, not "slot"; did you mean "slots"?'],
    [framed("{ kind: slots, »align: 8 }"), "align is for byte_records, not slots"],
    [framed("{ kind: slots, »length: len }"), "length names a field of record_header, and there is none"],
    [
      framed("{ kind: slots, record_header: »Note }"),
      '"Note" cannot be a record header: it has variable-length fields',
    ],
    [framed("{ kind: slots, record_header: »Empty }"), '"Empty" cannot be a record header: it has no bytes'],
    [
      framed("{ kind: slots, »checksum: { field: crc, algorithm: crc32 } }"),
      "checksum names a field of record_header, and there is none",
    ],
    [framed(headed({ checksum: "{ field: »small, algorithm: crc32 }" })), 'a crc32 needs 32 bits, and "small" has 16'],
    [framed(headed({ checksum: "{ field: crc, algorithm: »md5 }" })), '"algorithm" must be crc32, not "md5"'],
    [
      layout({ "»framing": prefixed({ len_prefix: null }) }),
      "byte_records needs a length: give len_prefix, or record_header and length",
    ],
    [framed(headed({ "»len_prefix": "u32" })), "give len_prefix or record_header, not both"],
    [framed(prefixed({ "»length": "len" })), "length names a field of record_header; with len_prefix, remove it"],
    [framed(headed({ length: "»lem" })), 'the record "Head" has no fixed field "lem"; did you mean "len"?'],
    [
      framed(headed({ length: "»real" })),
      '"real" cannot hold the length: it is f32_le, not an integer of at most 64 bits',
    ],
    [framed(headed({ length: "»seq" })), '"seq" cannot hold the length: it has fill'],
    [framed(prefixed({ align: "»6" })), "align must be a power of two, not 6"],
    [
      framed(prefixed({ align: "»2" })),
      "with wrap: pad, a length of 4 bytes is wider than align, 2, so it might not fit before the end; raise align or use wrap: split",
    ],
    [
      layout({ "»framing": prefixed({ pad_sentinel: null }) }),
      "wrap: pad needs a pad marker; give pad_sentinel or pad_field, or use wrap: split",
    ],
    [
      framed(prefixed({ len_prefix: "u16", pad_sentinel: "»0xFFFFFFFF" })),
      '"0xFFFFFFFF" does not fit in "len_prefix", which holds 0 to 65535',
    ],
    [framed(prefixed({ "»pad_field": "{ field: a, value: 1 }" })), "give pad_sentinel or pad_field, not both"],
    [
      framed(prefixed({ pad_sentinel: null, "»pad_field": "{ field: a, value: 1 }" })),
      "pad_field needs a record_header; with len_prefix, use pad_sentinel",
    ],
    [
      framed(headed({ pad_field: "{ field: »len, value: 1 }" })),
      '"len" cannot hold the pad marker: its bits already hold the length',
    ],
  ]));

describe("commit: length", () =>
  itRefuses([
    [byLength({ clear: null }), "commit: length needs clear: consumer or clear: producer"],
    [byLength({ wrap: "split" }), "commit: length needs wrap: pad"],
    [
      byLength({ pad_field: "{ field: type, value: -1 }" }),
      "commit: length needs a pad_field with extent: length, to mark a claim that was not used",
    ],
    [
      byLength({ length_includes_header: null }),
      "commit: length needs length_includes_header: true, or an empty record would look unwritten",
    ],
    [
      byLength({ length: "small", align: 16 }),
      "commit: length needs a length that is a whole 32-bit field at a multiple of 4, because it is read atomically",
    ],
    [
      byLength({ align: 4 }),
      "commit: length needs the length and the pad marker within the first 4 bytes (align), but they end at 8",
    ],
    [
      byLength({ commit: "length" }, { overflow: "»lap_detect" }),
      "commit: length works only with overflow: backpressure",
    ],
    [
      byLength({ commit: "length" }, { "»cursors": `{ consumed: ${cursor(8)} }` }),
      'commit: length with overflow: backpressure needs the cursor "claimed"',
    ],
    [
      byLength({ commit: "length" }, { cursors: CLAIMED.replace("{", `{ »published: ${cursor(16)},`) }),
      'with commit: length, nothing moves "published"; the producer\'s cursor is "claimed"',
    ],
    [
      byLength({ commit: "length" }, { cursors: CLAIMED.replace("at: 0", "»wraps: true, at: 0") }),
      "wraps does not work with commit: length",
    ],
    [
      byLength({ commit: "length" }, { data_at: "»66" }),
      "commit: length needs data_at to be a multiple of 4, because lengths are read atomically",
    ],
    [
      byLength({ commit: "length", clear: "producer", producers: "»many" }),
      "producers: many needs commit: length and clear: consumer",
    ],
    [framed(headed({ "»clear": "consumer" })), "clear is only for commit: length"],
  ]));

describe("indexed framing", () =>
  itRefuses([
    [layout({ "»framing": indexed({ offset: null }) }), 'indexed framing needs the key "offset"'],
    [
      framed(indexed(), { slot_count: 8, overflow: "»lap_detect" }),
      "indexed framing works only with overflow: backpressure",
    ],
    [
      framed(indexed(), { slot_count: 8, "»cursors": OVERWRITING }),
      'indexed framing with overflow: backpressure needs the cursor "consumed"',
    ],
    [
      framed(indexed({ payload_at: "»4096" })),
      "the payload region starts at 4096, but the data before it takes the rest; give the layout a slot_count",
    ],
    [
      framed(indexed({ payload_at: "»128" }), { slot_count: 8 }),
      "the payload region starts at 128, inside the data, which runs to byte 271",
    ],
    [
      framed(indexed(), { slot_count: 8, "»trailer_size": 8 }),
      "indexed framing has two regions of data, so it takes no trailer",
    ],
    [
      framed(indexed({ offset: "small" }), { slot_count: 8, buffer_size: "»65537" }),
      'buffer_size is 65537, but it must be at most 65536, which is as far as the offset "small" reaches',
    ],
  ]));

describe("lifecycle", () =>
  itRefuses([
    [
      header("done: { repr: u8, at: 16 }", { lifecycle: "{ shutdown: »dome }" }),
      'unknown header field "dome"; did you mean "done"?',
    ],
    [
      header("a: { repr: u8, at: 16, expect: 1 }", { lifecycle: "{ shutdown: »a }" }),
      '"a" cannot hold shutdown: it has expect',
    ],
    [
      header("a: { repr: u32, at: 16 }", { lifecycle: "{ producer: { heartbeat: »a } }" }),
      '"a" cannot hold the producer\'s heartbeat: that needs 64 bits at a multiple of 8, so that it is never seen half written',
    ],
    [
      header("a: { repr: u8, at: 16 }", { lifecycle: "{ producer: { status: a }, consumer: { status: »a } }" }),
      "\"a\" cannot hold the consumer's status: it already holds the producer's status",
    ],
  ]));
