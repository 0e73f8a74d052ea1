// Records that read as `null` by their first member.
import { firstMemberOf } from "../../model/members.js";
import type { RecordType } from "../../model/model.js";
import type { ModuleScope } from "./module-scope.js";
import type { Place } from "./place.js";
import { exactly, loadScalar, type Scalar } from "./scalars.js";

/** `value`, unless the record at that place is null. */
export function unlessNull(scope: ModuleScope, type: RecordType, place: Place, value: string): string {
  const { nullValue } = type;
  if (nullValue === undefined) return value;
  const first = firstMemberOf(type);
  const member = { ...exactly(first.type as Scalar), nullValue } as Scalar;
  return `(${loadScalar(scope, member, place.plus(first.offset), "")}) === null ? null : ${value}`;
}
