// When a journal begins a new file, and when it deletes an old one.
import { OptionError } from "../../generator/common/failure.js";

export interface JournalOptions {
  /** Begin a new file at this size, such as `"1GiB"`, or at each multiple of this time, such as `"1h"`. */
  readonly roll?: string | undefined;
  /** Delete the oldest files beyond this size in all, or this age. */
  readonly keep?: string | undefined;
}

/** One of the two is infinite. */
export interface Limit {
  readonly bytes: number;
  readonly ms: number;
}

export interface Policy {
  readonly roll: Limit;
  readonly keep: Limit;
}

/** In lower case. A bare `m` is minutes, so sizes need their `B`. */
const BYTES = { b: 1, kb: 1e3, mb: 1e6, gb: 1e9, tb: 1e12, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30, tib: 2 ** 40 };
const MS = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const DEFAULT_FILE_BYTES = 2 ** 30;
/** Only whole files are deleted, so by default what is kept is at least this many. */
const FILES_KEPT = 8;

function limitOf(key: keyof JournalOptions, text: unknown): Limit {
  const [, amount, word = ""] = /^(\d+(?:\.\d+)?) ?([a-z]+)$/i.exec(String(text)) ?? [];
  // `100M` could be minutes, months or megabytes.
  const unit = word === "M" ? "" : word.toLowerCase();
  const by = (units: Record<string, number>): number =>
    Object.hasOwn(units, unit) ? Math.floor(Number(amount) * units[unit]!) : Infinity;
  const limit = { bytes: by(BYTES), ms: by(MS) };
  const least = Math.min(limit.bytes, limit.ms);
  if (least > 0 && least < Infinity) return limit;
  throw new OptionError(
    (option) =>
      `expected ${option(key)} to be a size such as 512MiB or 1GiB, or a time such as 30m, 1h or 7d, found ${JSON.stringify(String(text))}`,
  );
}

export function policyOf(options: JournalOptions): Policy {
  const keep = options.keep === undefined ? { bytes: Infinity, ms: Infinity } : limitOf("keep", options.keep);
  if (options.roll === undefined) {
    return { keep, roll: { bytes: Math.min(DEFAULT_FILE_BYTES, keep.bytes / FILES_KEPT), ms: keep.ms / FILES_KEPT } };
  }
  const roll = limitOf("roll", options.roll);
  if (roll.bytes < Infinity && roll.bytes > keep.bytes) {
    throw new OptionError(
      (option) => `${option("keep")} ${options.keep} is less than one file of ${option("roll")} ${options.roll}`,
    );
  }
  // A file that outgrew what is kept could never be pruned to that.
  return { keep, roll: { bytes: Math.min(roll.bytes, keep.bytes), ms: Math.min(roll.ms, keep.ms) } };
}
