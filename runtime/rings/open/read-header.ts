// Checks the header of a ring that exists, and reads its geometry. Every byte of it is input.
import { compareSchemas, LONGEST_SCHEMA } from "../../evolution/compare.js";
import { refusalOf } from "../../evolution/upgrade.js";
import { fence } from "../../memory/ordering.js";
import { readInteger } from "../integers.js";
import type { HeaderConstant, HeaderField, Place } from "../layout.js";
import { type Address, Ring } from "../ring.js";
import { geometryFault, ownersFault } from "../rules.js";
import {
  type Base,
  basesOf,
  controlEnd,
  type RingShape,
  seatBytesOf,
  sizeOfBase,
  type Sizes,
  TRAILER,
} from "./geometry.js";
import { type Location, mismatch, notYet } from "./location.js";
import { readGeometry } from "./read-geometry.js";
import type { Storage } from "./storage.js";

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
  const fault = geometryFault(shape, geometry) ?? ownersFault(layout, geometry);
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

function checkSchema(shape: RingShape, storage: Storage): void {
  const { layout, schema, fallbacks = [] } = shape;
  const { schemaAt, schemaLength } = layout.ownFormat!;
  const { data, bytes } = storage.regions.get(undefined)!;
  const length = Number(readInteger(data, schemaLength.at, schemaLength));
  requireSize(storage, undefined, schemaAt + length, "its header and schema take");
  const dataAt = Number(readInteger(data, layout.dataAt.at, layout.dataAt as HeaderField));
  const end = schemaAt + length + seatBytesOf(shape);
  if (dataAt < end) throw mismatch(storage.location, `expected the data to start at ${end} or later, found ${dataAt}`);
  if (length > LONGEST_SCHEMA) throw mismatch(storage.location, `the schema that it carries is ${length} bytes long`);
  const stored = new TextDecoder().decode(bytes.slice(schemaAt, schemaAt + length));
  if (stored === schema) return;
  throw mismatch(storage.location, refusalOf(compareSchemas(schema!, stored), fallbacks) ?? "its schema is another");
}
