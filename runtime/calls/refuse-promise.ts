import { abandonPromise } from "../records/abandon-promise.js";
import { LayoutError } from "../records/layout-error.js";

/** Anything but a promise: a view is only lent until its handler returns. */
// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- a handler usually returns nothing
export type NotPromise = void | null | boolean | number | bigint | string | symbol | (object & { then?: never });

/** For whatever a handler, a fill or a batch returned, if not `undefined`. */
export function refusePromise(result: unknown): void {
  if (!abandonPromise(result)) return;
  throw new LayoutError(
    "INVALID_ARGUMENT",
    "the callback returned a promise, but memory is only lent until it returns; " +
      "make it synchronous, and keep records with toObject() or read them with `for await`",
  );
}
