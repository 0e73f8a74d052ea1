// The entry point `layoutgen/internal/common`: the words that the command line shares with the library. It loads
// quickly, and promises nothing from release to release.
export { languages } from "../generate/languages.js";
export { nearest } from "../source/suggest.js";
export { attempt, causeOf, OptionError } from "./failure.js";
export { printable, printableLines } from "./printable.js";
export { table } from "./table.js";
export { version } from "../package-file.js";
export { count, size } from "./wording.js";
