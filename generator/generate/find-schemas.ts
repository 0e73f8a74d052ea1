import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt, Failure } from "../../cli/support/failure.js";

const neverSchemas = /^(\..*|node_modules|package(-lock)?\.json|[jt]sconfig.*\.json|pnpm-.*\.yaml)$/;

export const isSchemaFile = (path: string): boolean => /\.(ya?ml|json)$/i.test(path);
export const isFolder = (path: string): boolean =>
  attempt(`read ${path}`, () => statSync(path, { throwIfNoEntry: false }))?.isDirectory() === true;

/** The schema files that the arguments name, with folders searched to any depth. */
export function findSchemas(inputs: readonly string[]): string[] {
  return inputs.flatMap((input) => {
    // The loader explains a missing file, and knows names such as layoutgen:agrona.
    if (!isFolder(input)) return [input];
    const found = schemasIn(input);
    if (found.length === 0) throw new Failure(`there is no .yaml, .yml or .json schema in ${input}`);
    return found.sort();
  });
}

export function schemasIn(folder: string): string[] {
  return attempt(`read ${folder}`, () => readdirSync(folder, { withFileTypes: true }))
    .filter(({ name }) => !neverSchemas.test(name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return schemasIn(path);
      return isSchemaFile(entry.name) ? [path] : [];
    });
}
