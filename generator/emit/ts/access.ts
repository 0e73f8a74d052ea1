// What the accessors of views and editors do, and the classes through which they lend arrays.
import type { ClassDeclarationStructure, MethodDeclarationStructure, OptionalKind } from "ts-morph";
import { holdsAtomic } from "../../model/atomics.js";
import { isFixed } from "../../model/members.js";
import type { FixedType, SequenceType, Type } from "../../model/model.js";
import { listElementOf } from "../shared/type-shape.js";
import { atomicsOf } from "./atomics.js";
import { construct, lentClass, PLACED, type State } from "./lent-class.js";
import { elementOf, type Member } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { unlessNull } from "./null-records.js";
import { copiedNumbers, describeNumbers, numbersIn, typedArrayOf } from "./numbers.js";
import { Place } from "./place.js";
import { choiceLimit, readText } from "./read.js";
import { isScalar, loadAtomic, loadScalar, storeAtomic, storeScalar } from "./scalars.js";
import {
  block,
  call,
  type Code,
  declareFunction,
  ifElse,
  lines,
  object,
  parameters,
  quote,
  times,
  withConstants,
} from "./syntax.js";
import { AROUND, type Extent, locateElement, outerParameters, recordOpening, skipElement, told } from "./tail/walk.js";
import { valueType } from "./value-types.js";
import { readVarint } from "./varints.js";
import { elementsIn, orNull, writeArray, writeRecord } from "./write.js";

export type Access = "View" | "Editor";

type Method = OptionalKind<MethodDeclarationStructure>;

const LEASE = "this.$lease";

/** What an editor lends a field on, if an assignment can move it: a field of the tail, or else an optional one. */
export const partLease = (access: Access, tailIndex = -1): string =>
  access === "Editor" ? `${LEASE}.part(this.$at, ${tailIndex + 1})` : LEASE;

/** What a getter gives. It shares the lease, and so expires with it. */
export function lendFixed(
  scope: ModuleScope,
  type: FixedType,
  place: Place,
  member: Member,
  access: Access,
  lease = LEASE,
): string {
  if (isScalar(type)) return ("atomic" in type ? loadAtomic : loadScalar)(scope, type, place, member.label);
  if (type.kind === "array") {
    return construct(scope, arrayClass(scope, type.element, member, access), lease, place.at, String(type.length));
  }
  const extent = [lease, place.at, place.plus(type.size).at];
  if (type.kind === "bytes") return `new ${call(`$.Bytes${access}`, ...extent)}`;
  return unlessNull(scope, type, place, construct(scope, scope.value(type.record, access), ...extent));
}

/** A record within another must keep its size. */
const pin = (lent: string, access: Access): string => (access === "Editor" ? `$.pinned(${lent})` : lent);

/** The same for a value in a tail. With `isChecked`, a record is known to be whole before the limit. */
export function lendExtent(
  scope: ModuleScope,
  extent: Extent,
  member: Member,
  access: Access,
  { isChecked = false, lease = LEASE } = {},
): string {
  const { type, start, limit, count, stride, outer, around } = extent;
  if (isFixed(type)) return lendFixed(scope, type, start, member, access, lease);
  if (type.kind === "varint") return readVarint(type, start, limit, member.label);
  if (type.kind === "nested") {
    const end = isChecked ? limit : call(recordOpening(scope, type.record), `${start}`, limit, ...told(extent));
    return pin(construct(scope, scope.value(type.record, access), lease, start.at, end, ...told(extent)), access);
  }
  if (type.kind === "choice") {
    const open = `${scope.codec(type.union)}.${access === "View" ? "view" : "edit"}`;
    const lent = call(open, lease, start.at, isChecked ? limit : choiceLimit(extent), ...told(extent));
    return `${pin(lent, access)} as ${scope.type(type.union, access)}`;
  }
  if (type.content.kind !== "array") {
    return readText(extent) ?? `new $.Bytes${access}(${lease}, ${start.at}, ${start.at} + ${count})`;
  }
  const { element } = type.content;
  if (isFixed(element)) return construct(scope, arrayClass(scope, element, member, access), lease, start.at, count);
  if (stride)
    return construct(scope, arrayClass(scope, element, member, access), lease, start.at, count, stride, around);
  return construct(scope, listClass(scope, type, member, access), lease, start.at, limit, count, outer, around);
}

