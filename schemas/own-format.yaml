# layoutgen's own ring format, version 1, which topics without a `layout` use. Rings are stored data: nothing here may
# change without a new version. docs/ring-format.md has the protocol.
ring_layouts:
  LayoutgenSlots:
    doc: Flat records, one in each slot, with a consumer that the writer waits for.
    header:
      <<: &common
        magic: { repr: u64, at: 0, expect: 0x4C41594F55544731 }
        version: { repr: u32, at: 8, expect: 1 }
        consumer_count: { repr: u16, at: 14, expect: 1 }
        data_at: { repr: u64, at: 16 }
        schema_at: { repr: u32, at: 48, expect: 4096 }
        schema_length: { repr: u32, at: 52 }
        producer_status: { repr: u32, at: 384 }
        shutdown: { repr: u32, at: 388 }
        producer_heartbeat: { repr: i64, at: 392 }
        waiter: { repr: u32, at: 512 }
        consumer_status: { repr: u32, at: 1032 }
        consumer_heartbeat: { repr: i64, at: 1040 }
      framing: &slots { repr: u8, at: 12, expect: 1 }
      overflow: &backpressure { repr: u8, at: 13, expect: 1 }
      slot_count: &slot_count { repr: u64, at: 32 }
      slot_size: &slot_size { repr: u64, at: 40 }
    data_at: data_at
    cursors:
      <<: &slot_cursors
        published: { at: 128, repr: atomic_u64, unit: slots }
        claimed: { at: 256, repr: atomic_u64, unit: slots }
      consumed: { at: 1024, repr: atomic_u64, unit: slots }
    framing: { kind: slots }
    lifecycle: &lifecycle
      producer: { status: producer_status, heartbeat: producer_heartbeat }
      consumer: { status: consumer_status, heartbeat: consumer_heartbeat }
      shutdown: shutdown

  LayoutgenOverwritingSlots:
    doc: Flat records, one in each slot. The writer overwrites the oldest.
    header:
      <<: *common
      framing: *slots
      overflow: &overwriting { repr: u8, at: 13, expect: 2 }
      slot_count: *slot_count
      slot_size: *slot_size
    data_at: data_at
    cursors: *slot_cursors
    framing: { kind: slots }
    lifecycle: *lifecycle

  LayoutgenBytes:
    doc: Length-prefixed records, with a consumer that the writer waits for.
    header:
      <<: *common
      framing: &byte_records { repr: u8, at: 12, expect: 2 }
      overflow: *backpressure
      buffer_size: &buffer_size { repr: u64, at: 24 }
    data_at: data_at
    cursors:
      <<: &byte_cursors
        published: { at: 128, repr: atomic_u64, unit: bytes }
        claimed: { at: 256, repr: atomic_u64, unit: bytes }
      consumed: { at: 1024, repr: atomic_u64, unit: bytes }
    framing: &frames { kind: byte_records, len_prefix: u64, align: 8, pad_sentinel: 0xFFFFFFFFFFFFFFFF }
    lifecycle: *lifecycle

  LayoutgenOverwritingBytes:
    doc: Length-prefixed records. The writer overwrites the oldest.
    header:
      <<: *common
      framing: *byte_records
      overflow: *overwriting
      buffer_size: *buffer_size
    data_at: data_at
    cursors: *byte_cursors
    framing: *frames
    lifecycle: *lifecycle
