# Record n has n, and half of n or n mod 14 letters.
records:
  Sample:
    packing: c
    fields: { n: u32, half: f64 }
  Note:
    fields:
      n: u32
      text: { repr: string, len_prefix: u8 }

topics:
  Samples: { payload: Sample, shm_ring: { on_overflow: block, slot_count: 10000 } }
  Notes: { payload: Note, shm_ring: { on_overflow: block, buffer_size: 100000 } }
  Failing: { payload: Sample, shm_ring: { on_overflow: fail, slot_count: 100 } }
  Lossy: { payload: Sample, shm_ring: { on_overflow: drop, slot_count: 100 } }
  LossyNotes: { payload: Note, shm_ring: { on_overflow: drop, buffer_size: 1000 } }
