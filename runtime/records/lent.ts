import { LayoutError } from "./layout-error.js";
import type { Lease } from "./lease.js";

export const DONE = { done: true, value: undefined } as const;

export type Step<View> = IteratorResult<View, undefined>;

export const INSPECT: unique symbol = Symbol.for("nodejs.util.inspect.custom");

export interface InspectOptions {
  readonly depth?: number | null;
  readonly maxArrayLength?: number | null;
}

export type Inspect = (value: unknown, options: InspectOptions) => string;

/**
 * What every view is made of. Each subclass assigns these in a constructor of its own, because V8 keeps type feedback
 * for each function, and a shared one would be slow for all.
 */
export abstract class Lent {
  declare $lease: Lease;
  declare $at: number;
}

interface Class {
  readonly prototype: object;
}

/**
 * What generated views have in place of `extends`. Inside a `try`, and so inside any `for … of`, V8 does not optimise a
 * call of `super()`, and a nested view would take five times as long to make.
 */
export function inherit<Base extends Class>(derived: Class, base: Base, ...state: string[]): Base {
  Object.setPrototypeOf(derived.prototype, base.prototype);
  allowKeys(derived.prototype, state);
  return base;
}

/** An assignment that finds its key on a prototype looks no further. */
function allowKeys(prototype: object, keys: readonly string[]): void {
  for (const key of keys) Object.defineProperty(prototype, key, { value: undefined, writable: true });
}

/**
 * Makes an assignment to any key but those of the `state` and the setters throw, where it would add a property and
 * leave the bytes as they were. Only such an assignment gets as far as the proxy, so the others cost no more.
 */
export function refuseOtherKeys<View extends Lent>(
  prototype: View,
  state: readonly string[],
  problem: (view: View, key: string) => string,
): void {
  allowKeys(prototype, ["$lease", "$at", ...state]);
  const set = (target: object, key: string | symbol, value: unknown, view: View): boolean => {
    if (typeof key === "symbol") return Reflect.set(target, key, value, view);
    throw new LayoutError("INVALID_ARGUMENT", problem(view, key));
  };
  Object.setPrototypeOf(prototype, new Proxy(Object.create(Lent.prototype) as object, { set }));
}

/** Gives a class what the platform looks for, without adding to the type that generated views must match. */
export function addHooks<View>({ prototype }: { readonly prototype: View }, hooks: object & ThisType<View>): void {
  for (const key of Reflect.ownKeys(hooks)) {
    Object.defineProperty(prototype, key, { value: Reflect.get(hooks, key), writable: true, configurable: true });
  }
}

/** The base of `BytesView`, for the code that it builds on. */
export abstract class LentBytes extends Lent {
  declare $end: number;
}

/**
 * A view that has a `length` passes for an array, and `bytes.set(view)` would quietly copy zeros. Such code starts at
 * index 0, so that is made to throw.
 */
export function refuseIndexing(prototype: object, advice: string): void {
  const refuse = (): never => {
    throw new LayoutError("INVALID_ARGUMENT", `a view is not an array and cannot be indexed; use ${advice}`);
  };
  Object.defineProperty(prototype, 0, { get: refuse, set: refuse });
}

/** What `read` gives, or else something that prints as its error's code: looking at a view must never throw. */
export function readForDisplay(read: () => unknown): unknown {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof LayoutError)) throw error;
    return { [INSPECT]: () => `<${error.code}>` };
  }
}
