// Columns of bytes and of text.
import type { BytesView } from "../../runtime/records/index.js";
import { copy, getPaddedText, type PaddedRepr, type Shape, toJson } from "../internals.js";
import { arrow } from "./arrow.js";
import { Column, type Loading, Offsets, Store } from "./column.js";

const NOT_ASCII = 0x80808080 | 0;
const SPACES = 0x20202020;
/** Up to this length, ASCII is quicker by hand than through the encoder. */
const BY_HAND = 32;
/** Up to this size, going through all of a padded text costs less than a branch on its length, which is hard to predict. */
const SHORT = 16;

const encoder = new TextEncoder();

abstract class VaryingColumn extends Column {
  protected readonly values = new Store();
  protected used = 0;
  protected readonly offsets = new Offsets();

  /** Ends a value whose bytes have been stored at `used`. */
  protected close(length: number): void {
    this.offsets.set(this.length++, (this.used += length));
  }

  protected skip(): void {
    this.close(0);
  }

  protected takeParts(): object {
    const data = this.values.bytes(this.used);
    this.used = 0;
    return { data, valueOffsets: this.offsets.ends(this.length) };
  }
}

export class BytesColumn extends VaryingColumn {
  constructor() {
    super(new (arrow().Binary)());
  }

  add({ $lease, $at, $end }: BytesView): void {
    copy($lease.data, $at, this.values.reserve(this.used + $end - $at), this.used, $end - $at);
    this.close($end - $at);
  }
}

export class TextColumn extends VaryingColumn {
  constructor() {
    super(new (arrow().Utf8)());
  }

  add(text: string): void {
    const { used } = this;
    const data = this.values.reserve(used + 3 * text.length);
    let done = 0;
    for (let unit; text.length <= BY_HAND && done < text.length && (unit = text.charCodeAt(done)) < 0x80; done++) {
      data.setUint8(used + done, unit);
    }
    this.close(done === text.length ? done : encoder.encodeInto(text, new Uint8Array(data.buffer, used)).written);
  }
}

// These copy a padded text of at least 4 bytes a word at a time, of which the last may overlap the one before. They
// give its length, or -1 unless it is all ASCII.

function copyToNul(data: DataView, at: number, size: number, target: DataView, to: number): number {
  let length = 0;
  let seen = 0;
  // All ones until a NUL has been met.
  let open = -1;
  for (let next = 0; next < size && (size <= SHORT || open !== 0); next += 4) {
    const offset = next + 4 > size ? size - 4 : next;
    const word = data.getInt32(at + offset, true);
    target.setInt32(to + offset, word, true);
    const nuls = ((word - 0x01010101) | 0) & ~word & NOT_ASCII;
    const before = ((nuls - 1) | 0) & ~nuls;
    const count = (32 - Math.clz32(before)) >> 3;
    seen |= word & before & open;
    length ^= (length ^ (offset + count)) & open;
    open &= (3 - count) >> 31;
  }
  return (seen & NOT_ASCII) === 0 ? length : -1;
}

/** `padding` is four bytes of it. */
function copyToPadding(
  data: DataView,
  at: number,
  size: number,
  target: DataView,
  to: number,
  padding: number,
): number {
  let length = 0;
  let seen = 0;
  for (let next = 0; next < size; next += 4) {
    const offset = next + 4 > size ? size - 4 : next;
    const word = data.getInt32(at + offset, true);
    target.setInt32(to + offset, word, true);
    const padded = Math.clz32(word ^ padding) >> 3;
    seen |= word;
    length ^= (length ^ (offset + 4 - padded)) & ((padded - 4) >> 31);
  }
  return (seen & NOT_ASCII) === 0 ? length : -1;
}

export class PaddedColumn extends TextColumn implements Loading {
  private readonly size: number;
  private readonly pad: PaddedRepr["pad"];
  private readonly endsAtNul: boolean;
  private readonly padding: number;

  constructor({ size, pad }: PaddedRepr) {
    super();
    this.size = size;
    this.pad = pad;
    this.endsAtNul = pad === "nul";
    this.padding = pad === "space" ? SPACES : 0;
  }

  load(data: DataView, at: number): void {
    const { size, used } = this;
    const target = this.values.reserve(used + size);
    const length = this.endsAtNul
      ? copyToNul(data, at, size, target, used)
      : copyToPadding(data, at, size, target, used, this.padding);
    // Arrow's text must be valid UTF-8, and a getter's is.
    if (length < 0) this.add(getPaddedText(data, at, size, this.pad));
    else this.close(length);
  }

  loadAll(data: DataView, origin: number, bounds: ArrayLike<number>, from: number, to: number): void {
    const { size, endsAtNul, padding } = this;
    let { used, length: count } = this;
    const target = this.values.reserve(used + size * (to - from));
    const ends = this.offsets.ends(count + to - from);
    let index = from;
    for (; index < to; index++) {
      const at = origin + bounds[2 * index]!;
      const length = endsAtNul
        ? copyToNul(data, at, size, target, used)
        : copyToPadding(data, at, size, target, used, padding);
      if (length < 0) break;
      ends[++count] = used += length;
    }
    this.used = used;
    this.length = count;
    for (; index < to; index++) this.load(data, origin + bounds[2 * index]!);
  }
}

type EnumShape = Extract<Shape, { enum: unknown }>;
type EnumValue = number | bigint | string;

/** Each value as JSON spells it: by its name, or as itself if it has none. */
export class EnumColumn extends TextColumn {
  private readonly shape: EnumShape;
  /** The names in UTF-8, each after its length and filled out to `width`, so that copying one takes no branch. */
  private readonly names: DataView;
  private readonly width: number;
  /** Where each name is, or 0. Most values are small, and an array is quicker than a map. */
  private readonly small = new Int32Array(256);
  private readonly large = new Map<EnumValue, number>();

  constructor(shape: EnumShape) {
    super();
    const values = [...new Set(Object.values(shape.enum))];
    const names = values.map((value) => encoder.encode(toJson("", shape, value) as string));
    this.shape = shape;
    this.width = 4 * Math.ceil(names.reduce((most, { length }) => Math.max(most, length), 0) / 4);
    const bytes = new Uint8Array(names.length * (4 + this.width));
    this.names = new DataView(bytes.buffer);
    values.forEach((value, index) => {
      const at = 4 + index * (4 + this.width);
      this.names.setInt32(at - 4, names[index]!.length, true);
      bytes.set(names[index]!, at);
      if (codeOf(value) >= 0) this.small[codeOf(value)] = at;
      else this.large.set(value, at);
    });
  }

  override add(value: EnumValue): void {
    const code = codeOf(value);
    const at = (code >= 0 ? this.small[code] : this.large.get(value)) ?? 0;
    if (at === 0) return this.addUnlisted(value);
    const { names, width, used } = this;
    const target = this.values.reserve(used + width);
    for (let done = 0; done < width; done += 4) target.setInt32(used + done, names.getInt32(at + done, true), true);
    this.close(names.getInt32(at - 4, true));
  }

  private addUnlisted(value: EnumValue): void {
    super.add(String(toJson("", this.shape, value) as string | number));
  }
}

/** The value as a byte, or -1. */
function codeOf(value: EnumValue): number {
  if (typeof value === "string") return value.charCodeAt(0);
  return typeof value === "number" && value >= 0 && value < 256 ? value : -1;
}
