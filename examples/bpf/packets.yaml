# What the program in loader.c submits.
imports: [layoutgen:bpf]

records:
  PacketEvent:
    packing: c
    fields: { time: u64, length: u32 }

topics:
  Packets:
    payload: PacketEvent
    shm_ring: { layout: BpfRing, on_overflow: fail }
