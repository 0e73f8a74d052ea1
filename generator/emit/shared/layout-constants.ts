// What a program needs to read or write a ring by hand, as named values.
import type { Extent, FramingSpec, Place, RingLayout } from "../../../runtime/rings/layout.js";
import type { FixedType, LayoutModel } from "../../model/model.js";
import { integerHolding, integerIn } from "./scalars.js";

export interface LayoutConstant {
  /** In capitals, and perhaps the same as another's. */
  readonly name: string;
  /** A number is an offset or a size. */
  readonly value: number | string | { readonly type: FixedType; readonly value: bigint };
  readonly note?: string;
}

const capitals = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/\W|^(?=\d)/g, "_")
    .toUpperCase();

function place(name: string, { base, at }: Place): LayoutConstant {
  const constant = { name: `${capitals(name)}_AT`, value: at };
  if (base === undefined) return constant;
  return { ...constant, note: base === "trailer" ? "From the trailer's start." : `In the segment ${base}.` };
}

/** A size that the header holds or the mapping leaves is no constant. */
const size = (name: string, extent: Extent | undefined): LayoutConstant[] =>
  typeof extent === "number" ? [{ name, value: extent }] : [];

function ofGeometry(ring: RingLayout): LayoutConstant[] {
  return [
    ...("name" in ring.dataAt ? [] : [place("data", ring.dataAt)]),
    ...size("BUFFER_SIZE", ring.bufferSize),
    ...size("SLOT_SIZE", ring.slotSize),
    ...size("SLOT_COUNT", ring.slotCount),
    ...size("TRAILER_SIZE", ring.trailerSize),
    ...size("IN_FLIGHT", ring.inFlight),
    ...Object.entries(ring.cursors).map(([role, cursor]) => place(role, cursor)),
    ...(ring.segments ?? []).flatMap((segment) => [
      { name: `${capitals(segment.name)}_FILE`, value: segment.file },
      ...size(`${capitals(segment.name)}_SIZE`, segment.size),
    ]),
  ];
}

function ofFraming(framing: FramingSpec): LayoutConstant[] {
  const constants = size("FRAME_HEADER_SIZE", framing.headerSize || undefined);
  if (framing.length) constants.push({ name: "FRAME_LENGTH_AT", value: framing.length.at });
  if (framing.kind === "slots") return [...constants, ...size("FIRST_SLOT", framing.firstSlot)];
  if (framing.kind === "indexed") return [...constants, place("payload", framing.payloadAt)];
  if (framing.kind === "split_slots") return constants;
  constants.push({ name: "FRAME_ALIGN", value: framing.align });
  if (!framing.pad) return constants;
  const { field, value } = framing.pad;
  return [
    ...constants,
    { name: "PAD_MARKER_AT", value: field.at },
    { name: "PAD_MARKER", value: { type: integerHolding([value], field.signed ?? false), value } },
  ];
}

function ofHeader({ header }: LayoutModel): LayoutConstant[] {
  return header.flatMap(({ base, record }) =>
    record.fields.flatMap((field) => {
      const at = place(field.name, { ...(base !== undefined && { base }), at: field.offset });
      if (field.expect === undefined) return [at];
      const { type } = field;
      const value = type.kind === "string" ? `${field.expect}` : { type, value: integerIn(field.expect) };
      return [at, { name: capitals(field.name), value }];
    }),
  );
}

export function layoutConstants(layout: LayoutModel): LayoutConstant[] {
  return [...ofHeader(layout), ...ofGeometry(layout.ring), ...ofFraming(layout.ring.framing)];
}
