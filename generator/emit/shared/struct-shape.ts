// A record as a struct's members. Every byte belongs to one, so that a compiler has no padding to choose.
import { nullValueOf } from "../../model/constants.js";
import { isFixed, leafOf, memoize } from "../../model/members.js";
import type { ArrayType, Constant, Field, FixedField, FixedType, RecordModel } from "../../model/model.js";
import { innermost } from "../../model/reprs.js";

export interface Span {
  readonly offset: number;
  readonly size: number;
}

/** Bytes that several fields share, as in a C union. */
export interface Overlay extends Span {
  readonly fields: readonly FixedField[];
}

/** A span alone is padding. */
export type Member = FixedField | Overlay | Span;

export const isField = (member: Member): member is FixedField => "type" in member;
export const isOverlay = (member: Member): member is Overlay => "fields" in member;

export const endOf = (member: Member): number => member.offset + (isField(member) ? member.type.size : member.size);

/** Mappings are aligned to a page and no further, so no struct asks for more. */
export const structAlign = (record: RecordModel): number => Math.min(record.align, 4096);

/** Whether a member that needs this alignment has it wherever its struct is. */
export const isAligned = (record: RecordModel, field: FixedField, align: number): boolean =>
  field.offset % align === 0 && align <= structAlign(record);

/** The fields that lie from `start` on, and the holes between them, by offset. */
export function membersFrom(start: number, fields: readonly FixedField[]): Member[] {
  const groups: { offset: number; end: number; fields: FixedField[] }[] = [];
  for (const field of fields.toSorted((a, b) => a.offset - b.offset)) {
    if (field.offset >= (groups.at(-1)?.end ?? 0)) groups.push({ offset: field.offset, end: 0, fields: [] });
    const group = groups.at(-1)!;
    group.fields.push(field);
    group.end = Math.max(group.end, endOf(field));
  }
  return groups.flatMap(({ offset, end, fields: sharers }, index) => [
    ...holeBetween(groups[index - 1]?.end ?? start, offset),
    sharers.length === 1 ? sharers[0]! : { offset, size: end - offset, fields: sharers },
  ]);
}

const holeBetween = (start: number, end: number): Span[] => (end > start ? [{ offset: start, size: end - start }] : []);

export const membersOf = memoize(({ fields, size }: RecordModel): readonly Member[] => {
  const members = membersFrom(0, fields);
  return [...members, ...holeBetween(members.length > 0 ? endOf(members.at(-1)!) : 0, size)];
});

export const paddingOf = (record: RecordModel): Span[] =>
  membersOf(record).flatMap((member) => (isField(member) || isOverlay(member) ? [] : [member]));

/** An array's dimensions, outermost first. Any other type has none. */
export const dimensionsOf = (type: FixedType): ArrayType[] =>
  type.kind === "array" ? [type, ...dimensionsOf(type.element)] : [];

type Test = (record: RecordModel) => boolean;

/** The record that a type is or is an array of, if it passes the test. */
export function recordIn(type: FixedType, test: Test): RecordModel | undefined {
  const leaf = innermost(type);
  return leaf.kind === "record" && test(leaf.record) ? leaf.record : undefined;
}

/** What is nested in fields that share their bytes is neither checked nor filled in. */
export const exclusiveFieldsOf = ({ fields }: RecordModel): FixedField[] => fields.filter(({ overlaps }) => !overlaps);

/** A checksum counts as an `expect` too, since readers check both and writers store both. */
export type ValueKey = "expect" | "default" | "checksum";

/** What a field of a new record starts as, or each of its elements does: its default, or else its null. */
export function initialOf(field: Field): Constant | undefined {
  const leaf = leafOf(field.type);
  const nullValue = isFixed(field.type) && isFixed(leaf) && field.expect === undefined ? nullValueOf(leaf) : undefined;
  return field.default ?? (nullValue === 0n && leaf.kind !== "record" ? undefined : nullValue);
}

export const presetOf = (key: ValueKey, field: Field): Constant | undefined =>
  key === "expect" ? field.expect : key === "default" ? initialOf(field) : undefined;

/** Whether the field, or a flat record within it, has such a value. None is sure to be there in bytes that are shared. */
export function carries(key: ValueKey, field: Field): boolean {
  if ("overlaps" in field) return false;
  const leaf = leafOf(field.type);
  const isOwn = presetOf(key, field) !== undefined || (key !== "default" && field.checksum !== undefined);
  return isOwn || (leaf.kind === "record" && hasValues(key, leaf.record));
}

const valueKeysIn: (record: RecordModel) => readonly ValueKey[] = memoize(({ fields }) =>
  (["expect", "default", "checksum"] as const).filter((key) => fields.some((field) => carries(key, field))),
);

/** Whether the fixed part has such a value, however deep. */
export const hasValues = (key: ValueKey, record: RecordModel): boolean => valueKeysIn(record).includes(key);

/** Whether a reader has anything to check in the fixed part. */
export const hasConstants: Test = (record) => hasValues("expect", record);

export const hasDefaults: Test = (record) => hasValues("default", record);

/** Those of the fixed part itself, in the order in which they are worked out. */
export const checksumsOf = ({ fields }: RecordModel): FixedField[] =>
  fields.filter(({ checksum }) => checksum).sort((a, b) => a.offset - b.offset);

/** Whether a writer has constants to fill in or padding to zero there. */
export const needsSealing: Test = memoize(
  (record) =>
    hasConstants(record) ||
    paddingOf(record).length > 0 ||
    record.fields.some(({ cap }) => cap !== undefined) ||
    exclusiveFieldsOf(record).some(({ type }) => recordIn(type, needsSealing)),
);
