// How much room an input takes, and the counts, lengths, flags and tags that follow from it.
import { asType, holdsField, isFixed, isFlat, isOpenEnded, layersOf, leafOf, memoize } from "../../../model/members.js";
import type {
  Cause,
  Condition,
  Derived,
  Field,
  Formula,
  NestedType,
  RecordModel,
  Reference,
  SequenceType,
  SizedType,
  TailField,
  Type,
} from "../../../model/model.js";
import { surroundingsOf } from "../../../model/outer.js";
import { isFlagReference, leafFieldOf, spellCondition } from "../../../model/references.js";
import { unitSizeOf } from "../../../model/reprs.js";
import { derivedAt, isDerived } from "../../shared/reference-facts.js";
import { widthOf } from "../../shared/scalars.js";
import { hasOuterBlock } from "../../shared/tail-shape.js";
import {
  countPrefixOf,
  heldIn,
  isPaddedRest,
  isSurrounded,
  listElementOf,
  markOf,
  paddingTarget,
  unitOf,
} from "../../shared/type-shape.js";
import { spellBits } from "../bit-ranges.js";
import { mayBeWrittenShort } from "../blocks.js";
import { elementOf, type Member, memberOf, optionalIn } from "../member.js";
import type { ModuleScope } from "../module-scope.js";
import { aroundFor, asProperty, type Holder, inOrder, originOf, outerValue } from "../references.js";
import { encodingOf, type Scalar, spellConstant } from "../scalars.js";
import { block, call, declareFunction, integer, operand, plus, quote, times, withConstants } from "../syntax.js";
import { valueType } from "../value-types.js";
import { varintSize } from "../varints.js";

export type Constants = Record<string, string>;

/** What the caller says of a reference, which may be `undefined`. */
export type Given = (reference: Reference) => string;

export const countVariable = ({ local }: Member): string => `${local}$count`;
export const sizeVariable = ({ local }: Member): string => `${local}$size`;
/** What a value takes of a size that the schema fixes. */
export const usedVariable = ({ local }: Member): string => `${local}$used`;
export const presentVariable = ({ local }: Member): string => `${local}$present`;

/** A padded text is filled out to what the input gives for its formula. */
function paddedCount(count: string, formula: Formula, given: Given, unit = 1): string {
  const padded = call("$.paddedCount", times(count, unit), given(formula.reference), formula.scale, formula.addend);
  return unit === 1 ? padded : `$.solve("a padded text's length", ${padded}, ${unit}, 0)`;
}

function countOf(type: SequenceType, { label, local }: Member, given: Given | undefined): string {
  const { content, count } = type;
  const amount = count.kind === "amount" ? count.amount : undefined;
  if (content.kind === "bytes") return `$.bytesLength(${quote(label)}, ${local})`;
  if (content.kind === "array") {
    const length = `$.arrayLength(${quote(label)}, ${local})`;
    return typeof amount === "number"
      ? `$.exactCount(${quote(`the length of ${label}`)}, ${length}, ${amount})`
      : length;
  }
  const unit = unitSizeOf(content);
  const units = call("$.textLength", quote(label), local, encodingOf(content)) + (unit > 1 ? ` / ${unit}` : "");
  const target = paddingTarget(type);
  return target ? paddedCount(units, target.formula, given!) : units;
}

/** The size of a sequence's prefix. */
export function prefixSize(type: SequenceType, member: Member): string | number {
  const prefix = countPrefixOf(type);
  if (prefix?.kind !== "varint") return prefix?.size ?? 0;
  return varintSize(prefix, `the length of ${member.label}`, countVariable(member));
}

/** What a record or union at the bottom of a type is told, for code that counts from `at`. */
export const shifted = (type: Type, around: string | undefined, at: string | number): string | undefined =>
  around !== undefined && at !== 0 && surroundingsOf(type).outerAlign > 1 ? `$.shifted(${around}, ${at})` : around;

