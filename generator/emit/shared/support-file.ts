import { readFileSync } from "node:fs";
import type { OutputFile } from "../../output-file.js";
import { packageFile } from "../../package-file.js";
import { nestingBy } from "./code.js";
import { formatConstants } from "./own-topic-format.js";

const CONSTANTS = /^\/\/ The generator puts the constants of schemas\/own-format\.yaml here\.$/m;

const read = (path: string): string =>
  readFileSync(packageFile(`support/${path}`), "utf8")
    .trimEnd()
    .replace(CONSTANTS, () => formatConstants(path.startsWith("c/") ? "c" : "rust"));

export type SupportPart = "records" | "ring";

// Support code is kept in a file for each job, and joined so that it adds only two files to a user's folder.

export function cSupportFile(part: SupportPart): OutputFile {
  const name = `layoutgen-${part}.h`;
  const text = read(`c/${name}`).replace(/^#include "(\w+\/.+)"$/gm, (_, path: string) => read(`c/${path}`));
  return { name, text: `${text}\n` };
}

export function rustSupportFile(part: SupportPart): OutputFile {
  const name = `layoutgen-${part}.rs`;
  const inline = (_: string, module: string): string =>
    nestingBy("    ").block(`mod ${module}`, read(`rust/${part}/${module}.rs`));
  return { name, text: `${read(`rust/${part}/mod.rs`).replace(/^mod (\w+);$/gm, inline)}\n` };
}
