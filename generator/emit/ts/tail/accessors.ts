// The getters and setters of a tail's fields, and the `Tail` through which the runtime moves them.
import { defaultBytes } from "../../../model/fallbacks.js";
import { isFixed, isOpenEnded, layersOf } from "../../../model/members.js";
import type {
  BitRange,
  Field,
  Formula,
  IntType,
  RecordModel,
  Reference,
  TailField,
  Type,
} from "../../../model/model.js";
import { surroundingsOf } from "../../../model/outer.js";
import { extremesOf, limitsOf, solve as solveConstant, spellCondition } from "../../../model/references.js";
import { derivedAt, effectsOf, presenceFlagOf, referencesOf, varintAt } from "../../shared/reference-facts.js";
import { hasValues } from "../../shared/struct-shape.js";
import {
  hasOuterBlock,
  hasVariableChecksums,
  hasVariableConstants,
  isInTail,
  startsPreset,
  tailChecksumOf,
} from "../../shared/tail-shape.js";
import { fixedElementOf, heldIn, isSurrounded, markOf } from "../../shared/type-shape.js";
import { putChecksum } from "../checksums.js";
import { applyToField, applyWithin, DEFAULTS, putBlockLengths, SEAL, WRITE } from "../constants.js";
import { loadInteger } from "../integers.js";
import { memberOf } from "../member.js";
import type { ModuleScope } from "../module-scope.js";
import { copiedNumbers } from "../numbers.js";
import { IN_FUNCTION, IN_VIEW, Place } from "../place.js";
import {
  aroundFor,
  asProperty,
  type Holder,
  inOrder,
  loadNumber,
  loadReference,
  putReference,
  storeReference,
  testCondition,
} from "../references.js";
import { array, block, call, type Code, lines, method, object, plus, quote, withConstants } from "../syntax.js";
import { formatOf } from "../varints.js";
import { checkAbsent, writeMeasured } from "../write.js";
import {
  derivedLabel,
  effectOf,
  fieldSize,
  measure,
  presentVariable,
  shifted,
  solve,
  variableDefault,
} from "./measure.js";
import { alignedStart, type Extent, heldBy, locateField, recordEnd, recordLimit, recordWalk, told } from "./walk.js";

/** Where a field of the tail starts, in a view whose bytes stop at `end`. */
function startInView(holder: Holder, field: TailField, end: string): string {
  const { scope, record, place } = holder;
  const index = record.tail.indexOf(field);
  if (index === 0 && !record.block) return alignedStart(holder, field, place.plus(record.size).at);
  return alignedStart(
    holder,
    field,
    call(recordWalk(scope, record), `${place}`, end, index, ...heldBy("this", record)),
  );
}

/** How far a field lies after an earlier one, if that never changes. */
function distance({ tail }: RecordModel, earlier: TailField, field: TailField): number | undefined {
  const passed = tail.slice(tail.indexOf(earlier), tail.indexOf(field));
  const isConstant = [...passed, field].every((each) => !each.condition && (each === earlier || each.align === 1));
  if (!isConstant || !passed.every(({ type }) => isFixed(type))) return undefined;
  return passed.reduce((sum, { type }) => sum + (isFixed(type) ? type.size : 0), 0);
}

function inView(scope: ModuleScope, record: RecordModel, place = IN_FUNCTION, end = "end"): Holder {
  const holder: Holder = {
    scope,
    record,
    place,
    around: "this.$around",
    startOf: (field) => startInView(holder, field, end),
  };
  return holder;
}

/** The record as it is, in a setter whose `data` and `at` are those of the edit. */
const viewedAfresh = (scope: ModuleScope, record: RecordModel): Holder => inView(scope, record, IN_VIEW, "this.$end");

/** The constants that code in an accessor may use. */
function viewConstants(scope: ModuleScope, record: RecordModel): Record<string, string> {
  const limit = record.byteLength && recordLimit(scope, record);
  return { data: "this.$lease.data", at: "this.$at", end: limit ? `${limit}(data, at, this.$end)` : "this.$end" };
}

