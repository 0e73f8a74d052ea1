// Writes an imported schema without losing anything that a person wrote.
import { createHash } from "node:crypto";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { readFailure, sourceFromDisk } from "../source/read-text.js";
import { callsIn } from "./heading.js";
import { ImportError } from "./import-error.js";

const SEAL = /\n# Importing again replaces this file only while it is unedited: (\w+)\n*$/;

const digestOf = (yaml: string): string => createHash("sha256").update(yaml).digest("hex").slice(0, 12);

export const sealed = (yaml: string): string =>
  `${yaml}\n# Importing again replaces this file only while it is unedited: ${digestOf(yaml)}\n`;

export const unsealed = (text: string): string => text.replace(SEAL, "");

function attempt<T>(action: string, run: () => T): T {
  try {
    return run();
  } catch (error) {
    throw new ImportError(`cannot ${action}: ${readFailure(error)}`);
  }
}

/** Its text, with no byte order mark or carriage return. A file that is missing or empty, or is a device, has none. */
export function existingText(path: string): string | undefined {
  const stats = attempt(`write ${path}`, () => statSync(path, { throwIfNoEntry: false }));
  return stats?.isFile() && stats.size > 0 ? attempt(`read ${path}`, () => sourceFromDisk(path, path).text) : undefined;
}

/** `yaml` is what would take its place, once that is known. */
export function refuseToReplace(path: string, text: string, yaml?: string): void {
  const refuse = (state: string): never => {
    const fix = "remove it, add to it with --add, or compare it by using --check in place of -o";
    throw new ImportError(`${path} ${state}; ${fix}`, "OUTPUT_EXISTS");
  };
  if (callsIn(text).length === 0) refuse("exists and was not imported");
  const isUnedited = SEAL.exec(text)?.[1] === digestOf(unsealed(text)) || unsealed(text) === yaml;
  if (yaml !== undefined && !isUnedited) refuse("has edits or additions, which importing again would erase");
}

export function writeOutput(path: string, text: string): void {
  attempt(`write ${path}`, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  });
}
