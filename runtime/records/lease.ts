import { LayoutError } from "./layout-error.js";

function refuseExpired(): never {
  throw new LayoutError(
    "VIEW_EXPIRED",
    "this view has expired, because the call that lent it has returned or its field has moved; " +
      "keep a record with toObject(), or bytes with toBytes()",
  );
}

/** Stands in for whatever is no longer lent, so that accessors need no check of their own. */
export const expired = (): never => EXPIRED;

/** Not exported, because V8 checks each use of an exported name, and then has to make the lease. */
const EXPIRED = /* @__PURE__ */ new Proxy({}, { get: refuseExpired }) as never;

const ADVICE = "toObject() or toBytes() gives a copy";
const UNCLONEABLE = Symbol(`a view, of which ${ADVICE},`);

/**
 * One loan of memory, which a view and every view reached through it share. A lease is never used for another loan, so
 * a view that is kept shows its own record or throws. Where V8 inlines the borrower, it makes neither.
 */
export class Lease {
  /** Private, because spreading a view copies its lease, and the memory holds other records too. */
  #data: DataView;
  /** What the editors of variable records have lent, by each record's start and then by field. */
  #parts: Map<number, Lease[]> | undefined;
  /** Without it, `structuredClone` of a view would give an object with none of its fields. */
  readonly uncloneable: symbol = UNCLONEABLE;

  constructor(data: DataView) {
    this.#data = data;
  }

  get data(): DataView {
    return this.#data;
  }

  /** For a loan that goes on in other memory, which has the same records in the same places. */
  moveTo(data: DataView): void {
    this.#data = data;
  }

  revoke(): void {
    this.#data = EXPIRED;
    if (this.#parts !== undefined) revokeAll(this.#parts);
  }

  /** The lease on a field that can move. It ends with this one at the latest. */
  part(record: number, field: number): Lease {
    const parts = (this.#parts ??= new Map<number, Lease[]>());
    let fields = parts.get(record);
    if (fields === undefined) parts.set(record, (fields = []));
    return (fields[field] ??= new Lease(this.#data));
  }

  revokePart(record: number, part: number): void {
    if (this.#parts !== undefined) this.revokeParts(record, (field) => field === part);
  }

  revokeParts(record: number, hasMoved: (field: number) => boolean): void {
    const fields = this.#parts?.get(record);
    fields?.forEach((lease, field) => {
      if (!hasMoved(field)) return;
      lease.revoke();
      Reflect.deleteProperty(fields, field);
    });
  }

  toJSON(): never {
    throw new LayoutError("INVALID_ARGUMENT", `spreading a view gives none of its fields; ${ADVICE}`);
  }
}

export const NO_LEASE: Lease = /* @__PURE__ */ new Lease(EXPIRED);

function revokeAll(parts: Map<number, Lease[]>): void {
  for (const fields of parts.values()) fields.forEach((lease) => lease.revoke());
}

/** New bytes for a field that is absent and reads as its default. */
export function privateLease(size: number, write: (data: DataView, at: number) => void): Lease {
  const data = new DataView(new ArrayBuffer(size));
  write(data, 0);
  return new Lease(data);
}
