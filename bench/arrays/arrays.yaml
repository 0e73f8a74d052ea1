records:
  Samples: { fields: { values: "f32[262144]" } }
  Skewed: { packing: packed, fields: { flag: u8, values: "f32[262144]" } }
  Swapped: { fields: { values: "f32_be[262144]" } }

topics:
  Blocks: { payload: Samples, where: [intra_machine, zero_copy], shm_ring: { on_overflow: block, slot_count: 2 } }
  CopiedBlocks: { payload: Samples, shm_ring: { on_overflow: block, slot_count: 2 } }
