// The counts, lengths, flags and tags that one field holds for another, as they lie in the bytes.
import { isFlag } from "../../model/members.js";
import type { Amount, Condition, IntType, RecordModel, Reference, TailField } from "../../model/model.js";
import { isFlagReference } from "../../model/references.js";
import { widthOf, wordTypeOf } from "../shared/scalars.js";
import { isInTail } from "../shared/tail-shape.js";
import { loadBits, loadBitsAsInteger, putBits, storeBits } from "./bit-ranges.js";
import { isNarrow, loadInteger, putIntegerConstant } from "./integers.js";
import { memberOf } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { IN_FUNCTION, Place } from "./place.js";
import { exactly, loadScalar, type Scalar, storeScalar } from "./scalars.js";
import { type Code, integer, operand, plus, times } from "./syntax.js";

/** A record, as the code around a reference reaches it. */
export interface Holder {
  readonly scope: ModuleScope;
  readonly record: RecordModel;
  readonly place: Place;
  /** Where a field of the tail starts. */
  startOf(field: TailField): string;
}

export const startVariable = (record: RecordModel, field: TailField): string => `${memberOf(record, field).local}$at`;

/** In a function that goes through the tail in order, and keeps the start of each field that others refer to. */
export const inOrder = (scope: ModuleScope, record: RecordModel, place = IN_FUNCTION): Holder => ({
  scope,
  record,
  place,
  startOf: (field) => startVariable(record, field),
});

export function placeOf(holder: Holder, { path: [root], offset }: Reference): Place {
  if (isInTail(root)) return new Place(holder.place.data, holder.startOf(root), offset);
  return holder.place.plus(root.offset + offset);
}

const integerType = ({ type }: Reference): IntType => ({ ...wordTypeOf(type), asNumber: false });

const isWide = (reference: Reference): boolean =>
  reference.range ? widthOf(reference.range) > 48 : !isNarrow(integerType(reference));

/** The integer that is stored, which is a bigint if it is wide. */
function loadStored(holder: Holder, reference: Reference): string {
  const { range, name } = reference;
  const [type, place] = [integerType(reference), placeOf(holder, reference)];
  return range ? loadBitsAsInteger(holder.scope, type, range, place) : loadInteger(type, place, name);
}

/** What its property gives, but with every integer exact. */
export function loadReference(holder: Holder, reference: Reference): string {
  const { range, type, name } = reference;
  const place = placeOf(holder, reference);
  if (range) return loadBits(holder.scope, type as IntType, range, place);
  return loadScalar(holder.scope, exactly(type as Scalar), place, name);
}

export const loadTag = (holder: Holder, reference: Reference): string =>
  isFlagReference(reference) ? `+(${loadReference(holder, reference)})` : loadReference(holder, reference);

/** A number, which is rounded past 2^53, where no input is that long. */
export function loadAmount(holder: Holder, amount: Amount): string {
  if (typeof amount === "number") return String(amount);
  const { reference, scale, addend } = amount;
  const stored = loadStored(holder, reference);
  const value = isWide(reference) ? `${holder.scope.global("Number")}(${stored})` : stored;
  return plus(times(scale === 1 && addend !== 0 ? operand(value) : value, scale), addend);
}

export function testCondition(holder: Holder, { reference, operator, value }: Condition): string {
  const strict = operator === "==" || operator === "!=" ? `${operator}=` : operator;
  return `${operand(loadStored(holder, reference))} ${strict} ${integer(value)}${isWide(reference) ? "n" : ""}`;
}

/** Checks and writes the variable named `value`, which has the type of the reference's property. */
export function storeReference(holder: Holder, reference: Reference, label: string, value: string): Code {
  const { range, type } = reference;
  const place = placeOf(holder, reference);
  if (range) return storeBits(holder.scope, type as IntType, range, place, label, value);
  return storeScalar(holder.scope, type as Scalar, place, label, value);
}

export function putReference(holder: Holder, reference: Reference, value: bigint): Code {
  const [type, place] = [integerType(reference), placeOf(holder, reference)];
  if (reference.range) return putBits(type, reference.range, place, value);
  return putIntegerConstant(holder.scope, type, place, reference.name, value);
}

/** An integer as the reference's property takes it. */
export const asProperty = ({ range, type }: Reference, label: string, value: string): string =>
  (range ? isFlag(range) : type.kind === "bool") ? `$.toFlag(${label}, ${value})` : value;
