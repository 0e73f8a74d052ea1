import * as ordering from "./ordering.js";
import { Position } from "./position.js";
import type { SharedMemory } from "./shared-memory.js";

const { fence, hasTotalStoreOrder, loadAcquire, storeOrdered, swapBytes } = ordering;

export interface CursorFormat {
  readonly size: 2 | 4 | 8;
  readonly bigEndian?: boolean;
  readonly wraps?: boolean | "twice";
  readonly blockSize?: number;
}

/** What has to be stored before a cursor, each time that it moves. */
export interface Escort {
  store(position: Position): void;
}

const staged = new BigUint64Array(1);
const stagedHalves = new Int32Array(staged.buffer);

/**
 * A cursor in shared memory, whatever its width, byte order and wrapping. It deals in distances from a `Position`,
 * which are small integers.
 */
export class Cursor {
  readonly region: SharedMemory;
  /** The offset of a 32-bit word that changes whenever the cursor moves. */
  readonly lowAt: number;
  readonly wraps: boolean;
  escorts: readonly Escort[] | undefined = undefined;
  protected readonly words: Int32Array;
  protected readonly lowIndex: number;
  protected readonly highIndex: number;
  protected readonly bigEndian: boolean;
  /** Only for a 64-bit cursor. */
  private readonly wide: BigUint64Array | undefined;
  /** What the last load or store saw. */
  protected low = 0;
  protected high = 0;

  constructor(region: SharedMemory, at: number, format: CursorFormat) {
    const lowComesSecond = format.size === 8 && format.bigEndian === true;
    this.region = region;
    this.words = region.words;
    this.lowAt = lowComesSecond ? at + 4 : Math.min(at - (at % 4), 4 * (region.words.length - 1));
    this.lowIndex = (this.lowAt / 4) | 0;
    this.highIndex = lowComesSecond ? this.lowIndex - 1 : this.lowIndex + 1;
    this.bigEndian = format.bigEndian ?? false;
    this.wraps = Boolean(format.wraps);
    this.wide = format.size === 8 ? region.wideWord(at) : undefined;
  }

  /** The word at `lowAt`, as the last load or store saw it. */
  get seenWord(): number {
    return this.ordered(this.low);
  }

  /** Whether someone else has moved it since the last load or store. */
  hasMoved(): boolean {
    return loadAcquire(this.words, this.lowIndex) !== this.ordered(this.low);
  }

  count(): bigint {
    this.load();
    return (BigInt(this.high >>> 0) << 32n) | BigInt(this.low >>> 0);
  }

  /** Loads it. Negative if it is behind the position, and infinite if it is no index into the ring. */
  aheadOf(position: Position): number {
    this.load();
    return this.wraps ? this.indexDistance(position.index, this.low >>> 0, position.capacity) : this.leadOver(position);
  }

  /** Loads it. Negative if it is ahead of the position, and infinite if it is no index into the ring. */
  behind(position: Position): number {
    this.load();
    if (!this.wraps) return 0 - this.leadOver(position);
    return this.indexDistance(this.low >>> 0, position.index, position.capacity);
  }

  /** Whether a store of the position's low word, or of its index if the cursor wraps, is all that it takes to go there. */
  isLowWordAt(position: Position): boolean {
    if (!hasTotalStoreOrder || this.bigEndian || this.escorts !== undefined) return false;
    return this.wide === undefined || this.high === (this.wraps ? 0 : position.high);
  }

  /** Whether its high word is still what the last load or store saw. */
  keepsHighWord(): boolean {
    return this.wide === undefined || this.words[this.highIndex] === this.high;
  }

  /** For the cursor's only writer. */
  store(position: Position): void {
    if (this.escorts !== undefined) this.storeEscorts(position);
    this.storeAlone(position);
  }

