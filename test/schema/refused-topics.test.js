import { describe } from "vitest";
import { cursor, headed, indexed, layout, OVERWRITING, prefixed } from "./rings.js";
import { entries, itRefuses } from "./support.js";

const topic = (body, changes) => `${layout(changes)}topics:\n  T: { ${body} }\n`;
const ring = (changes) => `shm_ring: { ${entries({ layout: "L", on_overflow: "block" }, changes)} }`;
const ticks = (changes, layoutChanges) => topic(`payload: Tick, ${ring(changes)}`, layoutChanges);
const unfit = (changes, layoutChanges, payload = "Tick") =>
  topic(`payload: »${payload}, ${ring(changes)}`, layoutChanges);
const tagged = (tag, key, body, changes) =>
  `${topic(body, changes)}unions: { U: { tag: ${tag}, cases: { ${key}: Tick } } }`;
const zeroCopy = (body, changes) => topic(`${body}, where: [»zero_copy]`, changes);
const DROPPING = { cursors: OVERWRITING, framing: prefixed() };

describe("a topic", () =>
  itRefuses([
    [topic("payload: »Tik, unix: {}"), 'unknown payload "Tik"; did you mean "Tick"?'],
    [topic("payload: »L, unix: {}"), '"L" is a ring layout, where a record or a union is needed'],
    [
      topic("payload: »Head, unix: {}"),
      '"Head" cannot be a payload: its field "seq" has fill, which works only in a ring\'s record header',
    ],
    [
      topic("payload: Tick").replace("  T:", "  »T:"),
      "a topic needs a transport: shm_ring, unix, nats, aeron or adapter",
    ],
    [
      topic("payload: Tick, unix: {}, »adapter: { subject: a }"),
      "a topic has one transport, and this one also has unix",
    ],
    [topic("payload: Tick, »shmring: { on_overflow: drop }"), 'unknown key "shmring"; did you mean "shm_ring"?'],
  ]));

describe("shm_ring", () =>
  itRefuses([
    [topic("payload: Tick, »shm_ring: { name: /a }"), '"shm_ring" needs the key "on_overflow"'],
    [
      ticks({ on_overflow: "»drop" }),
      'on_overflow: drop needs overflow: lap_detect, but "L" has backpressure; use block or fail',
    ],
    [
      ticks({ on_overflow: "»block" }, { cursors: OVERWRITING }),
      'on_overflow: block needs overflow: backpressure, but "L" has lap_detect; use drop',
    ],
    [ticks({ layout: "»Missing" }), 'unknown ring layout "Missing"'],
    [ticks({ name: "/a", "»path": "/a" }), "give name or path, not both"],
    [
      ticks({ name: "»/dev/shm/a" }),
      '"/dev/shm/a" is not a shared-memory name, which is a "/" and then 1 to 255 bytes with no other; for a file, use path',
    ],
    [ticks({ path: '»""' }), '"" is not a path'],
    [
      ticks(
        { "»name": "/a", on_overflow: "drop" },
        { segments: "{ s: { file: s } }", data_at: "s+8", cursors: `{ published: ${cursor("s+0")} }` },
      ),
      '"L" has segments, so give path, their directory, and not name',
    ],
    [ticks({ "»buffer_size": 64 }), '"L" has slots, so give slot_count and not buffer_size'],
    [
      ticks({ layout: null, "»buffer_size": 64 }),
      "without a layout, a flat record goes in slots, so give slot_count and not buffer_size",
    ],
    [
      topic(`payload: Note, ${ring({ layout: null, "»slot_count": 64 })}`),
      "without a layout, a payload that is not one flat record goes in byte records, so give buffer_size and not slot_count",
    ],
    [
      topic(`payload: Note, ${ring({ layout: null, buffer_size: "»100" })}`),
      "buffer_size is 100, but it must be a multiple of align, 8",
    ],
    [ticks({ slot_count: "»16" }, { slot_count: 8 }), 'slot_count is 16, but "L" fixes it at 8'],
    [
      ticks({ slot_count: "»256" }, { header: "{ slot_count: { repr: u8, at: 16 } }" }),
      'slot_count is 256, but it must be at most 255, which is all that the header field "slot_count" can hold',
    ],
    [
      ticks({ slot_count: "»1", on_overflow: "drop" }, { cursors: OVERWRITING }),
      "slot_count is 1, but it must be more than in_flight, 1, or no record is ever safe to read",
    ],
    [
      topic("payload: Tick, »shm_ring: { on_overflow: fail }").replace("  L:", "  LayoutgenSlots:"),
      'layoutgen\'s own ring format and the ring layout "LayoutgenSlots" (line 7) both generate the name "LayoutgenSlots"; rename one',
    ],
  ]));

