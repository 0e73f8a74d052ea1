doc: |
  A JVM message bus in three files of one directory: control words, index entries and payloads.
  It is big-endian throughout, as a ByteBuffer is by default, so your payloads will want endian: big too.
endian: big

records:
  JvmBusEntry:
    size: 32
    fields:
      offset: { repr: i64, doc: Where the payload starts in data.shm. }
      length: i32
      type: { repr: i32, doc: "The message's type, for a union with tag: header.type." }
      timestamp: { repr: i64, fill: monotonic_ns }
      crc: u32

ring_layouts:
  JvmBus:
    endian: big
    segments:
      control: { file: control.shm, size: 256 }
      index: { file: index.shm }
      data: { file: data.shm }
    header:
      magic: { repr: u32, at: control+0, expect: 0x42555343 }
      version: { repr: u32, at: control+4, expect: 1 }
      producer_status: { repr: u32, at: control+8 }
      consumer_status: { repr: u32, at: control+12 }
      producer_heartbeat: { repr: i64, at: control+16 }
      consumer_heartbeat: { repr: i64, at: control+24 }
      shutdown: { repr: u32, at: control+32 }
    data_at: index+128
    slot_count: rest
    buffer_size: rest
    cursors:
      published: { at: index+0, repr: atomic_u64, unit: slots }
      consumed: { at: index+64, repr: atomic_u64, unit: slots }
    framing:
      kind: indexed
      record_header: JvmBusEntry
      offset: offset
      length: length
      payload_at: data+0
      checksum: { field: crc, algorithm: crc32 }
    lifecycle:
      producer: { status: producer_status, heartbeat: producer_heartbeat }
      consumer: { status: consumer_status, heartbeat: consumer_heartbeat }
      shutdown: shutdown
    rules: { power_of_two: true, sized_by_length: true }
