// Where a ring's data is and how large, each of which the layout may fix or leave to the ring.
import type { Extent, FramingSpec, RingLayout } from "../../../runtime/rings/layout.js";
import { looksNumeric, readCount } from "../../source/integers.js";
import type { Mapping, Scalar } from "../../source/nodes.js";
import { allOf, refuse } from "../../source/refusal.js";
import { quote } from "../../source/wording.js";
import { inBase, readPlace, TRAILER, type Bases } from "./places.js";
import { asHeaderField, type RingHeader } from "./ring-header.js";

export type Geometry = Pick<RingLayout, "dataAt" | "bufferSize" | "slotSize" | "slotCount">;

/** A field with `expect` fixes the value as a number would. */
function readHeld(name: Scalar, key: string, header: RingHeader, least: number, hint: string) {
  const placed = header.assign(name, key, hint);
  if (placed.place.base === TRAILER) {
    refuse(name, `${quote(name.text)} cannot hold ${key}: it is in the trailer, which cannot be found without it`);
  }
  const { expect } = placed.field;
  const fixed = expect === undefined ? undefined : Number(expect);
  if (fixed !== undefined && !(fixed >= least && Number.isSafeInteger(fixed))) {
    refuse(name, `${quote(name.text)} cannot hold ${key}: it expects ${expect}`);
  }
  return { field: asHeaderField(placed), fixed };
}

function readDataAt(position: Scalar, header: RingHeader, bases: Bases): RingLayout["dataAt"] {
  const { text } = position;
  const isBase = position.word === TRAILER || bases.segments.has(text);
  if (header.keyOf(text) || !(looksNumeric(text) || text.includes("+") || isBase)) {
    const { field, fixed } = readHeld(position, "data_at", header, 0, "data_at is a position or a header field's name");
    return fixed === undefined ? field : { ...inBase(field.base), at: fixed };
  }
  const place = readPlace(position, bases);
  if (place.base === TRAILER) refuse(position, "the data cannot be in the trailer, which follows it");
  return place;
}

function readExtent(layout: Mapping, key: string, header: RingHeader): Extent | undefined {
  const written = layout.scalar(key) ?? header.keyOf(key);
  if (!written) return undefined;
  if (looksNumeric(written.text)) return readCount(written, key, 1);
  if (written.word === "rest" && !header.keyOf(written.text)) {
    return key === "slot_size" ? refuse(written, "slot_size is a number or a header field's name, not rest") : "rest";
  }
  const hint = `${key} is a number${key === "slot_size" ? " or a header field's name" : ", a header field's name or rest"}`;
  const { field, fixed } = readHeld(written, key, header, 1, hint);
  return fixed ?? field;
}

export function readGeometry(layout: Mapping, kind: FramingSpec["kind"], header: RingHeader, bases: Bases): Geometry {
  const extent = (key: string, applies: boolean, fallback?: "rest"): Extent | undefined => {
    if (applies) return readExtent(layout, key, header) ?? fallback;
    if (!layout.has(key)) return undefined;
    const instead = kind === "slots" ? "slot_count" : "buffer_size";
    refuse(layout.keySpan(key), `${key} is not for ${kind} framing, whose capacity is ${instead}`);
  };
  const [dataAt, bufferSize, slotSize, slotCount] = allOf(
    () => readDataAt(layout.requiredScalar("data_at"), header, bases),
    () => extent("buffer_size", kind !== "slots", "rest"),
    () => extent("slot_size", kind !== "byte_records"),
    () => extent("slot_count", kind !== "byte_records", "rest"),
  );
  return {
    dataAt,
    ...(bufferSize !== undefined && { bufferSize }),
    ...(slotSize !== undefined && { slotSize }),
    ...(slotCount !== undefined && { slotCount }),
  };
}
