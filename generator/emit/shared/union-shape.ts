// What any language's readers and writers need to know of a union and its cases.
import type { RecordModel, UnionCase, UnionModel } from "../../model/model.js";
import { isDerived } from "./reference-facts.js";

/** Whether only the tag says where a value ends, so that an unlisted one would swallow the records after it. */
export const endsByTag = (model: RecordModel | UnionModel): boolean => model.kind === "union" && !model.byteLength;

export const hasOneTag = ({ tags }: UnionCase): boolean => tags.length === 1 && tags[0]!.low === tags[0]!.high;

/** Whether the case works the union's length out for a reason of its own, with which the union must agree. */
export const statesLength = ({ byteLength }: UnionModel, { record }: UnionCase): boolean =>
  byteLength !== undefined && isDerived(record, byteLength.reference);
