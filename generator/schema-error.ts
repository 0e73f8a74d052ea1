/** A fault in a schema, with its place. */
export interface Diagnostic {
  readonly file: string;
  /** From 1, like the column. A fault of a whole file is at 1:1. */
  readonly line: number;
  readonly column: number;
  readonly message: string;
}

/** Something that a schema is allowed to say, but that cannot mean what its author thinks. */
export interface Warning extends Diagnostic {
  /** With its place and an excerpt, ready for a terminal. */
  readonly report: string;
}

/** Everything that is wrong with a schema and its imports. `message` is the whole report, ready for a terminal. */
export class SchemaError extends Error {
  override readonly name = "SchemaError";
  readonly diagnostics: readonly Diagnostic[];
  /** The paths that were read or looked for: changing one may mend the error. */
  readonly files: readonly string[];

  constructor(message: string, diagnostics: readonly Diagnostic[], files: readonly string[]) {
    super(message);
    this.diagnostics = diagnostics;
    this.files = files;
  }
}
