// What any language's readers and writers need to know of a record that is not flat: its block and its tail.
import { isFixed, leafOf, memoize } from "../../model/members.js";
import type { FixedField, RecordModel, TailField } from "../../model/model.js";
import { carries, endOf, hasConstants, hasDefaults, hasValues } from "./struct-shape.js";
import { markOf } from "./type-shape.js";

export const isInTail = (field: FixedField | TailField): field is TailField => !("offset" in field);

/** Whether the bytes may lack the field: a short block ends before it, or its condition does not hold. */
export const mayBeAbsent = (field: FixedField | TailField): boolean =>
  isInTail(field) ? field.condition !== undefined : field.optional === true;

/** Whether a struct must say if the field is there. One that a short block lacks may have a value to read as instead. */
export const showsPresence = (field: FixedField | TailField): boolean =>
  mayBeAbsent(field) &&
  (isInTail(field) ||
    field.when !== undefined ||
    (!field.overlaps && field.default === undefined && field.expect === undefined));

/** Whether the field that holds the record gives the length of its block. */
export const hasOuterBlock = ({ block }: RecordModel): boolean => block?.length === "outer";

/** Whether a reader must look into the fixed part to learn how long that is, or how long the record is. */
export const statesOwnLength = (record: RecordModel): boolean =>
  record.byteLength !== undefined || (record.block !== undefined && !hasOuterBlock(record));

export const isTruncated = ({ block }: RecordModel): boolean => block?.cut === "zeros";

/** Whether a block that ends inside this field is bad data. */
export const mayBeSplit = ({ block }: RecordModel, field: FixedField): boolean =>
  block?.cut === "refused" && endOf(field) > block.least && field.type.size > 1 && !field.overlaps;

export const tailChecksumOf = ({ tail }: RecordModel): TailField | undefined => tail.find(({ checksum }) => checksum);

/** Whether a change to any of its bytes may change a checksum. */
export const hasOwnChecksum = (record: RecordModel): boolean =>
  tailChecksumOf(record) !== undefined || record.fields.some(({ checksum }) => checksum);

/** Whether there is a checksum in the record's tail, however deep. */
export const hasVariableChecksums: (record: RecordModel) => boolean = memoize(({ tail }) =>
  tail.some((field) => {
    const leaf = leafOf(field.type);
    const held =
      leaf.kind === "nested"
        ? [leaf.record]
        : leaf.kind === "choice"
          ? leaf.union.cases.map(({ record }) => record)
          : [];
    return carries("checksum", field) || held.some((each) => hasValues("checksum", each) || hasVariableChecksums(each));
  }),
);

/** The fewest bytes that the fixed part has on the wire. */
export const leastFixedSize = ({ block, size }: RecordModel): number => block?.least ?? size;

/** Whether anything in the record is aligned from its start. */
export const alignsFromStart = ({ tail, endAlign, alignsFromOuter }: RecordModel): boolean =>
  !alignsFromOuter && (endAlign > 1 || tail.some(({ align }) => align > 1));

/** Whether a writer comes back to the record's start: to align, to fill in a value, or to write it all again. */
export const writerNeedsStart = (record: RecordModel): boolean =>
  alignsFromStart(record) ||
  needsMending(record) ||
  record.derived.some(({ reference: { path } }) => !isInTail(path[0]) || path[0].type.kind === "varint");

/** Whether a writer stores checksums last, once it has filled in the counts, lengths and tags under them. */
export const needsMending = (record: RecordModel): boolean =>
  tailChecksumOf(record) !== undefined || hasValues("checksum", record);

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
  if (type.kind === "sequence" && markOf(type)?.some(Boolean)) return true;
  return isFixed(type) ? carries("expect", field) || carries("default", field) : Boolean(field.default);
}

export const hasConstantsAnywhere = (record: RecordModel): boolean =>
  hasConstants(record) || hasVariableConstants(record);
