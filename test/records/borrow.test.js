import { createHash } from "node:crypto";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { BytesEditor, BytesView } from "layoutgen/records";
import { mapFile } from "layoutgen/topics";
import { expect, onTestFinished, test } from "vitest";
import { layoutError } from "../rings/support/ends.js";
import { generate } from "../support/generate.js";
import { start } from "../support/processes.js";
import { projectPath, scratchRing } from "../support/scratch.js";

const { Frame, Frames, Copied, Odd, Latest } = await generate(`
records:
  Frame: { fields: { levels: "f32[2][2]", raw: "bytes[8]" } }
  Odd:
    packing: packed
    fields: { skew: u8, skewed: "u16[2]", pad: u8, swapped: "u16_be[2]", narrow: "u24[2][2]", none: "u8[]" }
topics:
  Frames: { payload: Frame, where: [intra_machine, zero_copy], shm_ring: { on_overflow: block, slot_count: 2 } }
  Copied: { payload: Frame, shm_ring: { on_overflow: block, slot_count: 2 } }
regions:
  Latest: { record: Frame, seqlock: true }
`);

const frameOf = (n) => ({ levels: [Float32Array.of(n, 1), Float32Array.of(2, 3)], raw: new Uint8Array(8).fill(n) });
const EXPIRED = layoutError("VIEW_EXPIRED");

async function opened(promise) {
  const end = await promise;
  onTestFinished(() => end.close());
  return end;
}

async function ringOf(topic, options) {
  const { path } = scratchRing();
  const writer = await opened(topic.openWriter({ path }));
  writer.publish(frameOf(7));
  return { path, writer, reader: await opened(topic.openReader({ path, ...options })) };
}

async function mapped(bytes, write) {
  const { path } = scratchRing();
  writeFileSync(path, bytes);
  return { path, ...(await opened(mapFile(path, { write }))) };
}

/** Each calls `use` with a view of `frameOf(7)`, and with what closes its memory. */
const PLACES = {
  bytes: (use) => use(Frame.view(Frame.encode(frameOf(7))), () => {}),
  "a ring": (use) => polled(Frames, {}, use),
  "a reader's copy": (use) => polled(Copied, {}, use),
  "an observed ring": (use) => polled(Frames, { observe: true, from: "earliest" }, use),
  "a read-only file": (use) => inFile(false, use),
  "a writable file": (use) => inFile(true, use),
  async "a region"(use) {
    const { path } = scratchRing();
    const region = await opened(Latest.open({ path, write: true }));
    region.update((frame) => void Object.assign(frame, frameOf(7)));
    use(region.view(), () => region.close());
  },
};

async function polled(topic, options, use) {
  const { reader } = await ringOf(topic, options);
  expect(reader.poll((frame) => void use(frame, () => reader.close()))).toBe(1);
}

async function inFile(write, use) {
  const { bytes, close } = await mapped(Frame.encode(frameOf(7)), write);
  use(Frame.view(bytes), close);
}

test.for(Object.keys(PLACES))("%s lends real arrays, which reach no further and are empty if kept", (place) =>
  PLACES[place]((frame) => {
    const digest = (bytes) => createHash("sha1").update(bytes).digest("hex");
    expect(frame.raw.borrow(digest)).toBe(digest(frameOf(7).raw));
    expect(frame.levels.borrow((levels) => levels.slice())).toEqual(Float32Array.of(7, 1, 2, 3));
    expect(frame.levels.at(1).borrow((row) => [...new Float32Array(row.buffer)])).toEqual([2, 3]);

    const kept = frame.raw.borrow((raw) => [raw, raw.subarray(1), Buffer.from(raw.buffer)]);
    const fail = (levels) => {
      kept.push(levels);
      throw new Error("its own");
    };
    expect(() => frame.levels.borrow(fail)).toThrow("its own");
    expect(() => frame.levels.borrow(async (levels) => kept.push(levels))).toThrow("returned a promise");
    expect(kept.map((array) => [array.length, array[0]])).toEqual(Array(5).fill([0, undefined]));
    expect(() => frame.raw.borrow()).toThrow("expected a function");

    frame.raw.borrow((raw) => void raw.fill(9));
    expect(frame.levels.toTypedArray()).toEqual(Float32Array.of(7, 1, 2, 3));
  }),
);

