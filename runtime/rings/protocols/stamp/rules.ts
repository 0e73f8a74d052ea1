import { isPowerOfTwo } from "../../integers.js";
import type { StampProtocolSpec } from "../../layout.js";
import type { ProtocolRules } from "../protocol-rules.js";

export const stampRules = ({ field, counts, scale, ready, unready }: StampProtocolSpec): ProtocolRules => ({
  atomicWord: { name: "stamp", size: field.size },
  field,
  // Each slot says itself when it is being overwritten.
  margin: () => 0,

  unmetByCapacity(capacity) {
    const perLap = counts === "records" ? scale * capacity : scale;
    if (capacity < 2) return "at least 2";
    if (capacity > 2 ** 30 || perLap > 2 ** 30) return "small enough that a lap adds at most 2^30 to a stamp";
    if (typeof unready === "number" && ready - unready >= perLap) {
      const least = Math.floor((ready - unready) / scale);
      return `more than ${least}, or a whole record would look like the next lap's unwritten one`;
    }
    if (field.size === 4 && counts === "records" && !isPowerOfTwo(capacity)) {
      return "a power of two, or a 32-bit stamp would lose its place when it overflows";
    }
    return undefined;
  },
});
