records:
  Level:
    packing: c
    fields: { price: f64, seq: u32, qty: u32, venue: u32 }
  BigintTime:
    fields: { time: u64 }
  NumberTime:
    fields:
      time: { repr: u64, as: number }
  Named:
    fields:
      symbol: string[8]
