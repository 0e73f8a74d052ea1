// What each protocol asks of a ring's sizes. The checker calls these too, so they are pure, and are kept apart from the
// protocols' readers and writers.
import type { RingLayout } from "../layout.js";
import { seatedRules } from "./bus/rules.js";
import { lengthRules } from "./length/rules.js";
import type { ProtocolRules } from "./protocol-rules.js";
import { stampRules } from "./stamp/rules.js";

export function rulesOf({ protocol, ownFormat }: Pick<RingLayout, "protocol" | "ownFormat">): ProtocolRules {
  if (ownFormat?.producers === "many") return seatedRules;
  switch (protocol.kind) {
    case "length":
      return lengthRules(protocol);
    case "stamp":
      return stampRules(protocol);
    default:
      return {};
  }
}
