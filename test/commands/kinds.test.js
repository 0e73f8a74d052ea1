// Whatever a ring's protocol and framing, its semaphore must count the records that are unread.
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../regions/support.js";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";

const cursors = (first) => `cursors: { ${first}: { at: 0, repr: atomic_u64 }, consumed: { at: 8, repr: atomic_u64 } }`;
const KINDS = {
  Slots: `${cursors("published")}, slot_count: 8, framing: { kind: slots }`,
  Bytes: `${cursors("published")}, buffer_size: 256,
    framing: { kind: byte_records, len_prefix: u32, align: 8, pad_sentinel: 0xFFFFFFFF }`,
  Length: `${cursors("claimed")}, buffer_size: 256,
    framing: { kind: byte_records, record_header: Head, length: len, length_includes_header: true, align: 8,
      pad_field: { field: type, value: -1, extent: length }, commit: length, clear: consumer }`,
  Stamps: `${cursors("claimed")}, slot_count: 8,
    framing: { kind: slots, record_header: Stamp, commit: stamp, stamp: { field: seq, ready: n + 1, free: n } }`,
};

const each = (spell) => Object.keys(KINDS).map(spell).join("\n");
const generated = await generate(`
records:
  Head: { fields: { len: i32, type: i32 } }
  Stamp: { fields: { seq: u64 } }
  Item: { fields: { number: u32, rest: "u32[3]" } }
  State: { fields: { seq: { repr: u32, atomic: true }, sleepers: u32, value: u32 } }
ring_layouts:
${each((kind) => `  ${kind}Quiet: { data_at: 64, ${KINDS[kind]} }`)}
${each((kind) => `  ${kind}Loud: { data_at: 64, ${KINDS[kind]}, header: { posts: "bytes[32],at=16" }, wake: { semaphore: posts } }`)}
topics:
${each((kind) => `  ${kind}Owner: { payload: Item, shm_ring: { layout: ${kind}Quiet, on_overflow: fail } }`)}
${each((kind) => `  ${kind}: { payload: Item, shm_ring: { layout: ${kind}Loud, on_overflow: fail } }`)}
regions:
  Locked: { record: State, seqlock: seq, wake: { futex: seq, waiters: sleepers } }
`);

test.for(Object.keys(KINDS))("%s: there is one post for each unread record, over many laps", async (kind) => {
  const { path } = scratchRing();
  (await generated[`${kind}Owner`].openWriter({ path })).close();
  const [writer, reader] = [await generated[kind].openWriter({ path }), await generated[kind].openReader({ path })];
  onTestFinished(() => [writer, reader].forEach((end) => end.close()));
  const posts = () => readFileSync(path).readUInt32LE(16);
  let [written, read] = [0, 0];
  const write = () => writer.publish({ number: written++, rest: [0, 0, 0] });
  for (let round = 0; round < 60; round++) {
    write();
    expect(posts()).toBe(written - read);
    writer.batch(() => Array.from({ length: round % 4 }, write));
    expect(posts()).toBe(written - read);
    for (let most = 1; read < written; most++) {
      reader.poll(({ number }) => expect(number).toBe(read++), most);
      expect(posts()).toBe(written - read);
    }
  }
});

test("changes sleeps on a seqlock's counter, as one of its waiters", async () => {
  const { writer, reader } = await connect(generated.Locked);
  const next = reader.changes({ from: "latest" }).next();
  await expect.poll(() => writer.view().sleepers).toBe(1);
  writer.update((state) => void (state.value = 7));
  expect((await next).value.value).toMatchObject({ seq: 2, value: 7 });
  expect(writer.view().sleepers).toBe(0);
});
