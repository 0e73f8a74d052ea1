# consumer.c has the same queue and mailbox.
records:
  Order: { fields: { sent: f64 } }
  Mailbox:
    fields:
      ready: { repr: u32, atomic: true }
      done: { repr: u32, atomic: true }
      sent: f64
      joints: f64[32]

ring_layouts:
  ByFutex:
    cursors: { published: { at: 0, repr: atomic_u32 }, consumed: { at: 4, repr: atomic_u32 } }
    data_at: 64
    slot_count: 8
    framing: { kind: slots }
    wake: { futex: published }
  BySemaphore:
    header: { posts: "bytes[32],at=8" }
    cursors: { published: { at: 0, repr: atomic_u32 }, consumed: { at: 4, repr: atomic_u32 } }
    data_at: 64
    slot_count: 8
    framing: { kind: slots }
    wake: { semaphore: posts }

topics:
  FutexOrders: { payload: Order, shm_ring: { layout: ByFutex, on_overflow: block } }
  SemaphoreOrders: { payload: Order, shm_ring: { layout: BySemaphore, on_overflow: block } }

regions:
  Sleepy: { record: Mailbox, seqlock: false, wake: { futex: ready } }
  Spinning: { record: Mailbox, seqlock: false }
