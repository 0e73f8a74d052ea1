// Writes generated/ from every schema that the project ships or runs, and the runtime's copy of layoutgen's own
// ring and table formats and their numbers, and of Aeron's structures. With --check it only compares.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { formatModule } from "../dist/generator/emit/shared/format-constants.js";
import { printModule } from "../dist/generator/emit/ts/module.js";
import { ownFormatSchema } from "../dist/generator/model/ring/own-format.js";
import { aeronStructures } from "./aeron-structures.js";
import { writeFormatted } from "./write-formatted.js";

const schemasIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(".yaml") && !/^(own-|aeron\.yaml)/.test(file))
    .map((file) => `${folder}/${file}`);

const specifiers = { records: "../../records/internal.js", topics: "../integer-header.js" };
const modules = {
  "runtime/rings/own/layouts.ts": printModule(ownFormatSchema(), specifiers),
  "runtime/rings/own/constants.ts": formatModule("own-format"),
  "runtime/regions/table-constants.ts": formatModule("own-table"),
  "runtime/topics/aeron/structures.ts": aeronStructures(),
};
for (const [path, code] of Object.entries(modules)) await writeFormatted(path, code);

for (const folder of ["schemas", "examples", "bench"]) {
  const call = ["dist/cli/main.js", ...schemasIn(folder), "-o", `generated/${folder}`, ...process.argv.slice(2)];
  if (spawnSync(process.execPath, call, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
