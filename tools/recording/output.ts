// The one file or pipe of a recording that is no journal.
import { accessSync, closeSync, constants, fchmodSync, ftruncateSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { attempt, OptionError } from "../../generator/common/failure.js";

/** The path of a file or of a journal's folder, or a descriptor, which stays open. */
export type Output = string | number;

export interface OpenFile {
  readonly fd: number;
  /** How messages name it. */
  readonly label: string;
  readonly isFile: boolean;
  close(): void;
}

/** That of a ring, whose records it holds. */
export const PRIVATE = 0o600;

/** Refuses what a recorder must not or cannot write, and leaves no trace. */
export function checkOutput(output: Output, overwrite: boolean): "file" | "pipe" {
  if (typeof output === "number") return "pipe";
  const found = attempt(`write ${output}`, () => statSync(output, { throwIfNoEntry: false }));
  if (found?.isFile() && !overwrite) {
    throw new OptionError(
      (option) =>
        `${output} exists; choose another name, or add ${option("force")}, or name a folder for a journal, which goes on where it stopped`,
      "FILE_EXISTS",
    );
  }
  attempt(`write ${output}`, () => accessSync(found ? output : dirname(output), constants.W_OK));
  return !found || found.isFile() ? "file" : "pipe";
}

export function openOutput(output: Output, overwrite: boolean): OpenFile {
  if (typeof output === "number") return { fd: output, label: "the output", isFile: false, close: () => undefined };
  const isFile = checkOutput(output, overwrite) === "file";
  const fd = attempt(`write ${output}`, () =>
    isFile ? createFile(output, overwrite, PRIVATE) : openSync(output, "a"),
  );
  return { fd, label: output, isFile, close: () => closeSync(fd) };
}

export function createFile(path: string, overwrite: boolean, mode: number): number {
  const fd = openSync(path, constants.O_WRONLY | constants.O_CREAT | (overwrite ? 0 : constants.O_EXCL), PRIVATE);
  try {
    if (overwrite || mode !== PRIVATE) fchmodSync(fd, mode);
    ftruncateSync(fd);
    return fd;
  } catch (error) {
    closeSync(fd);
    throw error;
  }
}
