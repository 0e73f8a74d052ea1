// The geometry and first bytes of a new ring.
import { fence } from "../../memory/ordering.js";
import { LayoutError } from "../../records/layout-error.js";
import { roundUp, writeInteger } from "../integers.js";
import type { Extent, HeaderField } from "../layout.js";
import { refuseReadOnly } from "../open-sink.js";
import { protocolOf } from "../protocols/index.js";
import type { Ring } from "../ring.js";
import { geometryFault, ownersFault } from "../rules.js";
import {
  controlEnd,
  defaultSlotSize,
  type Geometry,
  geometryOf,
  holdersOf,
  markSizeOf,
  type RingShape,
  sizeFrom,
  type Sizes,
  storedFor,
} from "./geometry.js";

const PAGE = 4096;

/** `room` is the size of the memory, if that exists already. Sizes that were not asked for then shrink to fit it. */
export function planGeometry(topic: string, shape: RingShape, asked: Sizes, room?: number): Geometry {
  const { layout } = shape;
  const { framing } = layout;
  const refuse = (cause: string): never => {
    throw new LayoutError("INVALID_ARGUMENT", `${topic}: cannot create the ring: ${cause}`);
  };
  const headerEnd = controlEnd(layout, layout.dataAt.base);
  const [holder] = holdersOf(layout.dataAt);
  const dataAt = holder ? Number(sizeFrom(holder, storedFor(holder, roundUp(headerEnd, PAGE)))) : layout.dataAt.at;
  const left = room === undefined ? undefined : room - dataAt - (layout.trailerSize ?? 0);

  function choose(key: keyof Sizes, extent: Extent | undefined, usual: number | undefined, fitting?: number): number {
    const wanted = asked[key];
    if (typeof extent === "number") {
      return (wanted ?? extent) === extent ? extent : refuse(`the layout fixes ${key} at ${extent}, found ${wanted}`);
    }
    if (fitting !== undefined && fitting < 1) refuse(`${room} bytes leave no room for data, which starts at ${dataAt}`);
    // A size that the ring does not record must be one that its other ends will come to.
    const unrecorded = layout.rules?.sizedByLength ? (fitting ?? usual) : usual;
    const size = wanted ?? (extent === "rest" ? unrecorded : Math.min(usual ?? Infinity, fitting ?? Infinity));
    if (size === undefined || size === Infinity) return refuse(`the schema gives no size, so pass ${key}`);
    return size;
  }
  const units = (size: number): number | undefined => (left === undefined ? undefined : Math.floor(left / size));

  let [bufferSize, slotCount, slotSize] = [0, 0, 0];
  if (framing.kind !== "byte_records") {
    const natural = defaultSlotSize(shape);
    slotSize = choose("slotSize", shape.slotSize ?? layout.slotSize ?? natural, natural);
  }
  if (layout.slotCount !== undefined) {
    slotCount = choose("slotCount", layout.slotCount, shape.slotCount, units(slotSize + markSizeOf(layout)));
  }
  if (layout.bufferSize !== undefined) {
    const align = framing.kind === "byte_records" ? framing.align : 1;
    const fitting = framing.kind === "indexed" ? undefined : units(align);
    bufferSize = choose("bufferSize", layout.bufferSize, shape.bufferSize, fitting && fitting * align);
  }
  const maxRecords = typeof layout.maxRecords === "number" ? layout.maxRecords : undefined;
  const geometry = geometryOf(shape, { dataAt, bufferSize, slotCount, slotSize, maxRecords });
  const fault = geometryFault(shape, geometry) ?? ownersFault(layout, geometry);
  return fault === undefined ? geometry : refuse(fault);
}

/** Into zeroed memory. The constants come last, and the first of them last of all, since readers wait for those. */
export function writeHeader(ring: Ring): void {
  const { layout, geometry } = ring;
  const write = (field: HeaderField, value: bigint): void => {
    const { region, at } = ring.locate(field);
    writeInteger(region.data, at, field, value);
  };
  refuseReadOnly(ring);
  protocolOf(layout).prepare?.(ring);
  fence();
  for (const key of ["dataAt", "bufferSize", "slotCount", "slotSize"] as const) {
    for (const holder of holdersOf(layout[key])) write(holder, storedFor(holder, geometry[key]));
  }
  const records = Math.floor(geometry.usable / (ring.unit === "bytes" ? geometry.slotSize : 1));
  for (const holder of holdersOf(layout.maxRecords)) write(holder, storedFor(holder, records));
  if (layout.text) {
    ring.data.bytes.set(layout.text.bytes, layout.text.at);
    write(layout.text.length, BigInt(layout.text.bytes.length));
  }
  for (const constant of layout.constants?.toReversed() ?? []) {
    fence();
    write(constant, constant.value);
  }
}
