import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { record } from "layoutgen/tools";
import { openReader, openWriter, range, readAll, until } from "../rings/support/ends.js";
import { workspace } from "../support/cli.js";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";
import { running } from "../tools/support.js";

export const SCHEMA = `
records:
  Tick: { packing: c, fields: { n: u32, qty: u32 } }
  Note: { fields: { n: u32, text: { repr: string, len_prefix: u16 } } }
  Head: { fields: { length: u32, kind: u32 } }
ring_layouts:
  Indexes:
    data_at: 128
    slot_count: 64
    cursors:
      published: { at: 0, repr: atomic_u32, unit: slots, wraps: true }
      consumed: { at: 64, repr: atomic_u32, unit: slots, wraps: true }
    framing: { kind: slots }
  Frames:
    data_at: 128
    buffer_size: 1024
    cursors:
      published: { at: 0, repr: atomic_u32, unit: bytes }
      consumed: { at: 64, repr: atomic_u32, unit: bytes }
    framing: { kind: byte_records, record_header: Head, length: length, align: 8, pad_sentinel: 0xFFFFFFFF }
topics:
  Ticks: { payload: Tick, shm_ring: { on_overflow: fail, slot_count: 64, consumers: [recorder, book] } }
  Notes: { payload: Note, shm_ring: { on_overflow: fail, buffer_size: 2048, consumers: [recorder, book] } }
  Shared: { payload: Note, shm_ring: { on_overflow: fail, buffer_size: 4096, consumers: [recorder, book], producers: many } }
  Large: { payload: Note, shm_ring: { on_overflow: fail, buffer_size: 2097152 } }
  Sole: { payload: Tick, shm_ring: { on_overflow: fail, slot_count: 64 } }
  Lossy: { payload: Tick, shm_ring: { on_overflow: drop, slot_count: 64 } }
  Indexed: { payload: Tick, shm_ring: { layout: Indexes, on_overflow: fail } }
  Framed: { payload: Note, shm_ring: { layout: Frames, on_overflow: fail } }
  Socket: { payload: Tick, unix: {} }`;

const NEWER = SCHEMA.replace("qty: u32", "qty: u32, venue: { repr: u32, default: 1 }").replace(
  "len_prefix: u16 }",
  "len_prefix: u16 }, venue: { repr: u32, default: 1 }",
);

export const [topics, newer] = await Promise.all([SCHEMA, NEWER].map(generate));

const recordAt = (n) => ({ n, qty: n, text: "x".repeat((n * 7) % 23), venue: 7 });

const ROLES = { Ticks: "recorder", Notes: "recorder", Shared: "recorder", Lossy: undefined, Socket: undefined };

/** A topic's ring and its journal in `journal`, with a writer whose records count from 0. */
export async function desk(name, { where = { name: scratchRing().name } } = {}) {
  const files = workspace({ "s.yaml": SCHEMA, "newer.yaml": NEWER });
  const topic = topics[name];
  const journal = files.path("journal/");
  const address = { schema: files.path("s.yaml"), topic: name, ...where };
  const role = { consumer: name in ROLES ? ROLES[name] : true };
  const self = {
    ...files,
    topic,
    where,
    journal,
    address,
    ringFile: `/dev/shm${where.name}`,
    next: 0,
    writer: await openWriter(topic, where),
    publish(count) {
      for (const n of range(self.next, (self.next += count)))
        void self.writer[name === "Socket" ? "send" : "publish"](recordAt(n));
    },
    tryPublish: () => self.writer.tryPublish(recordAt(self.next)) && ++self.next,
    /** Records so many, and gives the losses. */
    async record(limit, options) {
      const losses = [];
      const onLoss = ({ reason, lost }) => void losses.push({ reason, lost });
      await record(address, journal, { ...role, from: "earliest", limit, onLoss, ...options });
      return losses;
    },
    async startRecorder(options, from = address) {
      const recorder = running((job) => record(from, journal, { ...job, ...role, from: "earliest", ...options }));
      await recorder.started;
      return recorder;
    },
    /** Waits until the journal has the last record that was published. */
    recorded: () => until(async () => (await self.read()).numbers.at(-1) === self.next - 1),
    /** Publishes and records in steps that fit the ring. Its other consumer is evicted. */
    async fill(count, options) {
      if (role.consumer === "recorder") topic.evict("book", where);
      for (let left = count; left > 0; left -= 20) {
        self.publish(Math.min(left, 20));
        await self.record(Math.min(left, 20), options);
      }
    },
    async reopen(as = topic, options) {
      self.writer.close();
      self.writer = await openWriter(as, { ...where, ...options });
    },
    replace: (as = newer[name]) => self.reopen(as, { replace: true }),
    async makeAnew() {
      self.writer.close();
      topic.remove(where);
      await self.reopen();
    },
    read: (options) => readRecording(topic, { recording: journal, ...options }),
    files: () => journalFiles(journal),
    /** Gives a function that puts the journal back as it is now. */
    saveJournal() {
      const copy = files.path("saved");
      cpSync(journal, copy, { recursive: true });
      return () => {
        rmSync(journal, { recursive: true });
        cpSync(copy, journal, { recursive: true });
      };
    },
    /** The same for the ring, in its own file. */
    saveRing() {
      const bytes = readFileSync(self.ringFile);
      return () => writeFileSync(self.ringFile, bytes, { flag: "r+" });
    },
  };
  return self;
}

export const journalFiles = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(".mcap"))
    .map((name) => join(folder, name));

export async function readRecording(topic, options) {
  const { reader, losses } = await openReader(topic, options);
  const read = readAll(reader, ({ n }) => [n, reader.position]);
  reader.close();
  return { numbers: read.map(([n]) => n), positions: read.map(([, position]) => position), losses };
}

export function flipBit(file, at) {
  const bytes = readFileSync(file);
  bytes[at(bytes)] ^= 1;
  writeFileSync(file, bytes);
}
