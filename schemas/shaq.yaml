doc: The spsc queue of version 4 of Anza's shaq crate, whose shared-memory format has the version 3.0. Its magic spells shaqspsc.

ring_layouts:
  ShaqQueue:
    doc: |
      The payload is the queue's T, which must be repr(C). A writer in Node does not wake a consumer that sleeps in
      read_timeout, so that one should poll, or use a short time-out.
    header:
      magic: { repr: u64, at: 0, expect: 0x7368617173707363 }
      version: { repr: u32, at: 8, expect: 0x30000 }
      buffer_mask: { repr: u32, at: 12 }
      identifier: { repr: u64, at: 16 }
    data_at: 256
    slot_count: buffer_mask + 1
    cursors:
      published: { at: 64, repr: atomic_u64, unit: slots, wraps: false } # write
      consumed: { at: 128, repr: atomic_u64, unit: slots, wraps: false } # read
    framing: { kind: slots }
    rules: { power_of_two: true, max_align: 256 }
