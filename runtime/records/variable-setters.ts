// Assigns a record's variable-length fields, moving those that follow.
import { type ArrayInput, elementsOf } from "./array-view.js";
import { BytesView } from "./bytes-view.js";
import { setInteger } from "./integers.js";
import type { Lease } from "./lease.js";
import { type Bytes, bytesLength, locate, setBytes } from "./locate.js";
import { borrowDraft, copy, fill, move, returnDraft, type Write } from "./memory.js";
import { checkAgrees, checkLength, refuseBounds, refuseRange } from "./refusals.js";
import { setText, textLength } from "./text.js";
import type { VariableField, VariableFields } from "./variable-fields.js";

/** The editor of a record with variable fields. Its `$end` follows the record's end as they are assigned. */
export interface VariableEditor {
  readonly $lease: Lease;
  readonly $at: number;
  $end: number;
  /** How far the record may grow. */
  $limit: number;
  /** How many fields from the first are the caller's. Later ones are left-over bytes, which may be dropped for room. */
  $assigned: number;
}

/** What becomes of one field in a resize. */
class Placement {
  from = 0;
  to = 0;
  count = 0;
  /** How many of its bytes are carried over. */
  kept = 0;
}

/** Reused by every resize, which runs none of the caller's code. */
const placements: Placement[] = [];

const sharesCount = (one: VariableField, other: VariableField): boolean =>
  one === other || (one.countAt >= 0 && one.countAt === other.countAt);

/** The first of the fields that share a count, which is the one that sets it. */
function leaderOf({ fields }: VariableFields, index: number): number {
  if (fields[index]!.countAt < 0) return index;
  let leader = 0;
  while (!sharesCount(fields[leader]!, fields[index]!)) leader++;
  return leader;
}

/** Fills `placements`, emptying the fields from `keep` on and those that are malformed. Gives the record's new end. */
function plan(record: VariableFields, editor: VariableEditor, index: number, count: number, keep: number): number {
  const { $lease, $at: at, $end: end } = editor;
  let from = at + record.fixedSize;
  let to = from;
  for (let each = 0; each < record.fields.length; each++) {
    const field = record.fields[each]!;
    const placement = (placements[each] ??= new Placement());
    const leader = leaderOf(record, each);
    placement.from = from += field.prefixSize;
    placement.to = to += field.prefixSize;
    let before = each < keep ? field.countOrNone($lease.data, at, end, from) : -1;
    if (before < 0) keep = before = 0;
    placement.count = each === index ? count : leader === each ? before : placements[leader]!.count;
    placement.kept = field.stride * Math.min(before, placement.count);
    from += field.stride * before;
    to += field.stride * placement.count;
  }
  return to;
}

/** Gives a field `count` elements, and says where they begin. If it throws, it has changed nothing. */
function resize(record: VariableFields, editor: VariableEditor, index: number, count: number, blank: boolean): number {
  const { fields } = record;
  if (fields.length > 1 || blank) return resizeAmongOthers(record, editor, index, count, blank);
  // The usual record ends in one string or blob, and nothing has to move.
  const field = fields[0]!;
  const start = editor.$at + record.fixedSize + field.prefixSize;
  const end = start + field.stride * count;
  if (count > field.maxCount || end > editor.$limit) return resizeAmongOthers(record, editor, index, count, blank);
  const countAt = field.countAt < 0 ? start - field.prefixSize : editor.$at + field.countAt;
  setInteger(editor.$lease.data, countAt, field.countSize, field.little, count);
  editor.$end = end;
  editor.$assigned = 1;
  return start;
}

function resizeAmongOthers(
  record: VariableFields,
  editor: VariableEditor,
  index: number,
  count: number,
  blank: boolean,
): number {
  const { fields } = record;
  const field = fields[index]!;
  const { $at: at, $limit: limit } = editor;
  const data = editor.$lease.data;
  if (count > field.maxCount) refuseRange(`the length of ${field.label}`, `at most ${field.maxCount}`, String(count));
  const leader = leaderOf(record, index);
  if (leader !== index) {
    const shared = record.count(data, at, editor.$end, leader, record.start(data, at, editor.$end, leader));
    checkAgrees(`the length of ${field.label}`, count, shared, `like that of ${fields[leader]!.label}`);
  }

  const assigned = Math.max(editor.$assigned, index + 1);
  let end = plan(record, editor, leader, count, fields.length);
  if (end > limit) end = plan(record, editor, leader, count, assigned);
  if (end > limit) refuseBounds(`with this ${field.label}, the record`, end - at, limit - at);

  for (let each = 0; each < fields.length; each++) {
    const { from, to, kept } = placements[each]!;
    if (to < from) move(data, from, data, to, kept);
  }
  for (let each = fields.length - 1; each >= 0; each--) {
    const { from, to, kept } = placements[each]!;
    if (to > from) move(data, from, data, to, kept);
  }
  for (let each = 0; each < fields.length; each++)
    settle(data, at, fields[each]!, placements[each]!, blank || each !== index);
  editor.$end = end;
  editor.$assigned = assigned;
  return placements[index]!.to;
}

/** Writes a field's count, and blanks the elements that it gained. */
function settle(
  data: DataView,
  at: number,
  field: VariableField,
  { to, count, kept }: Placement,
  blank: boolean,
): void {
  const countAt = field.countAt < 0 ? to - field.prefixSize : at + field.countAt;
  setInteger(data, countAt, field.countSize, field.little, count);
  if (!blank) return;
  const { constants } = field;
  const end = to + field.stride * count;
  fill(data, to + kept, end - to - kept, 0);
  if (constants) for (let next = to + kept; next < end; next += constants.size) constants.writeConstants?.(data, next);
}

/** Assigning the fixed field that counts a variable one resizes that, so that its elements can be edited in place. */
export function assignCount(
  record: VariableFields,
  editor: VariableEditor,
  index: number,
  count: number | bigint,
): void {
  const length = typeof count === "bigint" ? Number(count) : count;
  checkLength(`the length of ${record.fields[index]!.label}`, length, 0, record.fields[index]!.maxCount);
  resize(record, editor, index, length, true);
}

export function assignText(record: VariableFields, editor: VariableEditor, index: number, value: string): void {
  const length = textLength(record.fields[index]!.label, value);
  setText(editor.$lease.data, resize(record, editor, index, length, false), length, value);
}

export function assignBytes(record: VariableFields, editor: VariableEditor, index: number, value: Bytes): void {
  const { label } = record.fields[index]!;
  const length = bytesLength(label, value);
  const { data } = editor.$lease;
  // The resize may move the very bytes that the value views.
  const overlaps = locate(label, value, 0, 0).lease.data.buffer === data.buffer;
  const source = overlaps ? new BytesView(value).toBytes() : value;
  setBytes(label, data, resize(record, editor, index, length, false), length, source);
}

export function assignArray<Input>(
  record: VariableFields,
  editor: VariableEditor,
  index: number,
  write: Write<ArrayLike<Input>>,
  value: ArrayInput<Input>,
): void {
  const { label, stride } = record.fields[index]!;
  const elements = elementsOf(label, value);
  const count = elements.length;
  const size = count * stride;
  if (size > editor.$limit - editor.$at) refuseBounds(label, size, editor.$limit - editor.$at - record.fixedSize);
  const draft = borrowDraft(size);
  write(draft.data, 0, elements);
  copy(draft.data, 0, editor.$lease.data, resize(record, editor, index, count, false), size);
  returnDraft(draft);
}