/** A getter that finds the field, and returns as `lend` says, or else gives what `absent` does. */
export function getInTail(
  scope: ModuleScope,
  record: RecordModel,
  field: TailField,
  lend: (extent: Extent) => Code,
  absent: () => string,
): Code {
  const viewed = inView(scope, record);
  const startOf = (earlier: TailField): string => {
    const between = distance(record, earlier, field);
    return between === undefined ? viewed.startOf(earlier) : plus("start", -between);
  };
  const spot = {
    scope,
    holder: { ...viewed, startOf },
    member: memberOf(record, field),
    start: new Place("data", "start"),
    limit: "end",
  };
  const extent = locateField(spot, field);
  const { condition } = field;
  const find = `const start = ${viewed.startOf(field)};`;
  const leave = condition && `if (!(${testCondition(viewed, condition)})) return ${absent()};`;
  return withConstants(
    viewConstants(scope, record),
    // It is the walk to the field that checks the bounds of a condition in the tail.
    condition && isInTail(condition.reference.path[0]) ? [find, leave] : [leave, find],
    extent.code,
    lend(extent),
  );
}

/** The last field of the tail that depends on a field, or on one of its bit ranges. It is -1 if none does. */
function lastDependent(record: RecordModel, field: Field, range?: BitRange): number {
  return record.tail.findLastIndex((each) =>
    referencesOf(record, each).some((reference) => isWithin(reference, field, range)),
  );
}

function isWithin({ path, range: referred }: Reference, field: Field, range?: BitRange): boolean {
  return path[0] === field && (!range || !referred || (range.low <= referred.high && referred.low <= range.high));
}

/** Refuses a value that would make a count negative, which a later walk would take for bad bytes. */
function checkCounts(scope: ModuleScope, record: RecordModel, name: string): Code {
  const causes = derivedAt(record, name)?.causes ?? [];
  return causes.map((cause) => {
    if ((cause.kind !== "count" && cause.kind !== "byteLength") || !cause.field) return undefined;
    const { scale, addend } = cause.formula;
    const amount = plus(`${scale === 1 ? "" : `${scale} * `}${scope.global("Number")}(value)`, addend);
    return `$.checkLength(${quote(`the length of ${memberOf(record, cause.field).label}`)}, ${amount}, 0);`;
  });
}

/** Makes a store to the fixed part move the tail, if that depends on it. `store` is given the record's start. */
export function setInFixedPart(
  scope: ModuleScope,
  record: RecordModel,
  field: Field,
  range: BitRange | undefined,
  store: (start: Place) => Code,
): Code {
  const last = lastDependent(record, field, range);
  if (last < 0 && !record.derived.some(({ reference }) => isWithin(reference, field, range))) return undefined;
  return [
    `const edit = $.editFixedPart(this, ${last});`,
    "const { data, at } = edit;",
    store(IN_FUNCTION),
    checkCounts(scope, record, (range ?? field).name),
    "edit.finish();",
  ];
}

const inEdit = (scope: ModuleScope, record: RecordModel, startOf: string): Holder => ({
  ...inOrder(scope, record),
  around: "edit.around",
  startOf: (field) => `${startOf}(${record.tail.indexOf(field)})`,
});

function storeEffects(scope: ModuleScope, record: RecordModel, field: TailField): Code {
  const holder = inEdit(scope, record, "edit.startOf");
  return effectsOf(record, field).map(({ reference, cause, leads }) => {
    if (leads && varintAt(reference)) return undefined;
    if (cause.kind === "presence") return leads && putReference(holder, reference, BigInt(cause.whenPresent));
    if (cause.kind === "blockLength") {
      if (reference.outer === undefined) return putReference(holder, reference, cause.value);
      return `$.checkAgrees(${quote(reference.name)}, ${loadReference(holder, reference)}, ${cause.value}, "for a whole block");`;
    }
    const stored = loadReference(holder, reference);
    const { value, because } = effectOf(scope, record, reference, cause, stored);
    const { label, local } = memberOf(record, reference);
    if (!leads) return `$.derive(${quote(label)}, ${stored}, ${value}, ${quote(because)});`;
    const store = storeReference(holder, reference, derivedLabel(record, reference, cause), local);
    return [`const ${local} = ${value}${cause.kind === "tag" ? ` as never ?? ${stored}` : ""};`, store];
  });
}

