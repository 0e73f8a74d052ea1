// What a writer puts around each payload: its length, and its record header. The layout says where, so it is all code.
import type { FrameField, Marker, RingLayout } from "../../../runtime/rings/layout.js";
import { rulesOf } from "../../../runtime/rings/rules.js";
import { isFlat } from "../../model/members.js";
import type { BitRange, FixedField, IntType, RecordModel } from "../../model/model.js";
import { endOf } from "../shared/struct-shape.js";
import { loadBitsAsInteger, storeBits } from "./bit-ranges.js";
import { applyToField, DEFAULTS, WRITE } from "./constants.js";
import { isNarrow, loadInteger, putInteger, storeInteger } from "./integers.js";
import { construct } from "./lent-class.js";
import { memberOf, optionalIn } from "./member.js";
import { Place } from "./place.js";
import { inOrder } from "./references.js";
import { isScalar, storeScalar } from "./scalars.js";
import {
  array,
  block,
  call,
  type Code,
  declareFunction,
  lines,
  operand,
  plus,
  pure,
  quote,
  variablesIn,
  withConstants,
} from "./syntax.js";
import type { RingParts } from "./topic-parts.js";
import { zero } from "./zero.js";

/** Where the header is, in a function of `sink` and the payload's `at` that has `frameConstants`. */
export const HEADER: Place = new Place("headers", "headerAt");

export function frameConstants({ layout: { framing } }: RingParts): Record<string, string> {
  const data = { data: "sink.data" };
  if (framing.kind === "indexed") return { ...data, headers: "sink.headers", headerAt: "sink.headerAt(at)" };
  return { ...data, headers: "data", headerAt: plus("at", -framing.headerSize) };
}

const SINK = { sink: "$topics.RingSink", at: "number" };

/** The field whose store commits a frame. Only the sink may touch it. */
const commitField = (layout: RingLayout): FrameField | undefined =>
  layout.protocol.kind === "length" ? layout.framing.length : rulesOf(layout).field;

const overlaps = (field: FixedField, other: FrameField | undefined): boolean =>
  other !== undefined && field.offset < other.at + other.size && other.at < endOf(field);

const namesIn = (field: FixedField): string[] => [field, ...field.bits].map(({ name }) => name);

const typeOf = ({ size, signed = false, bigEndian }: FrameField): IntType => ({
  kind: "int",
  size,
  signed,
  endian: bigEndian ? "big" : "little",
  asNumber: false,
});

const rangeOf = ({ name, bits }: FrameField): BitRange | undefined => bits && { name, low: bits[0], high: bits[1] };

/** Stores a variable, which is a number that fits. */
function put({ scope }: RingParts, field: FrameField, value: string): Code {
  const [type, range, place] = [typeOf(field), rangeOf(field), HEADER.plus(field.at)];
  if (range) return storeBits(scope, type, range, place, field.name, value);
  if (isNarrow(type)) return putInteger(scope, type, place, value);
  if (type.size === 8) return `$.setHalves(${place}, ${!field.bigEndian}, ${value});`;
  return storeInteger(scope, type, place, field.name, value);
}

/** The field as an integer, and the marker's value as one of the same type. */
function operands({ scope }: RingParts, { field, value }: Marker): [found: string, value: string] {
  const [type, range, place] = [typeOf(field), rangeOf(field), HEADER.plus(field.at)];
  const isBigint = range ? range.high - range.low >= 48 : !isNarrow(type);
  const found = range ? loadBitsAsInteger(scope, type, range, place) : loadInteger(type, place, field.name);
  return [operand(found), `${value}${isBigint ? "n" : ""}`];
}

/** Readers would never deliver a record that has one of the layout's markers, and its owner may have rules too. */
function checkRules(parts: RingParts): Code {
  const { framing, rules } = parts.layout;
  const refuseMarker = (marker: Marker | undefined, meaning: string): Code => {
    // No length is that long.
    if (!marker || (marker.field.name === framing.length?.name && marker.value >= 2n ** 53n)) return undefined;
    const cause = `its ${marker.field.name} is the value that marks ${meaning}`;
    return `if (${operands(parts, marker).join(" === ")}) sink.refuse(${quote(cause)});`;
  };
  const refuseLess = (least: Marker): Code => {
    const [found, value] = operands(parts, least);
    return `if (${found} < ${value}) sink.refuseLess(${quote(least.field.name)}, ${found}, ${value});`;
  };
  const { pad, busy } = framing.kind === "byte_records" ? framing : {};
  const isRuledOut = rules?.least?.some(({ field, value }) => field.name === pad?.field.name && pad.value < value);
  return [
    framing.skip?.map((marker) => refuseMarker(marker, "a frame to skip")),
    refuseMarker(busy, "a busy frame"),
    rules?.least?.map(refuseLess),
    !isRuledOut && refuseMarker(pad, "padding"),
  ];
}

/** Whether no payload leaves a part of its slot unwritten. */
function fillsSlot({ layout, payload }: RingParts): boolean {
  const { slotSize, framing } = layout;
  if (payload.kind !== "record" || !isFlat(payload)) return false;
  const frame = framing.headerSize + payload.size;
  const isDefault = slotSize === undefined && frame % (rulesOf(layout).atomicWord?.size ?? 1) === 0;
  return isDefault || slotSize === frame || layout.ownFormat !== undefined;
}

