// Names by which one field refers to another: in counts, lengths, conditions and tags.
import { readExpression, spellExpression } from "../source/expression.js";
import { looksNumeric, readInteger } from "../source/integers.js";
import { MAX_RECORD_BYTES } from "../source/limits.js";
import type { Mapping, Scalar } from "../source/nodes.js";
import { giveUp, refuse } from "../source/refusal.js";
import { didYouMean } from "../source/suggest.js";
import { quote } from "../source/wording.js";
import { largestValue, leastValue, nullValueOf, readIntegerOfWidth, readValue, spellValue } from "./constants.js";
import { isIdentifier } from "./identifiers.js";
import { findProperty, holdsChecksum, isFixed, isFlag, valuesOf } from "./members.js";
import type {
  Amount,
  BitRange,
  Condition,
  Field,
  FixedField,
  FixedType,
  Formula,
  RecordModel,
  Reference,
  TailField,
} from "./model.js";
import { spellType, storedAs } from "./reprs.js";

/** Finds what a name or a dotted path refers to. `hint` is for a name that is unknown. */
export type Resolve = (name: Scalar, hint?: string) => Reference;

interface Root {
  readonly field: FixedField | TailField;
  readonly range?: BitRange;
}

function follow(name: Scalar, findRoot: (step: Scalar) => Root): Reference {
  const dots = Array.from(name.text.matchAll(/\./g), ({ index }) => index);
  const [first, ...steps] = [-1, ...dots].map((dot, index) => name.part(dot + 1, dots[index]));
  let { field, range } = findRoot(first!);
  const held = field.type.kind === "varint" ? field.type.value : field.type;
  if (!isFixed(held)) refuse(name, `${quote(field.name)} has a variable length, so nothing can refer to it`);
  if ("when" in field) refuse(name, `${quote(field.name)} has both at and if, so nothing can refer to it`);
  let type = held;
  const path: [Root["field"], ...FixedField[]] = [field];
  let offset = 0;
  for (const step of steps) {
    if (range || type.kind !== "record") {
      const { name: holder } = range ?? field;
      const fix = field.bits.some((bit) => bit.name === step.text) ? "; a bit range goes by its own name alone" : "";
      refuse(step, `${quote(holder)} is not a record, so it has no field ${quote(step.text)}${fix}`);
    }
    const property = findProperty(type.record, step);
    ({ field, range } = property);
    ({ type } = property.field);
    path.push(property.field);
    offset += property.field.offset;
  }
  return { name: [first!, ...steps].map(({ text }) => text).join("."), path, offset, type, ...(range && { range }) };
}

/** Resolves names in the fixed part of a finished record. */
export const fixedPartOf =
  (record: RecordModel): Resolve =>
  (name) =>
    follow(name, (step) => findProperty(record, step));

const OUTER = "outer.";
const ANY_INTEGER: FixedType = { kind: "int", size: 8, signed: true, endian: "little", asNumber: false };

/** A value that a record around this one holds. Those may differ in its repr, so all are taken as one. */
export function outerReference(outer: string): Reference {
  const name = OUTER + outer;
  const field = { name, declaration: name, type: ANY_INTEGER, bits: [], offset: 0 };
  return { name, outer, path: [field], offset: 0, type: ANY_INTEGER };
}

/** The fields of a record that have been read so far. */
export class EarlierFields {
  readonly #written: Mapping;
  readonly #roots = new Map<string, Root>();
  /** Where each name that this record takes from those around it was first written. */
  readonly outer = new Map<string, Scalar>();
  /** Some field was given up, so a name that is not found may well be right. */
  incomplete: boolean;

  constructor(written: Mapping) {
    this.#written = written;
    this.incomplete = written.incomplete;
  }

  add(field: FixedField | TailField): void {
    this.#roots.set(field.name, { field });
    for (const range of field.bits) this.#roots.set(range.name, { field, range });
  }

  has(name: string): boolean {
    return this.#roots.has(name);
  }

