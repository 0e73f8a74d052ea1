// Takes the debug sections out of an ELF file, and reads nothing else of it.
import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { ImportError } from "../import-error.js";
import { ByteReader, damaged } from "./byte-reader.js";
import { otherSectionsIn, systemOf } from "./other-objects.js";

const SECTION_NAMES = ["info", "types", "abbrev", "str", "str_offsets", "line", "line_str"] as const;

/** `.debug_info` and so on, unpacked and relocated. One that the file lacks is empty. */
export type DebugSections = Readonly<Record<(typeof SECTION_NAMES)[number], ByteReader>> & {
  /** Its C++ classes are laid out by other rules. */
  readonly isForWindows?: boolean;
};

export const LTO_ADVICE = "it is an LTO object; build it with -g -fno-lto, or import the linked program";

const MAX_SECTION_BYTES = 2 ** 31 - 1;
const ET_REL = 1;
const [SHT_RELA, SHT_NOBITS, SHT_REL] = [4, 8, 9];
const SHF_COMPRESSED = 0x800;
const SHN_XINDEX = 0xffff;
const [ELFCOMPRESS_ZLIB, ELFCOMPRESS_ZSTD] = [1, 2];

/** For each machine, the size of the relocations that store a symbol's value. Types need no others. */
const ABSOLUTE_RELOCATIONS: Readonly<Record<number, Readonly<Record<number, 4 | 8>>>> = {
  3: { 1: 4 }, // i386
  8: { 2: 4 }, // MIPS, 32-bit only
  20: { 1: 4 }, // PowerPC
  21: { 1: 4, 38: 8 }, // PowerPC 64
  22: { 4: 4, 22: 8 }, // s390
  40: { 2: 4 }, // Arm
  62: { 1: 8, 10: 4 }, // x86-64
  183: { 257: 8, 258: 4 }, // AArch64
  243: { 1: 4, 2: 8 }, // RISC-V
  247: { 2: 8, 3: 4, 10: 4 }, // BPF
  258: { 1: 4, 2: 8 }, // LoongArch
};

interface Section {
  name: string;
  readonly index: number;
  readonly nameAt: number;
  readonly type: number;
  readonly flags: number;
  readonly offset: number;
  readonly size: number;
  readonly link: number;
  readonly info: number;
}

class ElfFile {
  readonly sections: readonly Section[];
  readonly bigEndian: boolean = false;
  readonly #descriptor: number;
  readonly #size: number;
  readonly #wordSize: 4 | 8;
  readonly #machine: number;
  /** By the index of the section that they change. Only an object file's are still to be applied. */
  readonly #relocations = new Map<number, Section>();
  #symbols: ByteReader | undefined;
  /** Sections do not overlap, so reading much more than the file holds means that its table is wrong. */
  #allowance: number;

