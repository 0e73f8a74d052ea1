# What the benchmarks carry. rings/bare-ring.c and stamps/stamped-ring.c are the other side of the layouts.
imports: [layoutgen:agrona]

records:
  Quote:
    doc: With its length prefix, a frame of 32 bytes.
    packing: packed
    fields: &quote
      seq: u32
      time: { repr: u64, as: number }
      price: f64
      qty: u32
      venue: u32
  Quote256: { packing: packed, size: 252, fields: *quote }
  Quote4096: { packing: packed, size: 4092, fields: *quote }
  SlotQuote: { packing: packed, size: 32, fields: *quote }
  Tick:
    doc: The README's record, which is 32 bytes too.
    packing: c
    fields: { id: u64, price: f64, qty: u32, symbol: "string[8]" }
  Stamp: { fields: { stamp: u64 } }

ring_layouts:
  BareRing:
    rules: { sized_by_length: true }
    data_at: 4096
    cursors:
      published: &published { at: 0, repr: atomic_u64, unit: bytes }
      consumed: { at: 128, repr: atomic_u64, unit: bytes }
    framing: &frames { kind: byte_records, len_prefix: u32, align: 8, pad_sentinel: 0xFFFFFFFF }
  BareOverwritingRing:
    rules: { sized_by_length: true }
    data_at: 4096
    cursors: { published: *published }
    in_flight: record
    framing: *frames
  StampedRing:
    data_at: 4096
    slot_count: 16384
    slot_size: 40
    cursors:
      consumed: { at: 128, repr: atomic_u64, unit: slots }
    framing: { kind: slots, record_header: Stamp, commit: stamp, stamp: { field: stamp, ready: n + 1, free: n } }

topics:
  Quotes: { payload: Quote, shm_ring: &bare { layout: BareRing, on_overflow: block }, where: [zero_copy] }
  Quotes256: { payload: Quote256, shm_ring: *bare, where: [zero_copy] }
  Quotes4096: { payload: Quote4096, shm_ring: *bare, where: [zero_copy] }
  CopiedQuotes: { payload: Quote, shm_ring: { layout: BareOverwritingRing, on_overflow: drop } }
  OwnQuotes: { payload: SlotQuote, shm_ring: { on_overflow: block, slot_count: 32768 }, where: [zero_copy] }
  AgronaQuotes:
    payload: Quote
    shm_ring: { layout: AgronaOneToOne, on_overflow: block, buffer_size: 1048576 }
    where: [zero_copy]
  Ticks: { payload: Tick, shm_ring: { on_overflow: block, slot_count: 32768 }, where: [zero_copy] }
  StampedQuotes: { payload: Quote, shm_ring: { layout: StampedRing, on_overflow: block }, where: [zero_copy] }
  UnixQuotes: { payload: Quote, unix: { path: /tmp/quotes.sock } }
  NatsQuotes: { payload: Quote, nats: { subject: quotes } }
  AdapterQuotes: { payload: Quote, adapter: { subject: quotes } }
  StreamQuotes: { payload: Quote, nats: { subject: log.quotes, stream: QUOTES } }
