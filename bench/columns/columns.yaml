enums:
  Side: { repr: u8, values: { buy: 0, sell: 1 } }

records:
  Trade:
    packing: c
    fields:
      time: { repr: u64, time: ns }
      symbol: string[8]
      price: { repr: i64, decimals: 4, null_value: max }
      qty: u32
      side: Side

  Depth:
    fields:
      time: { repr: u64, time: ns }
      symbol: string[8]
      prices: f64[30]

topics:
  Trades: { payload: Trade, shm_ring: { on_overflow: drop, slot_count: 65536 } }