  /** Moves it from what the last load saw to this position, unless someone else has moved it since. */
  compareAndStore(position: Position): boolean {
    if (this.wide === undefined) {
      const seen = this.seenWord;
      return Atomics.compareExchange(this.words, this.lowIndex, seen, this.ordered(position.low)) === seen;
    }
    const seen = this.stage(this.low, this.high);
    return Atomics.compareExchange(this.wide, 0, seen, this.stage(position.low, position.high)) === seen;
  }

  /** Makes what it holds now the last that was seen. */
  load(): void {
    const { words, lowIndex, highIndex } = this;
    if (this.wide === undefined) this.low = this.ordered(loadAcquire(words, lowIndex));
    else if (hasTotalStoreOrder) {
      // A low half read between two equal high halves belongs to them, and reading it so makes no BigInt.
      let high: number;
      do {
        high = loadAcquire(words, highIndex);
        this.low = this.ordered(loadAcquire(words, lowIndex));
      } while (high !== loadAcquire(words, highIndex));
      this.high = this.ordered(high);
    } else {
      staged[0] = Atomics.load(this.wide, 0);
      this.low = this.ordered(stagedHalves[lowIndex & 1]!);
      this.high = this.ordered(stagedHalves[highIndex & 1]!);
    }
  }

  protected storeEscorts(position: Position): void {
    const { escorts } = this;
    for (let n = 0; escorts !== undefined && n < escorts.length; n++) escorts[n]!.store(position);
  }

  protected storeAlone(position: Position): void {
    const low = this.wraps ? position.index | 0 : position.low;
    const high = this.wraps ? 0 : position.high;
    this.low = low;
    // While the high half stays, a store of the low half is a store of the whole on x86-64.
    if (this.wide === undefined || (hasTotalStoreOrder && high === this.high)) {
      storeOrdered(this.words, this.lowIndex, this.ordered(low));
    } else this.storeWide(low, high);
  }

  private storeWide(low: number, high: number): void {
    this.high = high;
    Atomics.store(this.wide!, 0, this.stage(low, high));
    fence();
  }

  private stage(low: number, high: number): bigint {
    stagedHalves[this.lowIndex & 1] = this.ordered(low);
    stagedHalves[this.highIndex & 1] = this.ordered(high);
    return staged[0]!;
  }

  private leadOver(position: Position): number {
    const distance = (this.low - position.low) | 0;
    if (this.wide === undefined) return distance;
    if (this.high === position.high && (this.low ^ position.low) >= 0) return distance;
    return ((this.high - position.high) | 0) * 2 ** 32 + ((this.low >>> 0) - (position.low >>> 0));
  }

  private indexDistance(from: number, to: number, capacity: number): number {
    if (this.high !== 0 || this.low >>> 0 >= capacity) return Infinity;
    return to >= from ? to - from : to - from + capacity;
  }

  private ordered(word: number): number {
    return this.bigEndian ? swapBytes(word) : word;
  }
}

/** The commonest cursor: a little-endian count of 64 bits, on x86-64. Until its low word carries, that word will do. */
class WideCount extends Cursor {
  override hasMoved(): boolean {
    return loadAcquire(this.words, this.lowIndex) !== this.low;
  }

  override aheadOf(position: Position): number {
    const low = loadAcquire(this.words, this.lowIndex);
    const { high } = position;
    // It only grows, so a high word that is still the position's was that when the low word was loaded.
    if ((low ^ position.low) < 0 || this.words[this.highIndex] !== high) return super.aheadOf(position);
    this.low = low;
    this.high = high;
    return (low - position.low) | 0;
  }

  override store(position: Position): void {
    if (position.high !== this.high || this.escorts !== undefined) super.store(position);
    else storeOrdered(this.words, this.lowIndex, (this.low = position.low));
  }
}

/** A cursor of 16 bits. It shares a word with its neighbour, which it must never store. */
class ShortCursor extends Cursor {
  private readonly halves: Uint16Array;
  private readonly index: number;
  private word = 0;

