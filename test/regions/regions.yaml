records:
  # As in test/peers/seqlocks.c.
  Sample:
    packing: c
    fields:
      magic: { repr: u32, expect: 0x53414d50 }
      seq32: u32
      seq64: u64
      big64: { repr: u64, endian: big }
      spare: u16
      seq16: u16
      begin: u32
      values: u32[24]
      end: u32
  Quote:
    packing: packed
    fields: { bid: f64, ask: f64, symbol: "string[8]", qty: u32 }
  LockedQuote:
    fields: { seq: u32, qty: u32, bid: f64, ask: f64 }
  Counter:
    fields: { value: u64 }
  Odd:
    packing: packed
    fields: { a: u8, b: u16, c: u32, d: "u8[4]" }
  Flag:
    fields: { a: u8, b: u8, c: u8, d: u8, e: u16, f: u16 }
  Long:
    fields: { seq: u32, values: "u32[1000]" }

regions:
  U16: { record: Sample, seqlock: seq16 }
  U32: { record: Sample, seqlock: seq32 }
  U64: { record: Sample, seqlock: seq64 }
  Be64: { record: Sample, seqlock: big64 }
  Pair: { record: Sample, seqlock: { begin: begin, end: end } }
  Table: { record: Sample, count: 3, seqlock: true }
  None: { record: Sample, seqlock: false }

  Top: { record: Quote, count: 100, seqlock: true }
  AnyTop: { record: Quote, count: rest, seqlock: true }
  Counters: { record: Counter, at: 4096, count: rest, seqlock: false }
  Odds: { record: Odd, at: 3, count: 9, seqlock: false }
  Quotes: { record: Quote, count: 4, seqlock: false }
  LockedQuotes: { record: LockedQuote, count: 4, seqlock: seq }
  Flags: { record: Flag, seqlock: false }
  ShiftedFlags: { record: Flag, at: 4, seqlock: false }
  Longs: { record: Long, count: 3, seqlock: seq }
