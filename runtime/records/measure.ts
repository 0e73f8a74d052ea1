import type { RecordShape } from "./codec.js";
import { refuseBounds } from "./refusals.js";

/** The size of the record at `at`. Throws unless it is whole before `end` and holds its constants. */
export function measure(record: RecordShape, data: DataView, at: number, end: number): number {
  if (end - at < record.size) refuseBounds(record.name, record.size, end - at);
  record.checkConstants?.(data, at);
  return record.variable === undefined ? record.size : record.variable.end(data, at, end) - at;
}

export function fits(record: RecordShape, data: DataView, at: number, end: number): boolean {
  try {
    measure(record, data, at, end);
    return true;
  } catch {
    return false;
  }
}
