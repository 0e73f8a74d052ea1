// A ring's cursors, each with the other words that must move when it does.
import { type Cursor, cursorAt, type Escort } from "../../memory/cursor.js";
import { fence } from "../../memory/ordering.js";
import type { Position } from "../../memory/position.js";
import { nap, type SharedMemory } from "../../memory/shared-memory.js";
import { type ErrorCode, LayoutError } from "../../records/layout-error.js";
import type { CursorRole, FrameField, Place, RingLayout } from "../layout.js";
import { claimsAsItPublishes, type Geometry } from "./geometry.js";

/** What cursors need of their ring, which makes them through this file. */
interface Ring {
  readonly layout: RingLayout;
  readonly geometry: Geometry;
  readonly data: SharedMemory;
  locate(place: Place): { readonly region: SharedMemory; readonly at: number };
  cursor(role: CursorRole): Cursor | undefined;
  wasTruncated(): boolean;
  error(code: ErrorCode, predicate: string): LayoutError;
}

/** How long a producer that restarts may take between zeroing its own cursor and the consumer's, in ms. */
const RESTART_MS = 50;

/** Gives the flags of the slots that a cursor is about to pass a value. */
class Flags implements Escort {
  private readonly ring: Ring;
  private readonly cursor: Cursor;
  private readonly firstAt: number;
  private readonly firstSlot: number;
  private readonly value: number;

  constructor(ring: Ring, cursor: Cursor, { at, size, bigEndian }: FrameField, firstSlot: number, value: number) {
    this.ring = ring;
    this.cursor = cursor;
    this.firstAt = ring.geometry.dataAt + at + (bigEndian ? size - 1 : 0);
    this.firstSlot = firstSlot;
    this.value = value;
  }

  store(position: Position): void {
    const { bytes } = this.ring.data;
    const { slotSize, capacity } = this.ring.geometry;
    const end = position.index + this.firstSlot + capacity;
    fence();
    for (let slot = end - Math.min(this.cursor.behind(position), capacity); slot < end; slot++) {
      bytes[this.firstAt + (slot % capacity) * slotSize] = this.value;
    }
  }
}

function escortsOf(ring: Ring, role: CursorRole, cursor: Cursor): Escort[] {
  const { layout } = ring;
  const { framing } = layout;
  const flags = (value: number): Escort | undefined =>
    framing.kind === "slots" && framing.flag
      ? new Flags(ring, cursor, framing.flag, framing.firstSlot ?? 0, value)
      : undefined;
  const escorts =
    role === "consumed"
      ? [ring.cursor("publishedCache"), ring.cursor("taken"), flags(0)]
      : role === "published"
        ? [claimsAsItPublishes(layout) ? ring.cursor("claimed") : undefined, flags(1)]
        : [];
  return escorts.filter((escort) => escort !== undefined);
}

export function cursorOf(ring: Ring, role: CursorRole): Cursor | undefined {
  const spec = ring.layout.cursors[role];
  if (!spec) return undefined;
  const { region, at } = ring.locate(spec);
  const cursor = cursorAt(region, at, spec, ring.geometry.capacity);
  const escorts = escortsOf(ring, role, cursor);
  if (escorts.length > 0) cursor.escorts = escorts;
  return cursor;
}

/** Why an observer could miss that a record was overwritten, if it could. */
export function blindSpotOf({ overflow, cursors, protocol }: RingLayout): string | undefined {
  if (overflow !== "backpressure") return undefined;
  if (cursors.consumed?.wraps) return "its cursors have wraps, and an index cannot show a lap";
  if (Object.values(cursors).some(({ size }) => size === 2)) return "its 16-bit cursors cannot show many laps";
  const isCleared = protocol.kind === "length" && protocol.clear === "consumer";
  return isCleared ? "its consumer zeroes records before it says so" : undefined;
}

export function refuseBlindObserver(topic: string, layout: RingLayout): void {
  const cause = blindSpotOf(layout);
  if (cause === undefined) return;
  const fix = "read it as its consumer, or to look all the same, pass bestEffort: true";
  throw new LayoutError("UNSUPPORTED", `${topic}: an observer could miss or tear records unnoticed: ${cause}; ${fix}`);
}

/**
 * For a ring that seems to have been reset. A producer that restarts zeroes both cursors, while an index that has
 * reached the end goes back alone, past records that are still unread.
 */
export function refuseUnstatedWraps(ring: Ring): void {
  const { name, cursors, overflow, protocol, framing } = ring.layout;
  const mayWrap = protocol.kind === "cursor" && overflow === "backpressure" && framing.kind !== "indexed";
  if (!mayWrap || cursors.published!.wraps !== undefined) return;
  const capacity = BigInt(ring.geometry.capacity);
  const look = (): string | undefined => {
    const [consumed, published] = [ring.cursor("consumed")!.count(), ring.cursor("published")!.count()];
    if (published >= consumed || consumed > 2n * capacity || ring.wasTruncated()) return undefined;
    return `from ${consumed} or more to ${published}; if it is an index, give the cursors of ${name} wraps: ${consumed > capacity ? "twice" : true}`;
  };
  if (look() === undefined) return;
  nap(RESTART_MS);
  const found = look();
  if (found === undefined) return;
  throw ring.error(
    "LAYOUT_MISMATCH",
    `had its published cursor go back ${found}, and if it only counts up, wraps: false`,
  );
}
