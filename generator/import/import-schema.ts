// Importing as a library. Nothing here prints or exits.
import { SchemaLoader } from "../model/schema-loader.js";
import { plural } from "../source/wording.js";
import { withAdded } from "./add.js";
import { ImportError } from "./import-error.js";
import { type Imported, importFile, parseImported } from "./importer.js";
import { checkOptions, type ImportOptions } from "./options.js";
import { existingText, refuseToReplace, sealed, unsealed, writeOutput } from "./output.js";

export { type Checked, checkSchema } from "./check.js";
export { ImportError, type ImportErrorCode } from "./import-error.js";
export type { Imported } from "./importer.js";
export type { CheckOptions, ImportOptions, ImportProgress } from "./options.js";

function add(imported: Imported, output: string, text: string): Imported {
  const present = new SchemaLoader({ assuming: true }).fromText(text, output);
  const [heading] = imported.yaml.split("\n", 1) as [string];
  const yaml = withAdded(present, unsealed(text), imported.schema, heading);
  return { ...imported, yaml, schema: parseImported(yaml, output) };
}

/**
 * Makes a schema of a C, C++ or Rust source, an ELF file with DWARF, or an SBE schema. It throws an `ImportError`, or
 * for a fault at some place in an XML file or in the schema that it adds to, a `SchemaError`.
 */
export async function importSchema(file: string, options: ImportOptions = {}): Promise<Imported> {
  checkOptions(options);
  const { output } = options;
  const present = output === undefined ? undefined : existingText(output);
  if (present !== undefined && !options.add) refuseToReplace(output!, present);
  const imported = await importFile(file, options);
  const { yaml, warnings } = imported;
  if (options.strict && warnings.length > 0) {
    const details = warnings.map((warning) => `warning: ${warning}`).join("\n");
    throw new ImportError(`${plural(warnings.length, "warning")}, which --strict does not allow`, "STRICT", details);
  }
  if (output === undefined) return imported;
  if (present !== undefined && options.add) {
    const whole = add(imported, output, present);
    writeOutput(output, whole.yaml);
    return whole;
  }
  if (present !== undefined) refuseToReplace(output, present, yaml);
  writeOutput(output, sealed(yaml));
  return imported;
}
