doc: |
  A BPF_MAP_TYPE_RINGBUF, as kernel/bpf/ringbuf.c of Linux 6.3 lays it out with 4 KiB pages. It came with Linux 5.8.
  Open it by fd, or by the path at which the map is pinned. The payload is whatever the BPF program submits.

records:
  BpfHeader:
    doc: struct bpf_ringbuf_hdr.
    fields:
      len: { repr: u32, bits: { length: 0-29, discarded: 30, busy: 31 } }
      pg_off: { repr: u32, doc: For the kernel's own use. }

ring_layouts:
  BpfRing:
    doc: |
      The kernel writes and Node reads. A full ring makes the program's reservation fail, which only the program
      can count. A map that is made with BPF_F_RB_OVERWRITE cannot be read.
    data_at: 8192
    buffer_size: rest
    cursors:
      consumed: { at: 0, repr: atomic_u64, unit: bytes, wraps: false } # consumer_pos
      published: { at: 4096, repr: atomic_u64, unit: bytes, wraps: false } # producer_pos
    framing:
      kind: byte_records
      record_header: BpfHeader
      length: length
      align: 8
      wrap: split
      busy: { field: busy, value: 1 }
      skip: [{ field: discarded, value: 1 }]
    rules: { power_of_two: true, read_only: true, sized_by_length: true }
