# What the kernel writes for an event with sample_type = IP | TID | TIME | ADDR. See perf_event_open(2).
imports: [layoutgen:perf]

records:
  Lost:
    fields: { id: u64, lost: u64 }
  Sample:
    fields: { ip: u64, pid: u32, tid: u32, time: u64, addr: u64 }

unions:
  PerfEvent:
    tag: header.type
    cases: { 2: Lost, 9: Sample }

topics:
  PageFaults:
    payload: PerfEvent
    shm_ring: { layout: PerfRing, on_overflow: fail }
