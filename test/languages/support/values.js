// What the writers of C and Rust test programs both need to know of a value. It may be as `decode` gives it, or as JSON.
import { isFixed, layersOf, mayOmit } from "../../../dist/generator/model/members.js";
import { storedBytes } from "../../../dist/generator/model/stored-bytes.js";
import { nullMembers } from "../../support/random-values.js";

export { isFixed };

/** The value of a record, which may be null. */
export const membersIn = (type, value) => value ?? nullMembers(type);

/** The type of the constant that stands for a field's null. */
export const nullTypeOf = (type) => type.record?.fields[0].type ?? type;

function unitsOf(decimal, decimals) {
  const [whole, fraction = ""] = (typeof decimal === "number" ? decimal.toFixed(decimals) : decimal).split(".");
  return BigInt(whole + fraction.padEnd(decimals, "0"));
}

/** An integer, character or enum as an integer, or a float as its bits. */
export function bitsOf(type, given) {
  const value = given ?? type.nullValue;
  if (type.kind === "float") return BigInt(`0x${storedBytes({ ...type, endian: "big" }, value).toString("hex")}`);
  if (typeof value === "bigint") return value;
  if (type.decimals && (type.asFloat || typeof value === "string")) return unitsOf(value, type.decimals);
  if (typeof value !== "string" || type.kind === "int") return BigInt(value);
  const isName = type.kind === "enum" && (value.length > 1 || type.enum.repr.kind !== "char");
  return isName ? type.enum.values.find(({ name }) => name === value).value : BigInt(value.charCodeAt(0));
}

export const bytesOf = (value) => Buffer.from(value, "hex");

/** Each innermost element of a value, as `[type, value, indexes]`. */
export function leavesOf(type, value, indexes = []) {
  if (type.kind !== "array") return [[type, value, indexes]];
  return [...value].flatMap((element, index) => leavesOf(type.element, element, [...indexes, index]));
}

export const heldIn = (type) => (type.kind === "sized" ? type.inner : type.kind === "varint" ? type.value : type);

export const isList = (type) => type.content?.kind === "array" && !isFixed(type.content.element);

export function rangeTypeOf(range) {
  if (range.enum) return { kind: "enum", enum: range.enum };
  return { kind: range.low === range.high && !range.signed ? "bool" : "int" };
}

/** The integer with its bit ranges inverted, so that only their setters can put it right. */
export function withRangesFlipped({ type, bits }, whole) {
  const flipped = bits.reduce(
    (value, { low, high }) => value ^ (((1n << BigInt(high - low + 1)) - 1n) << BigInt(low)),
    BigInt(whole),
  );
  return (type.signed ? BigInt.asIntN : BigInt.asUintN)(8 * type.size, flipped);
}

export const caseOf = (union, value) => union.cases.find(({ record }) => record.name === value.$type)?.record;

function holderOf({ path }, value) {
  return path.slice(0, -1).reduce((record, { name }) => record?.[name], value);
}

/** A field that is absent may still have a value, its default. JSON may leave out the flag that says so. */
export function isPresent({ name, condition }, value) {
  if (!condition || condition.reference.outer) return value[name] !== undefined;
  const { reference, operator, value: constant } = condition;
  const given = holderOf(reference, value)?.[reference.name.split(".").at(-1)];
  if (given === undefined) return name in value;
  const found = bitsOf(reference.range ? rangeTypeOf(reference.range) : reference.type, given);
  return { "==": found === constant, "!=": found !== constant, ">=": found >= constant, "<": found < constant }[
    operator
  ];
}

/** The value with 0 for each count, length and flag that writers must work out whatever they are given. */
export function withoutDerived({ derived }, value) {
  const copy = structuredClone(value);
  const isSettled = ({ kind, field }) =>
    kind === "presence" ||
    (kind !== "tag" && !field?.condition && !(field && layersOf(field.type).some((type) => type.content?.pad)));
  for (const { reference, causes } of derived) {
    const [holder, name] = [holderOf(reference, copy), reference.name.split(".").at(-1)];
    if (holder && name in holder && causes.every(isSettled)) holder[name] = 0;
  }
  return copy;
}

/** Whether the value says enough for writers to make the record. */
export function isWhole(model, value) {
  const record = model.kind === "union" ? caseOf(model, value) : model;
  const isGiven = (field) =>
    field.name in value ||
    field.condition ||
    field.overlaps ||
    mayOmit(field, record.derived) ||
    field.bits.some(({ name }) => name in value);
  return record !== undefined && [...record.fields, ...record.tail].every(isGiven);
}
