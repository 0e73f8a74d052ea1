doc: The RingBuffer of ringbuf.js. Open it with the SharedArrayBuffer as buffer.

ring_layouts:
  RingbufJs:
    doc: |
      A slot is one element of the typed array, so the payload is a record of that size.
      One slot stays empty: getStorageForCapacity(n) makes a slot_count of n + 1.
    data_at: 8
    slot_count: rest
    cursors:
      published: { at: 0, repr: atomic_u32, unit: slots, wraps: true } # write_ptr
      consumed: { at: 4, repr: atomic_u32, unit: slots, wraps: true } # read_ptr
    framing: { kind: slots }
    rules: { sized_by_length: true }
