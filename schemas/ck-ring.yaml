doc: The ck_ring of Concurrency Kit 0.7.1, with 64-byte cache lines.

ring_layouts:
  CkRing:
    doc: |
      A struct ck_ring with its buffer right after it, whose slots hold values, as CK_RING_PROTOTYPE makes them.
      Node reads what the spsc or the mpsc calls enqueue, as the only consumer. It writes as the only producer,
      like the spsc calls, which leave p_head alone.
    header:
      size: { repr: u32, at: 128 }
      mask: { repr: u32, at: 132 }
    data_at: 136
    slot_count: [size, mask + 1]
    cursors:
      consumed: { at: 0, repr: atomic_u32, unit: slots, wraps: false } # c_head
      published: { at: 64, repr: atomic_u32, unit: slots, wraps: false } # p_tail
    framing: { kind: slots }
    rules: { spare: 1, max_align: 8 }
