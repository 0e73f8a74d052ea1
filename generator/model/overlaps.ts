import { complain } from "../source/refusal.js";
import type { Span } from "../source/source-file.js";

/** Bytes that one thing occupies. */
export interface Occupant {
  /** As in `the field "qty"`. */
  readonly label: string;
  readonly span: Span;
  readonly start: number;
  readonly end: number;
}

export const describeOccupant = ({ label, start, end }: Occupant): string =>
  `${label} (${end - start === 1 ? `byte ${start}` : `bytes ${start} to ${end - 1}`})`;

/** Of two that overlap, the one later in the list is blamed. */
export function checkOverlaps(occupants: readonly Occupant[]): void {
  const byStart = occupants.map((occupant, order) => ({ ...occupant, order })).sort((a, b) => a.start - b.start);
  const blamed = new Set<number>();
  let furthest = byStart[0];
  for (const next of byStart.slice(1)) {
    if (next.start < furthest!.end) {
      const [first, second] = furthest!.order < next.order ? [furthest!, next] : [next, furthest!];
      if (!blamed.has(second.order)) {
        complain(second.span, `${describeOccupant(second)} overlaps ${describeOccupant(first)}`);
      }
      blamed.add(second.order);
    }
    if (next.end > furthest!.end) furthest = next;
  }
}
