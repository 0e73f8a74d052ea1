// Assigns one field of a record that is not flat. The record is built again in a draft, field by field, and the
// generated `walk` says how long each one is now. So counts, flags, tags and padding need no code of their own here.
import { type Around, shifted } from "./around.js";
import { type Placed, preset, type RecordShape, type Tail } from "./codec.js";
import { LayoutError } from "./layout-error.js";
import { Lease } from "./lease.js";
import { Lent } from "./lent.js";
import { borrowDraft, copy, type Draft, fill, getBytes, isBlank, returnDraft } from "./memory.js";
import { refuseBounds, Shortage } from "./refusals.js";
import { aligned } from "./tail.js";

/** The editor of a record that is not flat. Its `$end` follows the record's end as fields are assigned. */
export interface TailEditor extends Placed {
  /** How far the record may grow. */
  $limit: number;
  /** How many fields from the first are the caller's. Later ones are left-over bytes, which may be dropped for room. */
  $assigned: number;
  /** Whether it lies within another record, and so must keep its size. */
  $pinned?: boolean;
}

/** The record with room for a field's new value. Nothing has changed unless `finish` returns. */
export interface Edit {
  readonly data: DataView;
  /** Where the record starts in `data`, and where the new value goes. */
  readonly at: number;
  readonly start: number;
  readonly around?: Around | undefined;
  /** Where an earlier field of the tail starts. */
  startOf(field: number): number;
  finish(): void;
}

/** The new bytes of the earlier varints that describe a field, by their place in the tail. */
type Varints = Readonly<Partial<Record<number, Uint8Array>>>;

/** In place of a field's index: the change is to the fixed part. */
const FIXED_PART = -1;
const ABSENT = -1;
const SLACK = 32;

export function pinned<Editor extends object>(editor: Editor): Editor {
  if ("$limit" in editor) (editor as Editor & TailEditor).$pinned = true;
  return editor;
}

/** Where each field of the tail starts and the last one ends, as far as the bytes make sense. */
function boundsOf(editor: TailEditor, tail: Tail): number[] {
  const { $lease, $at: at, $block: block, $around: around } = editor;
  const { data } = $lease;
  const bounds = [];
  try {
    const end = tail.limit?.(data, at, editor.$end) ?? editor.$end;
    while (bounds.length <= tail.fields.length)
      bounds.push(tail.walk(data, at, end, bounds.length, block, around) - at);
  } catch (error) {
    if (!(error instanceof LayoutError)) throw error;
  }
  return bounds.length > 0 ? bounds : [block ?? editor.$codec.size];
}

class Rebuild implements Edit {
  readonly at = 0;
  start = 0;
  readonly around: Around | undefined;
  /** The last field whose size the change decides, so that it is not emptied for room or for being malformed. */
  decided: number;
  readonly #editor: TailEditor;
  readonly #tail: Tail;
  readonly #field: number;
  readonly #size: number;
  readonly #before: number[];
  readonly #starts: number[] = [];
  readonly #room: number;
  /** What its fields are aligned from. */
  readonly #origin: number;
  readonly #varints: Varints | undefined;
  /** Where the field that takes the rest ends, once it is placed. */
  #restEnd = 0;
  #draft: Draft;
  /** The draft is zeros from `#next` up to here. */
  #capacity = 0;
  #next = 0;
  /** The refusal for lack of room, which is not put up with as bad bytes are. */
  #overflow: unknown;
  /** The refusal to move a field, which dropping that field must not get round. */
  #stuck: unknown;

