import { locateWritable, type WritableBytes } from "./locate.js";
import { borrowDraft, copy, returnDraft } from "./memory.js";

/** The functions that records and unions both have for turning a value into bytes. */
export interface Encoding<Input> {
  /** How many bytes `encode` gives for this value. */
  sizeOf(value: Input): number;
  /** New bytes, with padding zeroed. */
  encode(value: Input): Uint8Array;
  /** Gives the number of bytes written. A value that is refused leaves `bytes` as they were. */
  encodeInto(value: Input, bytes: WritableBytes, offset?: number): number;
}

export function encoding<Input>(
  name: string,
  sizeOf: (value: Input) => number,
  write: (data: DataView, at: number, value: Input, end: number) => void,
): Encoding<Input> {
  return {
    sizeOf,
    encode(value) {
      const size = sizeOf(value);
      const draft = borrowDraft(size);
      write(draft.data, 0, value, size);
      if (draft.bytes.length === size) return draft.bytes;
      const bytes = draft.bytes.slice(0, size);
      returnDraft(draft);
      return bytes;
    },
    encodeInto(value, bytes, offset = 0) {
      const size = sizeOf(value);
      const { lease, at } = locateWritable(name, bytes, offset, size);
      const draft = borrowDraft(size);
      write(draft.data, 0, value, size);
      copy(draft.data, 0, lease.data, at, size);
      returnDraft(draft);
      return size;
    },
  };
}
