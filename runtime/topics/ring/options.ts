import {
  aBoolean,
  aDuration,
  aFunction,
  aMode,
  anInteger,
  aString,
  oneOf,
  OPEN_OPTIONS,
  type OpenOptions,
  type Rules,
} from "../../calls/options.js";
import type { WakeOptions } from "../../memory/bells/wake.js";
import type { Idle } from "../../rings/idle.js";
import type { WatchdogOptions } from "../../rings/lifecycle.js";
import type {
  AttachOptions,
  CreationOptions,
  ReaderAttachOptions,
  WriterAttachOptions,
} from "../../rings/open/attach.js";
import type { Sizes } from "../../rings/open/geometry.js";
import type { Where } from "../../rings/open/location.js";
import type { From } from "../../rings/protocols/subscriber.js";
import { WHERE_OPTIONS } from "../../storage/location.js";
import { READER_OPTIONS, type ReaderOptions, WRITER_OPTIONS, type WriterOptions } from "../options.js";
import { aPoint, type Point } from "../recorded/options.js";

/** What every call that opens a ring takes. */
export interface RingOptions extends Where, AttachOptions, WatchdogOptions, WakeOptions, OpenOptions {
  /** Default: `"backoff"`. */
  readonly idle?: Idle | undefined;
}

/** What `openReader` takes for a ring. */
export interface RingReaderOptions extends RingOptions, ReaderOptions, ReaderAttachOptions, CreationOptions {
  /** Create the ring if it is missing, so that a reader may start first. */
  readonly create?: boolean | undefined;
  /**
   * Default: `"earliest"` on a backpressure ring, and `"latest"` on an overwriting one. With `history` or `recording` it
   * is `"earliest"` of those, and may be a time or a position.
   */
  readonly from?: From | Point | undefined;
  /** The ring's journal, which is read first, and whenever the ring has lost what comes next. */
  readonly history?: string | undefined;
  /** A recording or a journal to read in place of the ring. It takes no option but `from`, `to` and `onLoss`. */
  readonly recording?: string | undefined;
  /** With `recording`: the first record not to read. */
  readonly to?: Point | undefined;
  /** Read without consuming, and without writing a byte. */
  readonly observe?: boolean | undefined;
  /** Observe even a ring that cannot show whether a record was overwritten. */
  readonly bestEffort?: boolean | undefined;
}

/** What `openWriter` takes for a ring. */
export interface RingWriterOptions extends RingOptions, WriterOptions, WriterAttachOptions {}

const SIZE_OPTIONS: Rules<Sizes> = { bufferSize: anInteger(1), slotCount: anInteger(1), slotSize: anInteger(1) };

export const RING_OPTIONS: Rules<RingOptions> = {
  ...WHERE_OPTIONS,
  ...SIZE_OPTIONS,
  ...OPEN_OPTIONS,
  prefault: aBoolean,
  hugePages: aBoolean,
  peerTimeout: aDuration,
  onPeerLost: aFunction,
  eventfd: anInteger(0),
  idle: oneOf("spin", "backoff"),
};

export const RING_READER_OPTIONS: Rules<RingReaderOptions> = {
  ...RING_OPTIONS,
  ...READER_OPTIONS,
  from: (value) =>
    aPoint()(value)
      ? oneOf("earliest", "latest")(value)
      : '"earliest" or "latest", unless there is history or a recording',
  history: aString,
  recording: aString,
  to: () => "left out, unless there is a recording",
  observe: aBoolean,
  bestEffort: aBoolean,
  consumer: aString,
  create: aBoolean,
  mode: aMode,
};

export const HISTORY_OPTIONS: Rules<RingReaderOptions> = { ...RING_READER_OPTIONS, from: aPoint("earliest", "latest") };

export const RING_WRITER_OPTIONS: Rules<RingWriterOptions> = {
  ...RING_OPTIONS,
  ...WRITER_OPTIONS,
  mode: aMode,
  replace: aBoolean,
};

/** For a call that needs only a ring's place or sizes, which may be given the options that opened it. */
export const ANY_RING_OPTIONS: Rules = { ...RING_READER_OPTIONS, ...RING_WRITER_OPTIONS };
