import { getSystemErrorMap } from "node:util";
import { LayoutError } from "../records/layout-error.js";

/** The errno of an error from `node:fs`. Anything else is thrown again. */
export function errnoOf(error: unknown): number {
  if (error instanceof Error && "errno" in error && typeof error.errno === "number") return -error.errno;
  throw error;
}

/** `action` completes "cannot …". */
export function systemError(errno: number, action: string): LayoutError {
  const [name, text] = getSystemErrorMap().get(-errno) ?? [`errno ${errno}`, "unknown error"];
  const denied = name === "EACCES" || name === "EPERM" || name === "EROFS";
  return new LayoutError(denied ? "PERMISSION_DENIED" : "SYSTEM_ERROR", `cannot ${action}: ${text} (${name})`);
}
