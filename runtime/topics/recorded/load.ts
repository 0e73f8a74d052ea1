import type * as readers from "./readers.js";

/** Only a program that reads a recording loads the code for it. For a browser, package.json swaps this for no-files.ts. */
export const loadReaders = (): Promise<typeof readers> => import("./readers.js");
