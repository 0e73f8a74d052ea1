doc: The slot ring that the Hale language uses for an shm_ring binding with no layout. Its magic spells LRSRNG1.

ring_layouts:
  HaleRing:
    doc: For a Hale publisher with on_overflow block or fail.
    header: &header
      magic: { repr: u64, at: 0, expect: 0x4C5253524E4731 }
      slot_size: { repr: u64, at: 8 }
      slot_count: { repr: u64, at: 16 }
    data_at: 128
    cursors:
      published: &published { at: 24, repr: atomic_u64, unit: slots, wraps: false } # seqno
      consumed: { at: 64, repr: atomic_u64, unit: slots, wraps: false } # consumer_seqno
    # Hale numbers its records from 1.
    framing: &framing { kind: slots, first_slot: 1 }

  HaleOverwritingRing:
    doc: For a Hale publisher with on_overflow drop.
    header: *header
    data_at: 128
    cursors:
      published: *published
    in_flight: record
    framing: *framing
