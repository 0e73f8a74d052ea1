import type { LengthProtocolSpec } from "../../layout.js";
import type { ProtocolRules } from "../protocol-rules.js";

export const lengthRules = ({ clear }: LengthProtocolSpec): ProtocolRules => ({
  atomicWord: { name: "length", size: 4 },
  margin: ({ headerSize }) => (clear === "producer" ? headerSize : 0),

  largestFrame({ headerSize, align }, capacity) {
    const cleared = clear === "producer" ? Math.min(headerSize, align) : 0;
    return [Math.min(capacity - cleared, 2 ** 31 - 1), `which leaves no room to clear the next header in ${capacity}`];
  },
});
