// What sets the small dialects apart. The conformance suite has all that they share with other rings.
import { describe, expect, test } from "vitest";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";
import { connect, hex, isPending, layoutError, openReader, range, readAll } from "./support/ends.js";
import { bareRing } from "./support/images.js";

const BARE = "data_at: 64, rules: { sized_by_length: true }";
const cursors = (rest = "") =>
  `{ published: { at: 0, repr: atomic_u64, ${rest} }, consumed: { at: 8, repr: atomic_u64, ${rest} } }`;

const topics = await generate(`
imports: [layoutgen:bpf]
records:
  Number: { fields: { n: u32 } }
  Wide: { fields: { n: u32, pad: "u8[8]" } }
  Kind: { fields: { kind: u32 } }
  Head: { fields: { length: u16, kind: u8, state: u8 } }
ring_layouts:
  Twice: { ${BARE}, cursors: ${cursors("wraps: twice")}, framing: { kind: slots } }
  Split: { ${BARE}, cursors: ${cursors("unit: bytes")}, framing: { kind: slots } }
  Blocks:
    <<: { ${BARE} }
    cursors: ${cursors("unit: 16")}
    framing: { kind: byte_records, len_prefix: u32, pad_sentinel: 0xFFFFFFFF }
  Beating:
    <<: { ${BARE} }
    cursors: ${cursors()}
    framing: { kind: slots, record_header: Kind, skip: [{ field: kind, value: 7 }, { field: kind, value: 8 }] }
  Marked:
    <<: { ${BARE} }
    cursors: ${cursors()}
    framing:
      { kind: byte_records, record_header: Head, length: length, align: 4, wrap: split,
        skip: [{ field: kind, value: 7 }], busy: { field: state, value: 1 } }
  Scaled:
    header: { pages: { repr: u32, at: 16 }, mask: { repr: u32, at: 20 } }
    data_at: 64 * pages
    slot_count: mask + 1
    cursors: ${cursors()}
    framing: { kind: slots }
topics:
  Twices: { payload: Number, shm_ring: { layout: Twice, on_overflow: fail } }
  Splits: { payload: Wide, shm_ring: { layout: Split, on_overflow: fail } }
  Blobs: { payload: bytes, shm_ring: { layout: Blocks, on_overflow: fail } }
  Beats: { payload: Number, shm_ring: { layout: Beating, on_overflow: fail } }
  Marks: { payload: bytes, shm_ring: { layout: Marked, on_overflow: fail } }
  Scales: { payload: Number, shm_ring: { layout: Scaled, on_overflow: fail } }
  Events: { payload: bytes, shm_ring: { layout: BpfRing, on_overflow: fail } }
`);

test("sizes follow from expressions over header fields, which a creator works out", async () => {
  const buffer = new SharedArrayBuffer(4096 + 4 * 11);
  const { writer, reader } = await connect(topics.Scales, { where: { buffer }, writer: { slotCount: 8 } });
  writer.publish({ n: 5 });
  const words = new Uint32Array(buffer);
  expect([words[4], words[5], words[1024]]).toEqual([64, 7, 5]);
  expect([reader.stats().capacity, readAll(reader)]).toEqual([8, [5]]);
});

test("with wraps: twice every slot can be full, and the capacity need be no power of two", async () => {
  const ring = bareRing(4 * 6);
  const { writer, reader } = await connect(topics.Twices, { where: ring.where });
  for (const lap of range(1, 6)) {
    expect(range(0, 7).map((n) => writer.tryPublish({ n }))).toEqual([...Array(6).fill(true), false]);
    expect(ring.published).toBe(lap % 2 ? 6 : 0);
    expect([readAll(reader), ring.consumed]).toEqual([range(0, 6), ring.published]);
  }
});

test("block cursors count blocks, to which frames are rounded up", async () => {
  const ring = bareRing(128);
  const { writer, reader } = await connect(topics.Blobs, { where: ring.where });
  for (const size of [0, 12, 13]) writer.publish(new Uint8Array(size));
  expect([ring.published, writer.stats().lag]).toEqual([4, 64]);
  expect([readAll(reader, ({ length }) => length), ring.consumed]).toEqual([[0, 12, 13], 4]);
});

describe("byte cursors over records of one size", () => {
  test("wait for the rest of a record that is published in part", async () => {
    const ring = bareRing(32);
    ring.published = ring.consumed = 30;
    const { reader } = await openReader(topics.Splits, ring.where);
    ring.data.set([1, 2], 30);
    ring.data.set([3, 4], 0);
    ring.published = 41;
    expect([reader.wait(0), readAll(reader)]).toEqual([false, []]);
    ring.published = 43;
    expect([readAll(reader), ring.consumed]).toEqual([[0x04030201], 42]);
  });

  test("from: latest does not start inside a record", async () => {
    const ring = bareRing(32);
    ring.published = 17;
    await openReader(topics.Splits, { ...ring.where, from: "latest" });
    expect(ring.consumed).toBe(12);
  });
});

