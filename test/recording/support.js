import { readFileSync } from "node:fs";
import { McapIndexedReader, McapStreamReader, TempBuffer } from "@mcap/core";
import { decode, record } from "layoutgen/tools";
import { openWriter, range } from "../rings/support/ends.js";
import { workspace } from "../support/cli.js";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";
import { all } from "../tools/support.js";

export const SCHEMA = `
records:
  Tick: { fields: { n: u32, price: f64 } }
  Note: { fields: { n: u32, text: { repr: string, len_prefix: u32 } } }
topics:
  Ticks: { payload: Tick, shm_ring: { on_overflow: block, slot_count: 65536 } }
  Lossy: { payload: Tick, shm_ring: { on_overflow: drop, slot_count: 64 } }
  Notes: { payload: Note, shm_ring: { on_overflow: block, buffer_size: 4194304 } }
  Bus: { payload: Tick, shm_ring: { on_overflow: block, consumers: [recorder, strategy] } }
  Socket: { payload: Tick, unix: {} }`;
export const topics = await generate(SCHEMA);

export const tickAt = (n) => ({ n, price: n / 4 });
export const ticks = (from, to) => range(from, to).map(tickAt);

/** A folder with the schema as s.yaml, the address of each of its topics, and a way to read a recording in it. */
export function studio(files) {
  const folder = workspace({ "s.yaml": SCHEMA, ...files });
  return {
    ...folder,
    at: (topic, where) => ({ schema: folder.path("s.yaml"), topic, ...where }),
    decode: (file, options) => all(decode(folder.path(file), options)),
  };
}

/** A new ring that holds these records. */
export async function ringOf(topic, records) {
  const { name, path } = scratchRing();
  const writer = await openWriter(topic, { name });
  for (const record of records) writer.publish(record);
  return { name, path, writer };
}

/** A studio in which day.mcap is a recording of these records. */
export async function recorded(topic, records) {
  const { name, writer } = await ringOf(topic, records);
  writer.shutdown();
  const folder = studio();
  await record({ name }, folder.path("day.mcap"), { consumer: true });
  return { ...folder, name, file: folder.path("day.mcap") };
}

/** Every record that the library finds in a file, which may be cut short, with its checksums checked. */
export function mcapRecords(path) {
  const reader = new McapStreamReader({ includeChunks: true });
  reader.append(readFileSync(path));
  const records = [];
  for (let record; (record = reader.nextRecord());) records.push(record);
  return records;
}

/** The runs and losses of a whole file, and its marks, found through its index as a viewer would. */
export async function readIndexed(file) {
  const readable = new TempBuffer(typeof file === "string" ? readFileSync(file) : file);
  const reader = await McapIndexedReader.Initialize({ readable });
  const [messages, marks] = [[], []];
  for await (const message of reader.readMessages()) {
    if (reader.channelsById.get(message.channelId).topic !== "layoutgen.positions") messages.push(message);
    else marks.push(JSON.parse(Buffer.from(message.data)));
  }
  return { reader, messages, marks };
}

/** The records of a message, by docs/recording.md and with none of our code. */
export function recordsOf(message, headerSize = 0) {
  const bytes = Buffer.from(message);
  const size = bytes.readUInt32LE(4);
  let at = 8;
  const take = (length) => bytes.subarray(at, (at += length));
  return range(0, bytes.readUInt32LE(0)).map(() => {
    const length = size === 0xffffffff ? take(4).readUInt32LE() : size;
    return { header: take(headerSize), payload: take(length) };
  });
}

/** The `n` of each tick that a file holds. */
export function numbersIn(path) {
  const messages = mcapRecords(path).filter(({ type, channelId }) => type === "Message" && channelId === 1);
  return messages.flatMap(({ data }) => recordsOf(data).map(({ payload }) => payload.readUInt32LE()));
}
