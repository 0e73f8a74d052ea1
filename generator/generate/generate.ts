import { LayoutError } from "../../runtime/records/layout-error.js";
import { checkOptions } from "../common/failure.js";
import { filesOf, loadAll, type LoadOptions, type SchemaSource } from "../load-schema.js";
import type { Warning } from "../schema-error.js";
import { emitAll, type EmitOptions } from "./emit-all.js";
import { findSchemas } from "./find-schemas.js";
import { type Language, languages } from "./languages.js";
import { compareFiles, type GeneratedFile, orphansIn, writeFiles } from "./output-folder.js";

/** Schemas, or folders to search for them. */
export type Inputs = SchemaSource | readonly SchemaSource[];

/** What `generate` takes. */
export interface GenerateOptions extends LoadOptions {
  /** The folder for the code. Default: `"generated"`. */
  readonly out?: string | undefined;
  /** Default: `["ts"]`. */
  readonly lang?: readonly Language[] | undefined;
  /** How generated TypeScript files import each other. Default: `"js"`. */
  readonly importExtension?: EmitOptions["importExtension"] | undefined;
  /** Also write a `mod.rs`, whose modules share their support. */
  readonly rustShared?: boolean | undefined;
  /** Write nothing, and only compare. */
  readonly check?: boolean | undefined;
}

/** What `generate` gives. */
export interface Generated {
  readonly files: readonly GeneratedFile[];
  /** The paths of generated files in the folder whose schema is gone. They are never deleted. */
  readonly orphans: readonly string[];
  /** Whether the folder had all the files as they are now, and no orphan. */
  readonly upToDate: boolean;
  readonly warnings: readonly Warning[];
}

/** Generates code, and writes the files that differ. If anything is wrong, it writes none. */
export function generate(inputs: Inputs, options: GenerateOptions = {}): Promise<Generated> {
  return generateNoting(inputs, options, () => undefined);
}

/** `onRead` hears of each schema file, imports included. */
export async function generateNoting(
  inputs: Inputs,
  options: GenerateOptions,
  onRead: (path: string) => void,
): Promise<Generated> {
  checkOptions("generate", options, ["out", "lang", "importExtension", "rustShared", "check", "strict"]);
  const { out = "generated", lang = ["ts"], importExtension = "js", rustShared = false } = options;
  for (const language of [lang].flat()) checkChoice("lang", language, languages);
  checkChoice("importExtension", importExtension, ["js", "ts", "none"]);

  const { schemas, warnings } = loadAll(findSchemas([inputs].flat()), options);
  filesOf(schemas).forEach(onRead);
  const files = compareFiles(out, await emitAll(schemas, { lang: [lang].flat(), importExtension, rustShared }));
  const stale = files.filter(({ found }) => found !== "current");
  const orphans = orphansIn(out, files, schemas);
  if (stale.length > 0 && !options.check) writeFiles(out, stale);
  return { files, orphans, upToDate: stale.length + orphans.length === 0, warnings };
}

function checkChoice(option: string, value: string, choices: readonly string[]): void {
  if (choices.includes(value)) return;
  const message = `generate: expected ${option} to be one of ${choices.join(", ")}, found ${JSON.stringify(value)}`;
  throw new LayoutError("INVALID_ARGUMENT", message);
}
