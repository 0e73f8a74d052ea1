// One run reports every fault, and none that merely follows from another. So a fault gives up only the smallest part
// that depends on it: `refuse` and `giveUp` unwind to the nearest `attempt`.
import type { Span } from "./source-file.js";

const GIVEN_UP = new Error("A part of the schema was given up outside any attempt");

/** Records a fault that does not stop the checks that follow. */
export function complain(at: Span, message: string): void {
  at.file.addFault(message, at);
}

/** Records a warning: the schema is accepted, but cannot mean what its author thinks. */
export function caution(at: Span, message: string): void {
  at.file.addWarning(message, at);
}

/** Records a fault of a schema that a user wrote. One that a ring or a recording holds must open all the same. */
export function forbid(at: Span, message: string): void {
  if (!at.file.isStored) complain(at, message);
}

/** Gives the current part up in silence, because it depends on something whose fault is already recorded. */
export function giveUp(): never {
  throw GIVEN_UP;
}

export function refuse(at: Span, message: string): never {
  complain(at, message);
  giveUp();
}

/** The part's result, or `undefined` if it was given up. */
export function attempt<T>(part: () => T): T | undefined {
  try {
    return part();
  } catch (error) {
    if (error === GIVEN_UP) return undefined;
    throw error;
  }
}

/** Checks every item, and then gives up if any was given up. */
export function mapAll<T, R>(items: Iterable<T>, part: (item: T) => R): R[] {
  const results = Array.from(items, (item) => attempt(() => ({ value: part(item) })));
  return results.map((result) => (result ?? giveUp()).value);
}

/** The same for independent parts of different types. */
export function allOf<T extends unknown[]>(...parts: { [K in keyof T]: () => T[K] }): T {
  return mapAll(parts, (part) => part()) as T;
}
