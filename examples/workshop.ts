// For the examples that build programs in other languages.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const projectPath = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** It is removed when the process ends. */
export const workFolder: string = mkdtempSync(join(tmpdir(), "layoutgen-example-"));
process.on("exit", () => rmSync(workFolder, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));

/** Compiles a source file into the work folder, and gives the program's path. */
export function build(name: string, compiler: string, ...args: string[]): string {
  const program = join(workFolder, name);
  execFileSync(compiler, [...args, "-o", program], { stdio: "inherit" });
  return program;
}
