enums:
  Health: { repr: u8, values: { good: 0, degraded: 1 } }

records:
  Reading:
    packing: c
    fields:
      sequence: u32
      health: Health
      celsius: f64
      sensor: string[8]

topics:
  Readings:
    doc: An overwriting ring, so that it may have any number of readers.
    payload: Reading
    shm_ring: { name: /readings, on_overflow: drop, slot_count: 131072 }
