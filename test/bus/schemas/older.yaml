enums:
  Side: { repr: u8, values: { buy: 1, sell: 2 } }

records:
  Level: { packing: c, fields: { price: u32, qty: u16 } }
  Quote: { packing: c, fields: { n: u32, side: Side, levels: "Level[2]" } }
  Note: { fields: { n: u32, text: { repr: string, len_prefix: u8 } } }
  Add: { fields: { kind: u8, n: u32 } }
  Cancel: { fields: { kind: u8, n: u32 } }

unions:
  Event: { tag: kind, cases: { 1: Add, 2: Cancel } }

topics:
  Plain: { payload: Quote, shm_ring: { on_overflow: block, slot_count: 8 } }
  Lossy: { payload: Quote, shm_ring: { on_overflow: drop, slot_count: 8 } }
  Quotes: { payload: Quote, shm_ring: { on_overflow: fail, slot_count: 8, consumers: [a, b] } }
  Orders: { payload: Quote, shm_ring: { on_overflow: fail, slot_count: 64, consumers: [a, b], producers: many } }
  Notes: { payload: Note, shm_ring: { on_overflow: fail, buffer_size: 1000, producers: many } }
  Events: { payload: Event, shm_ring: { on_overflow: fail, buffer_size: 128, consumers: [a, b] } }

regions:
  Top: { record: Quote, count: 1, seqlock: true }