test.for(Object.keys(PLACES))("a close meanwhile of %s leaves the array its own values or none", (place) =>
  PLACES[place]((frame, close) => {
    let seen;
    const borrowing = () => frame.levels.borrow((levels) => void (close(), (seen = levels[0]), (levels[1] = 5)));
    const isClosedAtOnce = /file|region/.test(place);
    if (isClosedAtOnce) expect(borrowing).toThrow(EXPIRED);
    else borrowing();
    expect(seen).toBe(/writable|region/.test(place) ? undefined : 7);
  }),
);

test("a ring's and a writable file's own memory is lent, and a read-only file's is not", async () => {
  const { writer, reader } = await ringOf(Frames);
  writer.write((frame) =>
    frame.levels.borrow((levels) => void ((levels[3] = 8), expect(frame.levels.at(1).at(1)).toBe(8))),
  );
  const found = [];
  reader.poll((frame) =>
    frame.raw.borrow((raw) => void found.push(raw.fill(9) && frame.raw.readUInt8(), frame.levels.at(1).at(1))),
  );
  expect(found).toEqual([9, 3, 9, 8]);

  for (const write of [true, false]) {
    const { path, bytes } = await mapped(Uint8Array.of(1, 2), write);
    const first = bytes.borrow((lent) => (writeFileSync(path, "\x05", { flag: "r+" }), (lent[1] = 6), lent[0]));
    expect([first, ...readFileSync(path)]).toEqual(write ? [5, 5, 6] : [1, 5, 2]);
  }
});

test("an editor stores a copy, with its byte order and its ranges, and a view does not", async () => {
  const value = {
    skew: 0,
    skewed: [1, 2],
    pad: 0,
    swapped: [3, 4],
    narrow: [
      [5, 6],
      [7, 8],
    ],
    none: [],
  };
  const plain = Odd.encode(value);
  for (const bytes of [plain, (await mapped(plain, true)).bytes]) {
    const double = (record) => {
      for (const name of ["skewed", "swapped", "narrow", "none"])
        record[name].borrow((lent) => void lent.set(lent.map((n) => 2 * n)));
    };
    double(Odd.view(bytes));
    expect(Odd.decode(bytes)).toEqual(value);
    double(Odd.edit(bytes));
    expect(Odd.decode(bytes)).toEqual({
      ...value,
      skewed: [2, 4],
      swapped: [6, 8],
      narrow: [
        [10, 12],
        [14, 16],
      ],
    });
    expect(() => Odd.edit(bytes).narrow.borrow((lent) => (lent[0] = 2 ** 24))).toThrow("from 0 to 16777215");
  }
  const bytes = Uint8Array.of(1, 2, 3);
  new BytesView(bytes).borrow((lent) => lent.fill(8));
  new BytesEditor(bytes, 1).borrow((lent) => lent.fill(9));
  expect([...bytes]).toEqual([1, 9, 9]);
});

test("a view that has expired lends nothing, and a file that is truncated meanwhile is refused", async () => {
  const { reader } = await ringOf(Frames);
  const kept = [];
  reader.poll((frame) => void kept.push(frame.levels, frame.raw));
  for (const view of kept) expect(() => view.borrow(() => expect.unreachable())).toThrow(EXPIRED);

  const { path, bytes } = await mapped(new Uint8Array(8192), true);
  expect(() => bytes.borrow((lent) => (truncateSync(path), lent[5000]))).toThrow(layoutError("RING_RESET"));
});

test("another thread that was given the array outlives the loan, a close and a collection", async () => {
  const { path } = scratchRing();
  writeFileSync(path, Buffer.alloc(2 ** 25, "some text"));
  const script = `
    import { deflate } from "node:zlib";
    import { mapFile } from "layoutgen/topics";
    for (const write of [true, false]) {
      const { bytes, close } = mapFile(process.argv[1], { write });
      bytes.borrow((lent) => void deflate(lent, { chunkSize: 2 ** 24 }, () => console.log("done")));
      close();
    }
    for (let turn = 0; turn < 3; turn++) await new Promise((resolve) => setImmediate(resolve, gc()));`;
  const child = start(process.execPath, ["--expose-gc", "--input-type=module", "-e", script, path], {
    cwd: projectPath(),
  });
  expect(await child.succeeded()).toBe("done\ndone\n");
});

test("a loop that never yields is lent copies in the end, and the memory again after a turn", async () => {
  const { bytes } = await mapped(new Uint8Array(1), true);
  const isInPlace = () => bytes.borrow((lent) => ++lent[0] % 256 === bytes.readUInt8());
  const turn = () => new Promise(setImmediate);
  await turn();
  let loans = 0;
  while (isInPlace() && loans < 60_000) loans++;
  await turn();
  expect([loans, isInPlace()]).toEqual([50_000, true]);
});
