import { existsSync } from "node:fs";
import { RingBuffer } from "ringbuf.js";
import { describe, expect, test } from "vitest";
import { generate } from "../support/generate.js";
import { skipUnless } from "../support/tools.js";
import { openReader, openWriter, range, readAll } from "./support/ends.js";
import { receiveFromPeer, sendToPeer } from "./support/exchange.js";

const { Queue } = await generate(`
imports: ["layoutgen:boost-spsc"]
records:
  Update: { fields: { px: i64, size: i64 } }
topics:
  Queue: { payload: Update, shm_ring: { layout: BoostSpscQueue, on_overflow: block, slot_count: 101 } }
`);

const updateAt = (n) => ({ px: BigInt(3 * n), size: BigInt(-n) });

describe("boost::lockfree::spsc_queue", () => {
  const requireBoost = (context) =>
    skipUnless(context, existsSync("/usr/include/boost/lockfree/spsc_queue.hpp"), "Boost's headers are not installed");

  test("carries records to Node", async (context) => {
    requireBoost(context);
    await receiveFromPeer(context, "spsc-queue.cpp", Queue, ({ px, size }, n) =>
      expect({ px, size }).toEqual(updateAt(n)),
    );
  });

  test("carries records from Node", async (context) => {
    requireBoost(context);
    await sendToPeer(context, "spsc-queue.cpp", Queue, updateAt);
  });
});

const { Floats, ReadyFloats } = await generate(`
imports: ["layoutgen:ringbuf-js"]
records:
  Sample: { fields: { level: f32 } }
ring_layouts:
  HeadTailRing:
    data_at: 8
    rules: { sized_by_length: true }
    slot_count: rest
    cursors:
      published: { at: 0, repr: atomic_u32, unit: slots, wraps: true }
      consumed: { at: 4, repr: atomic_u32, unit: slots, wraps: true }
    framing: { kind: slots }
topics:
  Floats: { payload: Sample, shm_ring: { layout: HeadTailRing, on_overflow: fail } }
  ReadyFloats: { payload: Sample, shm_ring: { layout: RingbufJs, on_overflow: fail } }
`);

describe.for([
  ["HeadTailRing", Floats],
  ["the ready layout", ReadyFloats],
])("ringbuf.js and %s", ([, topic]) => {
  const CAPACITY = 100;
  const bursts = range(0, 60).map((burst) => range(0, burst % 3 ? 37 : CAPACITY).map((n) => burst + n / 4));
  function theirRing() {
    const buffer = RingBuffer.getStorageForCapacity(CAPACITY, Float32Array);
    return { buffer, theirs: new RingBuffer(buffer, Float32Array) };
  }

  test("carry samples to layoutgen", async () => {
    const { buffer, theirs } = theirRing();
    const { reader } = await openReader(topic, { buffer });
    for (const burst of bursts) {
      expect(theirs.push(Float32Array.from(burst))).toBe(burst.length);
      expect(readAll(reader, (sample) => sample.level)).toEqual(burst);
    }
  });

  test("carry samples from layoutgen, and agree on when the ring is full", async () => {
    const { buffer, theirs } = theirRing();
    const writer = await openWriter(topic, { buffer });
    for (const burst of bursts) {
      for (const level of burst) writer.publish({ level });
      if (theirs.full()) expect(writer.tryPublish({ level: 0 })).toBe(false);
      const popped = new Float32Array(CAPACITY);
      expect([...popped.subarray(0, theirs.pop(popped))]).toEqual(burst);
    }
  });
});
