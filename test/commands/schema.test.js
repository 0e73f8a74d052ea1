import { diff } from "layoutgen";
import { describe, expect, test } from "vitest";
import { canonicalSchema } from "../../dist/generator/model/canonical-schema.js";
import { layout, OVERWRITING } from "../schema/rings.js";
import { itRefuses, parse } from "../schema/support.js";

const record = (fields) => `records:\n  R: { packing: packed, fields: { ${fields} } }\n`;
const FLAG = "flag: { repr: u32, atomic: true }";
const region = (keys, fields = `${FLAG}, plain: u32`) => `${record(fields)}regions:\n  G: { ${keys} }\n`;
const waking = (wake) => region(`record: R, seqlock: false, wake: ${wake}`);
const HEADER = '{ word: "u32,at=16", big: "u32_be,at=20", askew: "u32,at=25", sem: "bytes[32],at=32" }';
const ring = (wake, changes) => layout({ header: HEADER, wake, ...changes });

describe("an atomic field", () =>
  itRefuses([
    [
      record("a: { repr: u24, »atomic: true }"),
      "atomic is for a number, enum, char or bool of 8, 16, 32 or 64 bits, not u24_le",
    ],
    [record("a: { repr: uleb32, »atomic: true }"), "a varint cannot be atomic"],
    [record("a: { repr: u8, bits: { b: 0 }, »atomic: true }"), "give atomic or bits, not both"],
    [record(`a: u8, »${FLAG}`), '"flag" is atomic, so it must lie at a multiple of 4, and not at 1'],
    [record(`a: cstring, »${FLAG}`), '"flag" is atomic, so it must be in the fixed part'],
    [record(`${FLAG}, a: "u8[»flag]"`), '"flag" is atomic, so no other field can refer to it'],
    [
      region("record: »R, seqlock: false, at: 2"),
      '"R" has atomic fields, so it must lie at a multiple of 4, and it is at byte 2',
    ],
    [
      region("record: »R, seqlock: false, count: 2", `${FLAG}, a: u8`),
      '"R" has atomic fields, so it must lie at a multiple of 4, and in the second record it is at byte 5',
    ],
    [
      `${record(FLAG)}  O: { packing: packed, fields: { a: u8, r: R } }\nregions:\n  G: { record: »O, seqlock: false }`,
      '"r" has an atomic field that lies at no multiple of its size',
    ],
  ]));

describe("a wake", () =>
  itRefuses([
    [ring(null, { "»wake": "{}" }), "wake needs a futex, a semaphore, waiters or room"],
    [ring("{ futex: »consumed }"), "of the cursors, only published can be this futex"],
    [ring("{ futex: »big }"), '"big" cannot be the futex: it is u32_be, not a little-endian integer of 32 bits'],
    [ring("{ futex: »askew }"), '"askew" must lie at a multiple of 4, and it is at 25'],
    [ring("{ futex: word, »semaphore: sem }"), "give futex or semaphore, not both"],
    [ring("{ semaphore: »word }"), '"word" cannot be the semaphore: it is u32_le, and a sem_t is bytes[32]'],
    [ring("{ semaphore: sem, »asleep: 1 }"), "asleep is only for a futex"],
    [
      ring("{ futex: »published, asleep: 1 }"),
      '"published" moves with each write, so it takes no counts, asleep or awake',
    ],
    [
      ring("{ futex: word, room: { futex: »word } }"),
      '"word" cannot hold the futex for room: it already holds the futex',
    ],
    [ring("{ »room: { futex: word } }", { cursors: OVERWRITING }), "this ring overwrites, so no writer waits for room"],
    [region("record: R, seqlock: true, »wake: { futex: flag }"), "a table has no wake; open it with an eventfd"],
    [
      waking("{ futex: »plain }"),
      'nothing changes "plain" after the other fields; give it atomic: true if your updates set it, or give counts: true to have each update add 1',
    ],
  ]));

test("atomic is no part of the canonical form, so stored rings and tables open with it or without", () => {
  const [plain, atomic] = ["flag: u32", FLAG].map((fields) => canonicalSchema(parse(record(fields)).records[0]));
  expect(atomic).toBe(plain);
});

test("diff passes a field that becomes atomic, and fails one that stops, or another wake", () => {
  const changes = (before, after) => diff(parse(before), parse(after)).changes;
  const change = (breaking, text) => [expect.objectContaining({ breaking, message: expect.stringContaining(text) })];
  expect(changes(record("flag: u32"), record(FLAG))).toEqual(change(false, "atomic"));
  expect(changes(record(FLAG), record("flag: u32"))).toEqual(change(true, "atomic"));
  expect(changes(ring("{ futex: published }"), ring("{ futex: word, counts: false }"))).toEqual(
    change(true, "wake.futex"),
  );
  expect(changes(waking("{ futex: flag }"), waking("{ futex: flag, waiters: plain }"))).toEqual(
    change(true, "wake.waiters"),
  );
});
