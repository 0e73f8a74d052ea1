// Where a ring's data is and how large, each of which the layout may fix or leave to the ring.
import type { Extent, FramingSpec, HeldSize, RingLayout } from "../../../runtime/rings/layout.js";
import { readExpression } from "../../source/expression.js";
import { looksNumeric, readCount } from "../../source/integers.js";
import { asScalar, List, type Mapping, type Scalar } from "../../source/nodes.js";
import { allOf, mapAll, refuse } from "../../source/refusal.js";
import { quote } from "../../source/wording.js";
import { inBase, readPlace, TRAILER, type Bases } from "./places.js";
import { spellKind } from "./read-framing.js";
import { asHeaderField, type RingHeader } from "./ring-header.js";

export type Geometry = Pick<RingLayout, "dataAt" | "bufferSize" | "slotSize" | "slotCount" | "maxRecords">;

const isExpression = (text: string): boolean => /.[-+*/()<>]|^\(/.test(text);
const isNumber = (text: string): boolean => looksNumeric(text) && !isExpression(text);

/** A header field's name, or an expression over one. A field with `expect` fixes the value as a number would. */
function readHeld(written: Scalar, key: string, header: RingHeader, least: number, hint: string) {
  const isPlain = header.keyOf(written.text) !== undefined || !isExpression(written.text);
  const { name, scale, addend } = isPlain ? { name: written, scale: 1n, addend: 0n } : readExpression(written);
  if (!name) refuse(written, `${quote(written.text)} names no header field; write ${addend}`);
  if (scale < 0n) refuse(written, `${key} must rise with ${quote(name.text)}`);
  if (![scale, addend].every((term) => Number.isSafeInteger(Number(term)))) {
    refuse(written, `the numbers in ${key} must be below 2^53`);
  }
  const placed = header.assign(name, key, hint);
  if (placed.place.base === TRAILER) {
    refuse(name, `${quote(name.text)} cannot hold ${key}: it is in the trailer, which cannot be found without it`);
  }
  const { expect } = placed.field;
  const fixed = expect === undefined ? undefined : Number(scale) * Number(expect) + Number(addend);
  if (fixed !== undefined && !(fixed >= least && Number.isSafeInteger(fixed))) {
    refuse(name, `${quote(name.text)} cannot hold ${key}: it expects ${expect}`);
  }
  const field: HeldSize = {
    ...asHeaderField(placed),
    ...(scale !== 1n && { scale: Number(scale) }),
    ...(addend !== 0n && { addend: Number(addend) }),
  };
  return { field, fixed };
}

function readDataAt(position: Scalar, header: RingHeader, bases: Bases): RingLayout["dataAt"] {
  const { text } = position;
  const [base = ""] = text.split("+").map((part) => part.trim());
  const isBase = base.toLowerCase() === TRAILER || bases.segments.has(base);
  const isPosition = isBase || isNumber(text) || (/^[^-*(]+\+[^-*(]+$/.test(text) && !header.keyOf(base));
  if (header.keyOf(text) || !isPosition) {
    const { field, fixed } = readHeld(position, "data_at", header, 0, "data_at is a position or a header field's name");
    return fixed === undefined ? field : { ...inBase(field.base), at: fixed };
  }
  const place = readPlace(position, bases);
  if (place.base === TRAILER) refuse(position, "the data cannot be in the trailer, which follows it");
  return place;
}

/** Several header fields that give one size. */
function readHolders(list: List, key: string, header: RingHeader): HeldSize {
  const [first, ...also] = mapAll(list.items, (item) => {
    const { field, fixed } = readHeld(asScalar(item), key, header, 1, `a list for ${key} names header fields`);
    return fixed === undefined ? field : refuse(item, `${quote(field.name)} has expect, so give it alone`);
  });
  if (!first) refuse(list, `${key} is empty; name the header fields that hold it`);
  return { ...first, ...(also.length > 0 && { also }) };
}

function readExtent(layout: Mapping, key: string, header: RingHeader): Extent | undefined {
  const node = layout.get(key);
  if (node instanceof List && !node.faulty) return readHolders(node, key, header);
  const written = layout.scalar(key) ?? header.keyOf(key);
  if (!written) return undefined;
  if (isNumber(written.text)) return readCount(written, key, 1);
  if (written.word === "rest" && !header.keyOf(written.text)) {
    return key === "slot_size" ? refuse(written, "slot_size is a number or a header field's name, not rest") : "rest";
  }
  const hint = `${key} is a number${key === "slot_size" ? " or a header field's name" : ", a header field's name or rest"}`;
  const { field, fixed } = readHeld(written, key, header, 1, hint);
  return fixed ?? field;
}

function readMaxRecords(layout: Mapping, kind: FramingSpec["kind"], header: RingHeader): Geometry["maxRecords"] {
  const written = layout.scalar("max_records");
  if (!written) return undefined;
  if (kind === "byte_records") refuse(layout.keySpan("max_records"), "max_records is not for byte_records framing");
  if (isNumber(written.text)) return readCount(written, "max_records", 1);
  const { field, fixed } = readHeld(
    written,
    "max_records",
    header,
    1,
    "max_records is a number or a header field's name",
  );
  return fixed ?? field;
}

export function readGeometry(layout: Mapping, kind: FramingSpec["kind"], header: RingHeader, bases: Bases): Geometry {
  const extent = (key: string, applies: boolean, fallback?: "rest"): Extent | undefined => {
    if (applies) return readExtent(layout, key, header) ?? fallback;
    if (!layout.has(key)) return undefined;
    const instead = kind === "slots" ? "slot_count" : "buffer_size";
    refuse(
      layout.keySpan(key),
      `${key} is not for ${kind === "split_slots" ? spellKind(kind) : `${kind} framing`}, whose capacity is ${instead}`,
    );
  };
  const [dataAt, bufferSize, slotSize, slotCount, maxRecords] = allOf(
    () => readDataAt(layout.requiredScalar("data_at"), header, bases),
    () => extent("buffer_size", kind !== "slots", "rest"),
    () => extent("slot_size", kind !== "byte_records"),
    () => extent("slot_count", kind === "slots" || kind === "indexed", "rest"),
    () => readMaxRecords(layout, kind, header),
  );
  return {
    dataAt,
    ...(bufferSize !== undefined && { bufferSize }),
    ...(slotSize !== undefined && { slotSize }),
    ...(slotCount !== undefined && { slotCount }),
    ...(maxRecords !== undefined && { maxRecords }),
  };
}
