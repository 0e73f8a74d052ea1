// Prints the header and segments of an ELF file: the one named, or else Node itself.
import { readFileSync } from "node:fs";
import { enumName } from "layoutgen/records";
import { FileHeader, FileType, Machine, ProgramHeader, SegmentType } from "../../generated/examples/elf.js";

const hex = (value: bigint | number): string => `0x${value.toString(16)}`;

function printElf(bytes: Uint8Array): void {
  // This checks the magic, the class and the byte order.
  const header = FileHeader.view(bytes);
  console.log(`type      ${enumName(FileType, header.type) ?? header.type}`);
  console.log(`machine   ${enumName(Machine, header.machine) ?? header.machine}`);
  console.log(`entry     ${hex(header.entry)}`);
  console.log(`sections  ${header.shnum} at ${header.shoff}`);
  console.log(`segments  ${header.phnum} at ${header.phoff}`);

  for (let index = 0; index < header.phnum; index++) {
    const segment = ProgramHeader.view(bytes, header.phoff + index * header.phentsize);
    const type = enumName(SegmentType, segment.type) ?? hex(segment.type);
    const access = (segment.readable ? "r" : "-") + (segment.writable ? "w" : "-") + (segment.executable ? "x" : "-");
    console.log(`  ${type.padEnd(14)}${access}  ${segment.filesz} bytes at ${hex(segment.offset)}`);
  }
}

const path = process.argv[2] ?? process.execPath;
try {
  printElf(readFileSync(path));
} catch (error) {
  console.error(`${path}: ${(error as Error).message}`);
  process.exitCode = 1;
}