describe("frames to skip", () => {
  test.for([false, true])("are passed over in slots, and are no loss (observe: %s)", async (observe) => {
    const ring = bareRing(64);
    const { reader, losses } = await openReader(topics.Beats, { ...ring.where, observe });
    [7, 0, 1, 8, 7, 2, 7].forEach((kind, n) => ring.data.set([kind, 0, 0, 0, n], 8 * n));
    ring.published = 7;
    expect([readAll(reader), losses, reader.stats().lag]).toEqual([[1, 2, 5], [], 0]);
  });

  test("are passed over among byte records wherever the end splits them", async () => {
    for (const start of range(0, 8).map((n) => 4 * n)) {
      const ring = bareRing(32);
      const frames = [
        ...[1, 0, 0, 0, 0xa1, 0, 0, 0],
        ...[5, 0, 7, 0, 9, 9, 9, 9, 9, 0, 0, 0],
        ...[1, 0, 0, 0, 0xa2, 0, 0, 0],
      ];
      frames.forEach((byte, n) => (ring.data[(start + n) % 32] = byte));
      [ring.consumed, ring.published] = [start, start + frames.length];
      const { reader, losses } = await openReader(topics.Marks, ring.where);
      expect([readAll(reader, hex), losses, ring.consumed]).toEqual([["a1", "a2"], [], ring.published]);
    }
  });

  test("cannot be written by mistake, and nor can a busy frame", async () => {
    const { writer, reader } = await connect(topics.Marks, { where: bareRing(32).where });
    const publish = (header) => () => writer.publish(Uint8Array.of(1), header);
    expect(publish({ kind: 7 })).toThrow(
      layoutError("OUT_OF_RANGE", "its kind is the value that marks a frame to skip"),
    );
    expect(publish({ state: 1 })).toThrow(
      layoutError("OUT_OF_RANGE", "its state is the value that marks a busy frame"),
    );
    publish({ kind: 6, state: 2 })();
    expect(readAll(reader, hex)).toEqual(["01"]);
  });
});

describe("BPF's layout", () => {
  const [BUSY, DISCARDED] = [2 ** 31, 2 ** 30];

  function kernelRing(lengths) {
    const buffer = new SharedArrayBuffer(8192 + 4096);
    const words = new Uint32Array(buffer);
    const setLength = (n, length) => (words[2048 + 4 * n] = length);
    lengths.forEach((length, n) => {
      setLength(n, length);
      words[2048 + 4 * n + 2] = n;
    });
    words[1024] = 16 * lengths.length;
    return { buffer, words, setLength };
  }

  test("a busy frame holds up those behind it, until it is submitted or discarded", async () => {
    const { buffer, words, setLength } = kernelRing([1, 1 + BUSY, 1 + DISCARDED, 1 + BUSY, 1]);
    const { reader, losses } = await openReader(topics.Events, { buffer });
    expect([readAll(reader, hex), words[0], reader.wait(0)]).toEqual([["00"], 16, false]);
    setLength(1, 1);
    expect([readAll(reader, hex), words[0]]).toEqual([["01"], 48]);
    const next = reader[Symbol.asyncIterator]().next();
    expect(await isPending(next)).toBe(true);
    setLength(3, 1 + DISCARDED);
    expect([hex((await next).value), losses]).toEqual(["04", []]);
  });

  test("has no writer, and is never created", async () => {
    const refusal = layoutError("UNSUPPORTED", "can only be read");
    await expect(topics.Events.openWriter({ buffer: kernelRing([]).buffer })).rejects.toEqual(refusal);
    const { path } = scratchRing();
    await expect(topics.Events.openWriter({ path, bufferSize: 4096 })).rejects.toEqual(refusal);
    await expect(topics.Events.inspect({ path, timeout: 0 })).rejects.toEqual(layoutError("RING_NOT_FOUND"));
  });
});

describe("a ring that makes no sense names the keys to check", () => {
  test("for its cursors", async () => {
    const ring = bareRing(24);
    ring.published = 12;
    const keys = "check these keys of Twice: slot_count, each cursor's at, repr, unit, wraps, endian";
    await expect(topics.Twices.openReader(ring.where)).rejects.toEqual(
      layoutError("CORRUPT_RING", "impossible cursors", keys),
    );
  });

  test.for([
    ["in the first lap", 0, "Blocks: align, length_includes_header"],
    ["at the end of the buffer", 7, "Blocks: wrap, the pad's marker, buffer_size"],
  ])("for a length %s", async ([, start, keys]) => {
    const ring = bareRing(128);
    [ring.consumed, ring.published] = [start, start + 2];
    ring.data.writeUInt32LE(5000, 16 * start);
    const reader = await topics.Blobs.openReader(ring.where);
    expect(() => readAll(reader)).toThrow(new RegExp(`found one of 5004.*check these keys of ${keys}`));
    reader.close();
  });

  test("for a record that is too short for its payload", async () => {
    const { Numbers } = await generate(`
records:
  Number: { fields: { n: u32 } }
ring_layouts:
  Plain: { ${BARE}, cursors: ${cursors()}, framing: { kind: byte_records, len_prefix: u16, wrap: split } }
topics:
  Numbers: { payload: Number, shm_ring: { layout: Plain, on_overflow: fail } }`);
    const ring = bareRing(32);
    ring.published = 2;
    const reader = await Numbers.openReader(ring.where);
    expect(() => readAll(reader)).toThrow(/expected a whole Number.*check these keys of Plain: align/);
    reader.close();
  });
});
