import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The path of a file that ships in the package, such as `schemas/agrona.yaml`. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const { version } = JSON.parse(readFileSync(packageFile("package.json"), "utf8")) as { version: string };
