records:
  Trade:
    fields: { id: u32, price: f64, qty: u32 }
topics:
  Trades:
    payload: Trade
    shm_ring: { name: /trades, on_overflow: block, slot_count: 256 }
