import { LayoutError } from "./layout-error.js";

function refuseExpired(): never {
  throw new LayoutError(
    "VIEW_EXPIRED",
    "this view was only lent for a call that has returned; keep a record with toObject(), or bytes with toBytes()",
  );
}

/**
 * Stands in for memory that is no longer lent, so that accessors need no check of their own. It is no real DataView:
 * once any has a property of its own, V8 stops inlining the methods of all, which makes them four times slower.
 */
const expired = {} as DataView;
for (const member of Object.getOwnPropertyNames(DataView.prototype)) {
  if (member !== "constructor") Object.defineProperty(expired, member, { get: refuseExpired });
}

/** The memory behind a view and every view reached through it. Revoking it makes them all throw. */
export class Lease {
  data: DataView;

  constructor(data: DataView = expired) {
    this.data = data;
  }

  revoke(): void {
    this.data = expired;
  }
}
