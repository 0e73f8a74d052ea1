doc: One of everything that C and Rust spell in a way of its own.
imports: [layoutgen:agrona]

enums:
  Side: { repr: u8, values: { buy: 0, sell: 1 } }
  Tier: { repr: char, values: { one: "1", none: " ", quote: "'" } }
  Venue: { repr: i24_be, values: { lowest: -8388608, name: 7 } }
  Huge:
    repr: i128
    values: { lowest: -0x80000000000000000000000000000000, low: -0x8000000000000000, high: 0xFFFFFFFFFFFFFFFF0 }

records:
  Tick:
    packing: c
    fields: { id: u64, price: f64, qty: u32, side: Side, symbol: "string[8]" }
  Odd:
    fields:
      magic: { repr: "string[4]", expect: ODD }
      small: u24
      signed: i40_be
      ratio: f32_be
      venue: Venue
      plain: u32
      flags: { repr: u16_be, bits: { low: 0-2, byte: 3-10, busy: 15 } }
      grid: u16_be[2][3]
      words: { repr: "string[2][4]", pad: space }
      tick: Tick
      huge: Huge
      live: bool
  Pinned:
    packing: c
    align: 32
    fields:
      first: u8
      askew: u32,at=1
      tick: Tick
      odd: Odd[2]
  Either:
    packing: union
    fields:
      whole: { repr: u32, bits: { top: 31, rest: 0-30 } }
      halves: u16_be[2]
      text: string[5]
  Nothing:
    fields: {}
  Level:
    fields:
      mark: { repr: u8, expect: 0xAB }
      price: i32_be,at=2
  Book:
    packing: packed
    fields:
      kind: u8
      depth: u8
      time: u64
      name: { repr: string, len_prefix: u8 }
      bids: Level[depth]
      sizes: u24_be[depth]
      rest: bytes[]
  Ping:
    fields: { kind: u8, token: u32 }
  Dated:
    doc: It is variable, and yet borrows nothing.
    fields: { dated: bool, day: { repr: u16, if: dated } }

unions:
  Event:
    tag: kind
    cases: { 1: Book, 2: Ping }
  Framed:
    tag: header.type
    cases: { 1: Tick, 2: Nothing, 3: Book }

topics:
  Ticks: { payload: Tick, shm_ring: { on_overflow: block, slot_count: 8 } }
  FailingTicks: { payload: Tick, shm_ring: { on_overflow: fail, slot_count: 8 } }
  Levels: { payload: Level, shm_ring: { path: /dev/shm/levels, on_overflow: drop } }
  Events: { payload: Event, shm_ring: { name: /events, on_overflow: block, buffer_size: 256 } }
  Dates: { payload: Dated, shm_ring: { on_overflow: block } }
  Blobs: { payload: bytes, shm_ring: { on_overflow: drop, buffer_size: 256 } }
  Frames: { payload: Framed, shm_ring: { layout: AgronaOneToOne, on_overflow: block } }

regions:
  Latest: { record: Tick, count: 4, seqlock: true }
