// A default stands in for a variable record's appended field, wherever that field's place falls.
import { expect, test } from "vitest";
import { openReader, openWriter, range, readAll } from "../rings/support/ends.js";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";

const OLD_FIELDS = "has: bool, text: { repr: string, len_prefix: u8 }";
const version = (keys, fields) =>
  generate(`
    records: { Note: { ${keys} fields: { ${fields} } } }
    topics: { Notes: { payload: Note, shm_ring: { on_overflow: fail } } }`);

const NOTES = range(0, 18).map((n) => ({ has: n >= 9, text: "x".repeat(n % 9) }));

async function readAsNewer(keys, appended) {
  const [older, newer] = await Promise.all([version(keys, OLD_FIELDS), version(keys, `${OLD_FIELDS}, ${appended}`)]);
  const { name } = scratchRing();
  const writer = await openWriter(older.Notes, { name });
  for (const note of NOTES) writer.publish(note);
  const { reader } = await openReader(newer.Notes, { name, from: "earliest" });
  return readAll(reader, (view) => newer.Note.toObject(view));
}

test.for([
  ["packing: c,", "a: { repr: u16, default: 7 }, b: { repr: f64, default: 1.5 }", { a: 7, b: 1.5 }],
  ["", "a: { repr: u8, default: 7, align: 4 }", { a: 7 }],
  ["align: 4, size: 4,", "a: { repr: u32, default: 7, align: 4 }", { a: 7 }],
  ["align: 8, size: 8,", "a: { repr: u16, default: 0 }, b: { repr: u8, default: 0 }", { a: 0, b: 0 }],
  ["", "a: { repr: u32, default: 7, if: has }", { a: 7 }],
  ["", "a: { repr: u8, default: 0, if: has }, b: { repr: u8, default: 0 }", { a: 0, b: 0 }],
])("a record with {%s} gains %s", async ([keys, appended, defaults]) => {
  expect(await readAsNewer(keys, appended)).toEqual(NOTES.map((note) => ({ ...note, ...defaults })));
});

test.for([
  ["align: 8, size: 8,", "a: { repr: u16, default: 7 }"],
  ["", "a: { repr: u8, default: 0, if: has }, b: { repr: u8, default: 7 }"],
])("a default whose place the old record's length does not give is refused: {%s} %s", async ([keys, appended]) => {
  await expect(readAsNewer(keys, appended)).rejects.toThrow(/lacks Note\.a/);
});