/** The size of the value in the member's variable, which for a sequence follows from its count's. */
function sizeOf(scope: ModuleScope, type: Exclude<Type, SizedType>, member: Member, around?: string): string {
  const { label, local } = member;
  if (isFixed(type)) return String(type.size);
  if (type.kind === "varint") return varintSize(type, label, local);
  if (type.kind === "nested") return call(sizeOfRecord(scope, type.record), local, around);
  if (type.kind === "choice") {
    const takesRest = type.unlisted === "rest";
    return call(
      `${scope.codec(type.union)}.sizeOf`,
      local,
      (!takesRest || around !== undefined) && `${takesRest}`,
      around,
    );
  }
  const [unit, prefix] = [unitOf(type), prefixSize(type, member)];
  const elements = `$.elementsOf(${quote(label)}, ${local}, ${countVariable(member)})`;
  const content = unit
    ? times(countVariable(member), unit)
    : call(sizeOfList(scope, listElementOf(type)!, member), elements, shifted(type, around, prefix));
  const closing = type.count.kind === "terminator" ? unit! : (markOf(type)?.length ?? 0);
  return typeof prefix === "number" ? plus(content, prefix + closing) : `${content} + ${prefix}`;
}

/** The constants that hold the count and the size of the value in the member's variable. `around` counts from its start. */
export function measure(scope: ModuleScope, type: Type, member: Member, given?: Given, around?: string): Constants {
  const inner = heldIn(type);
  let size = { [sizeVariable(member)]: sizeOf(scope, inner, member, around) };
  if (type.kind === "sized" && typeof type.byteLength === "number") {
    const used = usedVariable(member);
    const whole = call(
      "$.exactCount",
      quote(`the size of ${member.label}`),
      used,
      type.byteLength,
      !isOpenEnded(inner) && "true",
    );
    size = { [used]: sizeOf(scope, inner, member, around), [sizeVariable(member)]: whole };
  }
  if (inner.kind !== "sequence") return size;
  let count = countOf(inner, member, given);
  if (type.kind === "sized" && isPaddedRest(inner)) {
    count = paddedCount(count, type.byteLength as Formula, given!, unitOf(inner));
  }
  return { [countVariable(member)]: count, ...size };
}

/** Whether the writers of a record take `around`. */
export const isToldToWrite = (record: RecordModel): boolean =>
  isSurrounded(record) || (hasOuterBlock(record) && mayBeWrittenShort(record));

/** The parameter through which the writers of a type's elements pass that on. */
export function aroundParameter(type: Type): Constants {
  const leaf = leafOf(type);
  const isTold = leaf.kind === "nested" ? isToldToWrite(leaf.record) : isSurrounded(surroundingsOf(type));
  return isTold ? { "around?": "$.Around" } : {};
}

export const passedOn = (type: Type): string | undefined => aroundParameter(type)["around?"] && "around";

export const elementsParameter = (scope: ModuleScope, element: Type): Constants => ({
  elements: `${scope.global("ArrayLike")}<${valueType(scope, element, "Input")}>`,
});

export const EACH_INPUT = "for (let index = 0, { length } = elements; index < length; index++)";

/** The constants of a loop over `elements`, for the one that starts at `at`. */
export const measureElement = (scope: ModuleScope, element: Type, member: Member, at: string): Constants => ({
  element: "elements[index]!",
  ...measure(scope, element, elementOf(member), undefined, shifted(element, passedOn(element), at)),
});

function sizeOfList(scope: ModuleScope, element: Type, member: Member): string {
  return scope.helper(`${member.stem}$sizeOf`, (name) => {
    const size = sizeVariable(elementOf(member));
    const step = withConstants(measureElement(scope, element, member, "size"), `size += ${size};`);
    const body = ["let size = 0;", block(EACH_INPUT, step), "return size;"];
    return declareFunction(name, { ...elementsParameter(scope, element), ...aroundParameter(element) }, "number", body);
  });
}

/** A reference in the input named `value`. */
function givenIn({ path, range, outer }: Reference): string {
  if (outer !== undefined) return outerValue(outer);
  const source = path.slice(0, -1).reduce((holder, { name }) => `${optionalIn(holder, name)}?`, "value");
  const whole = optionalIn(source, path.at(-1)!.name);
  if (!range) return whole;
  const bits = call("$.bitsOf", whole, range.low, widthOf(range), range.signed && "true");
  return `${optionalIn(source, range.name)} ?? ${bits}`;
}

const isGiven = ({ name, bits }: Field): string[] =>
  [{ name }, ...bits].map((each) => `${optionalIn("value", each.name)} !== undefined`);

