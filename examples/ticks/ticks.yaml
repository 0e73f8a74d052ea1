# The ring that producer.c writes, and the ticks in it.
enums:
  Side: { repr: u8, values: { buy: 0, sell: 1 } }

records:
  Tick:
    packing: c
    fields:
      id: { repr: u64, as: number }
      price: f64
      qty: u32
      side: Side
      symbol: string[8]

ring_layouts:
  FeedRing:
    header:
      magic: { repr: u32, at: 0, expect: 0x44454546 }
      buffer_size: { repr: u32, at: 4 }
    data_at: 128
    in_flight: record
    cursors:
      published: { at: 64, repr: atomic_u64, unit: bytes }
    framing: { kind: byte_records, len_prefix: u32, align: 8, pad_sentinel: 0xFFFFFFFF }

topics:
  Ticks:
    payload: Tick
    shm_ring: { name: /feed, layout: FeedRing, on_overflow: drop }
