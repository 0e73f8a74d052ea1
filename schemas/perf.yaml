doc: |
  The ring that mapping a perf_event_open(2) descriptor gives, on Linux 4.1 or later. Open it by fd.
  What follows each header depends on the event's attributes, so the payload is yours to describe.

records:
  PerfHeader:
    doc: struct perf_event_header.
    fields:
      type: { repr: u32, doc: "A PERF_RECORD_* value, such as 2 for LOST or 9 for SAMPLE." }
      misc: u16
      size: { repr: u16, doc: Of this header and the payload. }

ring_layouts:
  PerfRing:
    doc: The first page is struct perf_event_mmap_page.
    header:
      data_offset: { repr: u64, at: 1040 }
      data_size: { repr: u64, at: 1048 }
    data_at: data_offset
    buffer_size: data_size
    cursors:
      published: { at: 1024, repr: atomic_u64, unit: bytes, wraps: false } # data_head
      consumed: { at: 1032, repr: atomic_u64, unit: bytes, wraps: false } # data_tail
    framing:
      kind: byte_records
      record_header: PerfHeader
      length: size
      length_includes_header: true
      align: 8
      wrap: split
