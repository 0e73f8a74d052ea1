// Support code is kept in a file for each job, and joined so that it adds only two files to a user's folder.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Schema } from "../../model/model.js";
import type { OutputFile } from "../../output-file.js";
import { packageFile } from "../../package-file.js";
import { nestingBy } from "./code.js";
import { formatConstants, type OwnFormat } from "./format-constants.js";
import { ownTablesOf } from "./own-table.js";
import { ownTopicsOf } from "./own-topic.js";

export type SupportPart = "records" | "ring";

/** The support files that some schemas need. The second is for rings and tables. */
export function supportOf(schemas: readonly Schema[]): SupportPart[] {
  const sharesMemory = schemas.some((schema) => ownTopicsOf(schema).length + ownTablesOf(schema).length > 0);
  return sharesMemory ? ["records", "ring"] : ["records"];
}

export interface SupportFile {
  readonly file: OutputFile;
  /** An integer literal that changes with the text. Generated code names it, and so compiles with no other. */
  readonly stamp: string;
  /** What the compiler says to another. */
  readonly mismatch: string;
}

const CONSTANTS = /^\/\/ The generator puts the constants of schemas\/([\w-]+)\.yaml here\.$/m;

const read = (language: "c" | "rust", path: string): string =>
  readFileSync(packageFile(`support/${language}/${path}`), "utf8")
    .trimEnd()
    .replace(CONSTANTS, (_, format: OwnFormat) => formatConstants(format, language));

const joined = new Map<string, SupportFile>();

function stamped(name: string, join: () => string): SupportFile {
  if (!joined.has(name)) {
    const text = `${join()}\n`;
    const stamp = `0x${createHash("sha256").update(text).digest("hex").slice(0, 12)}`;
    const file = { name, text: text.replace("GENERATOR_PUTS_STAMP_HERE", stamp) };
    const mismatch = `${name} is from another version of layoutgen: generate every schema again`;
    joined.set(name, { file, stamp, mismatch });
  }
  return joined.get(name)!;
}

export const cSupportFile = (part: SupportPart): SupportFile =>
  stamped(`layoutgen-${part}.h`, () =>
    read("c", `layoutgen-${part}.h`).replace(/^#include "(\w+\/.+)"$/gm, (_, path: string) => read("c", path)),
  );

export const rustSupportFile = (part: SupportPart): SupportFile =>
  stamped(`layoutgen-${part}.rs`, () =>
    read("rust", `${part}/mod.rs`).replace(/^mod (\w+);$/gm, (_, module: string) =>
      nestingBy("    ").block(`mod ${module}`, read("rust", `${part}/${module}.rs`)),
    ),
  );