  constructor(region: SharedMemory, at: number, format: CursorFormat) {
    super(region, at, format);
    this.halves = region.halves;
    this.index = at / 2;
  }

  override get seenWord(): number {
    return this.word;
  }

  override hasMoved(): boolean {
    return this.swapped(Atomics.load(this.halves, this.index)) !== this.low;
  }

  override aheadOf(position: Position): number {
    const distance = super.aheadOf(position);
    return this.wraps ? distance : shortDistance(distance);
  }

  override behind(position: Position): number {
    const distance = super.behind(position);
    return this.wraps ? distance : shortDistance(distance);
  }

  override isLowWordAt(): boolean {
    return false;
  }

  override load(): void {
    // The word first, so that a sleep on it ends at once if the cursor has moved since.
    this.word = this.words[this.lowIndex]!;
    this.low = this.swapped(Atomics.load(this.halves, this.index));
  }

  protected override storeAlone(position: Position): void {
    this.low = (this.wraps ? position.index : position.low) & 0xffff;
    Atomics.store(this.halves, this.index, this.swapped(this.low));
    fence();
  }

  private swapped(half: number): number {
    return this.bigEndian ? swapBytes(half) >>> 16 : half;
  }
}

/** From -32767 to 32768, since a ring of 32768 slots may be full. */
const shortDistance = (difference: number): number => ((difference + 0x7fff) & 0xffff) - 0x7fff;

/** A cursor that counts blocks, or wraps at twice the capacity. It is a plain one over positions in its own terms. */
const converting = (Plain: typeof Cursor) =>
  class extends Plain {
    private readonly blockSize: number;
    private readonly shift: number;
    /** The bit that each lap flips in the count at the lap's start, if the cursor tells odd laps from even ones. */
    private readonly lapBit: number;
    private readonly converted: Position;

    constructor(region: SharedMemory, at: number, format: CursorFormat, capacity: number) {
      super(region, at, format);
      const { blockSize = 1, wraps } = format;
      this.blockSize = blockSize;
      this.shift = Math.log2(blockSize);
      this.lapBit = wraps === "twice" ? capacity & -capacity : 0;
      this.converted = new Position(((wraps === "twice" ? 2 : 1) * capacity) / blockSize);
    }

    override count(): bigint {
      return super.count() << BigInt(this.shift);
    }

    override aheadOf(position: Position): number {
      return super.aheadOf(this.convert(position)) * this.blockSize;
    }

    override behind(position: Position): number {
      return super.behind(this.convert(position)) * this.blockSize;
    }

    /** No word of the position can be stored as it is. */
    override isLowWordAt(): boolean {
      return false;
    }

    override store(position: Position): void {
      this.storeEscorts(position);
      this.storeAlone(this.convert(position));
    }

    override compareAndStore(position: Position): boolean {
      return super.compareAndStore(this.convert(position));
    }

    private convert({ low, high, index, capacity }: Position): Position {
      const { converted, shift } = this;
      converted.low = shift === 0 ? low : (low >>> shift) | (high << (32 - shift));
      converted.high = (high >>> shift) | 0;
      converted.index = (((low - index) & this.lapBit) === 0 ? index : index + capacity) / this.blockSize;
      return converted;
    }
  };

const ConvertingCursor = converting(Cursor);
const ConvertingShortCursor = converting(ShortCursor);

export function cursorAt(region: SharedMemory, at: number, format: CursorFormat, capacity: number): Cursor {
  const isPlain = format.blockSize === undefined && format.wraps !== "twice";
  const isWideCount = format.size === 8 && !format.bigEndian && !format.wraps && hasTotalStoreOrder;
  const Plain = format.size === 2 ? ShortCursor : isWideCount ? WideCount : Cursor;
  const Converting = format.size === 2 ? ConvertingShortCursor : ConvertingCursor;
  const cursor = isPlain ? new Plain(region, at, format) : new Converting(region, at, format, capacity);
  cursor.load();
  return cursor;
}
