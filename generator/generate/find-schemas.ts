import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { LayoutError } from "../../runtime/records/layout-error.js";
import { attempt } from "../common/failure.js";
import type { SchemaSource } from "../load-schema.js";

const neverSchemas = /^(\..*|node_modules|package(-lock)?\.json|[jt]sconfig.*\.json|pnpm-.*\.yaml)$/;

export const isSchemaFile = (path: string): boolean => /\.(ya?ml|json)$/i.test(path);
const isFolder = (path: string): boolean =>
  attempt(`read ${path}`, () => statSync(path, { throwIfNoEntry: false }))?.isDirectory() === true;

/** The schemas that the inputs name, with folders searched to any depth. */
export function findSchemas(inputs: readonly SchemaSource[]): SchemaSource[] {
  return inputs.flatMap((input): SchemaSource[] => {
    // The loader explains a missing file, and knows names such as layoutgen:agrona.
    if (typeof input !== "string" || !isFolder(input)) return [input];
    const found = schemasIn(input);
    if (found.length === 0)
      throw new LayoutError("INVALID_ARGUMENT", `there is no .yaml, .yml or .json schema in ${input}`);
    return found.sort();
  });
}

function schemasIn(folder: string): string[] {
  return attempt(`read ${folder}`, () => readdirSync(folder, { withFileTypes: true }))
    .filter(({ name }) => !neverSchemas.test(name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return schemasIn(path);
      return isSchemaFile(entry.name) ? [path] : [];
    });
}