const byCondition = memoize(({ tail }: RecordModel) => {
  const fields = new Map<string, TailField[]>();
  for (const field of tail) {
    if (!field.condition) continue;
    const key = spellCondition(field.condition);
    fields.set(key, [...(fields.get(key) ?? []), field]);
  }
  return fields;
});

/** What a reference holds when the input leaves it out, unless that is for the writer to work out. */
function omittedValue(record: RecordModel, reference: Reference): string | undefined {
  const { range, type } = reference;
  const { expect, default: byDefault } = leafFieldOf(reference);
  const value = expect ?? byDefault;
  if (isDerived(record, reference)) return undefined;
  if (range) return spellBits(range, (value as bigint | undefined) ?? 0n);
  return value === undefined ? undefined : spellConstant(type as Scalar, value);
}

const statedIn = (record: RecordModel, reference: Reference): string =>
  [givenIn(reference), omittedValue(record, reference)].filter(Boolean).join(" ?? ");

/** Whether the input has the fields with this condition: as the condition says, or else as they themselves do. */
function presence(record: RecordModel, condition: Condition): string {
  const { reference, operator, value } = condition;
  const anyGiven = (each: Condition): string | undefined =>
    byCondition(record).get(spellCondition(each))?.flatMap(isGiven).join(" || ");
  const opposite = isFlagReference(reference) && operator === "==" && anyGiven({ ...condition, operator: "!=" });
  const stated = statedIn(record, reference);
  const constant = `${integer(value)}${Number.isSafeInteger(Number(value)) ? "" : "n"}`;
  return `$.holds(${stated}, "${operator}", ${constant}) ?? ${opposite ? `!(${opposite})` : operand(anyGiven(condition)!)}`;
}

const blockVariable = ({ local }: Member): string => `${local}$block`;

const shortBlock = ({ reference, scale, addend }: Formula, { block, size }: RecordModel): string =>
  call("$.shortBlock", givenIn(reference), scale, addend, block!.least, size);

/** The record in a field, if the field's input may state a short block for it. */
function shortIn({ type }: TailField): (NestedType & { blockLength: Formula }) | undefined {
  const leaf = leafOf(type);
  return leaf.kind === "nested" && leaf.blockLength && mayBeWrittenShort(leaf.record)
    ? { ...leaf, blockLength: leaf.blockLength }
    : undefined;
}

/** The member of `around` that passes that length on, in code that has measured the record. */
export const blockMember = (record: RecordModel, field: TailField): string | false =>
  shortIn(field) !== undefined && `$block: ${blockVariable(memberOf(record, field))}`;

/** `offset` is where the field starts in the record. */
function measureField(holder: Holder, field: TailField, offset: string): Constants {
  const { scope, record } = holder;
  const { type, condition, name, default: byDefault } = field;
  const member = memberOf(record, field);
  const present = presentVariable(member);
  const constants: Constants = condition ? { [present]: presence(record, condition) } : {};
  if (isFixed(type) || (type.kind === "varint" && derivedAt(record, name))) return constants;
  const given = condition || byDefault !== undefined ? optionalIn("value", name) : `value.${name}`;
  if (type.kind !== "sized" || !isFixed(type.inner)) {
    constants[member.local] =
      byDefault === undefined ? given + (condition ? "!" : "") : `${given} ?? ${variableDefault(field)}`;
  }
  const short = shortIn(field);
  if (short) constants[blockVariable(member)] = shortBlock(short.blockLength, short.record);
  const around = aroundFor(
    holder,
    field,
    (each) => `$.givenNumber(${statedIn(record, each)})`,
    blockMember(record, field),
  );
  const measured = measure(scope, type, member, givenIn, shifted(type, around, `at + ${offset}`));
  for (const [variable, value] of Object.entries(measured))
    constants[variable] = condition ? `${present} ? ${value} : 0` : value;
  return constants;
}

/** The default of a text or a varint. */
export const variableDefault = ({ type, default: value }: Field): string =>
  type.kind === "varint" ? spellConstant(type.value, value!) : quote(value as string);

