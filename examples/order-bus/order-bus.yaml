# Orders on the three-file bus of a Java program, whose ByteBuffers are big-endian.
imports: [layoutgen:jvm-bus]
endian: big

records:
  Order:
    packing: packed
    fields:
      orderId: i64
      quantity: i32
      price: f64
      symbol: { repr: string, len_prefix: u16 }

unions:
  Message:
    tag: header.type
    cases: { 1: Order }

topics:
  Orders:
    payload: Message
    shm_ring: { path: /dev/shm/order-bus, layout: JvmBus, on_overflow: block, slot_count: 8192, buffer_size: 4194304 }
