// Typed arrays that are lent for one call. Each has an ArrayBuffer of its own, which is detached afterwards, so it
// reaches no other bytes and is empty if it is kept.
import { abandonPromise } from "./abandon-promise.js";
import { LayoutError } from "./layout-error.js";
import type { Lease } from "./lease.js";
import type { LentBytes } from "./lent.js";
import { getBytes, moveArray } from "./memory.js";
import { refuseType } from "./refusals.js";

/** Memory that can give a part of itself as an ArrayBuffer. */
export interface Lender {
  /** Nothing if that would not be safe, or the address is no multiple of `align`. */
  lend(at: number, length: number, align: number): ArrayBuffer | undefined;
  takeBack(buffer: ArrayBuffer): void;
}

/** By the buffer that holds all of their memory. */
export const lenders: WeakMap<ArrayBufferLike, Lender> = /* @__PURE__ */ new WeakMap();

const OWNER = /* @__PURE__ */ Symbol("the owner of its memory");

/** Work in the background, such as zlib's, goes on using a detached buffer's address, and holds only the buffer. */
export function keepAlive(buffer: ArrayBuffer, owner: object): void {
  Object.defineProperty(buffer, OWNER, { value: owner });
}

type Lendable = ArrayBufferView & { readonly length: number };

export interface Borrowing<Typed extends Lendable> {
  readonly lease: Lease;
  readonly at: number;
  /** In bytes. */
  readonly length: number;
  /** Undefined if no typed array has these bytes as they are. */
  readonly InPlace: { new (buffer: ArrayBuffer): Typed; readonly BYTES_PER_ELEMENT: number } | undefined;
  copy(): Typed;
  /** For an editor: stores a copy that was lent. */
  readonly store: ((copy: Typed) => void) | undefined;
}

export function borrow<Typed extends Lendable, Result>(what: Borrowing<Typed>, use: (array: Typed) => Result): Result {
  if (typeof use !== "function") refuseType("the argument of borrow", "a function", use);
  const { lease, at, length, InPlace } = what;
  const { buffer, byteOffset } = lease.data;
  const lender = lenders.get(buffer);
  const lent = InPlace && length > 0 ? lender?.lend(byteOffset + at, length, InPlace.BYTES_PER_ELEMENT) : undefined;
  const array = lent ? new InPlace!(lent) : what.copy();
  try {
    const result = use(array);
    if (abandonPromise(result)) refuseAsync();
    // The getters throw too, if the view has expired or its file was truncated meanwhile.
    if (lease.data.buffer.byteLength < byteOffset + at + length || (array.length === 0 && length > 0)) refuseGone();
    if (!lent) what.store?.(array);
    return result;
  } finally {
    if (lent) lender!.takeBack(lent);
    else if (array.length > 0) detach(array.buffer as ArrayBuffer);
  }
}

/** A copy is taken back too, so that a program behaves the same whichever it is lent. */
function detach(buffer: ArrayBuffer): void {
  keepAlive(buffer, structuredClone(buffer, { transfer: [buffer] }));
}

export function borrowBytes<Result>(
  { $lease: lease, $at: at, $end: end }: LentBytes,
  isWritable: boolean,
  use: (bytes: Uint8Array) => Result,
): Result {
  const length = end - at;
  const store = isWritable ? (copy: Uint8Array): void => moveArray(copy, lease.data, at) : undefined;
  return borrow({ lease, at, length, InPlace: Uint8Array, copy: () => getBytes(lease.data, at, length), store }, use);
}

function refuseAsync(): never {
  throw new LayoutError(
    "INVALID_ARGUMENT",
    "the callback of borrow returned a promise, but the array is only lent until it returns; " +
      "use a copy, from toTypedArray() or toBytes()",
  );
}

function refuseGone(): never {
  throw new LayoutError("VIEW_EXPIRED", "the array's memory was closed or transferred while it was borrowed");
}
