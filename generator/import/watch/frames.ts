// What the bytes before a payload may be: how many belong to its frame, and which of them are what.
import { spellExpression } from "../../source/expression.js";
import type { Keys } from "../draft.js";
import { Names } from "../names.js";
import { endOf } from "../native/native-type.js";
import type { FrameMember, RingDescription } from "../ring/description.js";
import { isArray, isPadding, reaches } from "../ring/members.js";
import { FILLER, LEAD, type Observation, type Push, type Sample } from "./observation.js";
import { holds, overlap, storedBy, valueIn, valuesStored, type Word } from "./trace.js";

/** The offsets from their payloads of what the first pushes stored before them, each at the same offset in two. */
function storedBefore({ first, stride, size }: Observation): number[] {
  const offsets = first.map(({ at, trace }) => new Set(trace.flatMap(storedBy).map((stored) => stored - at!)));
  const recurs = (offset: number): boolean => offsets.filter((own) => own.has(offset)).length > 1;
  return [...offsets[1]!].filter((offset) => offset < 0 && offset >= size - stride && recurs(offset));
}

/** The likeliest first: by the array that the slots are in, and else by what was stored. */
export function headerSizes(seen: Observation, structEnd: number): number[] {
  const { leaves, firstAt, stride, size } = seen;
  const least = -Math.min(0, ...storedBefore(seen));
  const arrays = leaves
    .filter(isArray)
    .filter((array) => reaches(array, firstAt) && (array.type.size || Infinity) > stride);
  const declared = arrays
    .filter(({ type }) => type.element.size === stride)
    .map(({ offset }) => (firstAt - offset) % stride);
  const fromStart = [...arrays.map(({ offset }) => offset), structEnd]
    .map((start) => firstAt - start)
    .filter((lead) => lead < 2 * stride);
  const sizes = [...declared, ...fromStart.map((lead) => lead % stride), least, stride - size];
  return [...new Set(sizes)].filter((header) => header >= least && header <= Math.min(stride - size, LEAD, firstAt));
}

export interface Length {
  readonly field: Word;
  readonly includesHeader: boolean;
}

/** A stamp's value for record n is `scale * (n or lap) + addend`. */
interface Line {
  readonly counter: "n" | "lap";
  readonly scale: bigint;
  readonly addend: bigint;
}

const LARGEST_SCALE = 2n ** 16n;

const spell = ({ counter, scale, addend }: Line): string => spellExpression(counter, Number(scale), Number(addend));

/** The header of each frame, if it has this size. Its fields count from its start. */
export class FrameHeader {
  readonly size: number;
  readonly #seen: Observation;
  /** The integers that the source declares there. */
  readonly #declared: Word[];
  /** Where stores began, which is where fields do. */
  readonly #starts: Set<number>;
  readonly #stored: number[];

