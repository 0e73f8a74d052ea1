# Layouts with no header, in which zeroed memory is an empty ring. bareRing() in images.js knows their cursors.
records:
  Item:
    fields: { n: u32 }
  Envelope:
    fields:
      len: u16
      channel: u16
      seq: { repr: u32, fill: sequence }
  Sealed:
    fields: { len: u32, crc: u32 }

x-parts:
  - &bare { data_at: 64, rules: { sized_by_length: true } }
  - &slots_published { at: 0, repr: atomic_u64, unit: slots, wraps: false }
  - &published { at: 0, repr: atomic_u64, unit: bytes, wraps: false }
  - &consumed { at: 8, repr: atomic_u64, unit: bytes, wraps: false }
  - &claimed { at: 16, repr: atomic_u64, unit: bytes, wraps: false }
  - &padded { kind: byte_records, len_prefix: u32, align: 4, pad_sentinel: 0xFFFFFFFF }

ring_layouts:
  LappingSlots:
    <<: *bare
    slot_count: rest
    in_flight: record
    cursors: { published: *slots_published }
    framing: { kind: slots }
  WideLappingSlots:
    <<: *bare
    slot_count: rest
    in_flight: 3
    cursors: { published: *slots_published }
    framing: { kind: slots }
  WaitingSlots:
    <<: *bare
    slot_count: rest
    cursors: { published: *slots_published, consumed: { at: 8, repr: atomic_u64, unit: slots, wraps: false } }
    framing: { kind: slots }
  EnvelopeSlots:
    <<: *bare
    slot_size: 16
    slot_count: rest
    cursors: { published: *slots_published, consumed: { at: 8, repr: atomic_u64, unit: slots, wraps: false } }
    framing: { kind: slots, record_header: Envelope, length: len }
  LappingBytes:
    <<: *bare
    in_flight: record
    cursors: { published: *published }
    framing: *padded
  BoundedLappingBytes:
    <<: *bare
    in_flight: 16
    cursors: { published: *published }
    framing: *padded
  ClaimingBytes:
    <<: *bare
    cursors: { published: *published, claimed: *claimed, newest: { at: 24, repr: atomic_u64, unit: bytes } }
    framing: *padded
  WaitingBytes:
    <<: *bare
    cursors: { published: *published, consumed: *consumed }
    framing: *padded
  SealedBytes:
    <<: *bare
    cursors: { published: *published, consumed: *consumed }
    framing:
      kind: byte_records
      record_header: Sealed
      length: len
      wrap: split
      checksum: { field: crc, algorithm: crc32 }

topics:
  Slots: { payload: Item, shm_ring: { layout: LappingSlots, on_overflow: drop } }
  WideSlots: { payload: Item, shm_ring: { layout: WideLappingSlots, on_overflow: drop } }
  LiveSlots: { payload: Item, shm_ring: { layout: LappingSlots, on_overflow: drop }, where: [zero_copy] }
  SlotQueue: { payload: Item, shm_ring: { layout: WaitingSlots, on_overflow: fail } }
  Envelopes: { payload: bytes, shm_ring: { layout: EnvelopeSlots, on_overflow: fail } }
  Frames: { payload: Item, shm_ring: { layout: LappingBytes, on_overflow: drop } }
  Blobs: { payload: bytes, shm_ring: { layout: LappingBytes, on_overflow: drop } }
  BoundedBlobs: { payload: bytes, shm_ring: { layout: BoundedLappingBytes, on_overflow: drop } }
  ClaimedBlobs: { payload: bytes, shm_ring: { layout: ClaimingBytes, on_overflow: drop } }
  FrameQueue: { payload: Item, shm_ring: { layout: WaitingBytes, on_overflow: fail } }
  BlobQueue: { payload: bytes, shm_ring: { layout: WaitingBytes, on_overflow: fail } }
  SealedBlobs: { payload: bytes, shm_ring: { layout: SealedBytes, on_overflow: fail } }
