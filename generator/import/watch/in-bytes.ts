// Candidates whose cursors count bytes or blocks: frames behind their lengths, or of one size and back to back.
import { isPowerOfTwo } from "../../source/integers.js";
import type { Keys } from "../draft.js";
import { endOf } from "../native/native-type.js";
import type { RingDescription } from "../ring/description.js";
import { isArray, reaches } from "../ring/members.js";
import { type Candidate, candidate, type Context, lengthsOf, limitOf, nameOf } from "./candidate.js";
import type { Length } from "./frames.js";
import type { Push } from "./observation.js";
import { holds, lastStoreTo, storedBy, valueIn, type Word } from "./trace.js";

type Cursors = RingDescription["cursors"];

const ALIGNS = Array.from({ length: 13 }, (_, power) => 2 ** power);

/** The push that did not follow the one before it, and its neighbours. */
function crossingIn(pushes: readonly Push[]): { before: Push; across: Push; after: Push | undefined } | undefined {
  const index = pushes.findIndex(({ at }, n) => n > 0 && (at === undefined || at < pushes[n - 1]!.at!));
  return index < 0 ? undefined : { before: pushes[index - 1]!, across: pushes[index]!, after: pushes[index + 1] };
}

/** In bytes. A counter gives it, and an index only bounds it, so then the struct and its members are asked. */
function capacitiesOf({ seen, extents, words, dataAt }: Context, cursor: Word, unit: number): number[] {
  const { crossings, firstAt, stride, lap, leaves, initial } = seen;
  const { across, after } = crossingIn(crossings[0]!) ?? {};
  if (!across || after?.at === undefined) return [];
  const advance =
    across.at === firstAt ? Number(across.values.get(cursor)! - words.startOf(cursor)) * unit : after.n * stride;
  const sizes = [
    advance - (after.at - firstAt),
    ...leaves.filter((leaf) => isArray(leaf) && reaches(leaf, firstAt)).map((array) => endOf(array) - dataAt),
    ...[...initial.values()].flatMap((value) => [Number(value), Number(value) + 1, Number(value) * unit]),
    2 ** Math.ceil(Math.log2(lap * stride)),
    extents.memory - dataAt,
    lap * stride,
  ];
  // A frame that was split only in its last, unused bytes still seems to be in line.
  return [...new Set(sizes)].filter(
    (size) => size > (lap - 1) * stride && size <= (lap + 1) * stride && dataAt + size <= extents.memory,
  );
}

/** The keys of each way in which the owner may treat the end of the data. */
function* endings(context: Context, length: Length, capacity: number): Generator<{ keys: Keys; isSeen: boolean }> {
  const { seen, header, dataAt } = context;
  const crossings = seen.crossings.flatMap((pushes) => crossingIn(pushes) ?? []);
  if (crossings.some(({ across }) => across.at !== seen.firstAt))
    return yield { keys: { wrap: "split" }, isSeen: true };
  const gaps = crossings
    .map(({ before, across }) => {
      const at = before.at! - header.size + seen.stride;
      const valueOf = (field: Word): bigint => valueIn(across.behind, field, before.at! - at);
      const isStored = (field: Word): boolean =>
        across.trace.flatMap(storedBy).some((stored) => holds(field, stored - at));
      return { size: dataAt + capacity - at, valueOf, isStored };
    })
    .filter(({ size }) => size > 0)
    .sort((a, b) => b.size - a.size);
  const [gap] = gaps;
  if (!gap) return yield { keys: { wrap: "split" }, isSeen: false };
  const { field, includesHeader } = length;
  const hex = (value: bigint): string | bigint => (value > 255n ? `0x${value.toString(16).toUpperCase()}` : value);
  const spans = gap.isStored(field) && gap.valueOf(field) === BigInt(gap.size - (includesHeader ? 0 : header.size));
  for (const marker of gap.size < header.size ? [] : header.others([field])) {
    const value = gap.valueOf(marker);
    if (value === header.valueOf(marker, seen.first[1]!) || !(gap.isStored(marker) || spans)) continue;
    const written = marker.signed ? BigInt.asIntN(8 * marker.size, value) : hex(value);
    yield {
      keys: { pad_field: { field: nameOf(marker), value: written, extent: spans ? "length" : undefined } },
      isSeen: true,
    };
  }
  const isMarked = gap.size >= field.at + field.size && gap.isStored(field);
  const sentinel = isMarked ? gap.valueOf(field) : BigInt.asUintN(8 * field.size, -1n);
  yield {
    keys: { pad_sentinel: field.signed ? BigInt.asIntN(8 * field.size, sentinel) : hex(sentinel) },
    isSeen: isMarked,
  };
}

