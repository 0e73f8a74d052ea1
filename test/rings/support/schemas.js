import { readFileSync } from "node:fs";
import { generate } from "../../support/generate.js";

/** The exports generated from a schema in this folder. */
export const generateLocal = (file) => generate(readFileSync(new URL(file, import.meta.url), "utf8"));
