records:
  Price: { fields: { symbol: "string[8]", price: f64 } }
topics:
  Prices: { payload: Price, shm_ring: { on_overflow: block } }
