// Candidates whose cursors count slots, committed by a stamp or by a cursor.
import type { Keys } from "../draft.js";
import type { RingDescription } from "../ring/description.js";
import { type Candidate, candidate, type Context, lengthsOf, limitOf, nameOf } from "./candidate.js";
import type { Word } from "./trace.js";

export function* inSlots(context: Context): Generator<Candidate> {
  const { seen, header, words, slotCount } = context;
  const { stride, held, lap, shorter } = seen;
  if (words.step !== 1) return;
  const { lengths, lengthsVary } = lengthsOf(context);
  if (lengthsVary && shorter.some((push) => push.stride !== stride)) return;
  const length = lengthsVary ? lengths.find(({ includesHeader }) => !includesHeader)?.field : undefined;
  const slots = (
    cursors: RingDescription["cursors"],
    keys: Keys,
    known: Word | undefined,
    more: Partial<RingDescription>,
  ): Candidate => {
    const start = Number(words.startOf(cursors.published ?? cursors.claimed ?? cursors.consumed) % BigInt(slotCount));
    const firstSlot = (2 * slotCount - lap - start) % slotCount;
    const framing = { kind: "slots", first_slot: firstSlot || undefined, length: length && nameOf(length), ...keys };
    return candidate(
      context,
      [length, known],
      { cursors, unit: "slots", capacity: slotCount, slotSize: stride, framing, ...more },
      length !== undefined,
    );
  };

  const counters = words.producer.filter((word) => !words.wrapsOf(word, slotCount) && word.size > 2);
  const [claimed, published] = [
    counters.find((word) => words.isEarly(word)),
    counters.find((word) => !words.isEarly(word)),
  ];
  for (const { field, keys } of header.stamps(slotCount, words.startOf(counters[0]))) {
    const stamp = { commit: "stamp", stamp: { ...keys, field: nameOf(field) } };
    if (held === undefined) yield slots({ claimed, published }, stamp, field, {});
    for (const { consumed, taken } of held === undefined ? [] : words.consumerSides(undefined)) {
      // Taking tickets by compare-and-swap is right whether the owner has one producer or many.
      const producers = claimed && !published ? "many" : undefined;
      yield slots({ claimed, published, consumed, taken }, { ...stamp, producers }, field, {});
    }
  }

  const flag = held === undefined ? undefined : header.flag();
  for (const cursors of words.byCursor()) {
    const wraps = words.wrapsOf(cursors.published!, slotCount);
    const more =
      held === undefined ? { inFlight: cursors.claimed ? undefined : 1 } : limitOf(slotCount - held, held, wraps);
    yield slots(cursors, { flag: flag && nameOf(flag) }, flag, { wraps, ...more });
  }
}