  constructor(editor: TailEditor, field: number, size: number, before?: number[], varints?: Varints) {
    this.#editor = editor;
    this.#tail = editor.$codec.variable!;
    this.#field = this.decided = field;
    this.#size = size;
    this.#varints = varints;
    this.around = shifted(editor.$around, editor.$at);
    this.#origin = (this.#tail.alignsFromOuter && this.around?.$origin) || 0;
    this.#before = before ?? boundsOf(editor, this.#tail);
    this.#room = editor.$limit - editor.$at;
    this.#draft = borrowDraft(0);
    this.#reserve(this.#before[0]!);
    copy(editor.$lease.data, editor.$at, this.data, 0, (this.#next = this.#before[0]!));
    if (field === FIXED_PART) return;
    for (let each = 0; each < field; each++) {
      if (!this.#carry(each, Infinity))
        throw this.#refusal(`needs ${this.#tail.fields[each]!.label} to be assigned first`);
    }
    this.start = size === ABSENT ? this.#next : this.#aligned(field, this.#next);
    this.#reserve(this.start + Math.max(size, 0));
  }

  get data(): DataView {
    return this.#draft.data;
  }

  startOf(field: number): number {
    return this.#starts[field]!;
  }

  finish(): void {
    const editor = this.#editor;
    const tail = this.#tail;
    const assigned = Math.max(editor.$assigned, this.decided + 1);
    this.#settleChange();
    const next = this.#next;
    try {
      this.#carryRest(Infinity);
    } catch (error) {
      const mayDrop = error instanceof LayoutError && error !== this.#stuck && !editor.$pinned;
      if (!mayDrop || assigned >= tail.fields.length) throw error;
      this.#cut(next, this.#capacity);
      this.#carryRest(assigned);
    }
    this.#carrySurplus();
    const size = this.#next;
    if (editor.$pinned) this.#checkSameSize(size);
    tail.setSize?.(this.data, 0, size);
    seal(editor.$codec, this.data, 0, size, editor.$block, this.around);
    copy(this.data, 0, editor.$lease.data, editor.$at, size);
    returnDraft(this.#draft);
    editor.$end = editor.$at + size;
    editor.$assigned = assigned;
    this.#revokeMoved();
  }

  /** An editor of what has moved or been replaced would write into another field. Part 0 is the fixed part's. */
  #revokeMoved(): void {
    const editor = this.#editor;
    const before = this.#before;
    let after: number[] | undefined;
    editor.$lease.revokeParts(editor.$at, (part) => {
      after ??= boundsOf(editor, this.#tail);
      const isReplaced = this.#field !== FIXED_PART && part === this.#field + 1;
      return isReplaced || after[part - 1] !== before[part - 1] || after[part] !== before[part];
    });
  }

  #settleChange(): void {
    const field = this.#field;
    if (field === FIXED_PART) return this.#cut(this.#walk(0), this.#next);
    this.#starts[field] = this.start;
    this.#next = this.start + Math.max(this.#size, 0);
    for (let each = 0; each < field; each++) if (this.#hasMoved(each)) this.#refuseToMove(each);
    if (field === this.#tail.rest?.field) this.#restEnd = this.#next;
    if (this.#walkWithin(this.#endAfterRest(field + 1) ?? this.#next, field + 1) === this.#next) return;
    throw this.#refusal("disagrees with the fields before it, which say whether it is there and how long it is");
  }

  /** Carries the fields after the changed one over, emptying those from `keep` on. */
  #carryRest(keep: number): void {
    const { fields, endAlign = 1 } = this.#tail;
    for (let each = this.#field + 1; each < fields.length && this.#carry(each, keep);) each++;
    this.#reserve((this.#next = aligned(0, this.#next, endAlign)));
  }

  /** A newer record may state a length past the fields that the schema knows, and those bytes are kept. */
  #carrySurplus(): void {
    const { fields, setSize, limit, endAlign = 1 } = this.#tail;
    const { $lease, $at, $end } = this.#editor;
    if (setSize === undefined || fields.length === 0 || this.#before.length <= fields.length) return;
    const from = $at + aligned(0, this.#before[fields.length]!, endAlign);
    const length = Math.max(0, limit!($lease.data, $at, $end) - from);
    this.#reserve(this.#next + length);
    copy($lease.data, from, this.data, this.#next, length);
    this.#next += length;
  }

  /** False if zeros are no value for what the field has gained, so that the record ends here until it is assigned. */
  #carry(index: number, keep: number): boolean {
    const { fields, rest } = this.#tail;
    const { $lease, $at } = this.#editor;
    const field = fields[index]!;
    const start = (this.#starts[index] = this.#aligned(index, this.#next));
    let isKept = index < keep && index + 1 < this.#before.length;
    if (isKept && this.#hasMoved(index)) {
      this.#refuseToMove(index);
      isKept = false;
    }
    const kept = isKept ? this.#oldSize(index) : 0;
    const isNew = kept === 0 && !(isKept && index === rest?.field);
    const given = this.#varints?.[index] ?? (isNew ? field.initial?.() : undefined);
    const length = given?.length ?? kept;
    // What is carried may be cut short, so it can be longer than the room.
    this.#grow(start + length);
    if (given) this.#draft.bytes.set(given, start);
    else if (isKept) copy($lease.data, $at + this.#oldStart(index), this.data, start, length);
    if (!isKept && (index < this.#field || index > this.decided))
      field.clear?.(this.data, 0, (earlier) => this.startOf(earlier), this.around);
    try {
      if (index === rest?.field) this.#restEnd = start + length;
      const end = this.#walk(index + 1);
      this.#cut(end, start + length);
      if (end > start + length) field.blank?.(this.data, start + length, end);
    } catch (error) {
      if (!(error instanceof LayoutError) || error === this.#overflow) throw error;
      this.#cut(this.#next, start + length);
      return false;
    }
    this.#reserve(this.#next);
    return true;
  }

  #oldStart(field: number): number {
    return this.#aligned(field, this.#before[field]!);
  }

  #oldSize(field: number): number {
    return field + 1 < this.#before.length ? Math.max(this.#before[field + 1]! - this.#oldStart(field), 0) : 0;
  }

  /** Whether a field's old bytes would mean something else now, because of what its records take from this one. */
  #hasMoved(index: number): boolean {
    const { outerAlign = 1, outerValues } = this.#tail.fields[index]!;
    if ((outerAlign === 1 && !outerValues) || this.#oldSize(index) === 0) return false;
    const { $lease, $at } = this.#editor;
    const before = outerValues?.($lease.data, $at, (field) => $at + this.#oldStart(field));
    const after = outerValues?.(this.data, 0, (field) => this.startOf(field));
    return (this.startOf(index) - this.#oldStart(index)) % outerAlign !== 0 || before?.join() !== after?.join();
  }

  /** Zeros mean nothing yet. */
  #refuseToMove(index: number): void {
    const { $lease, $at } = this.#editor;
    if (isBlank($lease.data, $at + this.#oldStart(index), this.#oldSize(index))) return;
    const { label } = this.#tail.fields[index]!;
    throw (this.#stuck = this.#refusal(
      `would change how ${label} is laid out, which has a value; encode the record anew`,
    ));
  }

  /** Past the field that takes the rest, a walk must be given the record's very end. */
  #endAfterRest(field: number): number | undefined {
    const { rest } = this.#tail;
    if (rest === undefined || field <= rest.field) return undefined;
    this.#grow(this.#restEnd + rest.leaves);
    return this.#restEnd + rest.leaves;
  }

  #walkWithin(end: number, field: number): number {
    return this.#tail.walk(this.data, 0, end, field, this.#editor.$block, this.around);
  }

  /** Where the fields before this one end in the draft, which grows to hold them. */
  #walk(field: number): number {
    const leastEnd = this.#endAfterRest(field);
    for (let end = leastEnd ?? this.#capacity; ;) {
      try {
        return this.#walkWithin(end, field);
      } catch (error) {
        const needed = Shortage.neededEnd(error, end);
        if (needed === undefined) throw error;
        this.#reserve(needed);
        end = leastEnd === undefined ? this.#capacity : needed;
      }
    }
  }

  #cut(end: number, written: number): void {
    if (written > end) fill(this.data, end, written - end, 0);
    this.#next = end;
  }

  #aligned(field: number, next: number): number {
    return aligned(this.#origin, next, this.#tail.fields[field]!.align ?? 1);
  }

  #reserve(size: number): void {
    if (size > this.#room) {
      const message = `with this ${this.#label}, the record needs ${size} bytes, found ${this.#room}`;
      throw (this.#overflow = new LayoutError("OUT_OF_BOUNDS", message));
    }
    this.#grow(size);
  }

  #grow(size: number): void {
    if (size <= this.#capacity) return;
    const capacity = Math.max(size + SLACK, 2 * this.#capacity);
    if (capacity > this.#draft.bytes.length) {
      const smaller = this.#draft;
      this.#draft = borrowDraft(capacity);
      this.#draft.bytes.set(smaller.bytes.subarray(0, this.#capacity));
      returnDraft(smaller);
    }
    fill(this.data, this.#capacity, capacity - this.#capacity, 0);
    this.#capacity = capacity;
  }

  #checkSameSize(size: number): void {
    const { $lease, $at, $end, $block, $around } = this.#editor;
    if (this.#tail.end($lease.data, $at, $end, $block, $around) - $at === size) return;
    throw this.#refusal("cannot change the size of a record that lies within another; assign that whole record");
  }

  get #label(): string {
    return this.#tail.fields[this.#field]?.label ?? this.#editor.$codec.name;
  }

  #refusal(problem: string): LayoutError {
    return new LayoutError("INVALID_ARGUMENT", `${this.#label} ${problem}`);
  }
}

/** For a new value of `size` bytes, or with -1, for none at all. The fields up to `last` depend on it. */
export function editField(editor: TailEditor, field: number, size: number, last = field, varints?: Varints): Edit {
  const edit = new Rebuild(editor, field, size, undefined, varints);
  edit.decided = last;
  return edit;
}

/** For a change to a fixed field on which the tail depends, as far as its field `last`. */
export const editFixedPart = (editor: TailEditor, last: number): Edit => editField(editor, FIXED_PART, 0, last);

/** Empties every field of the tail, for a record in which zeros do not say that. */
export function clearTail(editor: TailEditor): void {
  new Rebuild(editor, FIXED_PART, 0, [editor.$codec.size]).finish();
}

const BLANK_ROOM = 65536;
const blanks = new WeakMap<RecordShape, Uint8Array | undefined>();

/** A new record that lies within another. Undefined if it is not whole until something is assigned. */
export function blankBytes(record: RecordShape): Uint8Array | undefined {
  if (blanks.has(record)) return blanks.get(record);
  const data = new DataView(new ArrayBuffer(record.size + BLANK_ROOM));
  const editor = new record.Editor(new Lease(data), 0, data.byteLength) as TailEditor;
  try {
    preset(record, data, 0);
    clearTail(editor);
    checkWhole(editor);
    blanks.set(record, getBytes(data, 0, editor.$end));
  } catch (error) {
    if (!(error instanceof LayoutError)) throw error;
    blanks.set(record, undefined);
  }
  return blanks.get(record);
}

/** The usual record ends in a text, a blob or numbers, and nothing has to move. No code of the caller's runs during it. */
class Overwrite implements Edit {
  declare data: DataView;
  at = 0;
  start = 0;
  end = 0;
  field = 0;
  editor: TailEditor | undefined;

  startOf(): number {
    return this.start;
  }

  finish(): void {
    const editor = this.editor!;
    editor.$end = this.end;
    editor.$assigned = this.field + 1;
    editor.$lease.revokePart(editor.$at, this.field + 1);
    this.editor = undefined;
    this.data = NO_DATA;
  }
}

const NO_DATA = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(0));
const overwrite = /* @__PURE__ */ new Overwrite();

/** Whether the value is sure to be readable, and to stay as it is while the editor stores its count. */
export function isApart(value: unknown, { $lease, $at, $limit }: TailEditor): boolean {
  if (value instanceof Lent) return value.$lease.data.buffer !== $lease.data.buffer;
  if (!ArrayBuffer.isView(value)) return false;
  const start = value.byteOffset - $lease.data.byteOffset;
  return value.buffer !== $lease.data.buffer || start >= $limit || start + value.byteLength <= $at;
}

/** `editField` for the last field of a plain record, with a value that can only be refused before its first store. */
export function editLastField(editor: TailEditor, field: number, size: number): Edit {
  const { $codec: codec, $at: at } = editor;
  const start = field === 0 ? at + codec.size : (boundsOf(editor, codec.variable!)[field] ?? Infinity) + at;
  if (start + size > editor.$limit || editor.$pinned === true) return editField(editor, field, size);
  overwrite.field = field;
  overwrite.data = editor.$lease.data;
  overwrite.at = editor.$at;
  overwrite.start = start;
  overwrite.end = start + size;
  overwrite.editor = editor;
  return overwrite;
}

/** A record that ends early, because a field is not assigned yet, gets its checksum once that is. */
function seal(record: RecordShape, data: DataView, at: number, end: number, block?: number, around?: Around): void {
  record.seal?.(data, at);
  const tail = record.variable;
  if (tail?.seal === undefined) return;
  try {
    tail.seal(data, at, tail.limit?.(data, at, end) ?? end, block, around);
  } catch (error) {
    if (!(error instanceof LayoutError)) throw error;
  }
}

/** Stores a record's checksums, after a change to its fixed part. */
export function reseal({ $codec, $lease, $at, $end, $block, $around }: Placed): void {
  seal($codec, $lease.data, $at, $end, $block, $around);
}

/** Before a record that was written in place is published. */
export function checkWhole({ $codec, $lease, $at, $end }: TailEditor): void {
  const size = $codec.variable!.end($lease.data, $at, $end) - $at;
  if (size !== $end - $at) refuseBounds(`by its lengths, ${$codec.name}`, size, $end - $at);
}
