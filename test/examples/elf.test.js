import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { start, startCli } from "../support/processes.js";
import { projectPath } from "../support/scratch.js";
import { requireTools } from "../support/tools.js";

const readElf = (file) => start(process.execPath, [projectPath("dist/examples/elf/read-elf.js"), file]);
const readelf = (file) =>
  execFileSync("readelf", ["-hlW", file], { encoding: "utf8", env: { ...process.env, LC_ALL: "C" } });
const valueIn = (report, label) => report.match(new RegExp(`${label}:\\s+(\\S+)`))[1];

test.for(["/bin/sh", process.execPath])("the example agrees with readelf on %s", async (file, context) => {
  requireTools(context, "readelf");
  const report = readelf(file);
  const value = (label) => valueIn(report, label);
  const segments = [...report.matchAll(/^ {2}(\w+) +(0x\w+) 0x\w+ 0x\w+ (0x\w+) 0x\w+ (.)(.)(.)/gm)].map(
    ([, type, offset, size, r, w, x]) => {
      const access = (r === "R" ? "r" : "-") + (w === "W" ? "w" : "-") + (x === "E" ? "x" : "-");
      return `  ${type.padEnd(14)}${access}  ${BigInt(size)} bytes at 0x${BigInt(offset).toString(16)}`;
    },
  );

  expect((await readElf(file).succeeded()).trimEnd().split("\n")).toEqual([
    `type      ${value("Type")}`,
    `machine   ${{ x64: "X86_64", arm64: "AARCH64" }[process.arch]}`,
    `entry     ${value("Entry point address")}`,
    `sections  ${value("Number of section headers")} at ${value("Start of section headers")}`,
    `segments  ${value("Number of program headers")} at ${value("Start of program headers")}`,
    ...segments,
  ]);
});

test("decode reads the same header from the schema alone", async (context) => {
  requireTools(context, "readelf");
  const report = readelf("/bin/sh");
  const call = ["decode", projectPath("examples/elf/elf.yaml"), "FileHeader", "/bin/sh", "--limit", 1];
  expect(JSON.parse(await startCli(call).succeeded())).toMatchObject({
    type: valueIn(report, "Type"),
    entry: BigInt(valueIn(report, "Entry point address")).toString(),
    ehsize: Number(valueIn(report, "Size of this header")),
    shstrndx: Number(valueIn(report, "Section header string table index")),
  });
});

test("a file that is not ELF is refused by its magic", async () => {
  const { code, stderr } = await readElf(projectPath("package.json")).exited;
  expect(code).toBe(1);
  expect(stderr).toContain("FileHeader.magic");
});
