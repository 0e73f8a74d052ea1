// A record as a struct's members. Every byte belongs to one, so that a compiler has no padding to choose.
import { leafTypesOf, memoize } from "../../model/members.js";
import type { ArrayType, FixedField, FixedType, RecordModel, VariableField } from "../../model/model.js";
import { innermost } from "../../model/reprs.js";

export interface Padding {
  readonly offset: number;
  readonly size: number;
}

/** Mappings are aligned to a page and no further, so no struct asks for more. */
export const structAlign = (record: RecordModel): number => Math.min(record.align, 4096);

/** Whether a member that needs this alignment has it wherever its struct is. */
export const isAligned = (record: RecordModel, field: FixedField, align: number): boolean =>
  field.offset % align === 0 && align <= structAlign(record);

/** The fields and the holes between them, by offset. */
export const membersOf = memoize((record: RecordModel): readonly (FixedField | Padding)[] => {
  const members: (FixedField | Padding)[] = [];
  let end = 0;
  for (const field of record.fields.toSorted((a, b) => a.offset - b.offset)) {
    if (field.offset > end) members.push({ offset: end, size: field.offset - end });
    members.push(field);
    end = Math.max(end, field.offset + field.type.size);
  }
  if (record.size > end) members.push({ offset: end, size: record.size - end });
  return members;
});

export const isField = (member: FixedField | Padding): member is FixedField => "type" in member;

export const paddingOf = (record: RecordModel): Padding[] =>
  membersOf(record).flatMap((member) => (isField(member) ? [] : [member]));

/** An array's dimensions, outermost first. Any other type has none. */
export const dimensionsOf = (type: FixedType): ArrayType[] =>
  type.kind === "array" ? [type, ...dimensionsOf(type.element)] : [];

export const elementSizeOf = ({ content }: VariableField): number =>
  content.kind === "array" ? content.element.size : 1;

/** Each count field, with the variable fields that it counts. */
export const countsOf = memoize((record: RecordModel): ReadonlyMap<FixedField, readonly VariableField[]> => {
  const counts = new Map<FixedField, VariableField[]>();
  for (const field of record.variableFields) {
    if (field.count.kind !== "field") continue;
    if (!counts.has(field.count.field)) counts.set(field.count.field, []);
    counts.get(field.count.field)!.push(field);
  }
  return counts;
});

type Test = (record: RecordModel) => boolean;

/** The record that a type is or is an array of, if it passes the test. */
export function recordIn(type: FixedType, test: Test): RecordModel | undefined {
  const leaf = innermost(type);
  return leaf.kind === "record" && test(leaf.record) ? leaf.record : undefined;
}

/** The fields of a C union share their bytes, so what is nested in them is neither checked nor filled in. */
const nests = (record: RecordModel, test: Test): boolean =>
  record.packing !== "union" && leafTypesOf({ ...record, variableFields: [] }).some((leaf) => recordIn(leaf, test));

/** Whether a reader has anything to check in the fixed part. */
export const hasConstants: Test = memoize(
  (record) => record.fields.some((field) => field.expect !== undefined) || nests(record, hasConstants),
);

/** Whether a writer has constants to fill in or padding to zero there. */
export const needsSealing: Test = memoize(
  (record) => hasConstants(record) || paddingOf(record).length > 0 || nests(record, needsSealing),
);
