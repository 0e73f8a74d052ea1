// `Type.atomic`.
import type { RecordShape } from "../codec.js";
import { LayoutError } from "../layout-error.js";
import { LentBytes } from "../lent.js";
import { type Bytes, locate } from "../locate.js";
import type { AtomicParts } from "./parts.js";

export function atomicsOf({ name, atomics }: RecordShape): AtomicParts {
  if (atomics) return atomics;
  throw new LayoutError("INVALID_ARGUMENT", `${name} has no atomic field; give one atomic: true in the schema`);
}

/** Its type follows from the path, which only the caller's own type knows. */
export function atomic(record: RecordShape, bytes: Bytes, field: string, offset = 0): never {
  const { name, size } = record;
  const { lease, at } = locate(name, bytes, offset, size);
  const readOnly = bytes instanceof LentBytes && !bytes.$writable ? "a BytesView is read-only" : undefined;
  return atomicsOf(record).open(name, field, { at, readOnly, data: () => lease.data }) as never;
}
