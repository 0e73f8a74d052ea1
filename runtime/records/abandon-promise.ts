/** Whether a callback gave a promise, which its caller then refuses. */
export function abandonPromise(result: unknown): boolean {
  if (typeof result !== "object" || result === null) return false;
  // A view may have a field named `then`, so only a function counts.
  if (!("then" in result) || typeof result.then !== "function") return false;
  // The rest of the async function will trip over what has expired, and the refusal already says why.
  if (result instanceof Promise) result.catch(() => undefined);
  return true;
}
