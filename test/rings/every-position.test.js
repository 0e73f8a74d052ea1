import { expect, test } from "vitest";
import { generate } from "../support/generate.js";
import { hex, readAll } from "./support/ends.js";
import { bareRing } from "./support/images.js";
import { MAIN_KINDS } from "./support/kinds.js";
import { testEveryStart } from "./support/started.js";

const CAPACITY = 64;
const cursor = (at) => `{ at: ${at}, repr: atomic_u64, unit: bytes }`;

testEveryStart(MAIN_KINDS);

test("a pad may be too short for its marker", async () => {
  const { Blobs } = await generate(`
records:
  Head: { fields: { length: u32, unused: u32, type: u32 } }
ring_layouts:
  Tiny:
    data_at: 64
    buffer_size: ${CAPACITY}
    cursors: { published: ${cursor(0)}, consumed: ${cursor(8)} }
    framing: { kind: byte_records, record_header: Head, length: length, align: 4, pad_field: { field: type, value: 9 } }
topics:
  Blobs: { payload: bytes, shm_ring: { layout: Tiny, on_overflow: fail } }`);
  for (const toEnd of [4, 8, 12]) {
    const ring = bareRing(CAPACITY);
    ring.published = ring.consumed = CAPACITY - toEnd;
    const [writer, reader] = [await Blobs.openWriter(ring.where), await Blobs.openReader(ring.where)];
    writer.publish(Uint8Array.of(1, 2, 3, 4));
    expect([readAll(reader, hex), ring.consumed]).toEqual([["01020304"], CAPACITY + 16]);
    for (const end of [writer, reader]) end.close();
  }
});
