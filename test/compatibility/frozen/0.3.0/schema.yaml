enums:
  Side: { repr: u8, values: { buy: 0, sell: 1 } }

records:
  Level:
    packing: c
    fields: { price: f64, qty: u32, side: Side }
  Label:
    packing: packed
    fields: { text: { repr: string, len_prefix: u8 } }
  Sweep:
    packing: packed
    fields: { time: u16, samples: "i16[outer.channels]" }
  Frame:
    packing: packed
    fields:
      channels: u8
      id: uleb64
      delta: sleb32
      name: { repr: string, len_prefix: uleb32 }
      labels: { repr: "Label[]", until: 0 }
      count: u8
      sweeps: Sweep[count]
      crc: { repr: u32, checksum: crc32c }
  Quote:
    packing: c
    fields: { n: u32, qty: u32, venue: { repr: u32, default: 1 } }

topics:
  Levels: { payload: Level, shm_ring: { on_overflow: block, slot_count: 6 }, where: [zero_copy] }
  LossyBlobs: { payload: bytes, shm_ring: { on_overflow: drop, buffer_size: 120 } }
  Frames: { payload: Frame, shm_ring: { on_overflow: fail, buffer_size: 512, producers: many } }
  Quotes: { payload: Quote, shm_ring: { on_overflow: fail, slot_count: 8, consumers: [recorder, book] } }
  OverSocket: { payload: Level, unix: { path: levels.sock } }
  OverStream: { payload: Level, nats: { subject: log.levels, stream: LOG } }

regions:
  Top: { record: Level, path: Top.table, count: 4, seqlock: true }
