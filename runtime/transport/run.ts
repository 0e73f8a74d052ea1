export const MAX_RUN_RECORDS = 1024;
/** An iterator reads one pair past the last record. */
export const BOUNDS_LENGTH = 2 * MAX_RUN_RECORDS + 2;

/** In place of a record's end: its payload failed the checksum. */
export const BAD_CHECKSUM = -1;
/** In place of a record's end: its length or offset is impossible, but the next record can still be found. */
export const BAD_BOUNDS = -2;

/** Records that lie in one buffer. A source fills it, and a generated loop lends them one by one. */
export class Run {
  data: DataView = new DataView(new ArrayBuffer(0));
  /** What `bounds` count from. Runs of like records then have the same bounds, which need not be stored again. */
  origin = 0;
  /** Record i's payload is from `bounds[2 * i]` to `bounds[2 * i + 1]`. Its record header ends where it starts. */
  bounds: Int32Array | Float64Array = new Int32Array(BOUNDS_LENGTH);
  count = 0;
  /** No payload is shorter than this, so that a run of whole records needs no second look. Negative after a bad one. */
  shortest = 0;
  /** The record to lend next. The loop advances it before it calls the handler. */
  next = 0;
  /** The loop ends here. It is read again for each record, because a handler may close the reader. */
  stop = 0;
}