describe("a payload that cannot be written", () =>
  itRefuses([
    [unfit({}, { slot_size: 8 }), '"Tick" can never fit in this ring: it takes 16 bytes, and a slot has room for 8'],
    [unfit({}, {}, "Note"), '"Note" has no largest size, so the layout "L" needs a slot_size'],
    [unfit({}, {}, "bytes"), 'bytes has no largest size, so the layout "L" needs a slot_size'],
    [unfit({}, {}, "Empty"), '"Empty" has no bytes, so it cannot fill a slot'],
    [
      unfit({ buffer_size: 16 }, { framing: prefixed() }),
      '"Tick" can never fit in this ring: its frame takes 24 bytes, and buffer_size is 16',
    ],
    [
      unfit({ buffer_size: 8 }, { framing: indexed(), slot_count: 8 }),
      '"Tick" can never fit in this ring: it takes 16 bytes, and buffer_size is 8',
    ],
    [
      unfit({}, { framing: prefixed({ pad_sentinel: 16 }) }),
      '"Tick" can never fit in this ring: its length, 16, is the pad_sentinel',
    ],
    [
      unfit({}, { framing: prefixed({ len_prefix: "u8", pad_sentinel: 255 }) }).replace("f64", '"u8[248]"'),
      '"Tick" can never fit in this ring: its length is 256, and "len_prefix" holds at most 255',
    ],
    [
      unfit({ on_overflow: "drop" }, { ...DROPPING, in_flight: 16 }),
      '"Tick" can never fit in this ring: its frame takes 24 bytes, and in_flight is 16',
    ],
    [
      unfit({ on_overflow: "drop", buffer_size: 48 }, DROPPING),
      '"Tick" can never fit in this ring: its frame takes 24 bytes, and buffer_size, 48, must exceed two frames',
    ],
    [
      unfit({ on_overflow: "drop", buffer_size: 24 }, DROPPING, "Note"),
      '"Note" can never fit in this ring: its frame takes 8 bytes, and in_flight: record allows 6',
    ],
    [
      unfit({ on_overflow: "drop", buffer_size: 24, layout: null }, {}, "Note"),
      '"Note" can never fit in this ring: its frame takes 16 bytes, more than half of buffer_size, 24',
    ],
  ]));

describe("a union tagged in the record header", () =>
  itRefuses([
    [
      tagged("header.type", 1, "payload: »U, unix: {}"),
      '"U" is tagged in a record header, so it needs an shm_ring with a layout',
    ],
    [
      tagged("header.type", 1, `payload: »U, ${ring({ layout: null })}`),
      '"U" is tagged in a record header, so it needs an shm_ring with a layout',
    ],
    [
      tagged("header.type", 1, `payload: U, ${ring({ layout: "»L" })}`),
      '"U" is tagged by header.type, but the layout "L" has no record_header',
    ],
    [
      tagged("header.typ", 1, `payload: U, ${ring({ layout: "»L" })}`, { framing: headed() }),
      '"U" is tagged by header.typ, but "Head" has no such field; did you mean "type"?',
    ],
    [
      tagged("header.len", 1, `payload: U, ${ring({ layout: "»L" })}`, { framing: headed() }),
      '"U" is tagged by header.len, but writers of "L" store something else in that field',
    ],
    [
      tagged("header.type", -1, `payload: U, ${ring({ layout: "»L" })}`, { framing: headed() }),
      'the tag of "Tick" is the value that marks padding in "L"',
    ],
    [
      tagged("header.small", "»65536", `payload: U, ${ring()}`, { framing: headed() }),
      '"65536" does not fit in u16, which holds 0 to 65535',
    ],
  ]));

