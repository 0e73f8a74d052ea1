import { readFileSync } from "node:fs";
import { tableFromIPC } from "apache-arrow";
import { readParquet } from "parquet-wasm";

export const SCHEMA = `
enums:
  Side: { repr: char, values: { buy: B, sell: S } }
records:
  Tick: { fields: { n: u32, price: f64 } }
  Timed: { fields: { n: u32, early: { repr: u64, time: ns }, late: { repr: u64, time: ns } } }
  Add: { packing: packed, fields: { kind: u8, size: u8, n: u32, side: Side } }
  Cancel: { packing: packed, fields: { kind: u8, size: u8, n: u32 } }
  Packet: { fields: { count: u8, messages: "Message[count]" } }
  Capture: { fields: { magic: { repr: "string[2]", expect: OK }, name: cstring, packets: "Packet[]" } }
  Start: { fields: { n: u32 } }
  Stop: { packing: packed, fields: { n: u32, code: u8 } }
  Head: { fields: { length: u32, type: u32 } }
unions:
  Message: { tag: kind, byte_length: size, cases: { 1: Add, 2: Cancel } }
  Command: { tag: header.type, cases: { 1: Start, 2: Stop } }
ring_layouts:
  Frames:
    data_at: 128
    buffer_size: 4096
    cursors:
      published: { at: 0, repr: atomic_u64, unit: bytes }
      consumed: { at: 64, repr: atomic_u64, unit: bytes }
    framing: { kind: byte_records, record_header: Head, length: length, align: 8, pad_sentinel: 0xFFFFFFFF }
topics:
  Ticks: { payload: Tick, shm_ring: { on_overflow: block, slot_count: 65536 } }
  Times: { payload: Timed, shm_ring: { on_overflow: block } }
  Lossy: { payload: Tick, shm_ring: { on_overflow: drop, slot_count: 64 } }
  Messages: { payload: Message, shm_ring: { layout: Frames, on_overflow: block } }
  Packets: { payload: Packet, shm_ring: { on_overflow: block } }
  Commands: { payload: Command, shm_ring: { layout: Frames, on_overflow: block } }
  Raw: { payload: bytes, shm_ring: { layout: Frames, on_overflow: block } }
  Socket: { payload: Tick, unix: {} }`;

export const add = (n) => ({ $type: "Add", n, side: "B" });
export const cancel = (n) => ({ $type: "Cancel", n });
export const unlisted = { $type: "$unknown", $tag: 9, $bytes: Uint8Array.of(9, 3, 7) };
export const tickAt = (n) => ({ n, price: n / 4 });

export function readTable(path) {
  const bytes = readFileSync(path);
  return tableFromIPC(path.endsWith(".parquet") ? readParquet(bytes).intoIPCStream() : bytes);
}

export const columnOf = (table, name) => [...table.getChild(name)];
export const namesOf = ({ schema }) => schema.fields.map(({ name }) => name);
