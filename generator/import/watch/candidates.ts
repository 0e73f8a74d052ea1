// The descriptions that fit what was observed, the likeliest first. The judge says which is right.
import type { Candidate, Context, Extents } from "./candidate.js";
import { familiesOf } from "./cursors.js";
import { FrameHeader, headerSizes } from "./frames.js";
import { inBytes } from "./in-bytes.js";
import { inSlots } from "./in-slots.js";
import type { Observation } from "./observation.js";

export function* candidatesFor(seen: Observation, extents: Extents): Generator<Candidate> {
  const { firstAt, stride, lap, crossings } = seen;
  const wrappedAt = crossings[0]![2]!.at;
  const earlierSlots = wrappedAt === undefined ? 0 : (firstAt - wrappedAt) / stride;
  for (const headerSize of headerSizes(seen, extents.struct)) {
    const header = new FrameHeader(seen, headerSize);
    const contextsAt = (dataAt: number, slotCount: number): Context[] =>
      familiesOf(seen, { at: dataAt, size: (slotCount - 1) * stride + headerSize + seen.size }).map((words) => ({
        seen,
        extents,
        header,
        words,
        dataAt,
        slotCount,
      }));
    // A length that counts its header is how frames of several blocks are told, even if these take only one.
    const mayGrow =
      seen.held !== undefined && header.lengths(seen.first.slice(0, 2)).some((length) => length.includesHeader);
    const hasSlots = wrappedAt !== undefined && Number.isInteger(earlierSlots) && earlierSlots >= 0;
    const slots = hasSlots
      ? contextsAt(wrappedAt - headerSize, lap + earlierSlots).map((context) => [context, inSlots] as const)
      : [];
    const bytes = contextsAt(firstAt - headerSize, lap).map((context) => [context, inBytes] as const);
    for (const [context, find] of (mayGrow ? [...bytes, ...slots] : [...slots, ...bytes]).sort(
      ([a], [b]) => b.words.likelihood - a.words.likelihood,
    ))
      yield* find(context);
  }
}
