import type { CursorRole, CursorSpec } from "../../../runtime/rings/layout.js";
import { isPowerOfTwo, readCount, looksNumeric } from "../../source/integers.js";
import type { Mapping } from "../../source/nodes.js";
import { complain, giveUp, mapAll, refuse } from "../../source/refusal.js";
import type { Endian } from "../model.js";
import { readPlace, spellPlace, TRAILER, type Bases } from "./places.js";

/** Each role's key in a schema. */
export const CURSOR_KEYS: Readonly<Record<CursorRole, string>> = {
  published: "published",
  consumed: "consumed",
  claimed: "claimed",
  taken: "taken",
  newest: "newest",
  consumedCache: "consumed_cache",
  publishedCache: "published_cache",
};

export interface Cursor {
  readonly spec: CursorSpec;
  readonly body: Mapping;
}

export type Cursors = ReadonlyMap<CursorRole, Cursor>;

function readBlockSize(body: Mapping): number {
  const unit = body.scalar("unit");
  if (!unit || !looksNumeric(unit.text)) return 1;
  const size = readCount(unit, "unit", 1);
  if (isPowerOfTwo(size) && size <= 2 ** 30) return size;
  refuse(unit, `a block's size must be a power of two up to 2^30, not ${size}`);
}

/** What the cursor says that it counts, if it says. */
export function statedUnit({ spec, body }: Cursor): string | undefined {
  if (spec.blockSize) return `blocks of ${spec.blockSize} bytes`;
  const unit = body.word("unit");
  return unit && (unit === "slots" ? unit : "bytes");
}

function readCursor(body: Mapping, key: string, bases: Bases, endian: Endian): Cursor {
  const repr = body.requiredScalar("repr").word;
  const size = repr.includes("16") ? 2 : repr.includes("32") ? 4 : 8;
  const bigEndian = repr.endsWith("_be") || (endian === "big" && !repr.endsWith("_le"));
  const at = body.requiredScalar("at");
  const place = readPlace(at, bases);
  // Where the trailer starts is checked together with the capacity.
  if (place.base !== TRAILER && place.at % size !== 0) {
    const cause = `an atomic of ${size} bytes must be at a multiple of ${size}`;
    complain(at, `the cursor "${key}" is misaligned at ${spellPlace(place)}: ${cause}`);
  }
  const wraps = body.word("wraps") === "twice" ? "twice" : body.flag("wraps");
  const blockSize = readBlockSize(body);
  return {
    spec: {
      ...place,
      size,
      ...(bigEndian && { bigEndian }),
      ...(body.has("wraps") && { wraps }),
      ...(blockSize > 1 && { blockSize }),
    },
    body,
  };
}

export function readCursors(written: Mapping | undefined, bases: Bases, endian: Endian): Cursors {
  const roles = Object.keys(CURSOR_KEYS) as CursorRole[];
  const cursors = mapAll(roles, (role) => {
    const body = written?.mapping(CURSOR_KEYS[role]);
    return body ? [[role, readCursor(body, CURSOR_KEYS[role], bases, endian)] as const] : [];
  });
  if (written?.incomplete) giveUp();
  return new Map(cursors.flat());
}
