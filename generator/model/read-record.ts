// A record as a whole: its size and alignment, and the lengths that it states of itself.
import { readCount } from "../source/integers.js";
import { MAX_RECORD_BYTES } from "../source/limits.js";
import type { Mapping, Scalar } from "../source/nodes.js";
import { allOf, attempt, forbid, giveUp, refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import { recordBounds, roundUp } from "./bounds.js";
import { derivedIn, imposedOn } from "./derived.js";
import type { TypeContext } from "./field-type.js";
import { leadingAlign, LOWER_ALIGNMENT, type Packing } from "./fixed-part.js";
import { holdsChecked, holdsChecksum, isFlat, isOpenEnded } from "./members.js";
import type { Block, Endian, FixedField, Formula, RecordModel, Reference } from "./model.js";
import { named } from "./namespace.js";
import { needsFrom, surroundingsOf } from "./outer.js";
import { readAlign } from "./read-field.js";
import { RecordFields } from "./read-fields.js";
import { limitsOf, readFormula, solve, spellAmount } from "./references.js";

const endOf = (field: FixedField): number => field.offset + field.type.size;

function readPacking(body: Mapping): Packing {
  const kind = body.word<Packing["kind"]>("packing") ?? "packed";
  const scalar = body.scalar("pack");
  const isFromOuter = body.has("align_from");
  if (isFromOuter && (kind === "union" || body.has("align"))) {
    refuse(body.keySpan("align_from"), `give align_from or ${kind === "union" ? "packing: union" : "align"}, not both`);
  }
  if (!scalar) return { kind, pack: Infinity, isFromOuter };
  if (kind === "packed")
    refuse(body.keySpan("pack"), "pack limits the alignment of C's fields, so it needs packing: c");
  const pack = readCount(scalar, "pack", 1);
  if (![1, 2, 4, 8, 16].includes(pack)) refuse(scalar, `pack must be 1, 2, 4, 8 or 16, not ${pack}`);
  return { kind, pack, isFromOuter };
}

function readSize(scalar: Scalar, needed: number, align: number): number {
  const size = readCount(scalar, "size", 0);
  if (size > MAX_RECORD_BYTES) refuse(scalar, "size is larger than the limit of 1 GiB for a record");
  if (size < needed) refuse(scalar, `size is ${size}, but the fields need ${needed} bytes`);
  if (size % align !== 0) {
    refuse(
      scalar,
      `size must be a multiple of the record's alignment, ${align}; did you mean ${roundUp(size, align)}?`,
    );
  }
  return size;
}

function measure(body: Mapping, { fixed, tail }: RecordFields, packing: Packing, raised: number | undefined) {
  // In C a flexible array member starts inside the tail padding, and the data is where C puts it.
  const leading = !tail[0] || tail[0].condition || packing.isFromOuter ? 1 : leadingAlign(tail[0].type);
  const usual = packing.kind === "c" && tail[0] ? Math.min(leading, packing.pack) : fixed.align;
  const at = body.keySpan("align");
  if (raised !== undefined && raised < usual && packing.kind !== "packed") {
    forbid(at, `align: ${raised} has no effect, because C aligns this record to ${usual}; ${LOWER_ALIGNMENT}`);
  }
  if (raised !== undefined && raised < usual && packing.kind === "packed" && tail.length === 0) {
    forbid(at, `align: ${raised} has no effect, because a field aligns this record to ${usual}`);
  }
  const align = Math.max(raised ?? 1, usual);
  const written = body.scalar("size");
  const step = tail.length > 0 ? usual : align;
  if (written) return { align, size: readSize(written, roundUp(fixed.end, step), step) };
  const [size, tight] = [roundUp(fixed.end, align), roundUp(fixed.end, step)];
  if (size !== tight) {
    const fix = `give size: ${tight} to start it at ${tight}, or size: ${size} to keep it there`;
    forbid(at, `align also pads the fixed part, so ${quote(tail[0]!.name)} starts at ${size}; ${fix}`);
  }
  return { align, size };
}

function readOwnLength(body: Mapping, key: string, { earlier }: RecordFields): Formula | undefined {
  const scalar = body.scalar(key);
  if (!scalar) return undefined;
  const formula = readFormula(scalar, earlier.under(), key);
  if (formula.reference.outer !== undefined) {
    refuse(
      scalar,
      `${key} must come from the record itself; to take it from outside, give it to the field that holds the record`,
    );
  }
  if ("offset" in formula.reference.path[0]) return formula;
  refuse(scalar, `${key} must come from the record's fixed part, and ${quote(formula.reference.name)} lies after that`);
}

/** Where the last fixed field ends that something refers to. No block can do without it. */
function neededEnd(references: readonly Reference[]): number {
  const roots = references.filter(({ outer }) => outer === undefined).map(({ path: [root] }) => root);
  return roots.reduce((end, root) => Math.max(end, "offset" in root ? endOf(root) : 0), 0);
}

function readBlockLength(body: Mapping, fields: RecordFields, isElement: boolean): Block["length"] | undefined {
  const scalar = body.scalar("block_length");
  if (scalar?.word === "outer" && !fields.earlier.has(scalar.text)) return "outer";
  return readOwnLength(body, "block_length", fields) ?? (isElement && !body.has("byte_length") ? "outer" : undefined);
}

function readBlock(
  body: Mapping,
  fields: RecordFields,
  size: number,
  byteLength: Formula | undefined,
  isElement: boolean,
): Block | undefined {
  const { fixed, tail } = fields;
  let length = readBlockLength(body, fields, isElement);
  const written = body.scalar("min_block_length");
  let least = written ? readCount(written, "min_block_length", 0) : 0;
  const isTruncated = body.has("truncated");
  if (isTruncated && !length) {
    if (tail.length > 0)
      refuse(body.keySpan("truncated"), "a record with variable fields can only be truncated by a block_length");
    length = byteLength ?? "rest";
  } else if (!length && byteLength && tail.length === 0 && !written) {
    // An older record is shorter, which is fine where it lacks only fields that have a default.
    least = fixed.fields.reduce((end, field) => (field.default === undefined ? Math.max(end, endOf(field)) : end), 0);
    if (least < fixed.end && solve(byteLength, size) !== undefined) length = byteLength;
  }
  if (!length) {
    if (written) refuse(body.keySpan("min_block_length"), "min_block_length is only for a record with a block_length");
    return undefined;
  }
  if (written && least > size) refuse(written, `min_block_length is ${least}, but the whole block has ${size} bytes`);
  if (typeof length === "object" && solve(length, size) === undefined) {
    refuse(
      body.valueSpan(length === byteLength ? "byte_length" : "block_length"),
      `${quote(spellAmount(length))} cannot express the block's ${size} bytes`,
    );
  }
  const block: Block = { length, least, cut: isTruncated ? "zeros" : body.file.isStored ? "absent" : "refused" };
  const conditions = [...tail.map(({ condition }) => condition), ...fixed.fields.map(({ when }) => when)];
  const references = [
    ...derivedIn({ size, tail, block, ...(byteLength && { byteLength }) }).map(({ reference }) => reference),
    ...conditions.flatMap((condition) => condition?.reference ?? []),
    ...tail.flatMap(({ supplies = [] }) => supplies),
  ];
  // What must be checked cannot read as zeros, and a checksum that is absent would check nothing.
  const checked = fixed.fields.filter(
    ({ checksum, expect, type }) =>
      checksum ?? (isTruncated ? expect !== undefined || holdsChecked(type) : holdsChecksum(type)),
  );
  const stated = typeof length === "object" ? limitsOf(length)[0] : 0;
  return {
    ...block,
    least: checked.map(endOf).reduce((a, b) => Math.max(a, b), Math.max(least, neededEnd(references), stated)),
  };
}

function withAbsence(field: FixedField, block: Block | undefined): FixedField {
  const liesBeyond = block !== undefined && block.cut !== "zeros" && endOf(field) > block.least;
  return liesBeyond || field.when ? { ...field, optional: true } : field;
}

function readSurroundings(key: Scalar, { tail, earlier }: RecordFields, { isFromOuter }: Packing) {
  const own = isFromOuter ? tail.reduce((most, { align }) => Math.max(most, align), 1) : 1;
  const outerAlign = tail.reduce((most, { type }) => Math.max(most, surroundingsOf(type).outerAlign), own);
  return { needs: needsFrom(earlier.outer, key), outerAlign, ...(own > 1 && { alignsFromOuter: true as const }) };
}

/** `isElement` says whether some field gives this record a block length. */
export function readRecord(key: Scalar, body: Mapping, fileContext: TypeContext, isElement: boolean): RecordModel {
  const packing = attempt(() => readPacking(body));
  const endian = attempt(() => body.word<Endian>("endian")) ?? fileContext.endian;
  const [written, raised] = allOf(
    () =>
      new RecordFields(body.requiredMapping("fields"), packing ?? { kind: "packed", pack: Infinity }, {
        ...fileContext,
        endian,
      }),
    () => readAlign(body),
  );
  if (!packing) giveUp();
  const { constants, tail } = written;
  const { size, align } = measure(body, written, packing, raised);
  const byteLength = readOwnLength(body, "byte_length", written);
  const block = readBlock(body, written, size, byteLength, isElement);
  if (
    written.firstWhen &&
    (!block || block.cut === "zeros" || (block.length === byteLength && !body.has("block_length")))
  ) {
    refuse(written.firstWhen, "a field with both at and if needs a record with a block_length, which is not truncated");
  }
  const takesRest = tail.some(({ type }) => isOpenEnded(type)) || block?.length === "rest";
  const surroundings = readSurroundings(key, written, packing);
  const extent = { size, tail, ...(block && { block }), ...(byteLength && { byteLength }) };
  const endAlign = isFlat(extent) || takesRest ? 1 : (raised ?? 1);
  const bounds = recordBounds({ ...extent, ...surroundings, endAlign });
  if (bounds.minSize > MAX_RECORD_BYTES)
    refuse(key, `${quote(key.text)} is larger than the limit of 1 GiB for a record`);
  if (byteLength && (bounds.maxSize < bounds.minSize || (tail.length === 0 && solve(byteLength, size) === undefined))) {
    const needed = tail.length === 0 ? size : `${bounds.minSize} or more`;
    refuse(
      body.valueSpan("byte_length"),
      `${quote(spellAmount(byteLength))} cannot express the record's ${needed} bytes`,
    );
  }
  const derived = derivedIn(extent);
  const varint = derived.find(({ reference }) => reference.path[0].type.kind === "varint");
  if (varint && surroundings.outerAlign > 1) {
    refuse(
      key,
      `the varint ${quote(varint.reference.name)} would move what it describes, which is aligned from outside`,
    );
  }
  return {
    kind: "record",
    ...named(key, body),
    packing: packing.kind,
    align,
    fields: written.fixed.fields.map((field) => withAbsence(field, block)),
    constants,
    ...extent,
    ...bounds,
    endAlign,
    openEnded: takesRest && !byteLength,
    ...surroundings,
    derived,
    imposed: imposedOn(tail),
  };
}
