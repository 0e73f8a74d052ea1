// Where the atomic fields of a record or an array are, and how to copy all of it without breaking their order.
import { LayoutError } from "../layout-error.js";
import { borrowDraft, copy, returnDraft, type Write } from "../memory.js";
import { refuseIndex, refuseType } from "../refusals.js";
import { type Atomic, AtomicField, type AtomicNumber, type AtomicPlace } from "./atomic.js";
import { type AtomicMemory, atomicMemoryOf, type AtomicSize, latch } from "./memory.js";

type Field = readonly [name: string, at: number, part: Part];
type Part = AtomicParts | AtomicNumber;
type Span = readonly [at: number, size: AtomicSize];

/** How often the atomic fields are loaded in the hope that two passes agree. A busy counter never lets them. */
const MOST_PASSES = 8;

export class AtomicParts {
  readonly size: number;
  /** The fields that are atomic or hold some, or else each element of an array. */
  private readonly within: readonly Field[] | Part;
  private known: { readonly spans: readonly Span[]; readonly held: DataView } | undefined;
  private gaps: (readonly [at: number, length: number])[] | undefined;

  constructor(size: number, within: readonly Field[] | Part) {
    this.size = size;
    this.within = within;
  }

  /** `owner` names the record. */
  open(owner: string, path: string, place: AtomicPlace): Atomic<unknown> {
    const [number, offset] = this.find(owner, path);
    return new AtomicField(number, place, offset);
  }

  /** The field at a path such as `stats.sent` or `counts[3]`, and its offset. */
  find(owner: string, path: string): [number: AtomicNumber, at: number] {
    if (typeof path !== "string") refuseType(`the field for ${owner}.atomic`, "a string", path);
    let part = this as Part;
    let at = 0;
    for (const step of path.split(/\.|(?=\[)/)) {
      const within = part instanceof AtomicParts ? part.within : [];
      if ("size" in within) {
        const index = /^\[-?\d+]$/.test(step) ? Number(step.slice(1, -1)) : this.refusePath(owner, path);
        const length = part.size / within.size;
        if (index < 0 || index >= length) refuseIndex(`${owner}.${path}`, index, length);
        at += index * within.size;
        part = within;
      } else {
        const field = within.find(([name]) => name === step) ?? this.refusePath(owner, path);
        at += field[1];
        part = field[2];
      }
    }
    return part instanceof AtomicParts ? this.refusePath(owner, path) : [part, at];
  }

  /** The first step of a copy. Whatever is copied after it is at least as new as each value that it holds. */
  hold(memory: AtomicMemory, start: number): void {
    const { spans, held } = this.flat();
    for (let pass = 0, isSteady = false; !isSteady && pass < MOST_PASSES; pass++) {
      isSteady = pass > 0 || spans.length === 1;
      for (let n = 0; n < spans.length; n++) {
        const [at, size] = spans[n]!;
        latch.setFloat64(0, 0);
        memory.load(start + at, size);
        const low = latch.getInt32(0);
        const high = latch.getInt32(4);
        if (pass > 0 && (low !== held.getInt32(8 * n) || high !== held.getInt32(8 * n + 4))) isSteady = false;
        held.setInt32(8 * n, low);
        held.setInt32(8 * n + 4, high);
      }
    }
  }

  /** The last step: it puts those values in the copy. */
  putHeld(target: DataView, start: number): void {
    const { spans, held } = this.flat();
    for (let n = 0; n < spans.length; n++) copy(held, 8 * n, target, start + spans[n]![0], spans[n]![1]);
  }

  /** A private copy. */
  acquire(data: DataView, at: number): DataView {
    const target = new DataView(new ArrayBuffer(this.size));
    this.hold(atomicMemoryOf(data), at);
    copy(data, at, target, 0, this.size);
    this.putHeld(target, 0);
    return target;
  }

  /** Stores the bytes at the start of `from`: the atomic fields after all others, in the schema's order. */
  release(from: DataView, data: DataView, start: number): void {
    const memory = atomicMemoryOf(data);
    const { spans } = this.flat();
    if (memory.isLive) for (const [at, size] of spans) memory.check(start + at, size);
    for (const [at, length] of (this.gaps ??= this.findGaps())) copy(from, at, data, start + at, length);
    for (const [at, size] of spans) {
      copy(from, at, latch, 0, size);
      memory.store(start + at, size);
    }
  }

  /** As `stage` does for what has no atomic field. */
  assign<Value>(data: DataView, at: number, write: Write<Value>, value: Value): void {
    const draft = borrowDraft(this.size);
    write(draft.data, 0, value);
    this.release(draft.data, data, at);
    returnDraft(draft);
  }

  private flat(): NonNullable<AtomicParts["known"]> {
    if (this.known) return this.known;
    const spans = [...AtomicParts.spansOf(this, 0)];
    return (this.known = { spans, held: new DataView(new ArrayBuffer(8 * spans.length)) });
  }

  private findGaps(): [at: number, length: number][] {
    const gaps: [number, number][] = [];
    let end = 0;
    for (const [at, size] of [...this.flat().spans, [this.size, 0] as const].sort(([a], [b]) => a - b)) {
      if (at > end) gaps.push([end, at - end]);
      end = Math.max(end, at + size);
    }
    return gaps;
  }

  private refusePath(owner: string, path: string): never {
    const paths: string[] = [];
    for (const each of AtomicParts.pathsOf(this)) if (paths.push(each.slice(1)) === 20) break;
    const message = `${owner} has no atomic field ${JSON.stringify(path)}; it has ${paths.join(", ")}`;
    throw new LayoutError("INVALID_ARGUMENT", message);
  }

  private static *spansOf(part: Part, start: number): Generator<Span> {
    if (!(part instanceof AtomicParts)) return yield [start, part.size];
    const { within, size } = part;
    if (!("size" in within)) for (const [, at, field] of within) yield* this.spansOf(field, start + at);
    else for (let at = 0; at < size; at += within.size) yield* this.spansOf(within, start + at);
  }

  /** Of an array, only the first element's. */
  private static *pathsOf(part: Part): Generator<string> {
    if (!(part instanceof AtomicParts)) return yield "";
    const { within } = part;
    if ("size" in within) for (const rest of this.pathsOf(within)) yield `[0]${rest}`;
    else for (const [name, , field] of within) for (const rest of this.pathsOf(field)) yield `.${name}${rest}`;
  }
}
