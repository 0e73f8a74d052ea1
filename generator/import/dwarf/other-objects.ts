// The sections of what a compiler builds for Windows, macOS and WebAssembly. In a single object of these formats the
// offsets between debug sections are already right, so no relocation is applied.
import { ByteReader } from "./byte-reader.js";

type Sections = Map<string, Buffer>;

const COFF_MACHINES = [0x14c, 0x8664, 0x1c4, 0xaa64];
const [MACH_32, MACH_64] = [0xfeedface, 0xfeedfacf];
const [LC_SEGMENT, LC_SEGMENT_64] = [0x1, 0x19];
const WASM = 0x6d736100;

const nameIn = (bytes: Buffer): string => bytes.toString("latin1").replace(/\0.*/s, "");

function readCoff(file: ByteReader): Sections {
  const sections: Sections = new Map();
  const count = file.from(2).uint(2);
  const stringsAt = file.from(8).uint(4) + 18 * file.from(12).uint(4);
  const table = file.from(20 + file.from(16).uint(2));
  for (let index = 0; index < count; index++) {
    const header = table.from(table.skip(40));
    const short = nameIn(header.take(8));
    header.skip(8);
    const [size, at] = [header.uint(4), header.uint(4)];
    const name = short.startsWith("/") ? file.from(0).textAt(stringsAt + Number(short.slice(1))) : short;
    if (name.startsWith(".debug_")) sections.set(name.slice(1), file.from(at).take(size));
  }
  return sections;
}

function readMachO(file: ByteReader, word: 4 | 8): Sections {
  const sections: Sections = new Map();
  const commands = file.from(24 + word);
  for (let left = file.from(16).uint(4); left > 0; left--) {
    const command = commands.from(commands.at);
    const kind = command.uint(4);
    commands.skip(command.uint(4));
    if (kind !== LC_SEGMENT && kind !== LC_SEGMENT_64) continue;
    command.skip(24 + 4 * word);
    const count = command.uint(4);
    command.skip(4);
    for (let index = 0; index < count; index++) {
      const header = command.from(command.skip(word === 8 ? 80 : 68));
      // A name has 16 bytes at most.
      const name = nameIn(header.take(16)).replace(/_offs$/, "_offsets");
      header.skip(16 + word);
      const [size, at] = [header.uint(word), header.uint(4)];
      if (name.startsWith("__debug_")) sections.set(name.slice(2), file.from(at).take(size));
    }
  }
  return sections;
}

function readWasm(file: ByteReader): Sections {
  const sections: Sections = new Map();
  for (const reader = file.from(8); !reader.atEnd;) {
    const isCustom = reader.byte() === 0;
    const section = new ByteReader("a section", reader.take(reader.leb()), false);
    const name = isCustom ? section.take(section.leb()).toString() : "";
    if (name.startsWith(".debug_")) sections.set(name.slice(1), section.bytes.subarray(section.at));
  }
  return sections;
}

/** The system whose object or program starts with these bytes, unless it is none of the three. */
export function systemOf(start: Buffer): "Windows" | "macOS" | "WebAssembly" | undefined {
  if (start.length < 20) return undefined;
  const magic = start.readUInt32LE(0);
  if (magic === MACH_32 || magic === MACH_64) return "macOS";
  if (magic === WASM) return "WebAssembly";
  const isProgram = start.toString("latin1", 0, 2) === "MZ" && start.subarray(0, 20).includes(0);
  return isProgram || COFF_MACHINES.includes(start.readUInt16LE(0)) ? "Windows" : undefined;
}

/** By names such as `debug_info`. */
export function otherSectionsIn(bytes: Buffer): Sections | undefined {
  const file = new ByteReader("the object file", bytes, false);
  const system = systemOf(bytes);
  if (system === "macOS") return readMachO(file, bytes.readUInt32LE(0) === MACH_64 ? 8 : 4);
  return system && (system === "Windows" ? readCoff(file) : readWasm(file));
}
