// A trial shows one ring, as `--init` made it. The live one may have been made with other sizes. So each member that
// steers the owner's code either gives a size, which a second trial proves, or must hold what it held here.
import { isPowerOfTwo } from "../../source/integers.js";
import { dataSizeOf, type Holder, type RingDescription } from "../ring/description.js";
import { headerOf, isArray, reaches, scopeOf } from "../ring/members.js";
import type { Verdict } from "./judge.js";
import type { Observation } from "./observation.js";
import { lastStoreTo, overlap, touches, type Word } from "./trace.js";

/** Judges a description, with some members changed after `--init`. */
export type Retrial = (ring: RingDescription, changes: ReadonlyMap<Word, bigint>) => Promise<Verdict>;

const cursorsOf = ({ cursors }: RingDescription): Word[] => Object.values(cursors).filter((word) => word !== undefined);

/** The members that the owner's calls look at, that `--init` has set, and that nothing changes. */
function parametersOf(seen: Observation, ring: RingDescription, canStep: boolean): Word[] {
  const { first, crossings, pop, whenFull, laps, initial } = seen;
  const traces = [...first, ...crossings.flat(), ...(pop ? [pop] : [])].map(({ trace }) => trace).concat([whenFull]);
  const taken = [{ at: ring.dataAt, size: dataSizeOf(ring) }, ...cursorsOf(ring)];
  return seen.words.filter((word) => {
    const isSteady =
      laps.every(({ drained }) => drained.get(word) === initial.get(word)) &&
      traces.every((trace) => lastStoreTo(trace, word) < 0);
    const isUsed = !canStep || traces.some((trace) => touches(trace, word));
    if (!isSteady || !isUsed || initial.get(word) === 0n || taken.some((span) => overlap(word, span))) return false;
    return taken.push(word) > 0;
  });
}

/** With the struct's other members, of which `pinned` must keep their values. */
function withHeader(
  ring: RingDescription,
  seen: Observation,
  parameters: readonly Word[],
  pinned: readonly Word[],
): RingDescription {
  const data = { at: ring.dataAt, size: ring.holders?.length ? Infinity : dataSizeOf(ring) };
  // The innermost, since the ring may itself be an element of one.
  const array = seen.leaves.findLast(
    (leaf) => isArray(leaf) && reaches(leaf, data.at) && (leaf.type.size || Infinity) > seen.stride,
  );
  const scope = scopeOf([...cursorsOf(ring), ...(array ? [array] : [])].map(({ name }) => name));
  const own = parameters.map((word) => {
    const leaf = seen.leaves.find(({ name }) => name === word.name)!;
    const value = seen.initial.get(word)!;
    return {
      ...leaf,
      ...(pinned.includes(word) && { expect: word.signed ? BigInt.asIntN(8 * word.size, value) : value }),
    };
  });
  const others = headerOf(seen.leaves, scope, [data, ...cursorsOf(ring), ...parameters]);
  return { ...ring, scope, header: [...own, ...others].sort((a, b) => a.offset - b.offset) };
}

export async function withParameters(
  ring: RingDescription,
  seen: Observation,
  canStep: boolean,
  retry: Retrial,
): Promise<RingDescription> {
  const { initial, held, stride } = seen;
  const capacity = ring.capacity!;
  const parameters = parametersOf(seen, ring, canStep);
  const passes = ({ readingFault, writingFault }: Verdict): boolean => (readingFault ?? writingFault) === undefined;
  const describe = (sizes: Partial<RingDescription>, free: readonly Word[]): RingDescription =>
    withHeader(
      { ...ring, ...sizes },
      seen,
      parameters,
      parameters.filter((word) => !free.includes(word)),
    );

  let limit: Word | undefined;
  let limited: Partial<RingDescription> = {};
  for (const word of parameters.filter(
    (word) => ring.slotSize !== undefined && held! > 2 && initial.get(word) === BigInt(held!),
  )) {
    const rules = { ...ring.rules, spare: ring.rules?.spare === 1 ? 1 : undefined };
    const sizes = { maxRecords: { name: word.name, scale: 1, addend: 0 }, rules };
    const verdict = await retry(describe(sizes, [word]), new Map([[word, BigInt(held! - 1)]]));
    if (passes(verdict) && verdict.held === held! - 1) [limit, limited] = [word, sizes];
    if (limit) break;
  }
  const fixed = describe(limited, limit ? [limit] : []);

  const scales = ring.unit === "slots" ? [1] : [1, Number(ring.unit) || 1, stride];
  const holders = new Map<Word, Holder>();
  for (const word of parameters.filter((word) => word !== limit)) {
    const fits = scales.flatMap((scale) => [0, scale].map((addend) => ({ name: word.name, scale, addend })));
    const holder = fits.find(({ scale, addend }) => scale * Number(initial.get(word)) + addend === capacity);
    if (holder) holders.set(word, holder);
  }
  const isLast = [...cursorsOf(ring), ...parameters].every(({ at }) => at < ring.dataAt);
  if (!isLast) return fixed;

  // A member may equal the capacity by chance, so each is left out in turn if all of them will not do.
  const all = [...holders.keys()];
  const step = ring.unit === "slots" ? 1 : stride;
  const half = isPowerOfTwo(capacity) ? capacity / 2 : Math.ceil(capacity / 2 / step) * step;
  for (const words of [all, ...all.map((left) => all.filter((word) => word !== left))].filter(
    ({ length }) => length > 0,
  )) {
    const changes = new Map(
      words.map((word) => [word, BigInt(Math.floor((half - holders.get(word)!.addend) / holders.get(word)!.scale))]),
    );
    if (limit) changes.set(limit, BigInt(Math.floor(held! / 2)));
    const described = describe({ ...limited, holders: words.map((word) => holders.get(word)!) }, [...changes.keys()]);
    if (passes(await retry(described, changes))) return described;
  }
  return fixed;
}