/** What a setter does with `value`. One that is refused changes nothing. */
export function assignValue(scope: ModuleScope, type: FixedType, place: Place, member: Member): Code {
  const label = quote(member.label);
  if (isScalar(type) && "atomic" in type) return storeAtomic(scope, type, place, member.label);
  if (isScalar(type)) return storeScalar(scope, type, place, member.label, "value");
  if (type.kind === "bytes") return `$.setBytes(${label}, ${place}, ${type.size}, value);`;
  const staged = (write: string, value: string): string =>
    holdsAtomic(type)
      ? `${atomicsOf(scope, type, member)}.assign(${place}, ${write}, ${value});`
      : `$.stage(${place}, ${type.size}, ${write}, ${value});`;
  if (type.kind === "record")
    return orNull(scope, type, place, "value", staged(writeRecord(scope, type.record), "value"));
  const elements = elementsIn(scope, type.element, member, "value", type.length);
  const stage = (value: string): string => staged(writeArray(scope, type.element, member), value);
  const numbers = copiedNumbers(scope, type.element, member);
  if (!numbers) return stage(elements);
  return [`const elements = ${elements};`, `if (!$.setNumbers(${place}, elements, ${numbers})) ${stage("elements")}`];
}

const LENGTH = { name: "length", type: "number" };

/** Whether an element is a record's view, which can be made without reading anything. */
const isAlwaysView = (element: Type): boolean =>
  element.kind === "nested" || (element.kind === "record" && element.nullValue === undefined);

/** Finds the element at `this.$at`, and then gives it and its end to `take`. If `done`, it reads nothing. */
type Step = (take: (value: string, end: string) => Code) => Code;

/** V8 does without a view only if there is always one, so at the end it is one that has expired. */
function stepOver(element: Type, lent: string, step: Step): Code {
  const moveOn = (end: string): Code => [`this.$at = ${end};`, "this.length--;"];
  if (isAlwaysView(element)) {
    return step((value, end) => [`const value = ${value};`, ifElse("done", "value.$lease = $.NO_LEASE;", moveOn(end))]);
  }
  const take = step((value, end) => [`value = ${value};`, moveOn(end)]);
  return [`let value: ${lent} | undefined;`, block("if (!done)", take)];
}

/** The iterator and its result are each one literal, because V8 then does without them. It would make an instance of a class. */
function iteratorMethod(scope: ModuleScope, array: string, lent: string, state: readonly State[], step: Code): Method {
  const [symbol, result] = [`[${scope.global("Symbol")}.iterator]`, `$.Step<${lent}>`];
  const own = { this: `{ ${state.map(({ name, type }) => `${name}: ${type}`).join("; ")} }` };
  const next = scope.helper(`${array}$step`, (name) =>
    declareFunction(name, own, result, "const done = this.length === 0;", step, `return { done, value } as ${result};`),
  );
  const members = [...state.map(({ name }) => `${name}: this.${name}`), `next: ${next}`, `${symbol}: $.itself`];
  const returnType = `${scope.global("IterableIterator")}<${lent}>`;
  return { name: symbol, returnType, statements: `return ${object(members)} as never;` };
}

