// Finds values in a record's tail. Its counts and lengths are untrusted, so each is checked before it is used.
import { boundsOf, isFixed } from "../../../model/members.js";
import type { RecordModel, SequenceType, SizedType, TailField, Type } from "../../../model/model.js";
import { mayBeNegative, referencesIn } from "../../shared/reference-facts.js";
import { endOf } from "../../shared/struct-shape.js";
import { hasConstantsAnywhere, hasOuterBlock, leastFixedSize, statesOwnLength } from "../../shared/tail-shape.js";
import { countPrefixOf, givenTo, mayBeEmpty, unitOf } from "../../shared/type-shape.js";
import { applyToField, applyWithin, CHECK, checkConstants } from "../constants.js";
import { isNarrow, loadInteger } from "../integers.js";
import { elementOf, type Member, memberOf } from "../member.js";
import type { ModuleScope } from "../module-scope.js";
import { IN_FUNCTION, Place } from "../place.js";
import { type Holder, inOrder, loadAmount, loadTag, startVariable, testCondition } from "../references.js";
import { encodingOf } from "../scalars.js";
import {
  block,
  call,
  type Code,
  declareFunction,
  lines,
  operand,
  type Parameters,
  quote,
  times,
  withConstants,
} from "../syntax.js";

/** Where to look for a value, in code that has `data`. */
export interface Spot {
  readonly scope: ModuleScope;
  readonly member: Member;
  readonly start: Place;
  /** What the value may not pass. */
  readonly limit: string;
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
  /** What a stated length holds, which may end before it. */
  readonly inner?: Extent;
  /** Where it ends, which may take a walk to find out. */
  end(): string;
}

/** The parameter through which elements learn their block length or tag. */
export function outerParameter(type: Type): Parameters {
  const given = givenTo(type);
  return given ? { outer: given.kind === "tag" ? "$.Tag" : "number" } : {};
}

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

function countOf(spot: Spot, { count, content }: SequenceType, unit: number | undefined): string {
  const { scope, member, start, limit } = spot;
  const label = quote(member.label);
  switch (count.kind) {
    case "prefix": {
      const stored = loadInteger({ ...count.type, asNumber: false }, start, member.label);
      return isNarrow(count.type) ? stored : `${scope.global("Number")}(${stored})`;
    }
    case "amount":
      return loadAmount(spot.holder!, count.amount);
    case "terminator":
      return call("$.terminatedCount", label, `${start}`, limit, content.kind === "string" && encodingOf(content));
    case "rest":
      return unit === undefined ? "-1" : call("$.restCount", label, unit, start.at, limit);
  }
}

function locateSequence(spot: Spot, type: SequenceType): Extent {
  const { scope, member, limit } = spot;
  const { content, count: counting } = type;
  const element = content.kind === "array" ? content.element : undefined;
  const unit = unitOf(type);
  const prefix = countPrefixOf(type);
  const start = spot.start.plus(prefix?.size ?? 0);
  const count = `${member.local}$count`;
  const outer = outerOf(spot, type);
  const isCounted = counting.kind === "prefix" || counting.kind === "amount";
  const strided = element && isCounted && isStrided(element) ? `${member.local}$stride` : undefined;
  const least = element ? Math.max(1, boundsOf(element).minSize) : unit!;
  const bytes = strided ? `${strided} * ${count}` : times(count, least);
  const isSigned = counting.kind === "amount" ? mayBeNegative(counting.amount) : prefix?.signed;
  const misfits = [
    isSigned && `${count} < 0`,
    strided && `(${strided} < ${least} && ${count} > 0)`,
    `${start.at} + ${bytes} > ${limit}`,
  ];
  const refusal = call(
    "$.refuseCount",
    quote(member.label),
    count,
    strided ?? least,
    start.at,
    limit,
    strided && least,
  );
  const code = [
    prefix && checkRoom(`the length of ${member.label}`, prefix.size, spot),
    `const ${count} = ${countOf(spot, type, unit)};`,
    strided && `const ${strided} = ${outer};`,
    isCounted && `if (${misfits.filter(Boolean).join(" || ")}) ${refusal};`,
  ];
  const found = { code, type, start, limit, count, outer: strided ?? outer };
  if (unit === undefined && !strided) {
    return { ...found, end: () => call(listEnd(scope, element!, member), `${start}`, limit, count, outer) };
  }
  const after = counting.kind === "terminator" ? start.plus(least) : start;
  return { ...found, stride: strided ?? String(unit), end: () => `${after.at} + ${bytes}` };
}

export function locate(spot: Spot, type: Type): Extent {
  const { scope, member, start, limit } = spot;
  if (isFixed(type)) {
    return { code: checkRoom(member.label, type.size, spot), type, start, limit, end: () => start.plus(type.size).at };
  }
  if (type.kind === "sequence") return locateSequence(spot, type);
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
      ? call(recordEnd(scope, type.record), `${start}`, limit, outer)
      : call(`${scope.codec(type.union)}.end`, `${start}`, limit, String(type.unlisted === "rest"), outer);
  return { code: undefined, type, start, limit, outer, end };
}

/** An element that starts at `next`, and may not pass `end`. */
export const locateElement = (scope: ModuleScope, element: Type, member: Member): Extent =>
  locate({ scope, member: elementOf(member), start: new Place("data", "next"), limit: "end" }, element);

