import type { CursorRole, FramingSpec, RingLayout } from "../../runtime/rings/layout.js";

export interface Combination {
  readonly framing: FramingSpec["kind"];
  readonly commit: "cursor" | "length";
  readonly overflow: RingLayout["overflow"];
  /** The cursors that the protocol cannot do without. */
  readonly cursors: readonly CursorRole[];
  /** Whether the cursors may have `wraps`. */
  readonly mayWrap: boolean;
}

/** Every kind of ring that a layout may describe. The checker refuses the rest, and the conformance tests run these. */
export const LEGAL_COMBINATIONS: readonly Combination[] = [
  { framing: "slots", commit: "cursor", overflow: "backpressure", cursors: ["published", "consumed"], mayWrap: true },
  { framing: "slots", commit: "cursor", overflow: "lap_detect", cursors: ["published"], mayWrap: false },
  {
    framing: "byte_records",
    commit: "cursor",
    overflow: "backpressure",
    cursors: ["published", "consumed"],
    mayWrap: true,
  },
  { framing: "byte_records", commit: "cursor", overflow: "lap_detect", cursors: ["published"], mayWrap: false },
  {
    framing: "byte_records",
    commit: "length",
    overflow: "backpressure",
    cursors: ["claimed", "consumed"],
    mayWrap: false,
  },
  {
    framing: "indexed",
    commit: "cursor",
    overflow: "backpressure",
    cursors: ["published", "consumed"],
    mayWrap: false,
  },
];