/** The size of a varint that writers work out follows from what it describes, which must have been measured. */
function measureDerivedVarint({ scope, record }: Holder, field: TailField): Constants {
  const derived = derivedAt(record, field.name);
  if (field.type.kind !== "varint" || !derived) return {};
  const member = memberOf(record, field);
  const value = derive({ scope, record }, derived, optionalIn("value", field.name));
  const size = varintSize(field.type, derivedLabel(record, derived.reference, derived.causes[0]!), member.local);
  return {
    [member.local]: `${value} ?? ${field.default === undefined ? 0 : variableDefault(field)}`,
    [sizeVariable(member)]: field.condition ? `${presentVariable(member)} ? ${size} : 0` : size,
  };
}

/** The size of a field's value, in code that has measured the record. */
export const fieldSize = (record: RecordModel, field: TailField): string =>
  isFixed(field.type) ? String(field.type.size) : sizeVariable(memberOf(record, field));

/** The constant `block`, for a record whose fixed part may be written short. */
function measureBlock(record: RecordModel): Constants {
  if (!mayBeWrittenShort(record)) return {};
  const { length } = record.block!;
  return { block: typeof length === "object" ? shortBlock(length, record) : `around?.$block ?? ${record.size}` };
}

/** The constants that measure the input named `value`, of which the last is its whole `size`. The record starts at `at`. */
export function measureRecord(scope: ModuleScope, record: RecordModel): Constants {
  const { tail, endAlign, byteLength, outerAlign } = record;
  const holder = inOrder(scope, record);
  const constants = measureBlock(record);
  const offsets: Constants = outerAlign > 1 ? constants : {};
  let size = "block" in constants ? "block" : String(record.size);
  for (const field of tail) {
    const member = memberOf(record, field);
    if (field.condition || size.length > 60 || outerAlign > 1) {
      offsets[`${member.local}$offset`] = size;
      size = `${member.local}$offset`;
    }
    const from = record.alignsFromOuter ? `(${originOf(holder)}) - at` : "0";
    const start = field.align > 1 ? `$.aligned(${from}, ${size}, ${field.align})` : size;
    Object.assign(constants, measureField(holder, field, start));
    const end = `${start} + ${fieldSize(record, field)}`;
    size = field.condition ? `(${presentVariable(member)} ? ${end} : ${size})` : end;
  }
  for (const field of tail) Object.assign(constants, measureDerivedVarint(holder, field));
  if (endAlign > 1) size = `$.aligned(0, ${size}, ${endAlign})`;
  if (byteLength && tail.length > 0 && isPaddedRest(tail.at(-1)!.type)) size = paddedCount(size, byteLength, givenIn);
  return { ...constants, ...offsets, size };
}

/** Whether a view of the record is written by copying its bytes. A flat one loses nothing otherwise, but for digits. */
export const isForwarded = (record: RecordModel): boolean =>
  isFlat(record) ? holdsFloatDecimals(asType(record)) : !isSurrounded(record) && !hasOuterBlock(record);

const holdsFloatDecimals = holdsField(({ type }) => "asFloat" in leafOf(type));