/** A function of `sink`, `at` and the payload's length that completes a frame, if there is work in that. */
export function sealFrame(parts: RingParts): { name: string; call(length: string): string } | undefined {
  const { scope, name, layout } = parts;
  const { framing } = layout;
  const { length, checksum } = framing;
  const bias = framing.kind === "byte_records" && framing.lengthIncludesHeader ? framing.headerSize : 0;
  const body = lines(
    !length && !fillsSlot(parts) && `${checksum ? "length = " : ""}sink.blankSlot(at, length);`,
    length && length !== commitField(layout) && put(parts, length, bias > 0 ? "stated" : "length"),
    framing.kind === "indexed" && put(parts, framing.offset, "offset"),
    checkRules(parts),
    checksum && ["const sum = $topics.crc32(data, at, at + length) >>> 0;", put(parts, checksum, "sum")],
  );
  if (body === "") return undefined;
  const constants = { ...frameConstants(parts), stated: plus("length", bias), offset: "sink.offsetOf(at)" };
  const code = withConstants(constants, body);
  const needsLength = variablesIn(code).has("length");
  const seal = scope.helper(`${name}$seal`, (helper) =>
    declareFunction(helper, { ...SINK, ...(needsLength && { length: "number" }) }, "void", code),
  );
  return { name: seal, call: (used) => `${call(seal, "sink", "at", needsLength && used)};` };
}

/** An editor of the header in the ring, which leaves the word that commits the frame alone. */
export function headerEditor({ scope, name, layout }: RingParts, header: RecordModel, lease: string): string {
  const editor = scope.value(header, "Editor");
  const extent = [lease, HEADER.at, HEADER.plus(header.size).at];
  const spared = header.fields.filter((field) => overlaps(field, commitField(layout))).flatMap(namesIn);
  if (spared.length === 0) return construct(scope, editor, ...extent);
  const sparing = pure(`$topics.sparing(${editor}, ${array(spared.map(quote))})`);
  return `new ${scope.helper(`${name}$Header`, (helper) => `const ${helper} = ${sparing};`)}(${extent.join(", ")})`;
}

/** Zeroes the header, and gives it its constants, defaults and fills. */
function blank({ scope, layout }: RingParts, header: RecordModel): Code {
  const commit = commitField(layout);
  const [before, after] = commit ? [commit.at, commit.at + commit.size] : [0, 0];
  const preset = (field: FixedField): Code =>
    [WRITE, DEFAULTS].map((task) => applyToField(inOrder(scope, header), task, field, HEADER.plus(field.offset)));
  return [
    zero(HEADER, before),
    zero(HEADER.plus(after), header.size - after),
    header.fields.filter((field) => !overlaps(field, commit)).map(preset),
    header.fields.some(({ fill }) => fill) && "sink.fillHeader(at);",
  ];
}

/** Stores the fields of `header`, but for those that the writer works out. */
function storeGiven(parts: RingParts, header: RecordModel): Code {
  const { scope, name, layout } = parts;
  const { framing } = layout;
  const commit = commitField(layout);
  const stored = [commit, framing.length, framing.checksum, "offset" in framing && framing.offset];
  const isGiven = (property: string): boolean => !stored.some((field) => field && field.name === property);
  const needed = header.fields.filter((field) => !field.fill && field.expect === undefined).flatMap(namesIn);
  const lacking = needed.filter(isGiven).map((each) => `${optionalIn("header?", each)} === undefined`);
  const check = `$topics.checkHeader(${quote(name)}, header, ${scope.value(header, "Editor")});`;
  const store = (property: string): Code => {
    const { local, label } = memberOf(header, { name: property });
    const field = header.fields.find((each) => each.name === property && each.expect === undefined);
    const code =
      field && isScalar(field.type) && !overlaps(field, commit)
        ? storeScalar(scope, field.type, HEADER.plus(field.offset), label, local)
        : `editor.${property} = ${local};`;
    return [`const ${local} = ${optionalIn("header", property)};`, block(`if (${local} !== undefined)`, code)];
  };
  const properties = [...header.fields.flatMap(namesIn), ...header.constants.map((each) => each.name)];
  return [
    // Going through its keys would take longer than the rest of the write.
    lacking.length > 0 ? `if (${lacking.join(" || ")}) ${check}` : check,
    withConstants(
      { editor: headerEditor(parts, header, "new $.Lease(headers)") },
      properties.filter(isGiven).map(store),
    ),
  ];
}

/** The name of a function of `sink` and `at` that starts a record header, if the layout has one. */
export function blankHeader(parts: RingParts): string | undefined {
  const { scope, name, recordHeader: header } = parts;
  const body = header && lines(withConstants(frameConstants(parts), blank(parts, header)));
  return body ? scope.helper(`${name}$blank`, (helper) => declareFunction(helper, SINK, "void", body)) : undefined;
}

/** The same, with a third parameter for the fields that a caller gives. */
export function beginHeader(parts: RingParts): string | undefined {
  const { scope, name, recordHeader: header } = parts;
  return (
    header &&
    scope.helper(`${name}$begin`, (helper) =>
      declareFunction(
        helper,
        { ...SINK, header: `${name}["headerInput"] | undefined` },
        "void",
        withConstants(
          frameConstants(parts),
          blank(parts, header),
          "if (header === undefined) return;",
          storeGiven(parts, header),
        ),
      ),
    )
  );
}
