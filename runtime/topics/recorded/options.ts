import { aString, type Rule, type Rules } from "../../calls/options.js";
import { READER_OPTIONS, type ReaderOptions } from "../options.js";

/** A time at which records were recorded, or a `position` that a reader gave. */
export type Point = Date | bigint;

/** What `openReader` takes to read a recording or a journal in place of the topic's transport. */
export interface RecordingOptions extends ReaderOptions {
  /** The path of a recording or of a journal, which is read in place of the topic's transport. */
  readonly recording: string;
  /** The first record to read. Default: `"earliest"`. */
  readonly from?: "earliest" | Point | undefined;
  /** The first record not to read. */
  readonly to?: Point | undefined;
}

/** Not `instanceof`: it may come from another realm. */
const isPoint = (value: unknown): boolean =>
  typeof value === "bigint" ? value >= 0n : Number.isFinite((value as Date | null)?.getTime?.());

export const aPoint =
  (...words: string[]): Rule =>
  (value) =>
    isPoint(value) || words.includes(value as string)
      ? undefined
      : `${words.map((word) => `"${word}", `).join("")}a valid Date or a position, which is a bigint`;

export const RECORDING_OPTIONS: Rules<RecordingOptions> = {
  ...READER_OPTIONS,
  recording: aString,
  from: aPoint("earliest"),
  to: aPoint(),
};
