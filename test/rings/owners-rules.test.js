// Ready layouts, and what the programs that own them can take.
import { describe, expect, test } from "vitest";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";
import { connect, layoutError, openReader, openWriter, range, readAll } from "./support/ends.js";
import { agronaQueue } from "./support/images.js";

const topics = await generate(`
imports: [layoutgen:agrona, layoutgen:boost-spsc, layoutgen:ck-ring, layoutgen:hale, layoutgen:jvm-bus, layoutgen:shaq]
records:
  Number: { fields: { n: u32 } }
ring_layouts:
  OwnersRing:
    header: { slot_count: { repr: u32, at: 16 } }
    data_at: 64
    cursors: { published: { at: 0, repr: atomic_u64 }, consumed: { at: 8, repr: atomic_u64 } }
    framing: { kind: slots }
    rules: { owner_creates: true }
topics:
  OneToOne: { payload: bytes, shm_ring: { layout: AgronaOneToOne, on_overflow: fail } }
  ManyToOne: { payload: bytes, shm_ring: { layout: AgronaManyToOne, on_overflow: fail } }
  Broadcast: { payload: bytes, shm_ring: { layout: AgronaBroadcast, on_overflow: drop } }
  Bus: { payload: bytes, shm_ring: { layout: JvmBus, on_overflow: fail } }
  Owned: { payload: Number, shm_ring: { layout: OwnersRing, on_overflow: fail, slot_count: 8 } }
  Unsized: { payload: Number, shm_ring: { layout: BoostSpscQueue, on_overflow: fail } }
  Boost: { payload: Number, shm_ring: { layout: BoostSpscQueue, on_overflow: fail, slot_count: 101 } }
  Ck: { payload: Number, shm_ring: { layout: CkRing, on_overflow: fail, slot_count: 8 } }
  Shaq: { payload: Number, shm_ring: { layout: ShaqQueue, on_overflow: fail } }
  Hale: { payload: Number, shm_ring: { layout: HaleOverwritingRing, on_overflow: drop, slot_count: 1024 } }
`);

describe.for(["OneToOne", "ManyToOne", "Broadcast"])("Agrona's %s", (name) => {
  test("refuses a type below 1, and a message over an eighth of the ring", async () => {
    const { writer, reader } = await connect(topics[name], { writer: { bufferSize: 1024 } });
    expect(() => writer.publish(new Uint8Array(1))).toThrow(layoutError("OUT_OF_RANGE", "its type is 0", "at least 1"));
    expect(() => writer.publish(new Uint8Array(129), { type: 1 })).toThrow(layoutError("OUT_OF_RANGE", "allows 128"));
    writer.publish(new Uint8Array(128), { type: 1 });
    expect(readAll(reader, ({ length }) => length)).toEqual([128]);
  });

  test("refuses a capacity that is no power of two, in a new ring or an old one", async () => {
    const notPower = "a power of two, as the owner of Agrona\\w+ requires";
    expect(() => topics[name].byteLength({ bufferSize: 1000 })).toThrow(layoutError("INVALID_ARGUMENT", notPower));
    const buffer = new SharedArrayBuffer(topics[name].byteLength({ bufferSize: 1024 }) + 8);
    await expect(topics[name].openReader({ buffer })).rejects.toEqual(layoutError("LAYOUT_MISMATCH", notPower));
  });
});

test("the JVM bus refuses a capacity that is no power of two", async () => {
  await expect(topics.Bus.openWriter({ path: scratchRing().path, slotCount: 100, bufferSize: 1024 })).rejects.toEqual(
    layoutError("INVALID_ARGUMENT", "slot_count to be a power of two, as the owner of JvmBus"),
  );
});

test("with owner_creates a writer waits for the ring, and writes no header", async () => {
  const { path } = scratchRing();
  await expect(topics.Owned.openWriter({ path, timeout: 0 })).rejects.toEqual(layoutError("RING_NOT_FOUND"));
  const words = new Uint32Array(new SharedArrayBuffer(64 + 32));
  const where = { buffer: words.buffer, timeout: 0 };
  await expect(topics.Owned.openWriter(where)).rejects.toEqual(layoutError("RING_NOT_FOUND", "slot_count is 0"));
  words[4] = 8;
  (await openWriter(topics.Owned, where)).publish({ n: 5 });
  expect([words[0], words[16]]).toEqual([1, 5]);
});

