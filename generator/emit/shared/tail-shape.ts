// What any language's readers and writers need to know of a record that is not flat: its block and its tail.
import { isFixed, leafOf, memoize } from "../../model/members.js";
import type { FixedField, RecordModel, TailField } from "../../model/model.js";
import { carries, hasConstants, hasDefaults } from "./struct-shape.js";

export const isInTail = (field: FixedField | TailField): field is TailField => !("offset" in field);

/** Whether the bytes may lack the field: a short block ends before it, or its condition does not hold. */
export const mayBeAbsent = (field: FixedField | TailField): boolean =>
  isInTail(field) ? field.condition !== undefined : field.optional === true;

/** Whether a struct must say if the field is there. One that a short block lacks may have a value to read as instead. */
export const showsPresence = (field: FixedField | TailField): boolean =>
  mayBeAbsent(field) &&
  (isInTail(field) || (!field.overlaps && field.default === undefined && field.expect === undefined));

/** Whether the field that holds the record gives the length of its block. */
export const hasOuterBlock = ({ block }: RecordModel): boolean => block?.length === "outer";

/** Whether a reader must look into the fixed part to learn how long that is, or how long the record is. */
export const statesOwnLength = (record: RecordModel): boolean =>
  record.byteLength !== undefined || (record.block !== undefined && !hasOuterBlock(record));

/** The fewest bytes that the fixed part has on the wire. */
export const leastFixedSize = ({ block, size }: RecordModel): number => block?.least ?? size;

/** Whether anything in the record is aligned from its start. */
export const alignsFromStart = ({ tail, endAlign }: RecordModel): boolean =>
  endAlign > 1 || tail.some(({ align }) => align > 1);

/** Whether a writer comes back to the record's start: to align, or to fill in a value of the fixed part. */
export const writerNeedsStart = (record: RecordModel): boolean =>
  alignsFromStart(record) || record.derived.some(({ reference }) => !isInTail(reference.path[0]));

/** Whether there is an `expect` in the record's tail, or in a field that a short block may lack, however deep. */
export const hasVariableConstants: (record: RecordModel) => boolean = memoize(
  ({ fields, tail }) =>
    fields.some((field) => field.optional && carries("expect", field)) ||
    tail.some((field) => {
      const leaf = leafOf(field.type);
      if (leaf.kind === "nested") return hasConstantsAnywhere(leaf.record);
      if (leaf.kind === "choice") return leaf.union.cases.some(({ record }) => hasConstantsAnywhere(record));
      return carries("expect", field);
    }),
);

/** Whether a new record has anything but zeros in this field of its tail, before any count makes it longer. */
export function startsPreset(field: TailField): boolean {
  const { type } = field;
  if (type.kind === "nested")
    return hasConstants(type.record) || hasDefaults(type.record) || type.record.tail.some(startsPreset);
  return isFixed(type) ? carries("expect", field) || carries("default", field) : Boolean(field.default);
}

export const hasConstantsAnywhere = (record: RecordModel): boolean =>
  hasConstants(record) || hasVariableConstants(record);
