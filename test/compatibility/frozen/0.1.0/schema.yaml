imports: ["layoutgen:agrona"]

enums:
  Side: { repr: u8, values: { buy: 0, sell: 1 } }

records:
  Level:
    packing: c
    fields: { price: f64, qty: u32, side: Side }
  Word:
    packing: union
    fields: { whole: u32, halves: "u16[2]" }
  Book:
    fields:
      kind: u8
      magic: { repr: "string[4]", expect: BOOK }
      id: u64
      time: { repr: i64_be, as: number }
      wide: u128
      odd: i24_be
      ratio: f32
      live: bool
      tier: char
      venue: { repr: "string[4]", pad: space }
      key: bytes[2]
      flags: { repr: u64, bits: { halted: 0, across: 20-51 } }
      best: Level[2]
      word: Word
      depth: u8
      levels: Level[depth]
      title: { repr: string, len_prefix: u16 }
      body: bytes[]
  Ping:
    fields: { kind: u8, token: u32 }

unions:
  Event: { tag: kind, cases: { 1: Book, 2: Ping } }
  Envelope: { tag: header.type, cases: { 1: Book, 2: Ping } }

topics:
  Levels: { payload: Level, shm_ring: { on_overflow: block, slot_count: 6 }, where: [zero_copy] }
  LossyLevels: { payload: Level, shm_ring: { on_overflow: drop, slot_count: 6 } }
  Events: { payload: Event, shm_ring: { on_overflow: fail, buffer_size: 600 } }
  LossyBlobs: { payload: bytes, shm_ring: { on_overflow: drop, buffer_size: 120 } }
  Envelopes: { payload: Envelope, shm_ring: { layout: AgronaOneToOne, on_overflow: block, buffer_size: 512 } }
  OverSocket: { payload: Level, unix: { path: levels.sock } }
  OverNats: { payload: Level, nats: { subject: levels } }
  OverAdapter: { payload: Level, adapter: { subject: levels } }
