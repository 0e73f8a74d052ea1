// Stands in for load.ts in a browser.
import { LayoutError } from "../../records/layout-error.js";
import type * as load from "./load.js";

export const loadReaders: typeof load.loadReaders = () =>
  Promise.reject(new LayoutError("UNSUPPORTED", "recording and history need Node: a browser has no files for them"));
