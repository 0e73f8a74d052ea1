import { createRequire } from "node:module";
import type * as Arrow from "apache-arrow";

let library: typeof Arrow | undefined;

/** Apache's library, which takes a tenth of a second to load. `toArrow` cannot wait for an import: its batch would expire. */
export const arrow = (): typeof Arrow => (library ??= createRequire(import.meta.url)("apache-arrow") as typeof Arrow);
