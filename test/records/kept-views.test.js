// A view that is kept shows its own record or throws, and never passes for something that it is not.
import { inspect } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { BytesView } from "../../dist/runtime/records/index.js";
import { layoutError, readAll } from "../rings/support/ends.js";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";

const { Tick, Note, Book, Event, Real, Ticks, Notes, Events, Raw, Framed, Live, Shelf } = await generate(`
records:
  Tick: { packing: packed, fields: { kind: u8, n: u32 } }
  Note: { fields: { kind: u8, n: u32, data: { repr: bytes, len_prefix: u8 } } }
  Book: { fields: { ticks: "Tick[3]", sizes: "u8[3]", notes: { repr: Note, len_prefix: u8 } } }
  Shelf:
    fields: { count: u8, ticks: "Tick[count]", name: { repr: bytes, len_prefix: u8 }, last: Tick, sizes: "u8[2]" }
  Real: { fields: { half: f16, single: f32, doubles: "f64[1]" } }
  Head: { fields: { length: u32, n: { repr: u32, fill: sequence } } }
unions:
  Event: { tag: kind, cases: { 1: Tick, 2: Note } }
ring_layouts:
  Headed:
    data_at: 128
    cursors:
      published: { at: 0, repr: atomic_u64, unit: bytes }
      consumed: { at: 64, repr: atomic_u64, unit: bytes }
    framing: { kind: byte_records, record_header: Head, length: length, align: 8, pad_sentinel: 0xFFFFFFFF }
topics:
  Ticks: { payload: Tick, shm_ring: { on_overflow: block, slot_count: 16 }, where: [zero_copy] }
  Notes: { payload: Note, shm_ring: { on_overflow: drop, buffer_size: 4096 } }
  Events: { payload: Event, shm_ring: { on_overflow: block, buffer_size: 4096 } }
  Live: { payload: Tick, shm_ring: { on_overflow: drop, slot_count: 16 }, where: [zero_copy] }
  Raw: { payload: bytes, shm_ring: { on_overflow: block, buffer_size: 4096 } }
  Framed: { payload: Tick, shm_ring: { layout: Headed, on_overflow: block, buffer_size: 4096 } }
`);

const tick = (n) => ({ kind: 1, n });
const note = (n) => ({ kind: 2, n, data: new Uint8Array(n).fill(n) });
const event = (n) => (n === 2 ? { $type: "Note", ...note(n) } : { $type: "Tick", ...tick(n) });
const three = (make) => [1, 2, 3].map(make);
const joined = (type, values) => Buffer.concat(values.map((value) => type.encode(value)));
const numbers = (views) => [...views].map(({ n }) => n);
const book = () => Book.encode({ ticks: three(tick), sizes: [1, 2, 3], notes: three(note) });

test.for([
  ["scan of flat records", () => Tick.scan(joined(Tick, three(tick)))],
  ["scan of variable records", () => Note.scan(joined(Note, three(note)))],
  ["scan of a union", () => Event.scan(joined(Event, three(event)))],
  ["editEach", () => Tick.editEach(joined(Tick, three(tick)))],
  ["an array", () => Book.view(book()).ticks],
  ["an editor's array", () => Book.edit(book()).ticks],
  ["an array of variable records", () => Book.view(book()).notes],
])("each view from %s stays on its record", ([, start]) => {
  expect(numbers(start())).toEqual([1, 2, 3]);
  const iterator = start().next ? start() : start()[Symbol.iterator]();
  const steps = three(() => iterator.next());
  expect(numbers(steps.map(({ value }) => value))).toEqual([1, 2, 3]);
  expect(iterator.next().done).toBe(true);
});

