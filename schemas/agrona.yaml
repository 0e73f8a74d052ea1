doc: |
  The buffers of org.agrona.concurrent, which Aeron also uses. The data comes first and the cursors follow it.
  Agrona needs buffer_size to be a power of two, and every message to have a type above 0 and to take at most an
  eighth of the buffer. It takes buffer_size from the length of the memory, and so does layoutgen.

records:
  AgronaHeader:
    fields:
      length: { repr: i32, doc: Of this header and the message. }
      type: { repr: i32, doc: "The message's type, or -1 for padding." }

ring_layouts:
  AgronaOneToOne:
    doc: OneToOneRingBuffer.
    data_at: 0
    trailer_size: 768
    cursors: &queue_cursors
      claimed: { at: trailer+128, repr: atomic_u64, unit: bytes } # tail position
      consumed_cache: { at: trailer+256, repr: atomic_u64, unit: bytes } # head cache position
      consumed: { at: trailer+384, repr: atomic_u64, unit: bytes } # head position
    framing:
      <<: &frames
        kind: byte_records
        record_header: AgronaHeader
        length: length
        length_includes_header: true
        align: 8
        pad_field: { field: type, value: -1, extent: length }
      commit: length
      clear: producer
    rules: &rules { power_of_two: true, max_payload: 1/8, min: { type: 1 }, sized_by_length: true }

  AgronaManyToOne:
    doc: ManyToOneRingBuffer.
    data_at: 0
    trailer_size: 768
    cursors: *queue_cursors
    framing: { <<: *frames, commit: length, clear: consumer, producers: many }
    rules: *rules

  AgronaBroadcast:
    doc: The buffer between a BroadcastTransmitter and its BroadcastReceivers.
    data_at: 0
    trailer_size: 128
    cursors:
      claimed: { at: trailer+0, repr: atomic_u64, unit: bytes } # tail intent counter
      published: { at: trailer+8, repr: atomic_u64, unit: bytes } # tail counter
      newest: { at: trailer+16, repr: atomic_u64, unit: bytes } # latest counter
    framing: *frames
    rules: *rules
