// A ring's bytes and protocol as plain data. Users commit generated code that spells these shapes out, so they may
// gain optional members and change in no other way.
import type { WakeSpec } from "../memory/bells/wake.js";

/** An offset from the start of the ring, from its trailer, or from the start of a segment. */
export interface Place {
  /** `"trailer"` or a segment's name. With segments it is always given. */
  readonly base?: string;
  readonly at: number;
}

export interface IntegerSpec {
  /** In bytes, up to 16. */
  readonly size: number;
  readonly signed?: boolean;
  readonly bigEndian?: boolean;
}

/** An integer in the ring's header. */
export interface HeaderField extends Place, IntegerSpec {
  readonly name: string;
}

/** A header field with `expect`. A text constant is given as the unsigned integer that its padded bytes spell. */
export interface HeaderConstant extends HeaderField {
  readonly value: bigint;
  /** The constant as written, if it is text. Its size is then unbounded. */
  readonly text?: string;
}

/** An integer in a record header, at an offset from the start of the frame. */
export interface FrameField extends IntegerSpec {
  readonly name: string;
  readonly at: number;
  /** The lowest and highest bit, when the value is a bit range of the integer. */
  readonly bits?: readonly [low: number, high: number];
}

export interface CursorSpec extends Place {
  readonly size: 2 | 4 | 8;
  readonly bigEndian?: boolean;
  /** It is an index below the capacity, or below twice the capacity. Absent if the schema does not say. */
  readonly wraps?: boolean | "twice";
  /** It counts blocks of so many bytes, a power of two. */
  readonly blockSize?: number;
}

export type CursorRole = "published" | "consumed" | "claimed" | "taken" | "newest" | "consumedCache" | "publishedCache";

/** A header field from which a size follows, as `scale * field + addend`. */
export interface HeldSize extends HeaderField {
  /** Default: 1. */
  readonly scale?: number;
  readonly addend?: number;
  /** Other fields that must give the same size. */
  readonly also?: readonly HeldSize[];
}

/** A size that the layout fixes, that its header holds, or that it leaves to the topic or the open call. */
export type Extent = number | HeldSize | "rest";

/** A value of a record header's field. */
export interface Marker {
  readonly field: FrameField;
  /** As the field reads: negative only if the field is signed. */
  readonly value: bigint;
}

export interface FilledField extends FrameField {
  readonly fill: "sequence" | "monotonic_ns" | "realtime_ns";
}

interface CommonFraming {
  /** Bytes of the record header or length prefix; 0 if there is neither. */
  readonly headerSize: number;
  readonly fills?: readonly FilledField[];
  /** Holds the CRC32 of the payload. */
  readonly checksum?: FrameField;
  /** Frames with any of these are passed over, and are no loss. */
  readonly skip?: readonly Marker[];
}

export interface SlotFraming extends CommonFraming {
  readonly kind: "slots";
  readonly firstSlot?: number;
  /** How many payload bytes the slot holds. */
  readonly length?: FrameField;
  /** It is 1 in the slots between `consumed` and `published`, and 0 in the others. */
  readonly flag?: FrameField;
}

/** Slots under cursors that count bytes. They lie back to back in `bufferSize` bytes, and are split at the end. */
export interface SplitSlotFraming extends CommonFraming {
  readonly kind: "split_slots";
  readonly length?: FrameField;
}

/** Its field is the `pad_field`, or the length for a `pad_sentinel`. */
export interface PadMarker extends Marker {
  readonly extent: "end" | "length";
}

export interface ByteFraming extends CommonFraming {
  readonly kind: "byte_records";
  readonly length: FrameField;
  readonly lengthIncludesHeader?: boolean;
  readonly align: number;
  /** Absent with `wrap: split`, unless the layout marks padding all the same. */
  readonly pad?: PadMarker;
  readonly wrap: "pad" | "split";
  /** Marks a frame that is published and not yet whole. */
  readonly busy?: Marker;
}

export interface IndexedFraming extends CommonFraming {
  readonly kind: "indexed";
  readonly offset: FrameField;
  readonly length: FrameField;
  readonly payloadAt: Place;
}