/** The new bytes of the varints that a field leads, which may take more room than the old. */
function newVarints(scope: ModuleScope, record: RecordModel, field: TailField): string | false {
  const members = effectsOf(record, field).flatMap(({ reference, cause, leads }) => {
    const type = leads && varintAt(reference);
    if (!type) return [];
    const stored = loadReference(viewedAfresh(scope, record), reference);
    const effect = cause.kind === "blockLength" ? cause.value : effectOf(scope, record, reference, cause, stored).value;
    const value = cause.kind === "tag" ? `${effect} ?? ${stored}` : effect;
    const label = quote(derivedLabel(record, reference, cause));
    return `${record.tail.indexOf(reference.path[0] as TailField)}: $.varintBytes(${label}, ${value}, ${formatOf(type)})`;
  });
  return members.length > 0 && object(members);
}

/** Whether a record of zeros is a whole one of its least size, and stays whole whatever an editor is given. */
export function isPlain(record: RecordModel): boolean {
  const { block, byteLength, endAlign, tail, derived } = record;
  if (isSurrounded(record) || hasValues("checksum", record) || tail.some(({ supplies }) => supplies)) return false;
  const isCount = ({ reference, causes }: (typeof derived)[0]): boolean =>
    reference.path.length === 1 && causes.every((cause) => cause.kind === "count" && cause.formula.addend === 0);
  const isEmpty = ({ type, align, condition }: TailField): boolean =>
    type.kind === "sequence" &&
    align === 1 &&
    !condition &&
    !(type.count.kind === "amount" && typeof type.count.amount === "number");
  return (
    !block && !byteLength && endAlign === 1 && tail.every(isEmpty) && !tail.some(startsPreset) && derived.every(isCount)
  );
}

/** Starts the edit of a field. The last one is written straight over the old, if its value cannot be refused midway. */
function beginEdit(scope: ModuleScope, record: RecordModel, field: TailField, last: number): string {
  const { type } = field;
  const [index, size, member] = [record.tail.indexOf(field), fieldSize(record, field), memberOf(record, field)];
  const varints = newVarints(scope, record, field);
  const rebuild = call("$.editField", "this", index, size, last >= 0 ? last : varints && index, varints);
  if (type.kind !== "sequence" || markOf(type) || field !== record.tail.at(-1) || !isPlain(record)) return rebuild;
  const overwrite = call("$.editLastField", "this", index, size);
  const { content, count } = type;
  if (content.kind === "string") return content.pad || count.kind === "terminator" ? rebuild : overwrite;
  if (content.kind === "bytes") return `$.isApart(${member.local}, this) ? ${overwrite} : ${rebuild}`;
  const numbers = isFixed(content.element) && copiedNumbers(scope, content.element, member);
  return numbers
    ? `$.isCopied(${member.local}, ${numbers}) && $.isApart(${member.local}, this) ? ${overwrite} : ${rebuild}`
    : rebuild;
}

/** Deals with a value for a field that is, or is to be, absent. */
function setAbsent(scope: ModuleScope, record: RecordModel, field: TailField, range?: BitRange): Code {
  const { condition } = field;
  if (!condition) return undefined;
  const flag = presenceFlagOf(record, field);
  if (range && flag?.leads) return "if (value === undefined) return;";
  if (flag?.leads) {
    const clear = putReference(inEdit(scope, record, "edit.startOf"), flag.reference, BigInt(!flag.whenPresent));
    const edit = `const edit = $.editField(this, ${record.tail.indexOf(field)}, -1);`;
    return block(
      "if (value === undefined)",
      edit,
      withConstants({ data: "edit.data", at: "edit.at" }, clear),
      "edit.finish();",
      "return;",
    );
  }
  const test = testCondition(viewedAfresh(scope, record), condition);
  const absent = range ? { ...field, default: undefined, name: range.name } : field;
  return block(
    `if (!(${test}))`,
    checkAbsent(scope, record, absent as Field, "value", spellCondition(condition)),
    "return;",
  );
}

