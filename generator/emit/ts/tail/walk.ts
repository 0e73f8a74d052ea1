// Finds values in a record's tail. Its counts and lengths are untrusted, so each is checked before it is used.
import { boundsOf, isFixed } from "../../../model/members.js";
import type { RecordModel, SequenceType, SizedType, TailField, Type } from "../../../model/model.js";
import { surroundingsOf } from "../../../model/outer.js";
import { mayBeNegative, referencesIn } from "../../shared/reference-facts.js";
import { endOf } from "../../shared/struct-shape.js";
import {
  hasConstantsAnywhere,
  hasOuterBlock,
  leastFixedSize,
  mayBeSplit,
  statesOwnLength,
} from "../../shared/tail-shape.js";
import {
  allowsEmpty,
  countPrefixOf,
  givenTo,
  isCounted,
  isSurrounded,
  listElementOf,
  markOf,
  MOST_EMPTY,
  refusesEmpty,
  unitOf,
} from "../../shared/type-shape.js";
import { applyToField, applyWithin, CHECK, checkConstants } from "../constants.js";
import { isNarrow, loadInteger } from "../integers.js";
import { elementOf, type Member, memberOf } from "../member.js";
import type { ModuleScope } from "../module-scope.js";
import { IN_FUNCTION, Place } from "../place.js";
import {
  aroundFor,
  type Holder,
  inOrder,
  loadAmount,
  loadTag,
  originOf,
  startVariable,
  testCondition,
} from "../references.js";
import { encodingOf } from "../scalars.js";
import {
  block,
  call,
  type Code,
  declareFunction,
  lines,
  operand,
  type Parameters,
  plus,
  quote,
  times,
  variablesIn,
  withConstants,
} from "../syntax.js";
import { varintEnd } from "../varints.js";

/** Where to look for a value, in code that has `data`. */
export interface Spot {
  readonly scope: ModuleScope;
  readonly member: Member;
  readonly start: Place;
  /** What the value may not pass. */
  readonly limit: string;
  /** The runtime's `Around` for the records in it, if they take one. */
  readonly around?: string | undefined;
  /** The record that has the field. An element has none, and finds what its field says of it in `outer`. */
  readonly holder?: Holder;
}

/** A value that has been found. Its expressions may be used after `code`. */
export interface Extent {
  readonly code: Code;
  readonly type: Exclude<Type, SizedType>;
  /** After any prefix. */
  readonly start: Place;
  readonly limit: string;
  /** Of a sequence: its code units, bytes or elements. It is -1 for a list that runs to the limit. */
  readonly count?: string;
  /** Of a sequence whose elements all take as many bytes. */
  readonly stride?: string;
  /** The block length or tag that the field gives to the records or unions in it. */
  readonly outer?: string | undefined;
  readonly around?: string | undefined;
  /** What a stated length holds, which may end before it. */
  readonly inner?: Extent;
  /** Where it ends, which may take a walk to find out. */
  end(): string;
}

export const AROUND = "$.Around | undefined";

/** The parameters through which elements learn their block length or tag, and what is around them. */
export function outerParameters(type: Type): Parameters {
  const given = givenTo(type);
  return {
    ...(given && { outer: given.kind === "tag" ? "$.Tag" : "number" }),
    ...(isSurrounded(surroundingsOf(type)) && { around: AROUND }),
  };
}

/** The last arguments of a record's or a union's function: its block length or tag, and what is around it. */
export const told = ({ outer, around }: Pick<Extent, "outer" | "around">): (string | undefined)[] =>
  around === undefined ? [outer] : [outer ?? "undefined", around];

/** The same two as a view holds them. */
export const heldBy = (view: string, record: RecordModel): (string | undefined)[] =>
  told({
    outer: hasOuterBlock(record) ? `${view}.$block` : undefined,
    around: isSurrounded(record) ? `${view}.$around` : undefined,
  });

/** The name of the constant with the bytes that end an array. */
export const markConstant = (scope: ModuleScope, list: SequenceType, { stem }: Member): string =>
  scope.helper(`${stem}$mark`, (name) => `const ${name}: $.Mark = [${markOf(list)!.join(", ")}];`);

function outerOf({ holder }: Spot, type: Type): string | undefined {
  const given = givenTo(type);
  if (!given || !holder) return given && "outer";
  return given.kind === "tag" ? loadTag(holder, given.reference) : loadAmount(holder, given);
}

