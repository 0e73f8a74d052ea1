// Checks the header of a ring that exists, and reads its geometry. Every byte of it is input.
import { fence } from "../../memory/ordering.js";
import { readInteger } from "../integers.js";
import type { Extent, HeaderConstant, HeaderField, Place } from "../layout.js";
import { type Address, Ring } from "../ring.js";
import { geometryFault } from "./check-geometry.js";
import {
  type Base,
  basesOf,
  controlEnd,
  defaultSlotSize,
  type Geometry,
  geometryOf,
  type RingShape,
  sizeOfBase,
  type Sizes,
  TRAILER,
} from "./geometry.js";
import { type Location, mismatch, notYet } from "./location.js";
import { firstDifference } from "./schema-difference.js";
import type { Storage } from "./storage.js";

/** A file may be this much longer than its ring because of padding, or of rounding to a page. */
const SLACK = 4096;

export function readHeader(shape: RingShape, storage: Storage, asked: Sizes): Ring {
  const { layout } = shape;
  const { location, regions } = storage;
  const constants = layout.constants ?? [];
  const address = ({ base, at }: Place): Address => ({ region: regions.get(base)!, at });

  for (const base of basesOf(layout)) requireSize(storage, base, controlEnd(layout, base), "its header takes");
  const leading = constants.filter(({ base }) => base !== TRAILER);
  checkConstants(location, leading, address);
  fence();
  if (layout.ownFormat) checkSchema(shape, storage);

  const geometry = readGeometry(shape, storage, asked);
  const fault = geometryFault(shape, geometry);
  if (fault !== undefined) throw mismatch(location, fault);
  for (const base of basesOf(layout)) requireSize(storage, base, sizeOfBase(layout, geometry, base), "the ring takes");
  const ring = new Ring(shape, storage, geometry);
  const trailing = constants.filter(({ base }) => base === TRAILER);
  checkConstants(location, trailing, (place) => ring.locate(place));
  return ring;
}

export function requireSize({ location, regions }: Storage, base: Base, size: number, need: string): void {
  const { length } = regions.get(base)!;
  const part = base === undefined ? "" : ` in its segment ${base}`;
  if (length < size) throw notYet(location, `is too short${part}: ${need} ${size} bytes, found ${length}`);
}

function checkConstants(location: Location, constants: HeaderConstant[], locate: (place: Place) => Address): void {
  const wrong = constants
    .map((constant) => {
      const { region, at } = locate(constant);
      return { constant, found: readInteger(region.data, at, constant) };
    })
    .filter(({ constant, found }) => found !== constant.value);
  const first = wrong.find(({ found }) => found !== 0n) ?? wrong[0];
  if (!first) return;
  const { constant, found } = first;
  const expected = spell(constant.value) + (constant.text === undefined ? "" : ` (${JSON.stringify(constant.text)})`);
  const cause = `expected ${constant.name} to be ${expected}, found ${spell(found)}`;
  throw found === 0n ? notYet(location, `is not ready: ${cause}`) : mismatch(location, cause);
}

const spell = (value: bigint): string => (value > 0xffn ? `0x${value.toString(16).toUpperCase()}` : `${value}`);

function checkSchema({ layout, schema }: RingShape, storage: Storage): void {
  const { schemaAt, schemaLength } = layout.ownFormat!;
  const { data, bytes } = storage.regions.get(undefined)!;
  const length = Number(readInteger(data, schemaLength.at, schemaLength));
  requireSize(storage, undefined, schemaAt + length, "its header and schema take");
  const dataAt = Number(readInteger(data, layout.dataAt.at, layout.dataAt as HeaderField));
  if (dataAt < schemaAt + length) {
    throw mismatch(storage.location, `expected the data to start at ${schemaAt + length} or later, found ${dataAt}`);
  }
  const stored = bytes.subarray(schemaAt, schemaAt + length);
  if (!Buffer.from(schema!).equals(stored)) throw mismatch(storage.location, firstDifference(schema!, stored));
}

function readGeometry(shape: RingShape, storage: Storage, asked: Sizes): Geometry {
  const { layout } = shape;
  const { framing } = layout;
  const { location, regions } = storage;

  function held(field: HeaderField): number {
    const value = readInteger(regions.get(field.base)!.data, field.at, field);
    if (value === 0n) throw notYet(location, `is not ready: its ${field.name} is 0`);
    if (value > 0n && value <= Number.MAX_SAFE_INTEGER) return Number(value);
    throw mismatch(location, `expected ${field.name} to be a size, found ${value}`);
  }

  function measure(key: keyof Sizes, extent: Extent, { base, at }: Place, unitSize: number): number {
    if (extent !== "rest") return typeof extent === "number" ? extent : held(extent);
    const taken = at + (layout.trailerSize ?? 0);
    const wanted = asked[key];
    requireSize(storage, base, taken + (wanted ?? 1) * unitSize, "the ring takes at least");
    const left = regions.get(base)!.length - taken;
    const fitting = Math.floor(left / unitSize);
    if (wanted === undefined || wanted === fitting || left - wanted * unitSize < SLACK) return wanted ?? fitting;
    throw mismatch(location, `expected ${key} to be ${wanted}, found ${fitting}; pass length to use only part of it`);
  }

  const dataAt = "name" in layout.dataAt ? held(layout.dataAt) : layout.dataAt.at;
  const data = { ...layout.dataAt, at: dataAt };
  let [bufferSize, slotCount, slotSize] = [0, 0, 0];
  if (framing.kind !== "byte_records") {
    slotSize = measure("slotSize", layout.slotSize ?? defaultSlotSize(shape)!, data, 1);
    slotCount = measure("slotCount", layout.slotCount!, data, slotSize);
  }
  if (framing.kind !== "slots") {
    bufferSize = measure("bufferSize", layout.bufferSize!, framing.kind === "indexed" ? framing.payloadAt : data, 1);
  }
  return geometryOf(shape, { dataAt, bufferSize, slotCount, slotSize });
}
