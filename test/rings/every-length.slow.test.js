import { expect, test } from "vitest";
import { generate } from "../support/generate.js";
import { hex, range, readAll } from "./support/ends.js";
import { bareRing } from "./support/images.js";

const CAPACITY = 64;
const cursor = (at) => `{ at: ${at}, repr: atomic_u64, unit: bytes }`;
const padded = "len_prefix: u32, align: 4, pad_sentinel: 0xFFFFFFFF";
const split = "len_prefix: u32, wrap: split";

test.for([
  ["padded, lossless", `consumed: ${cursor(8)}`, padded, "fail", 4, 60],
  ["padded, overwriting", "", padded, "drop", 4, 12],
  ["padded, claiming", `claimed: ${cursor(16)}`, padded, "drop", 4, 28],
  ["split, lossless", `consumed: ${cursor(8)}`, split, "fail", 1, 60],
  ["split, overwriting", "", split, "drop", 1, 12],
])("on a tiny ring every start works with every length: %s", async ([, other, framing, policy, align, longest]) => {
  const { Blobs } = await generate(`
ring_layouts:
  Tiny:
    data_at: 64
    rules: { sized_by_length: true }
    cursors: { published: ${cursor(0)}, ${other} }
    framing: { kind: byte_records, ${framing} }
    overflow: ${policy === "drop" ? "lap_detect" : "backpressure"}
    ${other ? "" : "in_flight: record"}
topics:
  Blobs: { payload: bytes, shm_ring: { layout: Tiny, on_overflow: ${policy} } }`);

  for (let start = 0; start < CAPACITY; start += align) {
    for (const length of range(0, longest + 1)) {
      const ring = bareRing(CAPACITY);
      ring.published = ring.consumed = ring.claimed = CAPACITY + start;
      const [writer, reader] = [await Blobs.openWriter(ring.where), await Blobs.openReader(ring.where)];
      const payload = Uint8Array.from(range(1, length + 1));
      // A long record has room only once the consumer has passed its pad.
      if (!writer.tryPublish(payload)) {
        expect(readAll(reader)).toEqual([]);
        writer.publish(payload);
      }
      expect(readAll(reader, hex)).toEqual([hex(payload)]);

      const stride = Math.ceil((4 + length) / align) * align;
      const frameAt = framing === padded && start + stride > CAPACITY ? CAPACITY : start;
      const twoLaps = Buffer.concat([ring.data, ring.data]);
      expect(ring.published).toBe(CAPACITY + frameAt + stride);
      expect(twoLaps.readUInt32LE(frameAt)).toBe(length);
      expect(twoLaps.toString("hex", frameAt + 4, frameAt + 4 + length)).toBe(hex(payload));
      for (const end of [writer, reader]) end.close();
    }
  }
});