  constructor(seen: Observation, size: number) {
    const start = seen.firstAt - size;
    this.size = size;
    this.#seen = seen;
    this.#declared = seen.leaves.flatMap((leaf) => {
      const { name, offset, type } = leaf;
      if (offset < start || endOf(leaf) > seen.firstAt || isPadding(leaf) || /]$/.test(name)) return [];
      const { bigEndian, signed } = type.kind === "enum" ? type.stored : type.kind === "int" ? type : {};
      return signed === undefined
        ? []
        : [{ name: name.replace(/.*\./, ""), at: offset - start, size: type.size, bigEndian: bigEndian!, signed }];
    });
    const { at, trace } = seen.first[1]!;
    const starts = trace.filter(({ changes }) => changes).map((store) => store.at - at! + size);
    this.#starts = new Set(starts.filter((offset) => offset >= 0 && offset < size));
    this.#stored = storedBefore(seen).map((offset) => offset + size);
  }

  valueOf(field: Word, { lead }: Pick<Sample, "lead">): bigint {
    return valueIn(lead, field, this.size - LEAD);
  }

  /** Where a field of this push's frame is in the ring. */
  inRing(field: Word, { at }: Push): Word {
    return { ...field, at: at! - this.size + field.at };
  }

  /** Whether all of it is stored, as far as that was seen. */
  #isWhole({ at, size }: Word): boolean {
    const start = LEAD - this.size + at;
    return !this.#seen.overFiller?.lead.subarray(start, start + size).includes(FILLER);
  }

  /** Whether a store began inside it, unless bytes are stored one by one. */
  #isCut({ at, size }: Word): boolean {
    const inner = [...this.#starts].filter((start) => start > at && start < at + size).length;
    return inner > 0 && inner < size - 1;
  }

  /** The declared ones, and then any that could be there, the widest first. */
  #integers(name: string): Word[] {
    const possible = [8, 4, 2, 1].flatMap((size) =>
      Array.from({ length: Math.floor(this.size / size) }, (_, index) => index * size).flatMap((at) =>
        (size > 1 ? [false, true] : [false]).map((bigEndian) => ({ name, at, size, bigEndian, signed: false })),
      ),
    );
    const isWritten = (word: Word): boolean => this.#stored.some((at) => holds(word, at));
    const swapped = this.#declared.map((word) => ({ ...word, bigEndian: !word.bigEndian }));
    const undeclared = possible.filter(
      (word) => this.#isWhole(word) && !this.#isCut(word) && !this.#declared.some((other) => overlap(word, other)),
    );
    return [...this.#declared, ...swapped.filter(({ size }) => size > 1), ...undeclared].filter(isWritten);
  }

  /** `pushes` have a `stride` if it is not the usual one. */
  lengths(pushes: readonly (Push & { stride?: number })[]): Length[] {
    return this.#integers("length").flatMap((field): Length[] => {
      const is = (expected: (push: (typeof pushes)[number]) => number): boolean =>
        pushes.every((push) => this.valueOf(field, push) === BigInt(expected(push)));
      if (is(({ length }) => length)) return [{ field, includesHeader: false }];
      const isWhole = is(({ length }) => length + this.size) || is(({ stride = this.#seen.stride }) => stride);
      return isWhole ? [{ field, includesHeader: true }] : [];
    });
  }

  /** A field that is 1 after a push and 0 after a pop. */
  flag(): Word | undefined {
    const { first, pop } = this.#seen;
    const isFlag = (field: Word): boolean =>
      first.every((push) => this.valueOf(field, push) === 1n) && this.valueOf(field, pop!) === 0n;
    const flags = pop ? this.#integers("flag").filter(isFlag) : [];
    return flags.find((flag) => this.#declared.includes(flag)) ?? flags.at(-1);
  }

  /** The keys of each way to read a field as a stamp. The first record's number is `start`. */
  *stamps(slotCount: number, start: bigint): Generator<{ field: Word; keys: Keys }> {
    const { first, crossings, laps, pop, held } = this.#seen;
    const watched = [...first, ...crossings[0]!].filter(({ at }) => at !== undefined);
    for (const field of this.#integers("stamp").filter(({ size }) => size >= 4)) {
      const signed = (value: bigint): bigint => BigInt.asIntN(8 * field.size, value);
      const count = (counter: Line["counter"], n: number): bigint =>
        (start + BigInt(n)) / (counter === "n" ? 1n : BigInt(slotCount));
      const fit = (points: readonly [n: number, value: bigint][]): Line | undefined => {
        const [[firstN, firstValue], [lastN, lastValue]] = [points[0]!, points.at(-1)!];
        return (["n", "lap"] as const)
          .map((counter) => {
            const scale = signed(lastValue - firstValue) / (count(counter, lastN) - count(counter, firstN) || 1n);
            return { counter, scale, addend: signed(firstValue - scale * count(counter, firstN)) };
          })
          .find(
            ({ counter, scale, addend }) =>
              scale > 0n && points.every(([n, value]) => signed(scale * count(counter, n) + addend - value) === 0n),
          );
      };
      const ready = fit(
        [...watched, ...laps.map(({ pushed }) => pushed)].map((sample) => [sample.n, this.valueOf(field, sample)]),
      );
      // A count in the other byte order also rises evenly at first, in very large steps.
      if (!ready || ready.scale > LARGEST_SCALE) continue;
      const keys = { field: field.name, ready: spell(ready) };
      if (held !== undefined) {
        const addend = pop && signed(this.valueOf(field, pop) - ready.scale * count(ready.counter, slotCount));
        if (addend !== undefined) yield { field, keys: { ...keys, free: spell({ ...ready, addend }) } };
        continue;
      }
      const early = watched.flatMap((push): [number, bigint][] => {
        const [value, ...later] = valuesStored(push.trace, this.inRing(field, push));
        return later.length > 0 ? [[push.n, value!]] : [];
      });
      const line = early.length > 0 ? fit(early) : undefined;
      yield { field, keys: { ...keys, busy: line ? spell(line) : early[0]?.[1] } };
    }
  }

  /** What the owner stores besides `known`, cut into fields. */
  others(known: readonly Word[]): Word[] {
    const fields = [...known];
    for (const word of [
      ...this.#declared,
      ...this.#integers("").filter(({ bigEndian, size }) => !bigEndian && size <= 4),
    ]) {
      if (!fields.some((other) => overlap(word, other))) fields.push({ ...word, name: word.name || `at_${word.at}` });
    }
    return fields.slice(known.length);
  }

  /** Whether it holds something that changes from record to record, and that our writer would not store. */
  hasUnexplained(known: readonly Word[]): boolean {
    return this.others(known).some((field) => this.#keysOf(field) === undefined);
  }

  record(known: readonly Word[]): RingDescription["recordHeader"] {
    const names = new Names();
    const member = ({ name, at, size, bigEndian, signed }: Word, keys: Keys = {}): FrameMember => {
      return { name: names.take(name), offset: at, type: { kind: "int", size, bigEndian, signed }, keys };
    };
    const members = [
      ...known.map((field) => member(field)),
      ...this.others(known).map((field) => member(field, this.#keysOf(field))),
    ];
    return this.size === 0 ? undefined : { size: this.size, members: members.sort((a, b) => a.offset - b.offset) };
  }

  #keysOf(field: Word): Keys | undefined {
    const values = this.#seen.first.map((push) => this.valueOf(field, push));
    const [value] = values as [bigint];
    if (values.every((other, n) => other === BigInt(n))) return { fill: "sequence" };
    if (values.some((other) => other !== value)) return undefined;
    return { default: (field.signed ? BigInt.asIntN(8 * field.size, value) : value) || undefined };
  }
}
