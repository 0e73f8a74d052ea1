/** Stable across releases. docs/guarantees.md says what each one means. */
export type ErrorCode =
  | "CHECKSUM_MISMATCH"
  | "CLOSED"
  | "CORRUPT_RECORDING"
  | "CORRUPT_RING"
  | "EVICTED"
  | "FILE_EXISTS"
  | "INVALID_ARGUMENT"
  | "LAYOUT_MISMATCH"
  | "NO_SPACE"
  | "OUT_OF_BOUNDS"
  | "OUT_OF_RANGE"
  | "PERMISSION_DENIED"
  | "RECORDS_LOST"
  | "REENTRANT_CALL"
  | "RING_BUSY"
  | "RING_FULL"
  | "RING_NOT_FOUND"
  | "RING_RESET"
  | "SYSTEM_ERROR"
  | "TIMEOUT"
  | "TRANSPORT_FAILED"
  | "UNSUPPORTED"
  | "UPDATE_UNFINISHED"
  | "VIEW_EXPIRED";

/** What the runtime and the tools throw. Tell errors apart by `code`, since messages may change. */
export class LayoutError extends Error {
  override readonly name = "LayoutError";
  readonly code: ErrorCode;
  /** For bytes that cannot be decoded: where the bad record starts in the input. */
  declare readonly offset?: number;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Makes a `LayoutError` say where its record starts. Any other error is given back as it is. */
export function atOffset(error: unknown, offset: number): unknown {
  if (!(error instanceof LayoutError) || error.offset !== undefined || error.code === "VIEW_EXPIRED") return error;
  return Object.assign(new LayoutError(error.code, `${error.message} (in the record at offset ${offset})`), { offset });
}
