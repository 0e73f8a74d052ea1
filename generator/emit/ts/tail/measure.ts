// How much room an input takes, and the counts, lengths, flags and tags that follow from it.
import { isFixed, isOpenEnded, layersOf, memoize } from "../../../model/members.js";
import type {
  Cause,
  Condition,
  Field,
  Formula,
  RecordModel,
  Reference,
  SequenceType,
  SizedType,
  TailField,
  Type,
} from "../../../model/model.js";
import { isFlagReference, leafFieldOf, spellCondition } from "../../../model/references.js";
import { unitSizeOf } from "../../../model/reprs.js";
import { isDerived } from "../../shared/reference-facts.js";
import { widthOf } from "../../shared/scalars.js";
import { heldIn, isPaddedRest, listElementOf, paddingTarget, unitOf } from "../../shared/type-shape.js";
import { spellBits } from "../bit-ranges.js";
import { elementOf, type Member, memberOf, optionalIn } from "../member.js";
import type { ModuleScope } from "../module-scope.js";
import { asProperty } from "../references.js";
import { encodingOf, type Scalar, spellConstant } from "../scalars.js";
import { block, call, declareFunction, integer, operand, plus, quote, times, withConstants } from "../syntax.js";
import { valueType } from "../value-types.js";
import { alignedStart } from "./walk.js";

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

/** The size of the value in the member's variable, which for a sequence follows from its count's. */
function sizeOf(scope: ModuleScope, type: Exclude<Type, SizedType>, member: Member): string {
  const { label, local } = member;
  if (isFixed(type)) return String(type.size);
  if (type.kind === "nested") return `${sizeOfRecord(scope, type.record)}(${local})`;
  if (type.kind === "choice")
    return call(`${scope.codec(type.union)}.sizeOf`, local, type.unlisted !== "rest" && "false");
  const { count } = type;
  const unit = unitOf(type);
  const elements = `$.elementsOf(${quote(label)}, ${local}, ${countVariable(member)})`;
  const size = unit
    ? times(countVariable(member), unit)
    : `${sizeOfList(scope, listElementOf(type)!, member)}(${elements})`;
  return plus(size, count.kind === "prefix" ? count.type.size : count.kind === "terminator" ? unit! : 0);
}

/** The constants that hold the count and the size of the value in the member's variable. */
export function measure(scope: ModuleScope, type: Type, member: Member, given?: Given): Constants {
  const inner = heldIn(type);
  let size = { [sizeVariable(member)]: sizeOf(scope, inner, member) };
  if (type.kind === "sized" && typeof type.byteLength === "number") {
    const used = usedVariable(member);
    const whole = call(
      "$.exactCount",
      quote(`the size of ${member.label}`),
      used,
      type.byteLength,
      !isOpenEnded(inner) && "true",
    );
    size = { [used]: sizeOf(scope, inner, member), [sizeVariable(member)]: whole };
  }
  if (inner.kind !== "sequence") return size;
  let count = countOf(inner, member, given);
  if (type.kind === "sized" && isPaddedRest(inner)) {
    count = paddedCount(count, type.byteLength as Formula, given!, unitOf(inner));
  }
  return { [countVariable(member)]: count, ...size };
}

export const elementsParameter = (scope: ModuleScope, element: Type): Constants => ({
  elements: `${scope.global("ArrayLike")}<${valueType(scope, element, "Input")}>`,
});

export const EACH_INPUT = "for (let index = 0, { length } = elements; index < length; index++)";

/** The constants of a loop over `elements`. */
export const measureElement = (scope: ModuleScope, element: Type, member: Member): Constants => ({
  element: "elements[index]!",
  ...measure(scope, element, elementOf(member)),
});

function sizeOfList(scope: ModuleScope, element: Type, member: Member): string {
  return scope.helper(`${member.stem}$sizeOf`, (name) => {
    const size = sizeVariable(elementOf(member));
    const step = withConstants(measureElement(scope, element, member), `size += ${size};`);
    const body = ["let size = 0;", block(EACH_INPUT, step), "return size;"];
    return declareFunction(name, elementsParameter(scope, element), "number", body);
  });
}

