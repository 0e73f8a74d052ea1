// A foreign ring that makes no sense has more often been described wrongly than damaged. These name the keys to check.
import type { RingLayout } from "./layout.js";
import { capacityKeyOf, type OpenLayout } from "./open/geometry.js";
import { SCHEMA_KEYS } from "./rules.js";

interface Described {
  readonly layout: OpenLayout;
}

/** Each of these ends a message, and is empty if there is nothing to say. */
export function adviceOn({ layout }: Described, keys: readonly string[]): string {
  if (layout.isBuiltIn) return "";
  return `; if the ring is sound, check these keys of ${layout.name}: ${keys.join(", ")}`;
}

const capacityKey = (layout: RingLayout): string => SCHEMA_KEYS[capacityKeyOf(layout)];

export const adviceOnCursors = (ring: Described): string =>
  adviceOn(ring, [capacityKey(ring.layout), "each cursor's at", "repr", "unit", "wraps", "endian"]);

/** For a frame whose length is impossible. What goes wrong only once the ring has wrapped has other causes. */
export function adviceOnFrames(ring: Described, hasWrapped: boolean): string {
  const { layout } = ring;
  if (layout.framing.kind !== "byte_records")
    return adviceOn(ring, ["length", "slot_size", "data_at", "record_header"]);
  const always = ["align", "length_includes_header", "length", "data_at"];
  return adviceOn(ring, hasWrapped ? ["wrap", "the pad's marker", capacityKey(layout), "wraps", ...always] : always);
}
