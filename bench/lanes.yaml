# Eight topics that do the same work, each with types of its own.
records:
  Quote0: &quote
    size: 32
    fields: { seq: u32, time: { repr: u64, as: number }, price: f64, qty: u32, venue: u32 }
  Quote1: *quote
  Quote2: *quote
  Quote3: *quote
  Quote4: *quote
  Quote5: *quote
  Quote6: *quote
  Quote7: *quote

topics:
  Lane0: { payload: Quote0, shm_ring: &ring { on_overflow: fail, slot_count: 1024 }, where: [zero_copy] }
  Lane1: { payload: Quote1, shm_ring: *ring, where: [zero_copy] }
  Lane2: { payload: Quote2, shm_ring: *ring, where: [zero_copy] }
  Lane3: { payload: Quote3, shm_ring: *ring, where: [zero_copy] }
  Lane4: { payload: Quote4, shm_ring: *ring, where: [zero_copy] }
  Lane5: { payload: Quote5, shm_ring: *ring, where: [zero_copy] }
  Lane6: { payload: Quote6, shm_ring: *ring, where: [zero_copy] }
  Lane7: { payload: Quote7, shm_ring: *ring, where: [zero_copy] }