/** A reference in the input named `value`. */
function givenIn({ path, range }: Reference): string {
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

/** Whether the input has the fields with this condition: as the condition says, or else as they themselves do. */
function presence(record: RecordModel, condition: Condition): string {
  const { reference, operator, value } = condition;
  const anyGiven = (each: Condition): string | undefined =>
    byCondition(record).get(spellCondition(each))?.flatMap(isGiven).join(" || ");
  const opposite = isFlagReference(reference) && operator === "==" && anyGiven({ ...condition, operator: "!=" });
  const stated = [givenIn(reference), omittedValue(record, reference)].filter(Boolean).join(" ?? ");
  const constant = `${integer(value)}${Number.isSafeInteger(Number(value)) ? "" : "n"}`;
  return `$.holds(${stated}, "${operator}", ${constant}) ?? ${opposite ? `!(${opposite})` : operand(anyGiven(condition)!)}`;
}

function measureField(scope: ModuleScope, record: RecordModel, field: TailField): Constants {
  const { type, condition, name, default: byDefault } = field;
  const member = memberOf(record, field);
  const present = presentVariable(member);
  const constants: Constants = condition ? { [present]: presence(record, condition) } : {};
  if (isFixed(type)) return constants;
  const isText = byDefault !== undefined && layersOf(type).at(-1)!.kind === "sequence";
  const given = condition || byDefault !== undefined ? optionalIn("value", name) : `value.${name}`;
  if (type.kind !== "sized" || !isFixed(type.inner)) {
    constants[member.local] = isText ? `${given} ?? ${quote(byDefault as string)}` : given + (condition ? "!" : "");
  }
  for (const [variable, value] of Object.entries(measure(scope, type, member, givenIn))) {
    constants[variable] = condition ? `${present} ? ${value} : 0` : value;
  }
  return constants;
}

/** The size of a field's value, in code that has measured the record. */
export const fieldSize = (record: RecordModel, field: TailField): string =>
  isFixed(field.type) ? String(field.type.size) : sizeVariable(memberOf(record, field));

/** The constants that measure the input named `value`, of which the last is its whole `size`. */
export function measureRecord(scope: ModuleScope, record: RecordModel): Constants {
  const { tail, endAlign, byteLength } = record;
  const constants: Constants = {};
  let size = String(record.size);
  for (const field of tail) {
    const member = memberOf(record, field);
    Object.assign(constants, measureField(scope, record, field));
    if (field.condition || size.length > 60) {
      constants[`${member.local}$offset`] = size;
      size = `${member.local}$offset`;
    }
    const end = `${alignedStart(field, size, "0")} + ${fieldSize(record, field)}`;
    size = field.condition ? `(${presentVariable(member)} ? ${end} : ${size})` : end;
  }
  if (endAlign > 1) size = `$.aligned(0, ${size}, ${endAlign})`;
  if (byteLength && tail.length > 0 && isPaddedRest(tail.at(-1)!.type)) size = paddedCount(size, byteLength, givenIn);
  return { ...constants, size };
}

/** For a record that is not flat: the name of a function from a value to its size. */
export function sizeOfRecord(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$sizeOf`, (name) => {
    const { size, ...constants } = measureRecord(scope, record);
    const body = [`$.checkObject(${quote(record.name)}, value);`, withConstants(constants, `return ${size};`)];
    return declareFunction(name, { value: scope.type(record, "Input") }, "number", body);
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
    case "blockLength":
      return { value: asValue(String(cause.value)), because: `for the block of ${subject}, which is written whole` };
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

/** The label under which a derived value that is out of range is refused. */
export function derivedLabel(record: RecordModel, reference: Reference, cause: Cause): string {
  const { label } = memberOf(record, reference);
  if (cause.kind !== "count" && cause.kind !== "byteLength") return label;
  const what = `the ${cause.kind === "count" ? "length" : "size"} of ${cause.field ? memberOf(record, cause.field).label : record.name}`;
  return cause.formula.scale === 1 && cause.formula.addend === 0 ? what : `${label}, which gives ${what},`;
}
