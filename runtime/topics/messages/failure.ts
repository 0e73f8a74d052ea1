import { LayoutError, type ErrorCode } from "../../records/layout-error.js";

/** An error that says what went wrong for a topic, followed by the words of whatever caused it. */
export function failure(
  topic: string,
  what: string,
  cause: unknown,
  code: ErrorCode = "TRANSPORT_FAILED",
): LayoutError {
  if (cause instanceof LayoutError) return cause;
  const why = cause instanceof Error ? cause.message : String(cause ?? "the connection was closed");
  return new LayoutError(code, `${topic}: ${what}: ${why}`, { cause });
}
