# layoutgen's own table format, which regions with `seqlock: true` use. Tables are stored data: nothing here may change
# without a new version. docs/table-format.md has the protocol. The constants of the C, Rust and TypeScript ends are
# generated from this file.
records:
  Header:
    size: 4096
    fields:
      magic: { repr: u64, at: 0, expect: 0x4C41594F55545431 }
      version: { repr: u32, at: 8, expect: 1 }
      data_at: { repr: u64, at: 16 }
      record_size: { repr: u64, at: 24 }
      count: { repr: u64, at: 32 }
      slot_size: { repr: u64, at: 40 }
      schema_at: { repr: u32, at: 48, expect: 4096 }
      schema_length: { repr: u32, at: 52 }
      updates: { repr: u32, at: 128 }

  Head:
    doc: The start of each slot. The record follows it.
    size: 16
    fields:
      sequence: { repr: u32, at: 0 }
      written: { repr: u32, at: 4 }

enums:
  Align:
    doc: The slots start at a multiple of `data`, and each takes a multiple of `slot`.
    repr: u16
    values: { data: 4096, slot: 64 }

  Limit:
    doc: The header's first `fixed` bytes never change, and an end compares them with those that it would have written.
    repr: u64
    values: { fixed: 56, count: 0x100000000 }

  Lock:
    doc: The byte of the file that the writer locks.
    repr: u8
    values: { writer: 0 }