/** The name of a class of `lease`, `at` and `length`, and of the stride if the elements are blocks. */
function arrayClass(scope: ModuleScope, element: Type, member: Member, access: Access): string {
  return scope.helper(`${member.stem}$${access}`, (name): ClassDeclarationStructure => {
    const each = elementOf(member);
    const stride = isFixed(element) ? String(element.size) : "this.$stride";
    const start = `this.$at + ${isFixed(element) ? times("index", element.size) : "this.$stride * index"}`;
    const misfit = 'typeof index !== "number" || index >>> 0 !== index || index >= this.length';
    const check = `if (${misfit}) $.refuseIndex(${quote(member.label)}, index, this.length);`;
    const lent = valueType(scope, element, access);
    const around = outerParameters(element)["around"] && "this.$around";
    const extent = {
      type: element,
      start: new Place(`${LEASE}.data`, "at"),
      limit: `at + ${stride}`,
      outer: stride,
      around,
    };
    const value = lendExtent(scope, extent as Extent, each, access, { isChecked: true });
    const state = [
      ...PLACED,
      LENGTH,
      ...(isFixed(element) ? [] : [{ name: "$stride", type: "number" }]),
      ...(around ? [{ name: "$around", type: AROUND }] : []),
    ];
    const step = stepOver(element, lent, (take) => ["const at = this.$at;", take(value, `at + ${stride}`)]);
    const methods: Method[] = [
      {
        name: "at",
        parameters: parameters({ index: "number" }),
        returnType: lent,
        statements: lines(check, `const at = ${start};`, `return ${value};`),
      },
      iteratorMethod(scope, name, lent, state, step),
    ];
    if (access === "Editor" && isFixed(element)) {
      methods.push({
        name: "set",
        parameters: parameters({ index: "number", value: valueType(scope, element, "Input") }),
        returnType: "void",
        statements: lines(check, assignValue(scope, element, new Place(`${LEASE}.data`, start), each)),
      });
    }
    const numbers = numbersIn(element);
    if (!numbers) return { ...lentClass(name, "$.ArrayView", state), methods };
    const typed = `$.NumbersView<${lent}, ${typedArrayOf(scope, numbers)}>`;
    const inherited = ["toTypedArray", "copyTo", "borrow"].map((name) => ({ name, type: `${typed}["${name}"]` }));
    const row = (element as FixedType).size / numbers.size;
    const getAccessors = [
      { name: "$numbers", returnType: "$.Numbers", statements: `return ${describeNumbers(scope, numbers, member)};` },
      ...(element.kind === "array" ? [{ name: "$row", returnType: "number", statements: `return ${row};` }] : []),
    ];
    return { ...lentClass(name, "$.NumberArray", state, inherited), methods, getAccessors };
  });
}

/** The name of a class of `lease`, `at`, `end`, `length` and `outer`, for elements that differ in size. */
function listClass(scope: ModuleScope, list: SequenceType, member: Member, access: Access): string {
  const element = listElementOf(list)!;
  return scope.helper(`${member.stem}$${access}`, (name): ClassDeclarationStructure => {
    const lent = valueType(scope, element, access);
    const locals = { data: `${LEASE}.data`, outer: "this.$outer", around: "this.$around" };
    const extent = locateElement(scope, element, member);
    const value = lendExtent(scope, extent, elementOf(member), access, { isChecked: true });
    const skip = skipElement(scope, list, member);
    const state = [
      ...PLACED,
      { name: "$end", type: "number" },
      LENGTH,
      ...Object.entries(outerParameters(list)).map(([name, type]) => ({ name: `$${name}`, type })),
    ];
    const walk = [
      { name: "$index", type: "number", value: "-1" },
      { name: "$start", type: "number", value: "at" },
      { name: "$next", type: "number", value: "at" },
    ];
    /** With `next` at the element, this narrows `end` to it. */
    const open = (next: string, end: string, ...rest: Code[]): Code =>
      withConstants({ ...locals, next }, "let end = this.$end;", `end = ${end};`, extent.code, rest);
    const isNext = "index === this.$index + 1 && index < this.length";
    const seek = `${isNext} ? this.$next : $.seek(${quote(member.label)}, this, index)`;
    const remember = ["this.$index = index;", "this.$start = next;", "this.$next = end;"];
    const end = isAlwaysView(element) ? `done ? next : ${skip}` : skip;
    const step = stepOver(element, lent, (take) => open("this.$at", end, take(value, "end")));
    const methods = [
      {
        name: "at",
        parameters: parameters({ index: "number" }),
        returnType: lent,
        statements: lines(open(seek, skip, remember, `return ${value};`)),
      },
      iteratorMethod(scope, name, lent, state, step),
      {
        name: "$skip",
        parameters: parameters({ next: "number" }),
        returnType: "number",
        statements: lines(withConstants({ ...locals, end: "this.$end" }, `return ${skip};`)),
      },
    ];
    return { ...lentClass(name, "$.ArrayView", [...state, ...walk]), methods };
  });
}