  /** For a field that is present under that condition. It may refer to others that have the same. */
  under(condition?: Condition): Resolve {
    return (name, hint) => {
      if (name.text.startsWith(OUTER) && !this.has("outer")) return this.passOn(name.part(OUTER.length));
      const reference = follow(name, (step) => this.#find(step, hint));
      if ("atomic" in reference.type) refuse(name, `${quote(name.text)} is atomic, so no other field can refer to it`);
      const [root] = reference.path;
      const needed = "condition" in root ? spellCondition(root.condition) : undefined;
      if (needed !== undefined && needed !== (condition && spellCondition(condition))) {
        refuse(name, `${quote(root.name)} may be absent, so only a field with the same if (${needed}) can refer to it`);
      }
      return reference;
    };
  }

  /** Takes a value from the records around this one. */
  passOn(name: Scalar): Reference {
    if (!name.text.split(".").every(isIdentifier)) refuse(name, `expected a field's name after "outer."`);
    if (!this.outer.has(name.text)) this.outer.set(name.text, name);
    return outerReference(name.text);
  }

  #find(name: Scalar, hint?: string): Root {
    const root = this.#roots.get(name.text);
    if (root) return root;
    if (this.incomplete) giveUp();
    if (this.#written.entries.has(name.text)) {
      refuse(name, `only an earlier field that takes bytes can be referred to, and ${quote(name.text)} is not one`);
    }
    refuse(name, `unknown field ${quote(name.text)}${didYouMean(name, this.#roots.keys(), hint)}`);
  }
}

export const leafFieldOf = ({ path }: Reference): Field => path.at(-1)!;

/** The type whose values a reference has. For a bit range, only `widthOf` knows how many. */
export function valueTypeOf({ type, range }: Reference): FixedType {
  if (!range) return type;
  if (range.enum) return { kind: "enum", size: range.enum.repr.size, enum: range.enum };
  if (isFlag(range)) return { kind: "bool", size: 1 };
  return { kind: "int", size: type.size, signed: range.signed ?? false, endian: "little", asNumber: false };
}

export function widthOf({ type, range }: Reference): { bits: number; signed: boolean } {
  if (range) return { bits: range.high - range.low + 1, signed: range.signed ?? false };
  const stored = storedAs(type);
  return { bits: type.size * 8, signed: stored.kind === "int" && stored.signed };
}

/** The least and the greatest integer that it can hold. */
export function extremesOf(reference: Reference): [bigint, bigint] {
  const { bits, signed } = widthOf(reference);
  return [leastValue(bits, signed), largestValue(bits, signed)];
}

/** `role` is as in "a count". */
export function checkPlain(reference: Reference, at: Scalar, role: string): void {
  const { name, type, path } = reference;
  const subject = `${quote(name)} cannot hold ${role}`;
  if (nullValueOf(type) !== undefined || "decimals" in type) refuse(at, `${subject}: it has null_value or decimals`);
  if (path.some((field) => "nullValue" in field.type)) refuse(at, `${subject}: its record may be null`);
  if (path.at(-1)!.checksum) refuse(at, `${subject}: it is a checksum`);
  if (path.some((field) => "overlaps" in field)) refuse(at, `${subject}: it shares its bytes with other fields`);
}

/** A constant or a formula. `role` is as in "a count". */
export function readAmount(scalar: Scalar, resolve: Resolve, role: string): Amount {
  const { name, scale, addend } = readExpression(scalar);
  if ([scale, addend].some((number) => number > MAX_RECORD_BYTES || number < -MAX_RECORD_BYTES)) {
    refuse(scalar, `the numbers in ${role} must be within the limit of 1 GiB for a record`);
  }
  if (!name) return addend < 0n ? refuse(scalar, `${role} cannot be negative`) : Number(addend);
  const reference = resolve(name, "a length is a count, an earlier integer field, or rest");
  const { type, range } = reference;
  const subject = `${quote(name.text)} cannot hold ${role}`;
  if (type.kind !== "int" || type.size > 8 || range?.enum) {
    refuse(name, `${subject}: it is ${range?.enum?.name ?? spellType(type)}, not an integer of at most 64 bits`);
  }
  const field: Partial<FixedField> | Field = leafFieldOf(reference);
  if ("cap" in field) refuse(name, `${subject}: it has a cap`);
  const [root] = reference.path;
  if (!("offset" in root) && isFixed(root.type) && holdsChecksum(root.type)) {
    refuse(name, `${subject}: it lies under a checksum of its own, after the fixed part`);
  }
  if (field.expect !== undefined || "fill" in field || (!range && field.bits!.length > 0)) {
    refuse(name, `${subject}: writers fill ${role} in, so it takes no expect, fill or bits`);
  }
  checkPlain(reference, name, role);
  const formula = { reference, scale: Number(scale), addend: Number(addend) };
  if (limitsOf(formula)[1] < 0)
    refuse(scalar, `${quote(scalar.text)} is negative for every value of ${quote(name.text)}`);
  return formula;
}