/**
 * A setter for a field of the tail, or for one of its bit ranges. For a fixed value, `store` writes it at the place,
 * after `before` has read what it needs from the record as it is.
 */
export function setInTail(
  scope: ModuleScope,
  record: RecordModel,
  field: TailField,
  fixed?: { readonly range?: BitRange; readonly before?: Code; store(place: Place): Code },
): Code {
  const member = memberOf(record, field);
  const size = fieldSize(record, field);
  const start = new Place("data", "start");
  const last = lastDependent(record, field, fixed?.range);
  const viewed = viewedAfresh(scope, record);
  const value =
    field.default !== undefined && !fixed ? `value ?? ${variableDefault(field)}` : field.condition ? "value!" : "value";
  const around = shifted(field.type, aroundFor(viewed, field), viewed.startOf(field));
  const constants = {
    ...(!fixed && { [member.local]: value }),
    [presentVariable(member)]: "true",
    ...measure(scope, field.type, member, (reference) => loadReference(viewed, reference), around),
  };
  const edit = beginEdit(scope, record, field, last);
  const body = withConstants(
    { data: "edit.data", at: "edit.at", start: "edit.start" },
    storeEffects(scope, record, field),
    fixed
      ? fixed.store(start)
      : writeMeasured(scope, field.type, start, member, size, aroundFor(inEdit(scope, record, "edit.startOf"), field)),
    checkCounts(scope, record, (fixed?.range ?? field).name),
  );
  return [
    setAbsent(scope, record, field, fixed?.range),
    fixed?.before,
    withConstants(constants, `const edit = ${edit};`, body, "edit.finish();"),
  ];
}

/** What a formula's field holds for the least result that it can give. */
function leastValue(formula: Formula): bigint {
  const [least] = limitsOf(formula);
  const steps = (least - formula.addend) / formula.scale;
  const value = solveConstant(formula, least) ?? BigInt(formula.scale > 0 ? Math.ceil(steps) : Math.floor(steps));
  const [lowest, highest] = extremesOf(formula.reference);
  return value < lowest ? lowest : value > highest ? highest : value;
}

function initialBytes(scope: ModuleScope, field: TailField): Code {
  const { type } = field;
  if (type.kind === "nested")
    return !isSurrounded(type.record) && `initial: () => $.blankBytes(${scope.codec(type.record)})`;
  const bytes = defaultBytes(field) ?? (type.kind === "sequence" && markOf(type));
  return bytes && `initial: () => ${scope.global("Uint8Array")}.of(${bytes.join(", ")})`;
}

/** The runtime's `TailField`. */
function describeField(scope: ModuleScope, record: RecordModel, field: TailField): string {
  const holder = { ...inEdit(scope, record, "startOf"), around: "around" };
  const clear = effectsOf(record, field).map(({ reference, cause, leads }) => {
    if (!leads || cause.kind === "tag" || cause.kind === "blockLength") return undefined;
    const code = putReference(
      holder,
      reference,
      cause.kind === "presence" ? BigInt(!cause.whenPresent) : leastValue(cause.formula),
    );
    const [root] = reference.path;
    return isInTail(root) && root.condition ? block(`if (${testCondition(holder, root.condition)})`, code) : code;
  });
  const gained = { ...inOrder(scope, record), startOf: () => "at" };
  const hasFixedElements = layersOf(field.type).every((type) => type.kind === "sized" || fixedElementOf(type));
  const own = (field.supplies ?? []).filter(({ outer }) => outer === undefined);
  const { outerAlign } = surroundingsOf(field.type);
  const blank = [WRITE, DEFAULTS, SEAL].map((task) => {
    if (isFixed(field.type)) return !field.checksum && applyToField(gained, task, field, IN_FUNCTION);
    const leaf = heldIn(field.type);
    return (
      hasFixedElements &&
      leaf.kind === "sequence" &&
      !markOf(leaf) &&
      applyWithin(scope, task, leaf, new Place("data", "at"), "end")
    );
  });
  const blanks = lines(blank, putBlockLengths(gained, field));
  return object([
    `label: ${quote(memberOf(record, field).label)}`,
    field.align > 1 && `align: ${field.align}`,
    outerAlign > 1 && `outerAlign: ${outerAlign}`,
    own.length > 0 &&
      method("outerValues", ["data", "at", "startOf"], `return ${array(own.map((each) => loadNumber(holder, each)))};`),
    lines(clear) && method("clear", ["data", "at", "startOf", "around"], clear),
    startsPreset(field) && initialBytes(scope, field),
    blanks && method("blank", ["data", "at", "end"], blanks),
  ]);
}

