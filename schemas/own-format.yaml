# layoutgen's own ring format, which topics without a `layout` use. Rings are stored data: nothing here may change
# without a new version, but for a word that is right to leave zero. docs/ring-format.md has the protocol. The layouts are version 1, and the records and enums after
# them are what version 2 adds. The constants of the C, Rust and TypeScript ends are generated from this file.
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
        published: { at: 128, repr: atomic_u64, unit: slots, wraps: false }
        claimed: { at: 256, repr: atomic_u64, unit: slots, wraps: false }
      consumed: { at: 1024, repr: atomic_u64, unit: slots, wraps: false }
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
        published: { at: 128, repr: atomic_u64, unit: bytes, wraps: false }
        claimed: { at: 256, repr: atomic_u64, unit: bytes, wraps: false }
      consumed: { at: 1024, repr: atomic_u64, unit: bytes, wraps: false }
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

records:
  Bus:
    doc: The header's other words. Version 1 has only `created` and the first entry, and zeros for the rest.
    size: 4096
    fields:
      seat_count: { repr: u16, at: 56 }
      generation: { repr: u16, at: 58 }
      created: { repr: u64, at: 64 }
      origin: { repr: u64, at: 72 }
      seats_used: { repr: u32, at: 264 }
      replaced: { repr: u32, at: 400 }
      entries: { repr: "Entry[16]", at: 1024 }

  Entry:
    doc: A consumer's part of the header. Version 1 has one, without a name.
    size: 128
    fields:
      consumed: { repr: u64, at: 0 }
      status: { repr: u32, at: 8 }
      evicted: { repr: u32, at: 12 }
      heartbeat: { repr: i64, at: 16 }
      losses: { repr: u64, at: 24 }
      lost: { repr: u64, at: 32 }
      evictions: { repr: u64, at: 40 }
      name: { repr: "string[64]", at: 64 }

  Seat:
    doc: What one of many producers has claimed. The seats lie just before the data.
    size: 128
    fields:
      from: { repr: u64, at: 0 }
      to: { repr: u64, at: 8 }
      won: { repr: u64, at: 16 }
      pid: { repr: u32, at: 24 }

enums:
  Limit:
    repr: u8
    values: { version: 2, consumers: 16, seats: 128, position_bits: 56 }

  Lock:
    doc: The byte of the file that each role locks. A consumer or a producer adds its index.
    repr: u8
    values: { writer: 0, consumer: 1, seat: 32 }

  Gap:
    doc: Why a claim holds no records. It is a slot's mark, or the top byte of a frame's length.
    repr: u8
    values: { unused: 1, abandoned: 2 }
