import { checkOptions } from "../common/failure.js";
import { loadAll, type LoadOptions, type SchemaSource } from "../load-schema.js";
import type { Warning } from "../schema-error.js";
import type { Change } from "./change.js";
import { compareSchemas } from "./compare-schemas.js";

/** What `diff` gives. */
export interface Differences {
  readonly changes: readonly Change[];
  /** Whether any of them breaks the wire format. */
  readonly breaking: boolean;
  readonly warnings: readonly Warning[];
}

/** Lists what changed from one schema to the next. */
export function diff(before: SchemaSource, after: SchemaSource, options: LoadOptions = {}): Differences {
  checkOptions("diff", options, ["strict"]);
  const { schemas, warnings } = loadAll([before, after], { ...options, assuming: true });
  const changes = compareSchemas(schemas[0]!, schemas[1]!);
  return { changes, breaking: changes.some(({ breaking }) => breaking), warnings };
}