/** Stores the variable `size` as the length that a formula gives. */
export function storeSize(holder: Holder, formula: Formula): Code {
  const { record } = holder;
  const { reference } = formula;
  const label = derivedLabel(record, reference, { kind: "byteLength", formula });
  const value = asProperty(reference, quote(label), solve(formula, `the size of ${record.name}`, "size"));
  return [`const stated = ${value};`, storeReference(holder, reference, label, "stated")];
}

function sealTail(scope: ModuleScope, record: RecordModel, field: TailField): string {
  const given = told({
    outer: hasOuterBlock(record) ? "block" : undefined,
    around: isSurrounded(record) ? "around" : undefined,
  });
  const holder: Holder = {
    ...inOrder(scope, record),
    startOf: (each) =>
      alignedStart(holder, each, call(recordWalk(scope, record), "data, at, end", record.tail.indexOf(each), ...given)),
  };
  const spot = { scope, holder, member: memberOf(record, field), start: new Place("data", "start"), limit: "end" };
  return method(
    "seal",
    ["data", "at", "end", "block", "around"],
    `const start = ${holder.startOf(field)};`,
    field.condition && `if (!(${testCondition(holder, field.condition)})) return;`,
    locateField(spot, field).code,
    putChecksum(holder, field, spot.start),
  );
}

/** Whether a type may end in an unlisted case, which takes the rest. */
function mayEndUnlisted(type: Type): boolean {
  const endsSo = ({ tail, byteLength }: RecordModel): boolean =>
    !byteLength && tail.length > 0 && mayEndUnlisted(tail.at(-1)!.type);
  if (type.kind === "nested") return endsSo(type.record);
  return type.kind === "choice" && type.unlisted === "rest";
}

/** A test for each field with a `cap` that the fixed part is sure to have. */
function exceedsCaps({ fields }: RecordModel, start: Place): string[] {
  return fields.flatMap(({ type, offset, cap, optional, overlaps }) => {
    if (optional || overlaps) return [];
    if (type.kind === "record") return exceedsCaps(type.record, start.plus(offset));
    return cap === undefined
      ? []
      : `${loadInteger({ ...(type as IntType), asNumber: false }, start.plus(offset), "")} > ${cap}`;
  });
}

/** The runtime's `Tail`. */
export function describeTail(scope: ModuleScope, record: RecordModel): string {
  const { tail, byteLength, endAlign } = record;
  const limit = recordLimit(scope, record);
  const rest = tail.findIndex(
    (field) => isOpenEnded(field.type) || (field === tail.at(-1) && mayEndUnlisted(field.type)),
  );
  const [checksum, newer] = [tailChecksumOf(record), exceedsCaps(record, IN_FUNCTION)];
  return object([
    `fields: ${array(tail.map((field) => describeField(scope, record, field)))}`,
    `end: ${recordEnd(scope, record)}`,
    `walk: ${recordWalk(scope, record)}`,
    limit && `limit: ${limit}`,
    byteLength && method("setSize", ["data", "at", "size"], storeSize(inOrder(scope, record), byteLength)),
    hasVariableConstants(record) && "hasConstants: true",
    tail.some(startsPreset) && "hasPresets: true",
    endAlign > 1 && `endAlign: ${endAlign}`,
    checksum && sealTail(scope, record, checksum),
    newer.length > 0 && `isNewer: (data, at) => ${newer.join(" || ")}`,
    hasVariableChecksums(record) && "hasChecksums: true",
    record.alignsFromOuter && "alignsFromOuter: true",
    rest >= 0 && `rest: { field: ${rest}, leaves: ${tail[rest]!.leaves ?? 0} }`,
    record.openEnded && "isOpenEnded: true",
  ]);
}