/** Whether it is a record that is nothing but a block, whose length its field gives. */
export const isStrided = (type: Type): boolean =>
  type.kind === "nested" &&
  type.blockLength !== undefined &&
  type.record.tail.length === 0 &&
  !type.record.byteLength &&
  !hasConstantsAnywhere(type.record);

const checkRoom = (label: string, size: number | string, { start, limit }: Pick<Spot, "start" | "limit">): string =>
  `if (${start.at} + ${size} > ${limit}) $.refuseShort(${quote(label)}, ${size}, ${start.at}, ${limit});`;

function countOf(spot: Spot, type: SequenceType, unit: number | undefined): string {
  const { scope, member, start, limit } = spot;
  const { count, content } = type;
  const label = quote(member.label);
  switch (count.kind) {
    case "prefix": {
      if (count.type.kind === "varint") return `$.getVarint(${start}, ${count.type.value.signed})`;
      const stored = loadInteger({ ...count.type, asNumber: false }, start, member.label);
      return isNarrow(count.type) ? stored : `${scope.global("Number")}(${stored})`;
    }
    case "amount":
      return loadAmount(spot.holder!, count.amount);
    case "terminator":
      return call("$.terminatedCount", label, `${start}`, limit, content.kind === "string" && encodingOf(content));
    case "until":
      return call("$.countUntil", label, `${start}`, limit, unit, markConstant(scope, type, member));
    case "rest":
      return unit === undefined ? "-1" : call("$.restCount", label, unit, start.at, limit);
  }
}

/** Checks that the prefix is there, if there is one, and says where the content starts. */
function passPrefix(spot: Spot, type: SequenceType): { code: Code; start: Place } {
  const { member, start, limit } = spot;
  const prefix = countPrefixOf(type);
  const label = `the length of ${member.label}`;
  if (prefix?.kind !== "varint") {
    return { code: prefix && checkRoom(label, prefix.size, spot), start: start.plus(prefix?.size ?? 0) };
  }
  const after = `${member.local}$start`;
  return { code: `const ${after} = ${varintEnd(prefix, start, limit, label)};`, start: new Place(start.data, after) };
}

/** Refuses a count whose elements cannot be there. `stride` is the variable with the size of elements that are blocks. */
function checkCount(
  spot: Spot,
  type: SequenceType,
  { start, count, outer }: Omit<Extent, "end">,
  stride?: string,
): Code {
  const { scope, member, limit, around } = spot;
  const label = quote(member.label);
  const element = listElementOf(type);
  const least = unitOf(type) ?? Math.max(1, boundsOf(element!).minSize);
  const prefix = countPrefixOf(type);
  const isSigned =
    type.count.kind === "amount"
      ? mayBeNegative(type.count.amount)
      : (prefix?.kind === "varint" ? prefix.value : prefix)?.signed;
  const isMany = allowsEmpty(type) && `${count} > ${MOST_EMPTY}`;
  const overflows = `${start.at} + ${stride ? `${stride} * ${count}` : times(count!, least)} > ${limit}`;
  const misfits = [
    isSigned && `${count} < 0`,
    stride && `(${stride} < ${least} && ${count} > ${isMany ? `(${stride} === 0 ? ${MOST_EMPTY} : 0)` : 0})`,
    isMany && !stride ? `(${isMany} && ${overflows})` : overflows,
  ];
  const refusal = call("$.refuseCount", label, count, stride ?? least, start.at, limit, stride && least);
  const firstEnd = (): string => call(listEnd(scope, type, member), `${start}`, limit, 1, outer, around);
  return [
    `if (${misfits.filter(Boolean).join(" || ")}) ${refusal};`,
    isMany && !stride && `if (${isMany} && ${firstEnd()} === ${start.at}) $.refuseEmpty(${label});`,
  ];
}

/** A list that ends at a mark is found as one that runs to there. */
function locateMarkedList(spot: Spot, type: SequenceType, outer: string | undefined): Extent {
  const { scope, member, start, limit, around } = spot;
  const find = scope.helper(`${member.stem}$findMark`, (name) => {
    const given = { data: scope.global("DataView"), next: "number", end: "number", ...outerParameters(type) };
    const isAtMark = `$.isAtMark(${quote(member.label)}, data, next, end, ${markConstant(scope, type, member)})`;
    return declareFunction(
      name,
      given,
      "number",
      `while (!${isAtMark}) next = ${skipElement(scope, type, member)};`,
      "return next;",
    );
  });
  const stop = `${member.local}$stop`;
  const code = `const ${stop} = ${call(find, `${start}`, limit, outer, around)};`;
  return { code, type, start, limit: stop, count: "-1", outer, around, end: () => plus(stop, markOf(type)!.length) };
}

