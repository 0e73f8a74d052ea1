import { LayoutError } from "../../runtime/records/layout-error.js";
import type { Schema } from "../model/model.js";
import type { OutputFile } from "../output-file.js";
import type { Language } from "./languages.js";

export interface EmitOptions {
  readonly lang: readonly Language[];
  readonly importExtension: "js" | "ts" | "none";
  /** Whether the Rust modules are children of a `mod.rs`, and share its support modules. */
  readonly rustShared?: boolean;
}

/** Every output file, once. Schemas may share one, such as that of a common import, only if they agree on its text. */
export async function emitAll(schemas: readonly Schema[], options: EmitOptions): Promise<OutputFile[]> {
  const outputs = new Map<string, { file: OutputFile; schema: Schema }>();
  for (const language of options.lang) {
    for (const schema of schemas) {
      for (const file of await emit(schema, language, options)) {
        const earlier = outputs.get(file.name);
        if (!earlier) outputs.set(file.name, { file, schema });
        else if (earlier.file.text !== file.text) {
          throw new LayoutError(
            "INVALID_ARGUMENT",
            `${earlier.schema.path} and ${schema.path} would each write a different ${file.name}; ` +
              "rename one of the schemas behind it, or generate them into separate folders",
          );
        }
      }
    }
  }
  const files = [...outputs.values()].map(({ file }) => file);
  if (!options.rustShared || !options.lang.includes("rust")) return files;
  const clash = outputs.get("mod.rs");
  if (clash)
    throw new LayoutError(
      "INVALID_ARGUMENT",
      `${clash.schema.path} and the parent of the Rust modules would each write mod.rs; rename the schema`,
    );
  return [...files, (await import("../emit/rust/module.js")).emitRustParent(schemas)];
}

// Emitters load on demand: the TypeScript one takes a second, which a broken schema should not wait for.
async function emit(schema: Schema, language: Language, options: EmitOptions): Promise<OutputFile[]> {
  const { importExtension, rustShared = false } = options;
  switch (language) {
    case "ts":
      return (await import("../emit/ts/module.js")).emitTypeScript(schema, { importExtension });
    case "c":
      return (await import("../emit/c/module.js")).emitC(schema);
    case "rust":
      return (await import("../emit/rust/module.js")).emitRust(schema, { shared: rustShared });
  }
}
