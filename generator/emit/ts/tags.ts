// A union's tags, as generated code reads and compares them.
import type { FixedField, FixedType, TagRange, UnionCase, UnionModel } from "../../model/model.js";
import type { ModuleScope } from "./module-scope.js";
import type { Place } from "./place.js";
import { exactly, loadScalar, primitiveOf, type Scalar, spellConstant } from "./scalars.js";
import { block, type Code, indent, integer, quote } from "./syntax.js";

/** Every value of a tag is data, so one with `as: number` is read as a bigint, which cannot fail. */
export const tagType = ({ type }: { readonly type: FixedType }): Scalar => exactly(type as Scalar);

/** `start` is that of the record which holds the tag. */
export const loadTag = (scope: ModuleScope, field: FixedField, start: Place): string =>
  loadScalar(scope, tagType(field), start.plus(field.offset), field.name);

/** The TypeScript type of an unlisted tag. */
export const unlistedTag = ({ tag }: UnionModel): string =>
  tag.in === "payload" ? primitiveOf(tagType(tag.field)) : "$.Tag";

/** Both ends of a range as `loadTag` gives them. Without a type, they are integers. */
export function spellEnds({ low, high, text }: TagRange, type: Scalar | undefined): [string, string] {
  const spell = (value: bigint): string => {
    if (text !== undefined) return quote(text);
    return type ? spellConstant(type, value) : `${integer(value)}${Number.isSafeInteger(Number(value)) ? "" : "n"}`;
  };
  return [spell(low), spell(high)];
}

/** The tag that writers store. */
export const firstTag = ({ tags }: UnionCase, type: Scalar | undefined): string => spellEnds(tags[0]!, type)[0];

/** Whether the variable `tag` is one of the case's. */
export function isTagOf({ tags }: UnionCase, type: Scalar): string {
  const tests = tags.map((range) => {
    const [low, high] = spellEnds(range, type);
    return low === high ? `tag === ${low}` : `(tag >= ${low} && tag <= ${high})`;
  });
  return tests.join(" || ");
}

/** Chooses by the variable `tag`. Each body must return. */
export function switchOnTag(union: UnionModel, type: Scalar, body: (each: UnionCase) => Code, otherwise: Code): Code {
  const hasRange = ({ tags }: UnionCase): boolean => tags.some(({ low, high }) => low !== high);
  const ranged = union.cases.filter(hasRange).map((each) => block(`if (${isTagOf(each, type)})`, body(each)));
  const listed = union.cases
    .filter((each) => !hasRange(each))
    .map((each) => [each.tags.map((range) => `case ${spellEnds(range, type)[0]}:`), indent(body(each))]);
  return [listed.length > 0 && block("switch (tag)", listed), ranged, otherwise];
}
