doc: The spa_ringbuffer of PipeWire 0.3.65, from spa/utils/ringbuffer.h.

ring_layouts:
  PipewireRing:
    doc: |
      A struct spa_ringbuffer with its data right after it. The cursors count bytes, and the payload is one frame
      of your stream, which may be split at the end. The ring does not record its size, so give buffer_size.
      The producer must respect the read index, which spa_ringbuffer leaves to its caller.
    data_at: 8
    buffer_size: rest
    cursors:
      consumed: { at: 0, repr: atomic_u32, unit: bytes, wraps: false } # readindex
      published: { at: 4, repr: atomic_u32, unit: bytes, wraps: false } # writeindex
    framing: { kind: slots }
