// Lays a record out. This is the one place where offsets are computed.
import { isPowerOfTwo, readCount } from "../source/integers.js";
import { MAX_RECORD_BYTES } from "../source/limits.js";
import type { Mapping, Scalar } from "../source/nodes.js";
import { allOf, attempt, complain, giveUp, refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import type { TypeContext } from "./field-type.js";
import type { FixedField, FixedType, RecordModel, VariableField } from "./model.js";
import { named } from "./namespace.js";
import { checkOverlaps, type Occupant } from "./overlaps.js";
import {
  checkFieldNames,
  placeField,
  readAlign,
  readField,
  type FixedDraft,
  type VariableDraft,
} from "./read-field.js";
import { readVariableFields } from "./read-variable-fields.js";
import { innermost } from "./reprs.js";

type Packing = RecordModel["packing"];

export const roundUp = (value: number, multiple: number): number => Math.ceil(value / multiple) * multiple;

/** As on 64-bit Linux. C has no integer of 3, 5, 6 or 7 bytes, so those align like the byte arrays that hold them. */
function naturalAlign(type: FixedType): number {
  const leaf = innermost(type);
  if (leaf.kind === "record") return leaf.record.align;
  return leaf.kind !== "string" && leaf.kind !== "bytes" && isPowerOfTwo(leaf.size) ? leaf.size : 1;
}

/** Places fixed fields one after another. */
class Placer {
  readonly fields = new Map<string, FixedField>();
  readonly occupants: Occupant[] = [];
  /** Where the next field goes on from. It is unknown after a field that was given up, until one is pinned. */
  next: number | undefined = 0;
  end = 0;
  align = 1;
  readonly #packing: Packing;

  constructor(packing: Packing) {
    this.#packing = packing;
  }

  place(draft: FixedDraft): void {
    const { key, at, field } = draft;
    const align = Math.max(draft.align ?? 1, this.#packing === "packed" ? 1 : naturalAlign(field.type));
    const pinned = at && readCount(at, "at", 0);
    if (this.#packing === "union") checkUnionMember(draft, pinned);
    const start = this.#packing === "union" ? 0 : (pinned ?? roundUp(this.next ?? giveUp(), align));
    const end = start + field.type.size;
    if (end > MAX_RECORD_BYTES) refuse(key, `${quote(key.text)} ends past the limit of 1 GiB for a record`);
    this.fields.set(key.text, placeField(draft, start, start));
    if (this.#packing !== "union") this.occupants.push({ label: quote(key.text), span: at ?? key, start, end });
    this.next = end;
    this.end = Math.max(this.end, end);
    this.align = Math.max(this.align, align);
  }
}

function checkUnionMember({ at, options }: FixedDraft, pinned: number | undefined): void {
  if (at && pinned !== 0) complain(at, "with packing: union, every field is at 0");
  for (const key of ["expect", "fill"]) {
    if (!options.has(key)) continue;
    complain(options.keySpan(key), `with packing: union, the fields share their bytes, so none takes ${key}`);
  }
}

function readFields(written: Mapping, packing: Packing, context: TypeContext) {
  checkFieldNames(written);
  const placer = new Placer(packing);
  const variable: VariableDraft[] = [];
  let misplaced = false;
  for (const entry of written.entries.values()) {
    const draft = attempt(() => {
      const draft = readField(entry, context);
      if ("field" in draft) placer.place(draft);
      else if (packing === "union") refuse(draft.key, "with packing: union, no field may have a variable length");
      else variable.push(draft);
      return draft;
    });
    if (!draft) placer.next = undefined;
    else if ("field" in draft && variable[0] && !misplaced) {
      misplaced = true;
      const subject = `the fixed field ${quote(draft.key.text)}`;
      complain(draft.key, `${subject} must come before the variable-length field ${quote(variable[0].key.text)}`);
    }
  }
  checkOverlaps(placer.occupants);
  const variableFields = readVariableFields(variable, { written, fixed: placer.fields, endian: context.endian });
  if (written.incomplete || placer.fields.size + variable.length < written.entries.size) giveUp();
  return { placer, variableFields };
}

/** What the start of a variable field needs, as a flexible array member would in C. */
function leadingAlign({ content, count }: VariableField): number {
  if (count.kind === "prefix") return naturalAlign(count.type);
  return content.kind === "array" ? naturalAlign(content.element) : 1;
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

export function readRecord(key: Scalar, body: Mapping, fileContext: TypeContext): RecordModel {
  const packing = attempt(() => body.word<Packing>("packing") ?? "packed");
  const endian = attempt(() => body.word<"little" | "big">("endian")) ?? fileContext.endian;
  const [{ placer, variableFields }, raisedAlign = 1] = allOf(
    () => readFields(body.requiredMapping("fields"), packing ?? "packed", { ...fileContext, endian }),
    () => readAlign(body),
  );
  if (!packing) giveUp();
  // In C a flexible array member starts inside the tail padding, and the data is where C puts it.
  const [flexible] = packing === "c" ? variableFields : [];
  const align = Math.max(raisedAlign, flexible ? leadingAlign(flexible) : placer.align);
  const needed = roundUp(placer.end, align);
  const size = body.has("size") ? readSize(body.requiredScalar("size"), needed, align) : needed;
  const fields = [...placer.fields.values()];
  return { kind: "record", ...named(key, body), packing, size, align, fields, variableFields };
}
