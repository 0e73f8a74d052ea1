doc: |
  Dmitry Vyukov's bounded MPMC queue, as the class mpmc_bounded_queue of 1024cores.net lays it out on a 64-bit
  processor. It has had one version.

records:
  VyukovCell:
    doc: The start of cell_t. The payload is its data_.
    fields:
      sequence: u64

ring_layouts:
  VyukovQueue:
    doc: |
      The class keeps its cells behind a pointer, which other processes cannot follow. This is the queue with its
      cells right after it. For any other arrangement, use layoutgen import --ring --push.
      There may be any number of producers. A consumer in Node must be the only one.
    header:
      buffer_mask: { repr: u64, at: 72 }
    data_at: 288
    slot_count: buffer_mask + 1
    cursors:
      claimed: { at: 144, repr: atomic_u64, unit: slots } # enqueue_pos_
      consumed: { at: 216, repr: atomic_u64, unit: slots } # dequeue_pos_
    framing:
      kind: slots
      record_header: VyukovCell
      commit: stamp
      stamp: { field: sequence, ready: n + 1, free: n }
      producers: many
    rules: { power_of_two: true, max_align: 8 }
