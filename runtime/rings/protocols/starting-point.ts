import { Position } from "../../memory/position.js";
import { adviceOnCursors } from "../advice.js";
import { cursorAlignOf } from "../open/geometry.js";
import type { Ring } from "../ring.js";
import type { From } from "./subscriber.js";

/** Cursors that no working ring has are refused, unless the ring was reset and `consumed` is simply left over. */
export function startingPoint(ring: Ring, from: From, afterReset: boolean): Position {
  const { capacity, margin } = ring.geometry;
  const frontier = ring.cursor(ring.frontierRole)!;
  if (ring.layout.overflow === "lap_detect") {
    const published = new Position(capacity, frontier.count());
    const claimed = claimedBeyond(ring, published);
    return from === "latest" ? published : oldestIntact(ring, published, claimed + margin);
  }

  const consumedCursor = ring.cursor("consumed")!;
  const span = ring.layout.cursors.consumed!.wraps === "twice" ? 2 * capacity : capacity;
  for (;;) {
    const count = consumedCursor.count();
    const consumed = new Position(capacity, count);
    const isImpossible = (frontier.wraps && count >= span) || consumed.index % cursorAlignOf(ring.layout) !== 0;
    const lag = isImpossible ? Infinity : frontier.aheadOf(consumed);
    if (lag >= 0 && lag <= capacity) {
      if (from === "latest") consumed.advance(lag);
      return consumed;
    }
    // An observer was too slow between the two loads.
    if (consumedCursor.hasMoved()) continue;
    if (!afterReset || lag >= 0) throw impossibleCursors(ring);
    const published = new Position(capacity, frontier.count());
    // Only as a check: a reader would take a `claimed` that is behind for a new reset, again and again.
    claimedBeyond(ring, published);
    return oldestIntact(ring, published, 0);
  }
}

/** How far `claimed` is ahead. One that is behind is refused. */
function claimedBeyond(ring: Ring, published: Position): number {
  const claimed = ring.cursor("claimed")?.aheadOf(published) ?? 0;
  if (claimed >= 0) return claimed;
  throw ring.error(
    "CORRUPT_RING",
    `has claimed ${-claimed} ${ring.unit} less than it has published${adviceOnCursors(ring)}`,
  );
}

export function impossibleCursors(ring: Ring): Error {
  const { frontierRole, geometry, unit } = ring;
  const align = cursorAlignOf(ring.layout);
  const capacity = `${geometry.capacity} ${unit}${align > 1 ? ` in steps of ${align}` : ""}`;
  const found = ([frontierRole, "consumed"] as const)
    .filter((role) => ring.layout.cursors[role])
    .map((role) => `${role} is ${ring.cursor(role)!.count()}`);
  const cause = `${found.join(" and ")}${adviceOnCursors(ring)}`;
  return ring.error("CORRUPT_RING", `has impossible cursors for a capacity of ${capacity}: ${cause}`);
}

/** `beyond` is how far past `published` the producer may be writing. */
function oldestIntact(ring: Ring, published: Position, beyond: number): Position {
  const { framing } = ring.layout;
  const { capacity, count } = published;
  const lap = BigInt(capacity);
  const oldest = count + BigInt(beyond) - lap;
  let start = oldest > 0n ? oldest : 0n;
  // Only the start of a lap is known to start a frame, and with split frames only that of the first.
  if (framing.kind === "byte_records" && start > 0n) {
    start = framing.wrap === "split" ? count : ((start + lap - 1n) / lap) * lap;
  }
  return start < count ? new Position(capacity, start) : published;
}
