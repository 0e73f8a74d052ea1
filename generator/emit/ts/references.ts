// The counts, lengths, flags and tags that one field holds for another, as they lie in the bytes.
import { isFlag } from "../../model/members.js";
import type { Amount, Condition, IntType, RecordModel, Reference, TailField } from "../../model/model.js";
import { surroundingsOf } from "../../model/outer.js";
import { isFlagReference } from "../../model/references.js";
import { varintAt } from "../shared/reference-facts.js";
import { widthOf, wordTypeOf } from "../shared/scalars.js";
import { isInTail } from "../shared/tail-shape.js";
import { isSurrounded } from "../shared/type-shape.js";
import { loadBits, loadBitsAsInteger, putBits, storeBits } from "./bit-ranges.js";
import { isNarrow, loadInteger, putIntegerConstant } from "./integers.js";
import { memberOf } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { IN_FUNCTION, Place } from "./place.js";
import { exactly, loadScalar, type Scalar, storeScalar } from "./scalars.js";
import { type Code, integer, operand, plus, quote, times } from "./syntax.js";

/** A record, as the code around a reference reaches it. */
export interface Holder {
  readonly scope: ModuleScope;
  readonly record: RecordModel;
  readonly place: Place;
  /** What the records around it say, if that is not the variable `around`. */
  readonly around?: string;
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

function placeOf(holder: Holder, { path: [root], offset }: Reference): Place {
  if (isInTail(root)) return new Place(holder.place.data, holder.startOf(root), offset);
  return holder.place.plus(root.offset + offset);
}

const integerType = ({ type }: Reference): IntType => ({ ...wordTypeOf(type), asNumber: false });

const isWide = (reference: Reference): boolean =>
  reference.range ? widthOf(reference.range) > 48 : reference.outer === undefined && !isNarrow(integerType(reference));

/** Undefined where the record is on its own. */
export const outerValue = (name: string, around = "around"): string => `${around}?.[${quote(name)}]`;

/** Where the outermost record starts. */
export const originOf = ({ around = "around", place }: Holder): string => `${around}?.$origin ?? ${place.at}`;

/** The integer that is stored, which is a bigint if it is wide. */
function loadStored(holder: Holder, reference: Reference): string {
  const { range, name, outer } = reference;
  if (outer !== undefined) {
    return `(${outerValue(outer, holder.around)} ?? $.refuseAlone(${quote(holder.record.name)}, ${quote(outer)}))`;
  }
  const [type, place] = [integerType(reference), placeOf(holder, reference)];
  if (varintAt(reference)) return `$.get${isWide(reference) ? "Big" : ""}Varint(${place}, ${type.signed})`;
  return range ? loadBitsAsInteger(holder.scope, type, range, place) : loadInteger(type, place, name);
}

/** What its property gives, but with every integer exact. */
export function loadReference(holder: Holder, reference: Reference): string {
  const { range, type, name, outer } = reference;
  if (outer !== undefined || varintAt(reference)) return loadStored(holder, reference);
  const place = placeOf(holder, reference);
  if (range) return loadBits(holder.scope, type as IntType, range, place);
  return loadScalar(holder.scope, exactly(type as Scalar), place, name);
}

export const loadTag = (holder: Holder, reference: Reference): string =>
  isFlagReference(reference) ? `+(${loadReference(holder, reference)})` : loadReference(holder, reference);

/** It is rounded past 2^53, where no input is that long. */
export function loadNumber(holder: Holder, reference: Reference): string {
  const varint = varintAt(reference);
  if (varint) return `$.getVarint(${placeOf(holder, reference)}, ${varint.value.signed})`;
  const stored = loadStored(holder, reference);
  return isWide(reference) ? `${holder.scope.global("Number")}(${stored})` : stored;
}

/** The runtime's `Around` for the records in a field, if they take one. `more` are further members. */
export function aroundFor(
  holder: Holder,
  { type, supplies = [] }: TailField,
  valueOf = (reference: Reference): string => loadNumber(holder, reference),
  more?: string | false,
): string | undefined {
  const held = surroundingsOf(type);
  if (!isSurrounded(held) && !more) return undefined;
  const isPassedOn = supplies.every(({ outer }) => outer !== undefined) && held.outerAlign === 1 && !more;
  if (isPassedOn) return holder.around ?? "around";
  const values = supplies.map((reference, index) => {
    const { outer } = reference;
    return `${quote(held.needs[index]!)}: ${outer === undefined ? valueOf(reference) : outerValue(outer, holder.around)}`;
  });
  return `{ ${[...values, held.outerAlign > 1 && `$origin: ${originOf(holder)}`, more].filter(Boolean).join(", ")} }`;
}

export function loadAmount(holder: Holder, amount: Amount): string {
  if (typeof amount === "number") return String(amount);
  const { reference, scale, addend } = amount;
  const value = loadNumber(holder, reference);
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
  if (varintAt(reference)) return `$.putVarint(${quote(reference.name)}, ${place}, ${value}n, ${type.signed});`;
  if (reference.range) return putBits(type, reference.range, place, value);
  return putIntegerConstant(holder.scope, type, place, reference.name, value);
}

/** An integer as the reference's property takes it. */
export const asProperty = ({ range, type }: Reference, label: string, value: string): string =>
  (range ? isFlag(range) : type.kind === "bool") ? `$.toFlag(${label}, ${value})` : value;