describe("sockets and brokers", () =>
  itRefuses([
    [
      topic(`payload: Tick, unix: { path: »/${"a".repeat(107)} }`),
      "a socket's path has at most 107 bytes, and this one has 108",
    ],
    [topic("payload: Tick, »nats: {}"), '"nats" needs the key "subject"'],
    [
      topic("payload: Tick, nats: { subject: »ticks.* }"),
      'writers publish to the subject, so "ticks.*" cannot have a wildcard',
    ],
    [
      topic("payload: Tick, nats: { subject: »a..b }"),
      '"a..b" is not a NATS subject, which is words joined by dots, with no spaces',
    ],
    [
      topic("payload: Tick, nats: { subject: a, stream: »a.b }"),
      '"a.b" cannot name a stream: it must be one word without . * > / or \\',
    ],
    [topic("payload: Tick, nats: { subject: a, »servers: [] }"), "servers is empty; list at least one, or remove it"],
    [
      topic('payload: Tick, nats: { subject: a, servers: »"one, two" }'),
      '"one, two" is not one server\'s address, such as nats://host:4222',
    ],
    [
      topic('payload: Tick, nats: { subject: a, servers: [»"nats://user:word@localhost"] }'),
      "credentials do not belong in a schema; give them when opening the topic, or in the environment",
    ],
    [topic('payload: Tick, adapter: { subject: »"" }'), "the subject is empty"],
  ]));

describe("where", () =>
  itRefuses([
    [
      topic("payload: Tick, unix: {}, where: [»zerocopy]"),
      'an item of "where" must be intra_process, intra_machine, cross_machine or zero_copy, not "zerocopy"; did you mean "zero_copy"?',
    ],
    [topic("payload: Tick, unix: {}, where: [intra_machine, »intra_machine]"), "intra_machine is already listed"],
    [
      topic("payload: Tick, unix: {}, where: [intra_machine, »intra_process]"),
      "a topic has one scope, and this one is already intra_machine",
    ],
    [
      topic("payload: Tick, unix: {}, where: [»cross_machine]"),
      "cross_machine needs nats, aeron or adapter, because unix reaches only this machine",
    ],
    [
      topic(`payload: Tick, ${ring()}, where: [»cross_machine]`),
      "cross_machine needs nats, aeron or adapter, because shm_ring reaches only this machine",
    ],
    [
      topic("payload: Tick, nats: { subject: a }, where: [cross_machine, »zero_copy]"),
      "zero_copy cannot hold with cross_machine: another machine cannot see this one's memory",
    ],
    [
      zeroCopy("payload: Tick, unix: {}"),
      "zero_copy cannot hold with unix: it copies every record, and only shm_ring shares memory",
    ],
    [
      zeroCopy("payload: Tick, nats: { subject: a }"),
      "zero_copy cannot hold with nats: it copies every record, and only shm_ring shares memory",
    ],
    [
      zeroCopy("payload: Tick, adapter: { subject: a }"),
      "zero_copy cannot hold with adapter: it copies every record, and only shm_ring shares memory",
    ],
    [
      zeroCopy(`payload: Note, ${ring()}`, { framing: prefixed() }),
      'zero_copy cannot hold with "Note": its field "text" has a variable length, so the record is not flat',
    ],
    [
      zeroCopy(`payload: Tick, ${ring()}`, { framing: prefixed({ recheck: "post_copy" }) }),
      'zero_copy cannot hold with "L": recheck: post_copy makes readers copy each record',
    ],
    [
      zeroCopy(`payload: Tick, ${ring()}`, { framing: prefixed({ wrap: "split" }) }),
      'zero_copy cannot hold with "L": wrap: split splits a payload at the end of the ring, and joining it takes a copy',
    ],
    [
      zeroCopy(`payload: Tick, ${ring()}`, { framing: indexed(), slot_count: 8 }),
      'zero_copy cannot hold with "L": indexed framing splits a payload at the end of the ring, and joining it takes a copy',
    ],
  ]));