describe("on a ring", () => {
  async function open(topic) {
    const { name } = scratchRing();
    const writer = await topic.openWriter({ name });
    const reader = await topic.openReader({ name });
    onTestFinished(() => [reader, writer].forEach((end) => end.close()));
    return { writer, reader };
  }

  const unlisted = (n) => ({ $type: "$unknown", $tag: 9, $bytes: Uint8Array.of(9, n) });

  describe.for([
    ["live flat records", Ticks, tick, (view) => view.n],
    ["variable records", Notes, note, (view) => view.data.readUInt8(view.n - 1)],
    ["a union", Events, event, (view) => view.n],
    ["unlisted cases", Events, unlisted, (view) => view.$bytes.readUInt8(1) + view.$tag - 9],
    ["bytes", Raw, (n) => Uint8Array.of(n), (view) => view.readUInt8(0)],
  ])("of %s", ([, topic, make, read]) => {
    test("the views of a batch stay apart, and throw during later ones", async () => {
      const { writer, reader } = await open(topic);
      let kept = [];
      for (let round = 0; round < 4; round++) {
        for (const value of three(make)) writer.publish(value);
        const earlier = kept;
        const count = reader.drain((batch) => {
          kept = Array.from(batch);
          expect(kept.map(read)).toEqual([1, 2, 3]);
          for (const view of earlier) expect(() => read(view)).toThrow(layoutError("VIEW_EXPIRED"));
        });
        expect(count).toBe(3);
      }
    });

    test("a handler's view shows its own record until the poll ends", async () => {
      const { writer, reader } = await open(topic);
      for (const value of three(make)) writer.publish(value);
      const kept = [];
      const seen = [];
      reader.poll((view) => void seen.push((kept.push(view), kept.map(read))));
      expect(seen).toEqual([[1], [1, 2], [1, 2, 3]]);
      expect(() => read(kept[0])).toThrow(layoutError("VIEW_EXPIRED"));
    });
  });

  test("an editor and its header's throw in the next fill, and write nothing", async () => {
    const { writer, reader } = await open(Framed);
    const kept = [];
    const fill = (editor, header) => {
      for (const each of kept) expect(() => (each.n = 9)).toThrow(layoutError("VIEW_EXPIRED"));
      editor.n = kept.push(editor);
      if (typeof header === "object") kept.push(header);
    };
    writer.write(fill);
    writer.tryWrite(fill);
    writer.writeMany(2, fill);
    expect(readAll(reader, ({ n }, header) => [n, header.n]).flat()).toEqual([1, 0, 3, 1, 5, 2, 6, 3]);
  });

  test("a live view of an overwriting ring lasts only for its own call", async () => {
    const { writer, reader } = await open(Live);
    for (const value of three(tick)) writer.publish(value);
    let last;
    expect(() => reader.poll((view) => void (last?.n, (last = view)))).toThrow(layoutError("VIEW_EXPIRED"));
  });

  test("the parts of a variable record's editor expire with it", async () => {
    const { writer } = await open(Notes);
    let data;
    writer.write(32, (editor) => void ((editor.data = Uint8Array.of(1)), (data = editor.data)));
    expect(() => data.writeUInt8(2)).toThrow(layoutError("VIEW_EXPIRED"));
  });

  test("a view that is spread shows nothing of the ring", async () => {
    const { writer, reader } = await open(Raw);
    for (const text of ["mine", "secret"]) writer.publish(Buffer.from(text));
    const check = (view) => {
      const copy = { ...view };
      expect(() => JSON.stringify(copy)).toThrow(layoutError("INVALID_ARGUMENT", "toObject"));
      expect(inspect(copy, { depth: null, showHidden: true, customInspect: false })).not.toMatch(/Buffer|DataView/);
    };
    expect(reader.poll(check, 1)).toBe(1);
  });

  test("record headers stay too", async () => {
    const { writer, reader } = await open(Framed);
    for (const value of [...three(tick), ...three(tick)]) writer.publish(value);
    const kept = [];
    const seen = [];
    reader.poll((_, header) => void (kept.push(header) === 3 && seen.push(numbers(kept))), 3);
    reader.drain((batch) => {
      seen.push(numbers(Array.from(batch, () => batch.header)));
      expect(() => kept[0].n).toThrow(layoutError("VIEW_EXPIRED"));
    });
    expect(seen.flat()).toEqual([0, 1, 2, 3, 4, 5]);
  });
});

describe("what an editor has lent", () => {
  function lent() {
    const bytes = new Uint8Array(64);
    Shelf.encodeInto({ ticks: three(tick), name: Uint8Array.of(7), last: tick(4), sizes: [5, 6] }, bytes);
    const shelf = Shelf.edit(bytes);
    const { ticks, name, last, sizes } = shelf;
    const third = ticks.at(2);
    const stores = {
      third: () => (third.n = 3),
      ticks: () => ticks.set(2, tick(3)),
      name: () => name.writeUInt8(7),
      last: () => (last.n = 4),
      sizes: () => sizes.set(0, 5),
    };
    return { shelf, bytes, stores };
  }

  test.for([
    ["its array has shrunk", (shelf) => (shelf.ticks = [tick(1)]), []],
    ["its count has shrunk", (shelf) => (shelf.count = 1), []],
    ["an earlier field has grown", (shelf) => (shelf.name = Uint8Array.of(7, 8)), ["third", "ticks"]],
    ["it was replaced", (shelf) => (shelf.name = Uint8Array.of(7)), ["third", "ticks", "last", "sizes"]],
  ])("expires once %s, and the rest still works", ([, change, expected]) => {
    const { shelf, bytes, stores } = lent();
    change(shelf);
    const before = bytes.slice();
    for (const [name, store] of Object.entries(stores)) {
      if (expected.includes(name)) store();
      else expect(store, name).toThrow(layoutError("VIEW_EXPIRED"));
    }
    expect(bytes).toEqual(before);
    shelf.last.n = 9;
    expect(Shelf.decode(bytes).last.n).toBe(9);
  });
});

test("Buffer.from copies a view of bytes or of numbers, and what would index one throws", () => {
  const { data } = Note.view(Note.encode(note(3)));
  const { sizes } = Book.view(book());
  expect([...Buffer.from(data)]).toEqual([3, 3, 3]);
  expect([...Buffer.from(sizes)]).toEqual([1, 2, 3]);
  expect([...new Uint8Array(data)]).toEqual([3, 3, 3]);
  for (const view of [data, sizes]) expect(() => new Uint8Array(3).set(view)).toThrow(/cannot be indexed/);
  expect(() => Buffer.from(Tick.view(Tick.encode(tick(1))))).toThrow(TypeError);
});

test("structuredClone refuses every kind of view, and says what to call", () => {
  const view = Book.view(book());
  const unknown = Event.view(Uint8Array.of(9));
  for (const each of [view, view.ticks, Book.edit(book()), unknown, new BytesView(book())]) {
    expect(() => structuredClone(each)).toThrow(/toObject\(\) or toBytes\(\)/);
  }
});

test("a negative zero comes back from JSON", () => {
  const bytes = Real.encode({ half: -0, single: -0, doubles: [-0] });
  for (const json of [Real.toJSON(Real.decode(bytes)), Real.view(bytes)]) {
    expect(Real.encode(Real.fromJSON(JSON.parse(JSON.stringify(json))))).toEqual(bytes);
  }
});
