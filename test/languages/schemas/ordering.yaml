# Each protocol of layoutgen's own format, in a ring so small that it is soon reused.
records:
  Cell: { packing: c, fields: { n: u64, twice: u64 } }
  Note: { fields: { n: u64, text: { repr: string, len_prefix: u8 } } }

topics:
  Slots: { payload: Cell, shm_ring: { on_overflow: block, slot_count: 64 } }
  Frames: { payload: Note, shm_ring: { on_overflow: block, buffer_size: 1000 } }
  NamedSlots: { payload: Cell, shm_ring: { on_overflow: block, slot_count: 64, consumers: [a, b] } }
  NamedFrames: { payload: Note, shm_ring: { on_overflow: block, buffer_size: 1000, consumers: [a, b] } }
  ManySlots: { payload: Cell, shm_ring: { on_overflow: block, slot_count: 64, producers: many } }
  ManyFrames: { payload: Note, shm_ring: { on_overflow: block, buffer_size: 1000, producers: many } }
  LossySlots: { payload: Cell, shm_ring: { on_overflow: drop, slot_count: 64 } }
  LossyFrames: { payload: Note, shm_ring: { on_overflow: drop, buffer_size: 1000 } }

regions:
  Table: { record: Cell, count: 4, seqlock: true }