/** For a record that is not flat: the name of a function from a value to its size. */
export function sizeOfRecord(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$sizeOf`, (name) => {
    const { size, ...constants } = measureRecord(scope, record);
    const body = [
      `$.checkObject(${quote(record.name)}, value);`,
      isForwarded(record) && `if (value instanceof ${scope.value(record, "View")}) return $.forwardedSize(value);`,
      withConstants({ at: "0", ...constants }, `return ${size};`),
    ];
    const given = { value: scope.type(record, "Input"), ...(isToldToWrite(record) && { "around?": "$.Around" }) };
    return declareFunction(name, given, "number", body);
  });
}

/** What a formula's field must hold for that result. */
export function solve({ scale, addend }: Formula, what: string, result: string): string {
  return scale === 1 ? plus(result, -addend) : call("$.solve", quote(what), result, scale, addend);
}

/** What one cause makes of a reference, and the words that say so. */
export interface Effect {
  readonly value: string;
  readonly because: string;
}

/** For code in which the cause's field has been measured, or the whole record if it has none. */
export function effectOf(
  scope: ModuleScope,
  record: RecordModel,
  reference: Reference,
  cause: Cause,
  given: string,
): Effect {
  const member = memberOf(record, cause.field ?? { name: "" });
  const subject = cause.field?.name ?? "the record";
  const label = cause.field ? member.label : record.name;
  const asValue = (value: string): string => asProperty(reference, quote(memberOf(record, reference).label), value);
  switch (cause.kind) {
    case "count": {
      const value = asValue(solve(cause.formula, `the length of ${label}`, countVariable(member)));
      return { value, because: `for the length of ${subject}` };
    }
    case "byteLength": {
      const value = asValue(solve(cause.formula, `the size of ${label}`, cause.field ? sizeVariable(member) : "size"));
      return { value, because: `for the size of ${subject}` };
    }
    case "blockLength": {
      const isShort = cause.field ? shortIn(cause.field) : mayBeWrittenShort(record);
      const block = cause.field ? blockVariable(member) : "block";
      const value = isShort ? solve(cause.formula, `the block of ${label}`, block) : String(cause.value);
      return { value: asValue(value), because: `for the block of ${subject}` };
    }
    case "presence":
      return {
        value: (cause.whenPresent ? "" : "!") + presentVariable(member),
        because: `for the presence of ${subject}`,
      };
    case "tag": {
      const choice = layersOf(cause.field!.type).find((type) => type.kind === "choice")!;
      const tag = call(`${scope.codec(choice.union)}.sharedTag`, quote(label), member.local, given);
      return { value: asValue(tag), because: `for the $type of ${subject}` };
    }
  }
}

/** Whether readers take other lengths than the one that writers work out, so that a decoded value may give any. */
function isLoose({ kind, field }: Cause): boolean {
  if (kind !== "byteLength") return kind === "blockLength";
  const held = field && heldIn(field.type);
  return held?.kind !== "sequence" || unitOf(held) === undefined || held.count.kind !== "rest";
}

function isUtf8({ type }: TailField): boolean {
  const held = heldIn(type);
  return held.kind === "sequence" && held.content.kind === "string" && !held.content.encoding;
}

/** The variable with the text whose length a value gives, if that may be malformed UTF-8 that was mended. */
function textOf(record: RecordModel, { causes }: Derived): string | undefined {
  const cause = causes.find(({ kind, field }) => (kind === "count" || kind === "byteLength") && field && isUtf8(field));
  return cause && memberOf(record, cause.field!).local;
}

/** Whether a value that the writer works out takes the place of a given one: always, never, or by this test. */
export function overrides(record: RecordModel, derived: Derived): boolean | string {
  const text = textOf(record, derived);
  return derived.causes.every(isLoose) || (text !== undefined && `$.isMended(${text})`);
}

export interface Deriver {
  readonly scope: ModuleScope;
  readonly record: RecordModel;
  /** For a case of a union: its tag, given what the input says. */
  tagOf?(given: string): string;
}

/** The value of a property that the writer works out, which must agree with what is given. */
export function derive({ scope, record, tagOf }: Deriver, derived: Derived, given: string): string {
  const { reference, causes } = derived;
  const label = quote(memberOf(record, reference).label);
  const overriding = overrides(record, derived);
  const stated =
    typeof overriding === "string" ? `(${given} !== undefined && ${overriding} ? undefined : ${given})` : given;
  return causes.reduce((earlier, cause, index) => {
    const { field } = cause;
    const { value, because }: Effect =
      cause.kind === "tag" && !field
        ? { value: tagOf!(given), because: "for this $type" }
        : effectOf(scope, record, reference, cause, given);
    const isAbsent = field?.condition && cause.kind !== "presence" && cause.kind !== "blockLength";
    const effect = isAbsent ? `${presentVariable(memberOf(record, field))} ? ${value} : undefined` : value;
    if (index === 0 && overriding === true) return `$.instead(${given}, ${effect})`;
    return `$.derive(${label}, ${earlier}, ${effect}, ${quote(because)})`;
  }, stated);
}

/** The label under which a derived value that is out of range is refused. */
export function derivedLabel(record: RecordModel, reference: Reference, cause: Cause): string {
  const { label } = memberOf(record, reference);
  if (cause.kind !== "count" && cause.kind !== "byteLength") return label;
  const what = `the ${cause.kind === "count" ? "length" : "size"} of ${cause.field ? memberOf(record, cause.field).label : record.name}`;
  return cause.formula.scale === 1 && cause.formula.addend === 0 ? what : `${label}, which gives ${what},`;
}
