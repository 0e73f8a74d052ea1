import { loadSchema } from "../../generator/load-schema.js";
import type { Schema } from "../../generator/model/model.js";
import { withImports } from "../../generator/model/scope.js";
import { SchemaError } from "../../generator/schema-error.js";

/** Loads every schema, so that one run reports the errors of all. `onRead` hears of each file, imports included. */
export function loadAll(paths: readonly string[], onRead?: (path: string) => void): Schema[] {
  const schemas: Schema[] = [];
  const errors: SchemaError[] = [];
  for (const path of paths) {
    try {
      const schema = loadSchema(path);
      schemas.push(schema);
      for (const file of withImports(schema)) onRead?.(file.path);
    } catch (error) {
      if (!(error instanceof SchemaError)) throw error;
      errors.push(error);
      for (const file of error.files) onRead?.(file);
    }
  }
  if (errors.length > 0) throw new AggregateError(errors);
  return schemas;
}