function locateSequence(spot: Spot, type: SequenceType): Extent {
  const { scope, member, limit, around } = spot;
  const [element, unit, outer] = [listElementOf(type), unitOf(type), outerOf(spot, type)];
  if (element && type.count.kind === "until") return locateMarkedList(spot, type, outer);
  const { code: prefixCode, start } = passPrefix(spot, type);
  const count = `${member.local}$count`;
  const stride = element && isCounted(type) && isStrided(element) ? `${member.local}$stride` : undefined;
  const found = { code: undefined, type, start, limit, count, outer: stride ?? outer, around };
  const code = [
    prefixCode,
    `const ${count} = ${countOf(spot, type, unit)};`,
    stride && `const ${stride} = ${outer};`,
    isCounted(type) && checkCount(spot, type, found, stride),
  ];
  if (element && !stride) {
    return { ...found, code, end: () => call(listEnd(scope, type, member), `${start}`, limit, count, outer, around) };
  }
  const closing = type.count.kind === "terminator" ? unit! : (markOf(type)?.length ?? 0);
  const bytes = stride ? `${stride} * ${count}` : times(count, unit!);
  return { ...found, code, stride: stride ?? String(unit), end: () => `${start.plus(closing).at} + ${bytes}` };
}

function locate(spot: Spot, type: Type): Extent {
  const { scope, member, start, limit, around } = spot;
  if (isFixed(type)) {
    return { code: checkRoom(member.label, type.size, spot), type, start, limit, end: () => start.plus(type.size).at };
  }
  if (type.kind === "sequence") return locateSequence(spot, type);
  if (type.kind === "varint")
    return { code: undefined, type, start, limit, end: () => varintEnd(type, start, limit, member.label) };
  if (type.kind === "sized") {
    const stop = `${member.local}$end`;
    const size = call(
      "$.statedSize",
      quote(member.label),
      loadAmount(spot.holder!, type.byteLength),
      0,
      start.at,
      limit,
    );
    const inner = locate({ ...spot, limit: stop }, type.inner);
    return { ...inner, inner, code: [`const ${stop} = ${start.at} + ${size};`, inner.code], end: () => stop };
  }
  const outer = outerOf(spot, type);
  const end = (): string =>
    type.kind === "nested"
      ? call(recordEnd(scope, type.record), `${start}`, limit, ...told({ outer, around }))
      : call(
          `${scope.codec(type.union)}.end`,
          `${start}`,
          limit,
          String(type.unlisted === "rest"),
          ...told({ outer, around }),
        );
  return { code: undefined, type, start, limit, outer, around, end };
}

/** The same for a field of the tail, which may have to leave the last bytes to the fields after it. */
export function locateField(given: Spot & { readonly holder: Holder }, field: TailField): Extent {
  const { member, limit, holder } = given;
  const spot = { ...given, around: aroundFor(holder, field) };
  if (!field.leaves) return locate(spot, field.type);
  const stop = `${member.local}$end`;
  const inner = locate({ ...spot, limit: stop }, field.type);
  const code = [checkFooter(spot, field.leaves), `const ${stop} = ${plus(limit, -field.leaves)};`, inner.code];
  return { ...inner, inner, code, end: () => stop };
}

const checkFooter = (spot: Spot, size: number): string => checkRoom(`what follows ${spot.member.label}`, size, spot);

/** An element that starts at `next`, and may not pass `end`. */
export function locateElement(scope: ModuleScope, element: Type, member: Member): Extent {
  const around = outerParameters(element)["around"] && "around";
  return locate({ scope, member: elementOf(member), start: new Place("data", "next"), limit: "end", around }, element);
}

/** The name of a function of `data`, `next`, `end` and `outerParameters`, which gives the end of the element at `next`. */
function elementEnd(scope: ModuleScope, list: SequenceType, member: Member): string {
  return scope.helper(`${elementOf(member).stem}$skip`, (name) => {
    const given = { data: scope.global("DataView"), next: "number", end: "number", ...outerParameters(list) };
    const extent = locateElement(scope, listElementOf(list)!, member);
    if (!refusesEmpty(list)) return declareFunction(name, given, "number", extent.code, `return ${extent.end()};`);
    const refuse = `if (stop === next) $.refuseEmpty(${quote(member.label)});`;
    return declareFunction(name, given, "number", extent.code, `const stop = ${extent.end()};`, refuse, "return stop;");
  });
}