/** The name of a function of `data`, `next`, `end` and `outer`, which gives the end of the element at `next`. */
export function elementEnd(scope: ModuleScope, element: Type, member: Member): string {
  return scope.helper(`${elementOf(member).stem}$end`, (name) => {
    const given = { data: scope.global("DataView"), next: "number", end: "number", ...outerParameter(element) };
    const extent = locateElement(scope, element, member);
    if (!mayBeEmpty(element)) return declareFunction(name, given, "number", extent.code, `return ${extent.end()};`);
    const refuse = `if (stop === next) $.refuseEmpty(${quote(member.label)});`;
    return declareFunction(name, given, "number", extent.code, `const stop = ${extent.end()};`, refuse, "return stop;");
  });
}

/** Moves `next` past an element. */
export function skipElement(scope: ModuleScope, element: Type, member: Member): string {
  const outer = Object.keys(outerParameter(element));
  const isWhole = element.kind === "nested" && element.minSize > 0;
  return call(
    isWhole ? recordEnd(scope, element.record) : elementEnd(scope, element, member),
    "data, next, end",
    ...outer,
  );
}

/** The head of a loop over `count` elements from `at`, or with -1, over those up to `end`. */
export const EACH_ELEMENT = "for (let index = 0; count < 0 ? next < end : index < count; index++)";

export const listParameters = (scope: ModuleScope, element: Type): Parameters => ({
  data: scope.global("DataView"),
  next: "number",
  end: "number",
  count: "number",
  ...outerParameter(element),
});

function listEnd(scope: ModuleScope, element: Type, member: Member): string {
  return scope.helper(`${member.stem}$end`, (name) => {
    const loop = block(EACH_ELEMENT, `next = ${skipElement(scope, element, member)};`);
    return declareFunction(name, listParameters(scope, element), "number", loop, "return next;");
  });
}

export const alignedStart = ({ align }: TailField, next: string, at = "at"): string =>
  align > 1 ? `$.aligned(${at}, ${next}, ${align})` : next;

/** Keeps the start of a field that later ones may refer to. */
export const keepStart = (record: RecordModel, field: TailField, ...rest: Code[]): Code =>
  referencesIn(record, field).length > 0
    ? withConstants({ [startVariable(record, field)]: alignedStart(field, "next") }, rest)
    : rest;

/** Code for each field of the tail in turn, in which `next` is where the one before it ended. */
export function throughTail(record: RecordModel, step: (field: TailField, index: number) => Code): Code {
  const steps = record.tail.map(step);
  return record.tail.reduceRight(
    (rest: Code, field, index) =>
      referencesIn(record, field).length > 0
        ? lines(keepStart(record, field, steps[index], rest))
        : [steps[index], rest],
    undefined,
  );
}

/** Runs `body` if the field is there, with `next` at its start. */
export function whenPresent(holder: Holder, field: TailField, body: (spot: Spot) => Code): Code {
  const { scope, record } = holder;
  const spot = { scope, holder, member: memberOf(record, field), start: new Place("data", "next"), limit: "end" };
  const code = [field.align > 1 && `next = ${alignedStart(field, "next")};`, body(spot)];
  return field.condition ? block(`if (${testCondition(holder, field.condition)})`, code) : code;
}

/** The size of the fixed part on the wire, checked. `outer` is undefined where no field gives one. */
export function blockSize(holder: Holder, end: string, outer = "block"): string {
  const { name, block, size } = holder.record;
  if (!block) return String(size);
  const stated = block.length === "outer" ? `${outer} ?? ${size}` : loadAmount(holder, block.length);
  return call("$.statedSize", quote(`the block of ${name}`), stated, block.least, holder.place.at, end);
}

export const recordParameters = (scope: ModuleScope, record: RecordModel, more: Parameters = {}): Parameters => ({
  data: scope.global("DataView"),
  at: "number",
  end: "number",
  ...more,
  ...(hasOuterBlock(record) && { "block?": "number" }),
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
      block && block.length !== "outer" && block.length !== byteLength && `${blockSize(holder, "end")};`,
      "return end;",
    );
  });
}

/** Checks that the fixed part is there, narrows `end` to the stated length, and declares `size` for a block. */
export function openRecord(scope: ModuleScope, record: RecordModel, ...body: Code[]): Code {
  const limit = recordLimit(scope, record);
  const room =
    record.size > 0 && !record.block && checkRoom(record.name, record.size, { start: IN_FUNCTION, limit: "end" });
  return [
    limit ? `end = ${limit}(data, at, end);` : room,
    withConstants({ size: blockSize(inOrder(scope, record), "end") }, body),
  ];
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
    const extent = locate(spot, type);
    const inner = extent.inner ?? extent;
    const checks = checksAll && [
      applyToField(holder, CHECK, field, inner.start),
      inner.stride !== undefined && applyWithin(scope, CHECK, inner.type, inner.start, inner.end()),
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
    const steps = throughTail(record, (field, index) => [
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
    const next = tail.length > 0 ? "next" : tailStart(record);
    const end = byteLength ? "end" : endAlign > 1 ? `$.paddedEnd(at, ${next}, ${endAlign}, end)` : next;
    const body = [
      check && `${check}(data, at);`,
      optional,
      tail.length > 0 && [
        `let next = ${tailStart(record)};`,
        throughTail(record, (field) => skipField(holder, field, true)),
        byteLength && "void next; // The stated length is the end, so the walk was only a check.",
      ],
      `return ${end};`,
    ];
    return declareFunction(name, recordParameters(scope, record), "number", openRecord(scope, record, body));
  });
}
