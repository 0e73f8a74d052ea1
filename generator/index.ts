// The entry point `layoutgen`. Nothing here prints or exits.
export { type ErrorCode, LayoutError } from "../runtime/records/layout-error.js";
export type { Change } from "./diff/change.js";
export { diff, type Differences } from "./diff/diff.js";
export { explain, type Explained, type ExplainOptions } from "./explain/explain.js";
export type { Explanation } from "./explain/explanation.js";
export type { Language } from "./generate/languages.js";
export { generate, type Generated, type GenerateOptions } from "./generate/generate.js";
export type { GeneratedFile } from "./generate/output-folder.js";
export { watch, type WatchOptions } from "./generate/watch.js";
export {
  type Checked,
  checkSchema,
  type CheckOptions,
  type Imported,
  ImportError,
  type ImportErrorCode,
  type ImportOptions,
  type ImportProgress,
  importSchema,
} from "./import/import-schema.js";
export { loadSchema, type SchemaSource } from "./load-schema.js";
export type { Schema } from "./model/model.js";
export { type Diagnostic, SchemaError, type Warning } from "./schema-error.js";
