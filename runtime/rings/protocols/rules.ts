// What each protocol asks of a ring's sizes. The checker calls these too, so they are pure, and are kept apart from the
// protocols' readers and writers.
import type { OpenLayout } from "../open/shape.js";
import { lengthRules } from "./length/rules.js";
import type { ProtocolRules } from "./protocol-rules.js";
import { stampRules } from "./stamp/rules.js";

export function rulesOf({ protocol, bus }: Pick<OpenLayout, "protocol" | "bus">): ProtocolRules {
  // With many producers, each slot has a byte that marks it if it holds no record.
  if (bus?.seatCount) return { markSize: 1 };
  switch (protocol.kind) {
    case "length":
      return lengthRules(protocol);
    case "stamp":
      return stampRules(protocol);
    default:
      return {};
  }
}
