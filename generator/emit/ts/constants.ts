// What the schema fixes in a record's bytes: `expect` constants, the lengths of blocks, defaults and checksums.
import { isFixed, leafOf } from "../../model/members.js";
import type { Constant, Field, FixedField, FixedType, RecordModel, TailField, Type } from "../../model/model.js";
import { innermost } from "../../model/reprs.js";
import { storedBytes } from "../../model/stored-bytes.js";
import { checksumsOf, hasValues, presetOf, type ValueKey } from "../shared/struct-shape.js";
import { isInTail } from "../shared/tail-shape.js";
import { heldIn } from "../shared/type-shape.js";
import { checkChecksum, putChecksum } from "./checksums.js";
import { memberOf } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { IN_FUNCTION, Place } from "./place.js";
import { type Holder, inOrder, putReference } from "./references.js";
import { encodingOf, exactly, loadScalar, putConstant, type Scalar, spellConstant } from "./scalars.js";
import { block, type Code, declareFunction, lines, operand, quote } from "./syntax.js";
import { putBytes } from "./zero.js";

/** Something that is done with the constants of one kind, through a record and the flat records within it. */
export interface Task {
  readonly suffix: string;
  readonly key: ValueKey;
  apply(scope: ModuleScope, type: Scalar, place: Place, label: string, value: Constant): Code;
  applyToChecksum?(holder: Holder, field: Field, place: Place): Code;
}

function checkConstant(scope: ModuleScope, scalar: Scalar, place: Place, label: string, value: Constant): Code {
  const type = exactly(scalar);
  const expected = spellConstant(type, value);
  const found = loadScalar(scope, type, place, label);
  let differs = `${operand(found)} !== ${expected}`;
  if (type.kind === "string" && !encodingOf(type)) {
    differs = `!$.holdsText(${place}, ${type.size}, "${type.pad}", ${expected})`;
  }
  return block(`if (${differs})`, `$.refuseConstant(${quote(label)}, ${expected}, ${found});`);
}

export const CHECK: Task = {
  suffix: "$checkConstants",
  key: "expect",
  apply: checkConstant,
  applyToChecksum: checkChecksum,
};
export const WRITE: Task = { suffix: "$writeConstants", key: "expect", apply: putConstant };
export const DEFAULTS: Task = { suffix: "$writeDefaults", key: "default", apply: putConstant };
export const SEAL: Task = { suffix: "$seal", key: "checksum", apply: putConstant, applyToChecksum: putChecksum };

/** Repeats `body` for each `size` bytes. */
function forEach(start: Place, end: string, size: number, body: (place: Place) => Code): Code {
  return block(`for (let each = ${start.at}; each < ${end}; each += ${size})`, body(new Place(start.data, "each")));
}

/** Does the task for the flat records that a type is made of, which lie from `start` to `end`. */
export function applyWithin(scope: ModuleScope, task: Task, type: Type, start: Place, end: string): Code {
  const leaf = leafOf(type);
  const helper = leaf.kind === "record" && applyToRecord(scope, task, leaf.record);
  if (!helper) return undefined;
  return type === leaf ? `${helper}(${start});` : forEach(start, end, leaf.size, (each) => `${helper}(${each});`);
}

/** Writes a field's default or its null, which an array has in each element. */
export function putDefault(scope: ModuleScope, type: FixedType, place: Place, label: string, value: Constant): Code {
  const leaf = innermost(type);
  const put = (each: Place): Code => {
    if (leaf.kind === "bytes") return `$.fill(${each}, ${leaf.size}, ${value});`;
    if (leaf.kind === "record") return putBytes(each, storedBytes(leaf, value));
    return putConstant(scope, leaf as Scalar, each, label, value);
  };
  return type === leaf ? put(place) : forEach(place, place.plus(type.size).at, leaf.size, put);
}

export function applyToField(holder: Holder, task: Task, field: FixedField | TailField, place: Place): Code {
  const { scope, record } = holder;
  if (field.checksum) return task.applyToChecksum?.(holder, field, place);
  const type = heldIn(field.type);
  const value = presetOf(task.key, field);
  const { label } = memberOf(record, field);
  if (!isFixed(type) || "overlaps" in field) return undefined;
  if (value === undefined) return applyWithin(scope, task, type, place, place.plus(type.size).at);
  if (task === DEFAULTS) return putDefault(scope, type, place, label, value);
  return task.apply(scope, type as Scalar, place, label, value);
}

/** Stores the lengths of blocks that a field of the tail holds, or without one, that the fixed part holds. */
export function putBlockLengths(holder: Holder, field?: TailField): Code {
  return holder.record.derived.flatMap(({ reference, causes }) => {
    const [root] = reference.path;
    const cause = causes.find((each) => each.kind === "blockLength");
    return cause && (isInTail(root) ? root === field : !field) && putReference(holder, reference, cause.value);
  });
}

/** The name of a function of `data` and `at` that does the task for the fixed part, if there is anything to do. */
function applyToRecord(scope: ModuleScope, task: Task, record: RecordModel): string | undefined {
  const holder = inOrder(scope, record);
  const lengths = task === WRITE ? lines(putBlockLengths(holder)) : "";
  if (!hasValues(task.key, record) && lengths === "") return undefined;
  return scope.helper(record.name + task.suffix, (name) => {
    const others = record.fields.filter((field) => !field.checksum && (task !== CHECK || !field.optional));
    const fields = [...others, ...checksumsOf(record)];
    const body = fields.map((field) => applyToField(holder, task, field, IN_FUNCTION.plus(field.offset)));
    return declareFunction(name, { data: scope.global("DataView"), at: "number" }, "void", body, lengths);
  });
}

export const checkConstants = (scope: ModuleScope, record: RecordModel): string | undefined =>
  applyToRecord(scope, CHECK, record);

export const writeConstants = (scope: ModuleScope, record: RecordModel): string | undefined =>
  applyToRecord(scope, WRITE, record);

export const sealRecord = (scope: ModuleScope, record: RecordModel): string | undefined =>
  applyToRecord(scope, SEAL, record);

export const writeDefaults = (scope: ModuleScope, record: RecordModel): string | undefined =>
  applyToRecord(scope, DEFAULTS, record);