describe.for(["OneToOne", "ManyToOne"])("a head cursor that is no multiple of 8 in Agrona's %s", (name) => {
  const refusal = layoutError("CORRUPT_RING", "impossible cursors", "in steps of 8", "check these keys of Agrona");

  test.for([-327n, -4n, 2n])("is refused at %s by every end", async (head) => {
    const ring = agronaQueue(1024);
    ring.consumed = BigInt.asUintN(64, head);
    ring.claimed = 16;
    await expect(topics[name].openReader(ring.where)).rejects.toEqual(refusal);
    await expect(topics[name].openReader({ ...ring.where, observe: true, bestEffort: true })).rejects.toEqual(refusal);
    await expect(topics[name].openWriter(ring.where)).rejects.toEqual(refusal);
  });
});

describe("the sizes in a topic hold for a ring that does not record its own", () => {
  /** sizeof(spsc_queue<uint32_t, capacity<100>>), whose 101 slots are followed by 4 bytes of padding. */
  const QUEUE_SIZE = 480;

  test("so the padding of a Boost queue is no slot", async () => {
    const buffer = new SharedArrayBuffer(QUEUE_SIZE);
    const words = new Uint32Array(buffer);
    [words[16], words[0]] = [99, 2];
    for (const slot of [99, 100, 0, 1]) words[18 + slot] = slot + 1000;
    const { reader } = await openReader(topics.Boost, { buffer });
    expect(readAll(reader)).toEqual([1099, 1100, 1000, 1001]);
  });

  test("and in a file that was rounded up to a page", async () => {
    expect(await topics.Boost.inspect({ buffer: new SharedArrayBuffer(4096) })).toMatchObject({ capacity: 101 });
  });

  test("but memory that is plainly made for another size is refused", async () => {
    const buffer = new SharedArrayBuffer(topics.Boost.byteLength({ slotCount: 16 }));
    await expect(topics.Boost.inspect({ buffer })).rejects.toEqual(
      layoutError("LAYOUT_MISMATCH", "has slot_count: 101, but the memory is made for 16"),
    );
    expect(await topics.Boost.inspect({ buffer, slotCount: 16 })).toMatchObject({ capacity: 16 });
  });

  test.for(["openReader", "openWriter", "inspect"])("and without them %s infers none", async (open) => {
    await expect(topics.Unsized[open]({ buffer: new SharedArrayBuffer(4096) })).rejects.toEqual(
      layoutError("INVALID_ARGUMENT", "does not record its slot_count", "pass slotCount"),
    );
  });
});

test("shaq's size is its mask plus one, however long its file is", async () => {
  const buffer = new SharedArrayBuffer(4096);
  await openWriter(topics.Shaq, { buffer, slotCount: 512 });
  expect(Buffer.from(buffer).toString("latin1", 0, 16)).toBe("cspsqahs\0\0\x03\0\xff\x01\0\0");
  expect(await topics.Shaq.inspect({ buffer })).toMatchObject({ capacity: 512 });
});

test("a writer leaves one slot of a ck_ring empty, and its size and mask must agree", async () => {
  const buffer = new SharedArrayBuffer(topics.Ck.byteLength());
  const writer = await openWriter(topics.Ck, { buffer });
  expect(range(0, 20).filter((n) => writer.tryPublish({ n }))).toEqual(range(0, 7));
  new Uint32Array(buffer)[33] = 3;
  await expect(topics.Ck.inspect({ buffer })).rejects.toEqual(
    layoutError("LAYOUT_MISMATCH", "size of 8, and its mask 4"),
  );
});

test.for([
  ["publish", (writer, n) => writer.publish({ n })],
  ["write", (writer, n) => writer.write((record) => void (record.n = n))],
  ["a batch", (writer, n) => writer.batch(() => void writer.write((record) => void (record.n = n)))],
])("a Hale subscriber that restarts finds the whole last lap, after %s", async ([, write]) => {
  const buffer = new SharedArrayBuffer(topics.Hale.byteLength());
  const slots = new Uint32Array(buffer, 128);
  const writer = await openWriter(topics.Hale, { buffer });
  for (const n of range(1, 3000)) {
    write(writer, n);
    if (n < 1024 || n % 97 !== 0) continue;
    const lastLap = range(n - 1023, n + 1);
    expect(lastLap.map((number) => slots[number % 1024])).toEqual(lastLap);
  }
});
