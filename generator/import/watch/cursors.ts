// Which of a ring's integers may be its cursors, from how they moved and who looked at them.
import type { RingDescription } from "../ring/description.js";
import type { Observation, Values } from "./observation.js";
import { firstStoreTo, lastLoadFrom, lastStoreTo, overlap, type Span, touches, type Word } from "./trace.js";

type Cursors = RingDescription["cursors"];

const rise = (word: Word, from: Values, to: Values): bigint =>
  BigInt.asUintN(8 * word.size, to.get(word)! - from.get(word)!);

/** What each push adds to a word, or else each pop, if it keeps count of them. */
export function stepOf(
  { first, pop, initial, stride }: Pick<Observation, "first" | "pop" | "initial" | "stride">,
  word: Word,
): number | undefined {
  const [once, twice] = [first[0]!.values, first[1]!.values];
  const pushed = rise(word, initial, once);
  const step = Number(pushed || (pop ? rise(word, first.at(-1)!.values, pop.values) : 0n));
  const isSteady = rise(word, once, twice) === pushed || twice.get(word) === 0n;
  return isSteady && word.size > 1 && step > 0 && stride % step === 0 ? step : undefined;
}

/**
 * A ring's cursors are all equal whenever it is empty, so the words that keep count fall into families, and one of them
 * is the cursors. `data` is where the frames are. The last family is empty, for a ring that has only stamps.
 */
export function familiesOf(seen: Observation, data: Span): CursorWords[] {
  const words = seen.words.filter((word) => word.size > 1 && !overlap(word, data));
  const families = new Map<string, Word[]>();
  for (const word of words.filter((word) => stepOf(seen, word) !== undefined)) {
    const key = `${stepOf(seen, word)}: ${seen.laps.map(({ drained }) => drained.get(word)).join()}`;
    const family = families.get(key) ?? [];
    if (!family.some((other) => overlap(word, other))) families.set(key, [...family, word]);
  }
  const found = [...families.values()].map((family) => new CursorWords(seen, words, family));
  return [...found.sort((a, b) => b.likelihood - a.likelihood), new CursorWords(seen, words, [])];
}

export class CursorWords {
  /** What each record adds to them. */
  readonly step: number;
  /** Those that pushes move, and those that pops do, the likeliest first. */
  readonly producer: readonly Word[];
  readonly consumer: readonly Word[];
  readonly likelihood: number;
  readonly #seen: Observation;
  readonly #words: readonly Word[];

  constructor(seen: Observation, words: readonly Word[], family: readonly Word[]) {
    const { first, pop, whenFull, makesRoom } = seen;
    const { trace, at, length } = first[1]!;
    this.#seen = seen;
    this.#words = words;
    this.step = family[0] ? stepOf(seen, family[0])! : 1;
    // The other side looks at a cursor, and the producer needs its own to place a record. Neither is so of a statistic.
    const placing = trace.slice(0, firstStoreTo(trace, { at: at!, size: length }));
    const score = (word: Word): number =>
      4 * Number(touches(pop?.trace ?? [], word)) + 2 * Number(!this.isEarly(word)) + Number(touches(placing, word));
    this.producer = family.filter((word) => lastStoreTo(trace, word) >= 0).sort((a, b) => score(b) - score(a));
    this.likelihood = Math.max(0, ...this.producer.map(score));
    const popped = family.filter((word) => !this.producer.includes(word));
    popped.sort(
      (a, b) =>
        Number(touches(whenFull, b)) - Number(touches(whenFull, a)) ||
        lastStoreTo(pop!.trace, b) - lastStoreTo(pop!.trace, a),
    );
    this.consumer =
      makesRoom && this.producer.some((word) => overlap(word, makesRoom.after))
        ? [{ ...makesRoom.word, bigEndian: family[0]!.bigEndian }]
        : popped;
  }

  /** Whether the producer stores it before it starts on the payload. */
  isEarly(word: Word): boolean {
    const { trace, at, length } = this.#seen.first[1]!;
    return lastStoreTo(trace, word) < firstStoreTo(trace, { at: at!, size: length });
  }

  /** The number of the first record, in the cursors' unit. */
  startOf(word: Word | undefined): bigint {
    return (word && this.#seen.initial.get(word)) ?? 0n;
  }

  /** `units` is the capacity in the cursors' own unit. */
  wrapsOf(word: Word, units: number): boolean | "twice" {
    const values = this.#seen.laps.map(({ drained }) => drained.get(word)!);
    if (values.every((value, index) => index === 0 || value > values[index - 1]!)) return false;
    return values.every((value) => value < units) || "twice";
  }

  /** Each way to give roles to the words of a ring whose records are committed by `published`. */
  *byCursor(): Generator<Cursors> {
    const { held } = this.#seen;
    for (const published of this.producer) {
      for (const claimed of this.#seconds(this.producer, published, (word) => this.isEarly(word))) {
        if (held === undefined) yield { published, claimed, newest: this.#trailing(published) };
        else for (const side of this.consumerSides(published)) yield { published, ...side, claimed };
      }
    }
  }

  /** `frontier` is the producer's cursor that the consumer may keep a copy of. */
  *consumerSides(frontier: Word | undefined): Generator<Cursors> {
    const { pop, firstAt, size, first, laps } = this.#seen;
    const isEarly = (word: Word): boolean =>
      lastStoreTo(pop!.trace, word) < lastLoadFrom(pop!.trace, { at: firstAt, size });
    const isFree = (word: Word): boolean => ![...this.producer, ...this.consumer].some((other) => overlap(word, other));
    const alike = this.#words.filter((word) => isFree(word) && word.bigEndian === frontier?.bigEndian);
    const publishedCache = alike.find(
      (word) =>
        pop &&
        pop.values.get(word) !== first.at(-1)!.values.get(word) &&
        pop.values.get(word) === pop.values.get(frontier!),
    );
    // The producer refreshes its copy only now and then, and all that was published before has been consumed by then.
    const passed = new Set([this.startOf(frontier), ...laps.map(({ drained }) => frontier && drained.get(frontier))]);
    const consumedCache = alike.find(
      (word) =>
        laps.some(({ pushed }, index) => index > 0 && pushed.values.get(word) !== laps[index - 1]!.drained.get(word)) &&
        laps.every(({ pushed }) => passed.has(pushed.values.get(word))),
    );
    for (const consumed of this.consumer) {
      for (const taken of this.#seconds(this.consumer, consumed, isEarly)) {
        yield { consumed, taken, consumed_cache: consumedCache, published_cache: publishedCache };
      }
    }
  }

  /**
   * A second cursor that moves early is needed. One that moves late is more likely a statistic, but without `--pop`
   * nothing shows which of the two the consumer looks at, so then both are moved.
   */
  #seconds(words: readonly Word[], main: Word, isEarly: (word: Word) => boolean): (Word | undefined)[] {
    const others = words.filter((word) => word !== main);
    const late = others.filter((word) => !isEarly(word));
    return [...others.filter(isEarly), ...(this.#seen.makesRoom ? [...late, undefined] : [undefined, ...late])];
  }

  /** The word that holds what `published` held before the push. */
  #trailing(published: Word): Word | undefined {
    const { first, initial } = this.#seen;
    const before = [initial, ...first.map(({ values }) => values)].map((values) => values.get(published));
    return this.#words.find((word) => first.every(({ values }, n) => values.get(word) === before[n]));
  }
}