/** Where the element of a list at `next` ends. */
export function skipElement(scope: ModuleScope, list: SequenceType, member: Member): string {
  const element = listElementOf(list)!;
  if (element.kind === "nested" && !refusesEmpty(list)) return locateElement(scope, element, member).end();
  return call(elementEnd(scope, list, member), "data, next, end", ...Object.keys(outerParameters(list)));
}

/** The head of a loop over `count` elements from `at`, or with -1, over those up to `end`. */
export const EACH_ELEMENT = "for (let index = 0; count < 0 ? next < end : index < count; index++)";

export const listParameters = (scope: ModuleScope, list: SequenceType): Parameters => ({
  data: scope.global("DataView"),
  next: "number",
  end: "number",
  count: "number",
  ...outerParameters(list),
});

function listEnd(scope: ModuleScope, list: SequenceType, member: Member): string {
  return scope.helper(`${member.stem}$end`, (name) => {
    const loop = block(EACH_ELEMENT, `next = ${skipElement(scope, list, member)};`);
    return declareFunction(name, listParameters(scope, list), "number", loop, "return next;");
  });
}

/** Where a field starts if the one before it ends at `next`. */
export function alignedStart(holder: Holder, { align }: TailField, next: string): string {
  const from = holder.record.alignsFromOuter ? originOf(holder) : holder.place.at;
  return align > 1 ? `$.aligned(${from}, ${next}, ${align})` : next;
}

/** Code for each field of the tail in turn, in which `next` is where the one before it ended. */
export function throughTail(holder: Holder, step: (field: TailField, index: number) => Code): Code {
  const { record } = holder;
  // Later fields may refer to it.
  const keepStart = (field: TailField): Record<string, string> => ({
    [startVariable(record, field)]: alignedStart(holder, field, "next"),
  });
  const steps = record.tail.map(step);
  return record.tail.reduceRight(
    (rest: Code, field, index) =>
      referencesIn(record, field).length > 0
        ? lines(withConstants(keepStart(field), steps[index], rest))
        : [steps[index], rest],
    undefined,
  );
}

/** Runs `body` if the field is there, with `next` at its start. */
export function whenPresent(holder: Holder, field: TailField, body: (spot: Spot & { holder: Holder }) => Code): Code {
  const { scope, record } = holder;
  const spot = { scope, holder, member: memberOf(record, field), start: new Place("data", "next"), limit: "end" };
  const code = [field.align > 1 && `next = ${alignedStart(holder, field, "next")};`, body(spot)];
  return field.condition ? block(`if (${testCondition(holder, field.condition)})`, code) : code;
}

/** The size of the fixed part on the wire, checked. `outer` is undefined where no field gives one. */
export function blockSize(holder: Holder, end: string, outer = "block"): string {
  const { name, block, size } = holder.record;
  if (!block) return String(size);
  const { length } = block;
  const rest = `${holder.scope.global("Math")}.min(${size}, ${end} - ${holder.place.at})`;
  const stated = length === "outer" ? `${outer} ?? ${size}` : length === "rest" ? rest : loadAmount(holder, length);
  return call("$.statedSize", quote(`the block of ${name}`), stated, block.least, holder.place.at, end);
}

export const recordParameters = (scope: ModuleScope, record: RecordModel, more: Parameters = {}): Parameters => ({
  data: scope.global("DataView"),
  at: "number",
  end: "number",
  ...more,
  ...((hasOuterBlock(record) || isSurrounded(record)) && { "block?": "number" }),
  ...(isSurrounded(record) && { "around?": "$.Around" }),
});

/** The name of a function that checks the fixed part and gives the end of what the record may read, if it needs one. */
export function recordLimit(scope: ModuleScope, record: RecordModel): string | undefined {
  const { name, block, byteLength } = record;
  if (!statesOwnLength(record)) return undefined;
  return scope.helper(`${name}$limit`, (helper) => {
    const holder = inOrder(scope, record);
    const least = leastFixedSize(record);
    const stated = byteLength && call("$.statedSize", quote(name), loadAmount(holder, byteLength), least, "at", "end");
    return declareFunction(
      helper,
      { data: scope.global("DataView"), at: "number", end: "number" },
      "number",
      checkRoom(name, least, { start: IN_FUNCTION, limit: "end" }),
      stated && `end = at + ${stated};`,
      block && typeof block.length === "object" && block.length !== byteLength && `${blockSize(holder, "end")};`,
      "return end;",
    );
  });
}

