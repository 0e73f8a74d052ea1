import type { Schema } from "./model/model.js";
import { type ParseOptions, SchemaLoader } from "./model/schema-loader.js";
import { withImports } from "./model/scope.js";
import { SchemaError, type Warning } from "./schema-error.js";
import { plural } from "./source/wording.js";

export type { ParseOptions };

/** A schema's path, or what `loadSchema` gave. */
export type SchemaSource = string | Schema;

export interface Looking {
  /** Whether what a layout lists as `assumed` is only a warning, as it is for the tools that only look. */
  readonly assuming?: boolean | undefined;
}

export interface LoadOptions {
  /** Whether a warning is an error. */
  readonly strict?: boolean | undefined;
}

/** Reads and checks a schema file and all that it imports. Throws a `SchemaError` that lists every fault. */
export function loadSchema(path: string, { assuming = false }: Looking = {}): Schema {
  return new SchemaLoader({ assuming }).fromDisk(path);
}

/** The same for text in hand. `label` stands for its path. */
export function parseSchema(text: string, label: string, options?: ParseOptions): Schema {
  return new SchemaLoader(options).fromText(text, label);
}

export function schemaFrom(source: SchemaSource, looking: Looking = {}): Schema {
  if (typeof source === "string") return loadSchema(source, looking);
  const files = withImports(source);
  const guessed = files.flatMap(({ layouts }) => layouts).find(({ assumed }) => assumed);
  if (looking.assuming || !guessed) return source;
  const message = `${source.path}: error: only tools that look can use ${guessed.name}, which assumes ${guessed.assumed!.join(", ")}`;
  throw new SchemaError(
    message,
    files.flatMap(({ warnings }) => warnings),
    filesOf([source]),
  );
}

/** Schemas that import the same file have its faults in common. */
const distinct = <T>(items: readonly T[]): T[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
];

export const filesOf = (schemas: readonly Schema[]): string[] =>
  distinct(schemas.flatMap(withImports).map(({ path }) => path));

/** Loads them all, so that one error has the faults of each. */
export function loadAll(
  sources: readonly SchemaSource[],
  { strict, assuming }: LoadOptions & Looking,
): { schemas: Schema[]; warnings: Warning[] } {
  const errors: SchemaError[] = [];
  const schemas = sources.flatMap((source) => {
    try {
      return schemaFrom(source, { assuming });
    } catch (error) {
      if (!(error instanceof SchemaError)) throw error;
      errors.push(error);
      return [];
    }
  });
  if (errors.length > 0) {
    throw new SchemaError(
      distinct(errors.map(({ message }) => message)).join("\n\n"),
      distinct(errors.flatMap(({ diagnostics }) => diagnostics)),
      distinct([...filesOf(schemas), ...errors.flatMap(({ files }) => files)]),
    );
  }
  const warnings = distinct(schemas.flatMap(withImports).flatMap((file) => file.warnings));
  if (!strict || warnings.length === 0) return { schemas, warnings };
  const verdict = `error: ${plural(warnings.length, "warning")}, which a strict check does not allow`;
  throw new SchemaError([...warnings.map(({ report }) => report), verdict].join("\n\n"), warnings, filesOf(schemas));
}
