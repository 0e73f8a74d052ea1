/** Why an import failed. */
export type ImportErrorCode =
  /** The file, or what was asked of it. */
  | "CANNOT_IMPORT"
  /** Options that no file could make right. */
  | "INVALID_ARGUMENT"
  | "COMPILE_FAILED"
  | "OWNER_CRASHED"
  | "OWNER_HUNG"
  /** The owner's code ran, and no layout passed the trial. */
  | "NO_LAYOUT"
  /** Writing the schema would lose something. */
  | "OUTPUT_EXISTS"
  | "STRICT";

/** A file that cannot be imported, or a request that it cannot meet. The message is all that the user sees. */
export class ImportError extends Error {
  override readonly name = "ImportError";
  readonly code: ImportErrorCode;
  /** What another program printed about it, or what was seen. */
  readonly details: string;

  constructor(message: string, code: ImportErrorCode = "CANNOT_IMPORT", details = "") {
    super(message);
    this.code = code;
    this.details = details;
  }
}
