records:
  Quote:
    packing: c
    fields:
      sequence: u32
      symbol: string[8]
      cents: u32

topics:
  Quotes:
    payload: Quote
    shm_ring: { name: /trading-quotes, on_overflow: block, consumers: [recorder, strategy, risk] }
