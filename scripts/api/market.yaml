# market.yaml
enums:
  Side: { doc: Which side of the book., repr: u8, values: { buy: 0, sell: 1 } }
records:
  Add:
    doc: A new order.
    packing: c
    fields: { kind: u8, side: Side, id: u64, symbol: "string[8]" }
  Cancel:
    doc: The end of an order.
    packing: c
    fields: { kind: u8, id: u64 }
unions:
  Order:
    doc: Either of the two.
    tag: kind
    cases: { 1: Add, 2: Cancel }
topics:
  Orders:
    doc: Each order, as it comes.
    payload: Order
    shm_ring: { name: /orders, on_overflow: block }
regions:
  Latest:
    doc: The last order for each symbol.
    record: Add
    name: /latest
    count: 1000
    seqlock: true
