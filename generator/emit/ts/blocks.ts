// The fields that a record's block may lack, or hold only a part of.
import { mayOmit, memoize } from "../../model/members.js";
import type { FixedField, RecordModel } from "../../model/model.js";
import { spellCondition } from "../../model/references.js";
import { endOf } from "../shared/struct-shape.js";
import { mayBeSplit } from "../shared/tail-shape.js";
import { memberOf } from "./member.js";
import { type Holder, testCondition } from "./references.js";
import { quote } from "./syntax.js";

/** Whether a block of `size` bytes ends before the field. This throws if it ends inside it. */
function endsBefore(record: RecordModel, field: FixedField, size: string): string | false {
  if (endOf(field) <= record.block!.least) return false;
  const check = `$.endsBefore(${quote(memberOf(record, field).label)}, ${size}, ${field.offset})`;
  return mayBeSplit(record, field) ? `(${size} < ${endOf(field)} && ${check})` : `${size} < ${endOf(field)}`;
}

/** Whether an optional field is absent. Without a `size`, the block is whole. */
export function isAbsent(holder: Holder, field: FixedField, size?: string): string {
  const tests = [
    field.when && `!(${testCondition(holder, field.when)})`,
    size && endsBefore(holder.record, field, size),
  ];
  return tests.filter(Boolean).join(" || ");
}

/** The end of "it is only there if". */
export const whyAbsent = (field: FixedField): string =>
  `${field.when ? `${spellCondition(field.when)} and ` : ""}its block has ${endOf(field)} bytes`;

/** Whether writers keep to a shorter block that an input states, having no value for some field beyond it. */
export const mayBeWrittenShort: (record: RecordModel) => boolean = memoize(({ fields, derived }) => {
  const optional = fields.filter((field) => field.optional);
  return (
    optional.some((field) => !field.when && !mayOmit(field, derived)) && !optional.some(({ overlaps }) => overlaps)
  );
});
