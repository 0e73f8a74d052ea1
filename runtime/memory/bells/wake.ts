// A schema's `wake`, and the bell that it describes.
import { LayoutError } from "../../records/layout-error.js";
import type { SharedMemory } from "../shared-memory.js";
import { type Bell, Waiters } from "./bell.js";
import { EventfdBell } from "./eventfd.js";
import { FlagBell, FutexBell } from "./futex.js";
import { SemaphoreBell } from "./semaphore.js";

export interface WakeField {
  readonly name: string;
  /** On a ring: its trailer or a segment. */
  readonly base?: string;
  readonly at: number;
  readonly size: number;
}

/** With neither a futex nor a semaphore, its `waiters` sleep on an eventfd. */
export interface WakeSpec {
  readonly futex?: WakeField;
  /** The futex is a count of signals, which nothing else moves. */
  readonly counts?: true;
  /** The futex is a flag with these values. */
  readonly asleep?: number;
  readonly awake?: number;
  readonly semaphore?: WakeField;
  readonly waiters?: WakeField;
}

export interface WakeOptions {
  /** An eventfd that a writer signals and a reader sleeps on. It stays yours to close, after this end. */
  readonly eventfd?: number | undefined;
}

export interface BellSetting extends WakeOptions {
  /** What a message starts with. */
  readonly owner: string;
  /** Whether this end rings it. */
  readonly rings: boolean;
  /** Where an eventfd is waited for. */
  readonly memory: SharedMemory;
  locate(field: WakeField): { readonly region: SharedMemory; readonly at: number };
}

/** The fields that a sleeper stores to. */
export const sleepersFields = ({ futex, asleep, semaphore, waiters }: WakeSpec = {}): WakeField[] =>
  [asleep === undefined ? undefined : futex, semaphore, waiters].filter((field) => field !== undefined);

export function bellOf(spec: WakeSpec | undefined, setting: BellSetting): Bell | undefined {
  const { futex, counts = false, asleep, awake, semaphore, waiters: waitersField } = spec ?? {};
  const { owner, eventfd, rings, memory } = setting;
  const word = futex ?? semaphore;
  const locate = (field: WakeField): ReturnType<BellSetting["locate"]> => {
    const place = setting.locate(field);
    if (place.at % Math.min(field.size, 4) === 0) return place;
    throw new LayoutError("LAYOUT_MISMATCH", `${owner}: ${field.name} is not aligned at byte ${place.at}`);
  };
  const place = waitersField && locate(waitersField);
  const waiters = place && new Waiters(place.region, place.at, waitersField.size);
  if (word === undefined) {
    if (eventfd !== undefined) return new EventfdBell(memory, eventfd, waiters);
    if (waiters === undefined || !rings) return undefined;
    const cause = "its wake has waiters and no futex, so they sleep on an eventfd";
    throw new LayoutError("INVALID_ARGUMENT", `${owner}: ${cause}; pass eventfd`);
  }
  if (eventfd !== undefined) {
    throw new LayoutError("INVALID_ARGUMENT", `${owner} takes no eventfd, since its wake is through ${word.name}`);
  }
  const { region, at } = locate(word);
  if (semaphore) return new SemaphoreBell(region, at);
  return asleep === undefined ? new FutexBell(region, at, counts, waiters) : new FlagBell(region, at, asleep, awake!);
}
