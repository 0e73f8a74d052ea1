// Whether the framing, the cursors and the overflow rule make a protocol that the runtime has.
import type { CursorRole, RingLayout } from "../../../runtime/rings/layout.js";
import type { Mapping } from "../../source/nodes.js";
import { complain, forbid, giveUp, refuse } from "../../source/refusal.js";
import { LEGAL_COMBINATIONS, type Combination } from "../legal-combinations.js";
import { QUESTIONS } from "./assumed.js";
import type { Overflow } from "./commits/commit.js";
import { COMMITS } from "./commits/index.js";
import { optionalCount } from "./places.js";
import { CURSOR_KEYS, type Cursors, statedUnit } from "./read-cursors.js";
import { type Framing, spellKind } from "./read-framing.js";

function describe({ framing, commit }: Pick<Combination, "framing" | "commit">): string {
  if (commit !== "cursor") return `commit: ${commit}`;
  return framing === "split_slots" ? spellKind(framing) : `${framing} framing`;
}

function findCombination(layout: Mapping, { spec, protocol }: Framing, cursors: Cursors): Combination {
  const candidates = LEGAL_COMBINATIONS.filter(
    ({ framing, commit }) => framing === spec.kind && commit === protocol.kind,
  );
  const overflow =
    COMMITS[protocol.kind].overflowOf?.(layout) ??
    layout.word<Overflow>("overflow") ??
    (cursors.has("consumed") ? "backpressure" : "lap_detect");
  const found = candidates.find((legal) => legal.overflow === overflow);
  if (found) return found;
  const [only] = candidates as [Combination];
  // With nothing stated, the fault is the missing cursor that would have implied the right rule.
  if (!layout.has("overflow")) return only;
  refuse(layout.valueSpan("overflow"), `${describe(only)} works only with overflow: ${only.overflow}`);
}

function checkUnits(cursors: Cursors, combination: Combination): void {
  const { framing } = combination;
  const usual = framing === "slots" || framing === "indexed" ? "slots" : "bytes";
  const blocks = framing === "byte_records" ? [...cursors].find(([, { spec }]) => spec.blockSize) : undefined;
  const unit = blocks ? statedUnit(blocks[1])! : usual;
  for (const [role, cursor] of cursors) {
    if ((statedUnit(cursor) ?? usual) === unit) continue;
    const at = cursor.body.valueSpan("unit");
    if (blocks)
      complain(at, `the cursor "${CURSOR_KEYS[blocks[0]]}" counts ${unit}, so "${CURSOR_KEYS[role]}" must too`);
    else if (framing === "slots" && combination.commit === "cursor") {
      complain(at, "with slots framing, cursors all count slots or all count bytes");
    } else
      complain(at, `with ${framing === "slots" ? describe(combination) : `${framing} framing`}, cursors count ${unit}`);
  }
}

/** Why the combination has no use for a cursor, if it has none. */
function uselessness(role: CursorRole, { commit, overflow }: Combination): string | undefined {
  const lacksConsumer = ["taken", "consumedCache", "publishedCache"].includes(role) && overflow === "lap_detect";
  const general = lacksConsumer ? `"${CURSOR_KEYS[role]}" is only for overflow: backpressure` : undefined;
  return COMMITS[commit].uselessness?.(role, overflow) ?? general;
}

function checkCursors(cursors: Cursors, combination: Combination): void {
  checkUnits(cursors, combination);
  const wrapping = [...cursors].find(([, { spec }]) => spec.wraps);
  for (const [role, { spec, body }] of cursors) {
    if (spec.wraps && !combination.mayWrap) {
      const isOverwriting = combination.overflow === "lap_detect";
      const cause = isOverwriting ? "lap_detect, because an index cannot show a lap" : describe(combination);
      complain(body.keySpan("wraps"), `wraps does not work with ${cause}`);
    } else if (wrapping && combination.mayWrap && spec.wraps !== wrapping[1].spec.wraps) {
      const other = `the cursor "${CURSOR_KEYS[wrapping[0]]}" has wraps: ${wrapping[1].spec.wraps}`;
      complain(body, `${other}, so "${CURSOR_KEYS[role]}" needs it too`);
    }
    if (spec.size === 2 && (combination.commit !== "cursor" || combination.overflow === "lap_detect")) {
      const cause =
        combination.commit === "cursor" ? "lap_detect, because 16 bits cannot count laps" : describe(combination);
      complain(body.valueSpan("repr"), `a 16-bit cursor does not work with ${cause}`);
    }
    const useless = uselessness(role, combination);
    if (useless !== undefined) complain(body, useless);
  }
}

/** Undefined stands for one record, whose size the topic gives. A reader cannot see that the value is too small. */
function readInFlight(layout: Mapping, isNeeded: boolean): number | undefined {
  const written = layout.scalar("in_flight");
  if (written && !isNeeded) {
    refuse(layout.keySpan("in_flight"), 'in_flight is only for an overwriting ring without a "claimed" cursor');
  }
  if (!written && isNeeded) {
    const subject = 'an overwriting ring without a "claimed" cursor must say its in_flight';
    forbid(layout.keySpan("cursors"), `${subject}. ${QUESTIONS.in_flight.join(" ")}`);
  }
  return written?.word === "record" ? undefined : optionalCount(layout, "in_flight", 1);
}

export function readOverflow(
  layout: Mapping,
  framing: Framing,
  cursors: Cursors,
): Pick<RingLayout, "overflow" | "inFlight"> {
  if (layout.incomplete && !layout.has("cursors")) giveUp();
  const combination = findCombination(layout, framing, cursors);
  const { overflow } = combination;
  const { spec, protocol } = framing;
  const missing = combination.cursors.filter((role) => !cursors.has(role));
  for (const role of missing) {
    const subject = `${describe(combination)} ${spec.kind === "split_slots" ? "and" : "with"} overflow: ${overflow}`;
    complain(layout.keySpan("cursors"), `${subject} needs the cursor "${CURSOR_KEYS[role]}"`);
  }
  if (spec.kind === "byte_records" && spec.busy && overflow === "lap_detect") {
    complain(layout.requiredMapping("framing").keySpan("busy"), "busy is only for overflow: backpressure");
  }
  const onlyLosslessByCursor = (body: Mapping, key: string): void => {
    if (!body.has(key) || (overflow === "backpressure" && protocol.kind === "cursor")) return;
    complain(body.keySpan(key), `${key} is only for commit: cursor with overflow: backpressure`);
  };
  onlyLosslessByCursor(layout, "max_records");
  onlyLosslessByCursor(layout.requiredMapping("framing"), "flag");
  checkCursors(cursors, combination);
  COMMITS[protocol.kind].checkLayout?.(layout, protocol, cursors);
  const inFlight = readInFlight(
    layout,
    overflow === "lap_detect" && protocol.kind === "cursor" && !cursors.has("claimed"),
  );
  if (missing.length > 0) giveUp();
  return { overflow, ...(inFlight !== undefined && { inFlight }) };
}
