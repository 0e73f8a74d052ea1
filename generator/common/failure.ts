import { getSystemErrorMap } from "node:util";
import { type ErrorCode, LayoutError } from "../../runtime/records/layout-error.js";

/** Gives an option's name as its caller writes it. `end` says which of two addresses it belongs to. */
export type Spelling = (option: string, end?: "from" | "to") => string;

/** An error whose message names options, which a command line spells in its own way. */
export class OptionError extends LayoutError {
  readonly explain: (spell: Spelling) => string;

  constructor(explain: (spell: Spelling) => string, code: ErrorCode = "INVALID_ARGUMENT") {
    super(
      code,
      explain((option, end) => `\`${option}\`${end ? ` of the ${end === "from" ? "source" : "target"}` : ""}`),
    );
    this.explain = explain;
  }
}

/** A misspelt option would leave a default in its place. */
export function checkOptions(call: string, options: object, known: readonly string[]): void {
  const [unknown] = Object.entries(options).find(([key, value]) => value !== undefined && !known.includes(key)) ?? [];
  if (unknown === undefined) return;
  const message = `${call}: the option ${JSON.stringify(unknown)} is unknown; the options are ${known.toSorted().join(", ")}`;
  throw new LayoutError("INVALID_ARGUMENT", message);
}

/** Why something failed, in words: "permission denied" rather than "EACCES: permission denied, open '…'". */
export function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { errno } = error as NodeJS.ErrnoException;
  return (errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1]) ?? error.message;
}

const CODES: Readonly<Record<string, ErrorCode>> = {
  EACCES: "PERMISSION_DENIED",
  EEXIST: "FILE_EXISTS",
  ENOSPC: "NO_SPACE",
  EPERM: "PERMISSION_DENIED",
  EROFS: "PERMISSION_DENIED",
};

/** The same failure in other words. */
export function reworded(error: unknown, message: string): LayoutError {
  const code = error instanceof LayoutError ? error.code : CODES[(error as NodeJS.ErrnoException).code ?? ""];
  return new LayoutError(code ?? "SYSTEM_ERROR", message, { cause: error });
}

/** Runs `action`. If it throws, says what was being done, as in "cannot read a.bin: permission denied". */
export function attempt<T>(what: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw reworded(error, `cannot ${what}: ${causeOf(error)}`);
  }
}
