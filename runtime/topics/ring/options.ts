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
import { WHERE_KEYS } from "../../storage/location.js";
import {
  checkChoice,
  checkDuration,
  checkInteger,
  type OpenOptions,
  type ReaderOptions,
  READER_KEYS,
  refuseArgument,
  warnOfUnknownOptions,
  WRITER_KEYS,
  type WriterOptions,
} from "../options.js";

export interface RingOptions extends Where, AttachOptions, WatchdogOptions, OpenOptions {
  /** Default: `"backoff"`. */
  readonly idle?: Idle | undefined;
}

export interface RingReaderOptions extends RingOptions, ReaderOptions, ReaderAttachOptions, CreationOptions {
  /** Create the ring if it is missing, so that a reader may start first. */
  readonly create?: boolean | undefined;
  /** Default: `"earliest"` on a backpressure ring, and `"latest"` on an overwriting one. */
  readonly from?: From | undefined;
  /** Read without consuming, and without writing a byte. */
  readonly observe?: boolean | undefined;
  /** Observe even a ring that cannot show whether a record was overwritten. */
  readonly bestEffort?: boolean | undefined;
}

export interface RingWriterOptions extends RingOptions, WriterOptions, WriterAttachOptions {}

const SIZE_KEYS = ["bufferSize", "slotCount", "slotSize"] as const;
export const RING_OPTIONS: readonly string[] = [
  ...WHERE_KEYS,
  ...SIZE_KEYS,
  ...["prefault", "hugePages", "peerTimeout", "onPeerLost", "timeout", "signal", "idle"],
];
export const READER_OPTIONS: readonly string[] = [
  ...new Set([...RING_OPTIONS, ...READER_KEYS, "from", "observe", "bestEffort", "consumer", "create", "mode"]),
];
export const WRITER_OPTIONS: readonly string[] = [...new Set([...RING_OPTIONS, ...WRITER_KEYS, "mode", "replace"])];

export function checkSizes(topic: string, sizes: Sizes): void {
  for (const key of SIZE_KEYS) checkInteger(topic, key, sizes[key], 1);
}

export function checkRingOptions(
  topic: string,
  options: RingReaderOptions & RingWriterOptions,
  known: readonly string[],
): void {
  warnOfUnknownOptions(topic, options, known);
  checkSizes(topic, options);
  for (const key of ["timeout", "blockTimeout", "peerTimeout"] as const) checkDuration(topic, key, options[key]);
  checkChoice(topic, "idle", options.idle, ["spin", "backoff"]);
  checkChoice(topic, "from", options.from, ["earliest", "latest"]);
  checkInteger(topic, "mode", options.mode, 0);
  if (options.mode! > 0o777) refuseArgument(topic, "mode", "at most 0o777", `0o${options.mode!.toString(8)}`);
  const types = {
    consumer: "string",
    create: "boolean",
    replace: "boolean",
    observe: "boolean",
    bestEffort: "boolean",
    prefault: "boolean",
    hugePages: "boolean",
    onLoss: "function",
    onPeerLost: "function",
  };
  for (const [key, type] of Object.entries(types)) {
    const value = options[key as keyof typeof types];
    if (value !== undefined && typeof value !== type) refuseArgument(topic, key, `a ${type}`, value);
  }
}
