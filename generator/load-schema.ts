import { SchemaLoader } from "./model/schema-loader.js";
import type { Schema } from "./model/model.js";

export interface ParseOptions {
  /** Whether the text may import files, relative to its label. Turn it off for text from outside. Default: `true`. */
  readonly allowImports?: boolean;
}

/** Reads and checks a schema file and all that it imports. Throws a `SchemaError` that lists every fault. */
export function loadSchema(path: string): Schema {
  return new SchemaLoader(true).fromDisk(path);
}

/** The same for text in hand. `label` stands for its path. */
export function parseSchema(text: string, label: string, { allowImports = true }: ParseOptions = {}): Schema {
  return new SchemaLoader(allowImports).fromText(text, label);
}
