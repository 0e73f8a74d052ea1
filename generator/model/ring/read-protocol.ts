// Whether the framing, the cursors and the overflow rule make a protocol that the runtime has.
import type { FramingSpec, RingLayout } from "../../../runtime/rings/layout.js";
import type { Mapping } from "../../source/nodes.js";
import { complain, giveUp, refuse } from "../../source/refusal.js";
import { LEGAL_COMBINATIONS, type Combination } from "../legal-combinations.js";
import { optionalCount } from "./places.js";
import { CURSOR_KEYS, type Cursors } from "./read-cursors.js";

type Protocol = Pick<RingLayout, "overflow" | "inFlight">;

const describe = ({ framing, commit }: Pick<Combination, "framing" | "commit">): string =>
  commit === "length" ? "commit: length" : `${framing} framing`;

function findCombination(layout: Mapping, framing: FramingSpec, cursors: Cursors): Combination {
  const commit = framing.kind === "byte_records" && framing.commitByLength ? "length" : "cursor";
  const candidates = LEGAL_COMBINATIONS.filter((legal) => legal.framing === framing.kind && legal.commit === commit);
  const stated = layout.word<RingLayout["overflow"]>("overflow");
  const overflow = stated ?? (cursors.has("consumed") ? "backpressure" : "lap_detect");
  const found = candidates.find((legal) => legal.overflow === overflow);
  if (found) return found;
  const [only] = candidates as [Combination];
  // With nothing stated, the fault is the missing cursor that would have implied the right rule.
  if (!stated) return only;
  refuse(layout.valueSpan("overflow"), `${describe(only)} works only with overflow: ${only.overflow}`);
}

function checkCursors(cursors: Cursors, combination: Combination): void {
  const unit = combination.framing === "byte_records" ? "bytes" : "slots";
  const wrapping = [...cursors].find(([, { spec }]) => spec.wraps)?.[0];
  for (const [role, { spec, body }] of cursors) {
    const key = CURSOR_KEYS[role];
    if ((body.word("unit") ?? unit) !== unit) {
      complain(body.valueSpan("unit"), `with ${combination.framing} framing, cursors count ${unit}`);
    }
    if (spec.wraps && !combination.mayWrap) {
      const isOverwriting = combination.overflow === "lap_detect";
      const cause = isOverwriting ? "lap_detect, because an index cannot show a lap" : describe(combination);
      complain(body.keySpan("wraps"), `wraps does not work with ${cause}`);
    } else if (wrapping && combination.mayWrap && !spec.wraps) {
      complain(body, `the cursor "${CURSOR_KEYS[wrapping]}" has wraps: true, so "${key}" needs it too`);
    }
    if (role === "published" && combination.commit === "length") {
      complain(body, 'with commit: length, nothing moves "published"; the producer\'s cursor is "claimed"');
    }
    if (role === "consumedCache" && combination.overflow === "lap_detect") {
      complain(body, '"consumed_cache" is only for overflow: backpressure');
    }
  }
}

export function readProtocol(layout: Mapping, framing: FramingSpec, cursors: Cursors): Protocol {
  const combination = findCombination(layout, framing, cursors);
  const { overflow } = combination;
  const missing = combination.cursors.filter((role) => !cursors.has(role));
  for (const role of missing) {
    const subject = `${describe(combination)} with overflow: ${overflow}`;
    complain(layout.keySpan("cursors"), `${subject} needs the cursor "${CURSOR_KEYS[role]}"`);
  }
  checkCursors(cursors, combination);
  const inFlight = optionalCount(layout, "in_flight", 1);
  if (inFlight !== undefined && (overflow !== "lap_detect" || cursors.has("claimed"))) {
    refuse(layout.keySpan("in_flight"), 'in_flight is only for an overwriting ring without a "claimed" cursor');
  }
  if (missing.length > 0) giveUp();
  return { overflow, ...(inFlight !== undefined && { inFlight }) };
}
