// The sizes of a ring that exists: from its header, the open call or the schema.
import { LayoutError } from "../../records/layout-error.js";
import { isPowerOfTwo, readInteger } from "../integers.js";
import type { Extent, HeldSize, Place } from "../layout.js";
import { SCHEMA_KEYS } from "../rules.js";
import {
  defaultSlotSize,
  type Geometry,
  geometryOf,
  type RingShape,
  sizeFrom,
  type SizeKey,
  type Sizes,
} from "./geometry.js";
import { mismatch, notYet } from "./location.js";
import type { Storage } from "./storage.js";

const PAGE = 4096;
/** What padding and a few more members may add to a struct. */
const STRUCT_TAIL = 256;

export function readGeometry(shape: RingShape, storage: Storage, asked: Sizes): Geometry {
  const { layout } = shape;
  const { framing } = layout;
  const { location, regions } = storage;

  function held(field: HeldSize): number {
    const stored = readInteger(regions.get(field.base)!.data, field.at, field);
    const size = sizeFrom(field, stored);
    // A mask of 0 is a size of 1, but more likely a header that its creator has yet to fill in.
    const isBlank = stored === 0n && (size <= 0n || !layout.constants);
    if (isBlank) throw notYet(location, `is not ready: its ${field.name} is 0`);
    if (size <= 0n || size > Number.MAX_SAFE_INTEGER) {
      throw mismatch(location, `expected ${field.name} to be a size, found ${stored}`);
    }
    const other = field.also?.find((other) => held(other) !== Number(size));
    if (!other) return Number(size);
    throw mismatch(location, `its ${field.name} gives a size of ${size}, and its ${other.name} ${held(other)}`);
  }

  function measure(key: SizeKey, extent: Extent, { base, at }: Place, unitSize: number): number {
    if (extent !== "rest") return typeof extent === "number" ? extent : held(extent);
    const { length } = regions.get(base)!;
    const taken = at + (layout.trailerSize ?? 0);
    const left = length - taken;
    const fitting = Math.floor(left / unitSize);
    const stated = asked[key] ?? (layout.rules?.sizedByLength ? Math.max(fitting, 1) : shape[key]);
    if (stated === undefined) {
      const cause = `${layout.name} does not record its ${SCHEMA_KEYS[key]}, and the memory may end in padding`;
      const fix = `give the topic a ${SCHEMA_KEYS[key]}, or pass ${key} at open`;
      throw new LayoutError("INVALID_ARGUMENT", `${location.topic}: ${cause}; ${fix}`);
    }
    if (asked[key] === undefined && isMadeForAnother(stated, unitSize, left, length)) {
      const conflict = `the schema has ${SCHEMA_KEYS[key]}: ${stated}, but the memory is made for ${fitting}`;
      throw mismatch(location, `${conflict}; correct it, or pass ${key} at open`);
    }
    const least = taken + stated * unitSize;
    if (length < least) {
      const part = base === undefined ? "" : ` in its segment ${base}`;
      throw notYet(location, `is too short${part}: the ring takes at least ${least} bytes, found ${length}`);
    }
    const mayBePadded = !layout.rules?.sizedByLength && (asked[key] === undefined || length - least < PAGE);
    if (stated === fitting || mayBePadded) return stated;
    throw mismatch(location, `expected ${key} to be ${stated}, found ${fitting}; pass length to use only part of it`);
  }

  const dataAt = "name" in layout.dataAt ? held(layout.dataAt) : layout.dataAt.at;
  const data = { ...layout.dataAt, at: dataAt };
  const payloads = framing.kind === "indexed" ? framing.payloadAt : data;
  const slots = framing.kind === "byte_records" ? undefined : (layout.slotSize ?? defaultSlotSize(shape));
  const slotSize = slots === undefined ? 0 : measure("slotSize", slots, data, 1);
  const slotCount = layout.slotCount === undefined ? 0 : measure("slotCount", layout.slotCount, data, slotSize);
  const bufferSize = layout.bufferSize === undefined ? 0 : measure("bufferSize", layout.bufferSize, payloads, 1);
  const maxRecords = typeof layout.maxRecords === "object" ? held(layout.maxRecords) : layout.maxRecords;
  return geometryOf(shape, { dataAt, bufferSize, slotCount, slotSize, maxRecords });
}

/**
 * Whether the creator plainly chose another size than the schema's: the memory holds a whole number of units that
 * neither the tail of a struct nor rounding up to pages explains.
 */
function isMadeForAnother(stated: number, unitSize: number, left: number, length: number): boolean {
  const fitting = left / unitSize;
  if (!Number.isInteger(fitting) || fitting < 1 || fitting === stated) return false;
  if (fitting < stated) return true;
  if (length % PAGE === 0 && !isPowerOfTwo(fitting)) return false;
  return fitting >= 2 * stated || left - stated * unitSize > STRUCT_TAIL;
}
