import type { ProtocolRules } from "../protocol-rules.js";
import { LIMIT_SEATS, SEAT_SIZE } from "./format.js";

/** With many producers. Each has a seat, and each slot has a byte that marks it if it holds no record. */
export const seatedRules: ProtocolRules = {
  bytesBeforeData: (stored) => (stored?.seatCount ?? LIMIT_SEATS) * SEAT_SIZE,
  markSize: 1,
};
