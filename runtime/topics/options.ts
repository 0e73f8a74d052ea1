import { warn } from "../host/host.js";
import { LayoutError } from "../records/layout-error.js";
import type { Loss } from "../transport/seam.js";

export interface OpenOptions {
  /** How long open waits for the other end to appear, in ms. Default: 0. */
  readonly timeout?: number | undefined;
  /** Cancels that wait. */
  readonly signal?: AbortSignal | undefined;
}

export interface ReaderOptions extends OpenOptions {
  /** Called for each loss. Without it a lossless reader throws, and any other warns once. */
  readonly onLoss?: ((loss: Loss) => void) | undefined;
}

export interface WriterOptions extends OpenOptions {
  /** How long a write waits for room before it fails, in ms. Default: for ever. */
  readonly blockTimeout?: number | undefined;
  /** How much memory sends that wait for room may take, each counting 1 KiB beside its payload. Default: 256 MiB. */
  readonly maxWaitingBytes?: number | undefined;
}

export interface SubscribeOptions {
  /** Ends the subscription, which then resolves. */
  readonly signal?: AbortSignal | undefined;
}

export const READER_KEYS = ["timeout", "signal", "onLoss"] as const;
export const WRITER_KEYS = ["timeout", "signal", "blockTimeout", "maxWaitingBytes"] as const;

const warnings = new Set<string>();

/** Only a warning, since a program may pass one object to several calls. */
export function warnOfUnknownOptions(topic: string, options: object, known: readonly string[]): void {
  const plain = (key: string): string => key.toLowerCase().replace(/[-_]/g, "");
  for (const [key, value] of Object.entries(options)) {
    if (value === undefined || known.includes(key)) continue;
    const meant = known.find((each) => plain(each) === plain(key));
    const advice = meant ? `did you mean ${meant}?` : `the options are ${known.toSorted().join(", ")}`;
    const message = `${topic}: the option ${JSON.stringify(key)} is unknown and has no effect; ${advice}`;
    if (!warnings.has(message)) warn(message, { code: "LAYOUTGEN_UNKNOWN_OPTION" });
    warnings.add(message);
  }
}

export function refuseArgument(topic: string, name: string, expected: string, found: unknown): never {
  const shown = typeof found === "string" ? JSON.stringify(found) : String(found);
  throw new LayoutError("INVALID_ARGUMENT", `${topic}: expected ${name} to be ${expected}, found ${shown}`);
}

export function checkDuration(topic: string, name: string, value: number | undefined): void {
  if (value !== undefined && !(typeof value === "number" && value >= 0)) {
    refuseArgument(topic, name, "a number of milliseconds", value);
  }
}

export function checkInteger(topic: string, name: string, value: number | undefined, least: number): void {
  if (value !== undefined && !(Number.isSafeInteger(value) && value >= least)) {
    refuseArgument(topic, name, `an integer of at least ${least}`, value);
  }
}

export function checkChoice(topic: string, name: string, value: string | undefined, choices: readonly string[]): void {
  if (value !== undefined && !choices.includes(value)) {
    refuseArgument(topic, name, choices.map((choice) => `"${choice}"`).join(" or "), value);
  }
}