export function readFormula(scalar: Scalar, resolve: Resolve, key: string): Formula {
  const amount = readAmount(scalar, resolve, "a length");
  if (typeof amount !== "number") return amount;
  refuse(scalar, `${key} comes from a field here; for a size that never changes, give the record size`);
}

/** The least and the greatest that an amount can be. */
export function limitsOf(amount: Amount): [number, number] {
  if (typeof amount === "number") return [amount, amount];
  const ends = extremesOf(amount.reference).map((value) => Number(value) * amount.scale + amount.addend);
  return [Math.max(0, Math.min(...ends)), Math.max(...ends)];
}

/** What the formula's field holds for that result, if it can express it. */
export function solve({ reference, scale, addend }: Formula, result: number): bigint | undefined {
  if ((result - addend) % scale !== 0) return undefined;
  const value = BigInt((result - addend) / scale);
  const [least, most] = extremesOf(reference);
  return value >= least && value <= most ? value : undefined;
}

export const spellAmount = (amount: Amount): string =>
  typeof amount === "number" ? `${amount}` : spellExpression(amount.reference.name, amount.scale, amount.addend);

/** A constant that the reference can equal. */
export function readValueOf(scalar: Scalar, reference: Reference): bigint {
  const { range, name } = reference;
  if (!range || isFlag(range)) return readValue(scalar, valueTypeOf(reference));
  const { bits, signed } = widthOf(reference);
  const listed = range.enum && valuesOf(range.enum).get(scalar.text);
  if (!listed && range.enum) readValue(scalar, valueTypeOf(reference));
  return listed?.value ?? readIntegerOfWidth(scalar, bits, signed, quote(name));
}

export const isFlagReference = (reference: Reference): boolean => valueTypeOf(reference).kind === "bool";

const CONDITION_FORM = `write a bit or bool ("hasPrice", "hasPrice == false"), or compare a field with a constant ("version >= 7")`;

function checkOuterConstant(constant: Scalar): void {
  if (looksNumeric(constant.text) && Number.isSafeInteger(Number(readInteger(constant)))) return;
  refuse(
    constant,
    "compare an outer value with a number below 2^53, since the records that hold it may differ in its repr",
  );
}

export function readCondition(scalar: Scalar, resolve: Resolve): Condition {
  const [, left, sign] =
    /^([a-z_][\w.]*\s*)(?:$|([=!<>]=|[<>])\s*(?:[-+]?\w+|\S)$)/i.exec(scalar.text) ??
    refuse(scalar, `${quote(scalar.text)} is not supported as a condition; ${CONDITION_FORM}`);
  const name = scalar.part(0, left!.length);
  const reference = resolve(name);
  const type = valueTypeOf(reference);
  if (!["int", "char", "bool"].includes(storedAs(type).kind) || reference.type.size > 8) {
    refuse(name, `a condition needs an integer of at most 64 bits, an enum, a char or a bool, not ${spellType(type)}`);
  }
  checkPlain(reference, name, "a condition");
  if (reference.outer !== undefined && sign) checkOuterConstant(scalar.part(left!.length + sign.length));
  if (!sign && type.kind !== "bool" && reference.outer === undefined) {
    refuse(
      scalar,
      `${quote(name.text)} is not a single bit or a bool; compare it, as in ${quote(`${name.text} != 0`)}`,
    );
  }
  let value = sign ? readValueOf(scalar.part(left!.length + sign.length), reference) : 0n;
  if (sign === ">" || sign === "<=") value++;
  const operator = ({ ">": ">=", "<=": "<" }[sign ?? ""] ?? sign ?? "!=") as Condition["operator"];
  const [least, most] = type.kind === "bool" ? [0n, 1n] : extremesOf(reference);
  if ((operator === ">=" || operator === "<") && (value <= least || value > most)) {
    refuse(scalar, `${quote(scalar.text)} is the same for every value of ${quote(name.text)}`);
  }
  const condition = { reference, operator, value };
  return type.kind === "bool" ? { reference, operator: holds(condition, 1n) ? "!=" : "==", value: 0n } : condition;
}

export function holds({ operator, value }: Condition, stored: bigint): boolean {
  return { "==": stored === value, "!=": stored !== value, ">=": stored >= value, "<": stored < value }[operator];
}

export function spellCondition({ reference, operator, value }: Condition): string {
  if (isFlagReference(reference)) return operator === "!=" ? reference.name : `${reference.name} == false`;
  return `${reference.name} ${operator} ${spellValue(value, valueTypeOf(reference))}`;
}
