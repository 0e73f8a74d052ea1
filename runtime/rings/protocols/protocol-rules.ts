import type { ByteFraming, FrameField, FramingSpec } from "../layout.js";

export interface ProtocolRules {
  /** The word of each frame that is read atomically, and so must be aligned. */
  readonly atomicWord?: { readonly name: string; readonly size: number };
  /** A field of the record header that the protocol writes, beyond those of the framing. */
  readonly field?: FrameField;
  /** What it keeps after the slots, in bytes for each slot. */
  readonly markSize?: number;
  /** How far the producer writes beyond its cursor. Default: what the layout's cursors and `in_flight` imply. */
  margin?(framing: FramingSpec): number;
  /** What the capacity should be and is not, as in "at least 2". */
  unmetByCapacity?(capacity: number): string | undefined;
  largestFrame?(framing: ByteFraming, capacity: number): [most: number, reason: string];
}