/** Each way to commit a frame with this length: by storing it last, or by moving `published`. */
function* commits({ seen, header, words }: Context, field: Word): Generator<{ cursors: Cursors; keys?: Keys }> {
  const { first, pop, held } = seen;
  const push = first[1]!;
  const lengthStore = lastStoreTo(push.trace, header.inRing(field, push));
  const isCleared = pop !== undefined && header.valueOf(field, pop) === 0n;
  const keys = { commit: "length", ...(isCleared ? { clear: "consumer", producers: "many" } : { clear: "producer" }) };
  for (const claimed of held === undefined ? [] : words.producer) {
    if (lastStoreTo(push.trace, claimed) >= lengthStore) continue;
    for (const side of words.consumerSides(claimed)) yield { cursors: { claimed, ...side }, keys };
  }
  for (const cursors of words.byCursor()) yield { cursors };
}

/** Each capacity, with what then follows for the cursors. */
function sizesOf(context: Context, cursor: Word, block: number) {
  const { held, stride } = context.seen;
  return capacitiesOf(context, cursor, block).map((capacity) => {
    const wraps = context.words.wrapsOf(cursor, capacity / block);
    const spare = held === undefined ? 0 : Math.ceil((capacity + 1 - (held + 1) * stride) / block);
    return { capacity, wraps, spare };
  });
}

function* behindLengths(context: Context, block: number): Generator<Candidate> {
  const { seen, header } = context;
  const { stride, size, held, shorter } = seen;
  const { lengths, lengthsVary } = lengthsOf(context);
  const frames = [{ length: size, stride }, ...(lengthsVary ? shorter : [])];
  const aligns = ALIGNS.filter(
    (align) =>
      align >= block &&
      frames.every((frame) => Math.ceil((header.size + frame.length) / align) * align === frame.stride),
  );
  const unit = block === 1 ? "bytes" : block;
  for (const length of lengths) {
    const { field, includesHeader } = length;
    const prefix = `${field.signed ? "i" : "u"}${8 * field.size}${field.bigEndian ? "_be" : ""}`;
    const start = {
      kind: "byte_records",
      ...(field.size === header.size ? { len_prefix: prefix } : { length: nameOf(field) }),
      length_includes_header: includesHeader || undefined,
    };
    for (const { cursors, keys } of commits(context, field)) {
      const inFlight = held === undefined && !cursors.claimed ? stride : undefined;
      for (const { capacity, wraps, spare } of sizesOf(context, cursors.published ?? cursors.claimed!, block)) {
        const more = keys ? {} : { wraps, inFlight, ...limitOf(spare, undefined, wraps) };
        for (const ending of endings(context, length, capacity)) {
          for (const align of aligns) {
            const framing = { ...start, align, ...ending.keys, ...keys };
            yield candidate(
              context,
              [field],
              { cursors, unit, capacity, framing, ...more },
              lengthsVary,
              ending.isSeen,
            );
          }
        }
      }
    }
  }
}

function* ofOneSize(context: Context): Generator<Candidate> {
  const { stride, held } = context.seen;
  for (const cursors of context.words.byCursor()) {
    for (const { capacity, wraps, spare } of sizesOf(context, cursors.published!, 1)) {
      const limit = spare > stride ? { maxRecords: held } : limitOf(spare, undefined, wraps);
      const ring = { cursors, unit: "bytes", capacity, wraps, slotSize: stride, framing: { kind: "slots" } } as const;
      yield candidate(context, [], { ...ring, ...limit }, false);
    }
  }
}

export function* inBytes(context: Context): Generator<Candidate> {
  const block = context.seen.stride / context.words.step;
  if (isPowerOfTwo(block)) yield* behindLengths(context, block);
  if (block === 1 && !lengthsOf(context).lengthsVary) yield* ofOneSize(context);
}
