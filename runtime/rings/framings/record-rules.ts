// What a layout forbids its writers beyond the size of the ring, and can be known only for each record.
import { FrameInteger } from "./frame-integer.js";
import { FrameMarker } from "./frame-marker.js";
import type { Marker } from "../layout.js";
import type { Ring } from "../ring.js";
import { ownersPayloadLimit } from "../rules.js";

/** Throws if a record with a payload of this length breaks a rule. */
export type RecordRule = (length: number) => void;

export function refuseReadOnly(ring: Ring): void {
  const { name, rules } = ring.layout;
  if (rules?.readOnly) throw ring.error("UNSUPPORTED", `can only be read, since only the owner of ${name} writes it`);
}

/** `header` is where each record's header is drafted. Gives nothing if the layout has no such rules. */
export function recordRuleOf(ring: Ring, header: DataView | undefined): RecordRule | undefined {
  refuseReadOnly(ring);
  const { framing, rules } = ring.layout;
  const busy = framing.kind === "byte_records" && framing.busy ? [framing.busy] : [];
  const all = [
    ...(framing.skip ?? []).map((marker) => withoutMarker(ring, header!, marker, "a frame to skip")),
    ...busy.map((marker) => withoutMarker(ring, header!, marker, "a busy frame")),
    ...(rules?.least ?? []).map((least) => atLeast(ring, header!, least)),
    ...(rules?.payloadDivisor ? [withinShare(ring)] : []),
  ];
  if (all.length === 0) return undefined;
  return (length) => {
    for (let n = 0; n < all.length; n++) all[n]!(length);
  };
}

/** Readers would never deliver such a record. */
function withoutMarker(ring: Ring, header: DataView, spec: Marker, meaning: string): RecordRule {
  const marker = new FrameMarker(spec);
  return () => {
    if (!marker.isIn(header, 0)) return;
    throw ring.error(
      "OUT_OF_RANGE",
      `cannot take this record: its ${spec.field.name} is the value that marks ${meaning}`,
    );
  };
}

function atLeast(ring: Ring, header: DataView, { field, value }: Marker): RecordRule {
  const integer = new FrameInteger(field);
  const least = Number(value);
  const requirement = `the owner of ${ring.layout.name} requires at least ${value}`;
  return () => {
    if (integer.get(header, 0) >= least) return;
    throw refusal(ring, `its ${field.name} is ${integer.getExact(header, 0)}, and ${requirement}`);
  };
}

function withinShare(ring: Ring): RecordRule {
  const { most, cause } = ownersPayloadLimit(ring.layout, ring.geometry.bufferSize)!;
  return (length) => {
    if (length > most) throw refusal(ring, cause(length));
  };
}

const refusal = (ring: Ring, cause: string): Error => ring.error("OUT_OF_RANGE", `cannot take this record: ${cause}`);
