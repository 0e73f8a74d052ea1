# Topics in layoutgen's own format.
records:
  Item:
    fields: { n: u32 }
  Pair:
    fields: { n: u32, other: f64, label: "string[4]" }
  Note:
    fields:
      n: u32
      text: { repr: string, len_prefix: u16 }
  Ping:
    fields: { kind: u8, n: u32 }
  Pong:
    fields: { kind: u8, n: u32, delay: f64 }

unions:
  Signal: { tag: kind, cases: { 1: Ping, 2: Pong } }

topics:
  Blocking: { payload: Item, shm_ring: { on_overflow: block, slot_count: 8 } }
  Failing: { payload: Item, shm_ring: { on_overflow: fail, slot_count: 8 } }
  Dropping: { payload: Item, shm_ring: { on_overflow: drop, slot_count: 8 } }
  LiveFailing: { payload: Item, shm_ring: { on_overflow: fail, slot_count: 8 }, where: [zero_copy] }
  LiveDropping: { payload: Item, shm_ring: { on_overflow: drop, slot_count: 8 }, where: [zero_copy] }
  Pairs: { payload: Pair, shm_ring: { on_overflow: fail, slot_count: 4 } }
  Notes: { payload: Note, shm_ring: { on_overflow: fail, buffer_size: 256 } }
  Signals: { payload: Signal, shm_ring: { on_overflow: fail, buffer_size: 256 } }
  Blobs: { payload: bytes, shm_ring: { on_overflow: fail, buffer_size: 256 } }
  DroppingBlobs: { payload: bytes, shm_ring: { on_overflow: drop, buffer_size: 256 } }
