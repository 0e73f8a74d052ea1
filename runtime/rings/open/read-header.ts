// Checks the header of a ring that exists, and reads its geometry. Every byte of it is input.
import { fence } from "../../memory/ordering.js";
import { readInteger } from "../integers.js";
import type { HeaderConstant, Place, RingLayout } from "../layout.js";
import { type Address, Ring } from "../ring.js";
import { geometryFault, ownersFault } from "../rules.js";
import { type Base, basesOf, controlEnd, type RingShape, sizeOfBase, type Sizes, TRAILER } from "./geometry.js";
import { type Location, mismatch, notYet } from "./location.js";
import { readGeometry } from "./read-geometry.js";
import type { Storage } from "./storage.js";

/** That the memory holds a ring of this layout, as far as can be told without its sizes. */
export function checkMarks(layout: RingLayout, storage: Storage): void {
  for (const base of basesOf(layout)) requireSize(storage, base, controlEnd(layout, base), "its header takes");
  const leading = layout.constants?.filter(({ base }) => base !== TRAILER) ?? [];
  checkConstants(storage.location, leading, ({ base, at }) => ({ region: storage.regions.get(base)!, at }));
  fence();
}

export function readHeader(shape: RingShape, storage: Storage, asked: Sizes): Ring {
  const { layout } = shape;
  const { location } = storage;
  checkMarks(layout, storage);
  const geometry = readGeometry(shape, storage, asked);
  const fault = geometryFault(shape, geometry) ?? ownersFault(layout, geometry);
  if (fault !== undefined) throw mismatch(location, fault);
  for (const base of basesOf(layout)) requireSize(storage, base, sizeOfBase(layout, geometry, base), "the ring takes");
  const ring = new Ring(shape, storage, geometry);
  const trailing = layout.constants?.filter(({ base }) => base === TRAILER) ?? [];
  checkConstants(location, trailing, (place) => ring.locate(place));
  if (ring.wasTruncated()) throw notYet(location, "was truncated as it was being opened");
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
