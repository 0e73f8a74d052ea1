doc: A boost::lockfree::spsc_queue<T, capacity<N>> that was constructed in shared memory.

ring_layouts:
  BoostSpscQueue:
    doc: |
      As Boost 1.74 lays it out with 64-byte cache lines, for a T that is aligned to 8 bytes or fewer.
      slot_count is N + 1. The queue does not record it and may end in padding, so give it in the topic.
    data_at: 72
    slot_count: rest
    cursors:
      published: { at: 0, repr: atomic_u64, unit: slots, wraps: true } # write_index_
      consumed: { at: 64, repr: atomic_u64, unit: slots, wraps: true } # read_index_
    framing: { kind: slots }
    rules: { max_align: 8 }