/** Checks that the fixed part is there, narrows `end` to the stated length, and declares `size` for a block. */
export function openRecord(scope: ModuleScope, record: RecordModel, ...body: Code[]): Code {
  const limit = recordLimit(scope, record);
  const room =
    record.size > 0 && !record.block && checkRoom(record.name, record.size, { start: IN_FUNCTION, limit: "end" });
  const rest = withConstants({ size: blockSize(inOrder(scope, record), "end") }, body);
  return [limit ? `${variablesIn(rest).has("end") ? "end = " : ""}${limit}(data, at, end);` : room, rest];
}

/** The name of a function that checks what a view of a nested record takes for granted, and gives the view's end. */
export function recordOpening(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$open`, (name) => {
    const check = checkConstants(scope, record);
    const body = [record.block && "void size;", check && `${check}(data, at);`, "return end;"];
    return declareFunction(name, recordParameters(scope, record), "number", openRecord(scope, record, body));
  });
}

export const tailStart = (record: RecordModel): string =>
  record.block ? "at + size" : IN_FUNCTION.plus(record.size).at;

function skipField(holder: Holder, field: TailField, checksAll: boolean): Code {
  const { scope } = holder;
  const { type } = field;
  return whenPresent(holder, field, (spot) => {
    if (type.kind === "sized" && !checksAll) {
      const size = loadAmount(holder, type.byteLength);
      return `next += ${call("$.statedSize", quote(spot.member.label), size, 0, "next", "end")};`;
    }
    if (field.leaves && !checksAll) return [checkFooter(spot, field.leaves), `next = end - ${field.leaves};`];
    const extent = locateField(spot, field);
    const inner = extent.inner ?? extent;
    const checks = checksAll && [
      applyToField(holder, CHECK, field, inner.start),
      inner.stride !== undefined &&
        applyWithin(scope, CHECK, inner.type, inner.start, `${inner.start.at} + ${inner.stride} * ${inner.count}`),
      // Where a stated length says how far to go, finding the value's own end only checks it.
      extent.inner && !isFixed(inner.type) && `void ${operand(inner.end())};`,
    ];
    return [extent.code, checks, `next = ${extent.end()};`];
  });
}

/** The name of the runtime's `Tail.walk`. */
export function recordWalk(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$walk`, (name) => {
    const holder = inOrder(scope, record);
    const start = record.block ? `at + ${blockSize(holder, "end")}` : tailStart(record);
    const steps = throughTail(holder, (field, index) => [
      `if (field === ${index}) return next;`,
      skipField(holder, field, false),
    ]);
    const body = record.tail.length > 0 ? [`let next = ${start};`, steps, "return next;"] : `return ${start};`;
    return declareFunction(name, recordParameters(scope, record, { field: "number" }), "number", body);
  });
}

/** The name of the runtime's `Tail.end`. It also checks the fixed part. */
export function recordEnd(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$end`, (name) => {
    const { fields, tail, byteLength, endAlign } = record;
    const holder = inOrder(scope, record);
    const check = checkConstants(scope, record);
    const optional = fields.map((field) => {
      const code = field.optional && lines(applyToField(holder, CHECK, field, IN_FUNCTION.plus(field.offset)));
      return code && block(`if (size >= ${endOf(field)})`, code);
    });
    const splits = fields
      .filter((field) => mayBeSplit(record, field))
      .map((field) => {
        const tests = [field.when && testCondition(holder, field.when), `size < ${endOf(field)}`].filter(Boolean);
        return `if (${tests.join(" && ")}) $.endsBefore(${quote(memberOf(record, field).label)}, size, ${field.offset});`;
      });
    const next = tail.length > 0 ? "next" : tailStart(record);
    const end =
      byteLength || record.block?.length === "rest"
        ? "end"
        : endAlign > 1
          ? `$.paddedEnd(at, ${next}, ${endAlign}, end)`
          : next;
    const body = [
      check && `${check}(data, at);`,
      optional,
      splits.length > 0 && block(`if (size < ${record.size})`, splits),
      tail.length > 0 && [
        `let next = ${tailStart(record)};`,
        throughTail(holder, (field) => skipField(holder, field, true)),
        byteLength && "void next; // The stated length is the end, so the walk was only a check.",
      ],
      `return ${end};`,
    ];
    return declareFunction(name, recordParameters(scope, record), "number", openRecord(scope, record, body));
  });
}