  constructor(descriptor: number) {
    this.#descriptor = descriptor;
    this.#size = fstatSync(descriptor).size;
    this.#allowance = 2 * this.#size;
    const [width, order] = this.#read("the ELF header", 4, 2).bytes;
    if ((width !== 1 && width !== 2) || (order !== 1 && order !== 2))
      throw damaged("the ELF header has no valid class");
    const word = (this.#wordSize = width === 1 ? 4 : 8);
    this.bigEndian = order === 2;

    const header = this.#read("the ELF header", 16, 24 + 3 * word);
    const type = header.uint(2);
    this.#machine = header.uint(2);
    header.skip(4 + 2 * word);
    const tableAt = header.uint(word);
    header.skip(12);
    this.sections = tableAt === 0 ? [] : this.#readTable(tableAt, header.uint(2), header.uint(2));
    for (const section of type === ET_REL ? this.sections : []) {
      if (section.type === SHT_REL || section.type === SHT_RELA) this.#relocations.set(section.info, section);
    }
  }

  #read(label: string, offset: number, size: number): ByteReader {
    if (offset + size > this.#size) throw damaged(`${label} lies past the end of the file`);
    if (size > MAX_SECTION_BYTES) throw new ImportError(`${label} is larger than the limit of 2 GiB`);
    if ((this.#allowance -= size) < 0) throw damaged("its sections overlap");
    const bytes = Buffer.allocUnsafe(size);
    for (let done = 0, count; done < size; done += count) {
      count = readSync(this.#descriptor, bytes, done, size - done, offset + done);
      if (count === 0) throw damaged("it became shorter while it was being read");
    }
    return new ByteReader(label, bytes, this.bigEndian);
  }

  #readTable(at: number, count: number, namesIndex: number): Section[] {
    const word = this.#wordSize;
    const read = (length: number): Section[] => {
      const table = this.#read("the section table", at, length * (16 + 6 * word));
      return Array.from({ length }, (_, index) => {
        const [nameAt, type, flags] = [table.uint(4), table.uint(4), table.uint(word)];
        table.skip(word);
        const [offset, size, link, info] = [table.uint(word), table.uint(word), table.uint(4), table.uint(4)];
        table.skip(2 * word);
        return { name: "", index, nameAt, type, flags, offset, size, link, info };
      });
    };
    // Numbers that are too large for the header are kept in the first entry.
    const first = read(1)[0]!;
    const sections = read(count || first.size);
    const names = sections[namesIndex === SHN_XINDEX ? first.link : namesIndex];
    if (!names) throw damaged("its sections have no names");
    const text = this.#read("the table of section names", names.offset, names.size);
    for (const section of sections) section.name = text.textAt(section.nameAt);
    return sections;
  }

  contents(section: Section): Buffer {
    const bytes = this.#unpack(section, this.#read(section.name, section.offset, section.size));
    const relocations = this.#relocations.get(section.index);
    if (relocations) this.#relocate(new ByteReader(section.name, bytes, this.bigEndian), relocations);
    return bytes;
  }

  #unpack({ name, flags }: Section, stored: ByteReader): Buffer {
    let size;
    if (flags & SHF_COMPRESSED) {
      const method = stored.uint(4);
      if (method === ELFCOMPRESS_ZSTD) {
        const fix = "build with -gz=zlib, or run objcopy --decompress-debug-sections on it";
        throw new ImportError(`its debug information is compressed with zstd; ${fix}`);
      }
      if (method !== ELFCOMPRESS_ZLIB) throw damaged(`${name} is compressed in an unknown way`);
      size = stored.from(this.#wordSize).uint(this.#wordSize);
      stored.at = 3 * this.#wordSize;
    } else if (name.startsWith(".zdebug")) {
      size = Number(stored.take(12).readBigUInt64BE(4));
    } else return stored.bytes;
    if (size > MAX_SECTION_BYTES) throw new ImportError(`${name} unpacks to more than the limit of 2 GiB`);
    try {
      return inflateSync(stored.bytes.subarray(stored.at), { maxOutputLength: Math.max(size, 1) });
    } catch {
      throw damaged(`${name} cannot be unpacked`);
    }
  }

  #relocate(target: ByteReader, relocations: Section): void {
    const word = this.#wordSize;
    const isMips64 = this.#machine === 8 && word === 8;
    const sizes = isMips64 ? undefined : ABSOLUTE_RELOCATIONS[this.#machine];
    if (!sizes) {
      const fix = "link it, with -shared if it is no program, and import the result";
      throw new ImportError(`it is an object file for machine ${this.#machine}, whose relocations are unknown; ${fix}`);
    }
    const table = this.sections[relocations.link];
    if (!table) throw damaged(`${relocations.name} has no symbols`);
    const symbols = (this.#symbols ??= this.#read("the symbol table", table.offset, table.size));
    const entries = this.#read(relocations.name, relocations.offset, relocations.size);
    const [symbolSize, typeRange] = word === 8 ? [24, 2 ** 32] : [16, 2 ** 8];
    while (!entries.atEnd) {
      const [at, info] = [entries.uint(word), entries.uint(word)];
      const addend = relocations.type === SHT_RELA ? entries.uint(word) : undefined;
      const size = sizes[info % typeRange];
      if (!size) continue;
      const symbol = symbols.from(Math.floor(info / typeRange) * symbolSize + word).uint(word);
      const stored = target.from(at).uint(size);
      // Only offsets into sections are ever followed, and those fit in 32 bits.
      const value = (symbol + (addend ?? stored)) % 2 ** 32;
      target.bytes.fill(0, at, at + size);
      if (this.bigEndian) target.bytes.writeUInt32BE(value, at + size - 4);
      else target.bytes.writeUInt32LE(value, at);
    }
  }
}

function whyNoDebugInfo(file: ElfFile): string {
  if (file.sections.some(({ name }) => name.startsWith(".gnu.lto_"))) return LTO_ADVICE;
  const link = file.sections.find(({ name }) => name === ".gnu_debuglink");
  if (link) {
    const name = new ByteReader(link.name, file.contents(link), file.bigEndian).textAt(0);
    return `its debug information was moved to ${name}; import that file, which may be under /usr/lib/debug`;
  }
  return "it has no debug information; build it with -g (debug = true in a Cargo profile), and do not strip it";
}

const sectionsBy = (read: (name: string) => ByteReader): DebugSections =>
  Object.fromEntries(SECTION_NAMES.map((name) => [name, read(name)])) as Record<
    (typeof SECTION_NAMES)[number],
    ByteReader
  >;

/** Of an object that a compiler has just built, for any system. */
export function readObjectSections(path: string): DebugSections {
  const bytes = readFileSync(path);
  const sections = otherSectionsIn(bytes);
  if (!sections) return readDebugSections(path);
  if (!sections.has("debug_info")) {
    throw new ImportError(
      "for this target the compiler describes types in another format than DWARF; for Windows, use clang, or a target that ends in -gnu",
    );
  }
  const read = (name: string): ByteReader =>
    new ByteReader(`.debug_${name}`, sections.get(`debug_${name}`) ?? Buffer.alloc(0), false);
  const all = sectionsBy(read);
  return { ...all, isForWindows: systemOf(bytes) === "Windows" };
}

export function readDebugSections(path: string): DebugSections {
  const descriptor = openSync(path, "r");
  try {
    const file = new ElfFile(descriptor);
    const read = (name: string): ByteReader => {
      // An object file has a section of the same name for each type unit.
      const pattern = new RegExp(`^\\.z?debug_${name}(\\.dwo)?$`);
      const found = file.sections.filter((section) => section.type !== SHT_NOBITS && pattern.test(section.name));
      const parts = found.map((section) => file.contents(section));
      return new ByteReader(`.debug_${name}`, parts.length === 1 ? parts[0]! : Buffer.concat(parts), file.bigEndian);
    };
    const sections = sectionsBy(read);
    if (sections.info.atEnd) throw new ImportError(whyNoDebugInfo(file));
    return sections;
  } finally {
    closeSync(descriptor);
  }
}
