// Writes generated/ from every schema that the project ships or runs. Arguments, such as --check, are passed on.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";

const schemasIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(".yaml"))
    .map((file) => `${folder}/${file}`);

for (const folder of ["schemas", "examples", "bench"]) {
  const call = ["dist/cli/main.js", ...schemasIn(folder), "-o", `generated/${folder}`, ...process.argv.slice(2)];
  if (spawnSync(process.execPath, call, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
