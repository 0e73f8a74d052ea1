doc: The headers of a 64-bit little-endian ELF file. Field names are those of <elf.h>, without their prefixes.

enums:
  FileType: { repr: u16, values: { NONE: 0, REL: 1, EXEC: 2, DYN: 3, CORE: 4 } }
  Machine: { repr: u16, values: { PPC64: 21, X86_64: 62, AARCH64: 183, RISCV: 243 } }
  SegmentType:
    repr: u32
    values:
      NULL: 0
      LOAD: 1
      DYNAMIC: 2
      INTERP: 3
      NOTE: 4
      PHDR: 6
      TLS: 7
      GNU_EH_FRAME: 0x6474e550
      GNU_STACK: 0x6474e551
      GNU_RELRO: 0x6474e552
      GNU_PROPERTY: 0x6474e553

records:
  FileHeader:
    packing: c
    fields:
      magic: { repr: u32_be, expect: 0x7F454C46, doc: 0x7F and then "ELF" }
      class: { repr: u8, expect: 2, doc: 2 is 64-bit }
      data: { repr: u8, expect: 1, doc: 1 is little-endian }
      ident_version: u8
      osabi: u8
      abiversion: u8
      type: FileType,at=16
      machine: Machine
      version: u32
      entry: u64
      phoff: { repr: u64, as: number, doc: Where the program headers start }
      shoff: { repr: u64, as: number, doc: Where the section headers start }
      flags: u32
      ehsize: u16
      phentsize: u16
      phnum: u16
      shentsize: u16
      shnum: u16
      shstrndx: u16

  ProgramHeader:
    packing: c
    fields:
      type: SegmentType
      flags: { repr: u32, bits: { executable: 0, writable: 1, readable: 2 } }
      offset: u64
      vaddr: u64
      paddr: u64
      filesz: u64
      memsz: u64
      align: u64
