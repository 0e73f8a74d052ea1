# One record on every kind of ring.
imports:
  [
    layoutgen:agrona,
    layoutgen:boost-spsc,
    layoutgen:ck-ring,
    layoutgen:hale,
    layoutgen:pipewire,
    layoutgen:ringbuf-js,
    layoutgen:shaq,
    layoutgen:vyukov,
  ]

records:
  Quote: { packing: c, fields: { seq: u32, qty: u32, price: f64, venue: u32 } }
  Stamp: { fields: { stamp: u64 } }
  Numbered: { fields: { length: u32, sequence: { repr: u32, fill: sequence } } }

ring_layouts:
  StampedRing:
    data_at: 4096
    cursors:
      consumed: { at: 128, repr: atomic_u64 }
    framing: { kind: slots, record_header: Stamp, commit: stamp, stamp: { field: stamp, ready: n + 1, free: n } }
  NumberedRing:
    data_at: 4096
    cursors:
      published: { at: 0, repr: atomic_u64 }
      consumed: { at: 128, repr: atomic_u64 }
    framing: { kind: byte_records, record_header: Numbered, length: length, align: 8, pad_sentinel: 0xFFFFFFFF }

topics:
  Own: &topic { payload: Quote, shm_ring: &slots { on_overflow: block, slot_count: 32768 }, where: [zero_copy] }
  Copied: { payload: Quote, shm_ring: *slots }
  Overwriting: { payload: Quote, shm_ring: { <<: *slots, on_overflow: drop } }
  Named: { payload: Quote, shm_ring: { <<: *slots, consumers: [only] } }
  Many: { <<: *topic, shm_ring: { <<: *slots, producers: many } }
  Hale: { <<: *topic, shm_ring: { <<: *slots, layout: HaleRing } }
  HaleOverwriting: { payload: Quote, shm_ring: { <<: *slots, layout: HaleOverwritingRing, on_overflow: drop } }
  Boost: { <<: *topic, shm_ring: { <<: *slots, layout: BoostSpscQueue } }
  Ck: { <<: *topic, shm_ring: { <<: *slots, layout: CkRing } }
  Ringbuf: { <<: *topic, shm_ring: { <<: *slots, layout: RingbufJs } }
  Shaq: { <<: *topic, shm_ring: { <<: *slots, layout: ShaqQueue } }
  Stamped: { <<: *topic, shm_ring: { <<: *slots, layout: StampedRing } }
  Vyukov: { <<: *topic, shm_ring: { <<: *slots, layout: VyukovQueue } }
  AgronaOne: { <<: *topic, shm_ring: &bytes { on_overflow: block, buffer_size: 1048576, layout: AgronaOneToOne } }
  AgronaMany: { <<: *topic, shm_ring: { <<: *bytes, layout: AgronaManyToOne } }
  Broadcast: { payload: Quote, shm_ring: { <<: *bytes, layout: AgronaBroadcast, on_overflow: drop } }
  Pipewire: { payload: Quote, shm_ring: { <<: *bytes, layout: PipewireRing } }
  Sequenced: { <<: *topic, shm_ring: { <<: *bytes, layout: NumberedRing } }
