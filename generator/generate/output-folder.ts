import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { OutputFile } from "../output-file.js";
import { attempt } from "../../cli/support/failure.js";

export interface StaleFile extends OutputFile {
  readonly path: string;
  readonly missing: boolean;
}

/** The files that the folder lacks or holds with other text. */
export function staleFiles(folder: string, files: readonly OutputFile[]): StaleFile[] {
  return files.flatMap((file) => {
    const path = join(folder, file.name);
    const found = existsSync(path) ? attempt(`read ${path}`, () => readFileSync(path, "utf8")) : undefined;
    // Git may have checked the file out with CRLF.
    if (found === file.text || found?.replaceAll("\r\n", "\n") === file.text) return [];
    return [{ ...file, path, missing: found === undefined }];
  });
}

/** Replaces no file until all are written, so that a full disk leaves the old output whole. */
export function writeFiles(folder: string, files: readonly StaleFile[]): void {
  attempt(`write to ${folder}`, () => {
    if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
    const drafts = mkdtempSync(join(folder, ".layoutgen-"));
    try {
      for (const { name, text } of files) writeFileSync(join(drafts, name), text);
      for (const { name, path } of files) renameSync(join(drafts, name), path);
    } finally {
      rmSync(drafts, { recursive: true });
    }
  });
}
