import { LayoutError } from "../records/layout-error.js";

/** Anything but a promise: a view is only lent until its handler returns. */
// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- a handler usually returns nothing
export type NotPromise = void | null | boolean | number | bigint | string | symbol | (object & { then?: never });

/** For whatever a handler, a fill or a batch returned, if not `undefined`. */
export function refusePromise(result: unknown): void {
  if (typeof result !== "object" || result === null) return;
  // A view may have a field named `then`, so only a function counts.
  if (!("then" in result) || typeof result.then !== "function") return;
  // The rest of the async function will trip over its expired view, and this error already says why.
  if (result instanceof Promise) result.catch(() => undefined);
  throw new LayoutError(
    "INVALID_ARGUMENT",
    "the callback returned a promise, but memory is only lent until it returns; " +
      "make it synchronous, and keep records with toObject() or read them with `for await`",
  );
}
