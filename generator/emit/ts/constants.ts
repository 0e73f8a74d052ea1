// A record's `expect` constants, and those of the records within it.
import type { FixedType, RecordModel } from "../../model/model.js";
import { memberOf } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { IN_FUNCTION, type Place } from "./place.js";
import { type Constant, exactly, loadScalar, putConstant, type Scalar, spellConstant } from "./scalars.js";
import { block, type Code, declareFunction, plus, quote } from "./syntax.js";

const known = new WeakMap<RecordModel, boolean>();

/** Of the fixed part. The members of a C union share their bytes, so none of theirs is sure to be there. */
export function hasConstants(record: RecordModel): boolean {
  let has = known.get(record);
  if (has === undefined) {
    has = record.packing !== "union" && record.fields.some((f) => f.expect !== undefined || constantsIn(f.type));
    known.set(record, has);
  }
  return has;
}

/** The record that a type is made of, if that has constants. */
export function constantsIn(type: FixedType): RecordModel | undefined {
  if (type.kind === "array") return constantsIn(type.element);
  return type.kind === "record" && hasConstants(type.record) ? type.record : undefined;
}

function checkConstant(scope: ModuleScope, scalar: Scalar, place: Place, label: string, value: Constant): Code {
  const type = exactly(scalar);
  const expected = spellConstant(type, value);
  const found = loadScalar(scope, type, place, label);
  let differs = `${type.kind === "bool" ? `(${found})` : found} !== ${expected}`;
  if (type.kind === "string") differs = `!$.holdsText(${place}, ${type.size}, "${type.pad}", ${expected})`;
  return block(`if (${differs})`, `$.refuseConstant(${quote(label)}, ${expected}, ${found});`);
}

function eachConstant(
  scope: ModuleScope,
  record: RecordModel,
  suffix: string,
  handle: typeof putConstant,
): string | undefined {
  if (!hasConstants(record)) return undefined;
  return scope.helper(record.name + suffix, (name) => {
    const body = record.fields.map((field): Code => {
      const { type, offset, expect } = field;
      const place = IN_FUNCTION.plus(offset);
      if (expect !== undefined) return handle(scope, type as Scalar, place, memberOf(record, field).label, expect);
      const inner = constantsIn(type);
      if (!inner) return undefined;
      const call = eachConstant(scope, inner, suffix, handle);
      if (type.kind === "record") return `${call}(${place});`;
      const loop = `for (let next = ${place.at}; next < ${plus("at", offset + type.size)}; next += ${inner.size})`;
      return `${loop} ${call}(data, next);`;
    });
    return declareFunction(name, { data: scope.global("DataView"), at: "number" }, "void", body);
  });
}

/** The name of the function, unless the record has no constants. */
export const checkConstants = (scope: ModuleScope, record: RecordModel): string | undefined =>
  eachConstant(scope, record, "$checkConstants", checkConstant);

export const writeConstants = (scope: ModuleScope, record: RecordModel): string | undefined =>
  eachConstant(scope, record, "$writeConstants", putConstant);