export type FramingSpec = SlotFraming | SplitSlotFraming | ByteFraming | IndexedFraming;

/** Records are committed by moving `published`. */
export interface CursorProtocolSpec {
  readonly kind: "cursor";
}

/** Frames are claimed by moving `claimed`, and committed by storing their length. */
export interface LengthProtocolSpec {
  readonly kind: "length";
  readonly clear: "consumer" | "producer";
  readonly producers: "one" | "many";
}

/** Each slot says itself whether it is whole. Record n's stamps are `scale * (n or its lap) + addend`. */
export interface StampProtocolSpec {
  readonly kind: "stamp";
  readonly field: FrameField;
  readonly counts: "records" | "laps";
  readonly scale: number;
  /** The addend once the record is whole. */
  readonly ready: number;
  /** The addend before that: `free` on a lossless ring, and `busy` on an overwriting one. */
  readonly unready: number | { readonly constant: bigint };
  /** The producer stores no `busy`, so only `claimed` shows it at work. `unready` is then a slot's first stamp. */
  readonly unmarked?: boolean;
  readonly producers: "one" | "many";
}

/** How records are committed. A runtime refuses a kind that it does not know. */
export type ProtocolSpec = CursorProtocolSpec | LengthProtocolSpec | StampProtocolSpec;

export interface PeerFields {
  readonly status?: HeaderField;
  readonly heartbeat?: HeaderField;
}

export interface LifecycleSpec {
  readonly producer?: PeerFields;
  readonly consumer?: PeerFields;
  readonly shutdown?: HeaderField;
}

export interface SegmentSpec {
  readonly name: string;
  readonly file: string;
  readonly size?: number;
}

/** What layoutgen's own format adds to the schema language. */
export interface OwnFormatSpec {
  readonly waiterAt: number;
  readonly schemaAt: number;
  readonly schemaLength: HeaderField;
  readonly consumers?: readonly string[];
  readonly producers?: "many";
}

/** What the ring's owner requires, beyond what its bytes and protocol do. */
export interface OwnerRules {
  /** Of the capacity. */
  readonly powerOfTwo?: boolean;
  readonly maxAlign?: number;
  /** A payload takes at most the buffer's size divided by this. */
  readonly payloadDivisor?: number;
  /** The least values of the record header's fields. */
  readonly least?: readonly Marker[];
  /** How many of the cursors' units the producer leaves empty. */
  readonly spare?: number;
  readonly readOnly?: boolean;
  /** Only the owner can give the ring its first state. */
  readonly ownerCreates?: boolean;
  /** The format defines a size that is `"rest"` as all that its memory leaves. */
  readonly sizedByLength?: boolean;
}

export interface RingLayout {
  readonly name: string;
  readonly segments?: readonly SegmentSpec[];
  /** Where the last header field ends, for each base that has one. */
  readonly headerEnds?: readonly Place[];
  readonly constants?: readonly HeaderConstant[];
  /** If a header field holds it, it is an offset into that field's segment. */
  readonly dataAt: Place | HeldSize;
  /** For every framing but `slots`. */
  readonly bufferSize?: Extent;
  /** For every framing but `byte_records`. Absent: the record header and the largest payload, or the entry alone. */
  readonly slotSize?: Extent;
  /** For `slots` and `indexed`. */
  readonly slotCount?: Extent;
  /** The most records that it may hold, if that is fewer than have room. */
  readonly maxRecords?: number | HeldSize;
  readonly trailerSize?: number;
  readonly cursors: { readonly [Role in CursorRole]?: CursorSpec };
  readonly framing: FramingSpec;
  readonly protocol: ProtocolSpec;
  readonly overflow: "backpressure" | "lap_detect";
  /** Only if the schema gives it. */
  readonly inFlight?: number;
  readonly lifecycle?: LifecycleSpec;
  /** How the owner wakes those who wait for records, and for room. */
  readonly wake?: { readonly records?: WakeSpec; readonly room?: WakeSpec };
  readonly rules?: OwnerRules;
  readonly ownFormat?: OwnFormatSpec;
}
