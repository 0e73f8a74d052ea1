// Sorts a record's fields into its fixed part, its constants and its tail.
import { MAX_FIELDS } from "../source/limits.js";
import type { Mapping, Scalar } from "../source/nodes.js";
import { attempt, complain, giveUp, refuse } from "../source/refusal.js";
import type { Span } from "../source/source-file.js";
import { quote } from "../source/wording.js";
import { isAtomic } from "./atomics.js";
import { declare, tailKeys } from "./declaration.js";
import type { TypeContext } from "./field-type.js";
import { alignOf, FixedPart, leadingAlign, naturalAlign, type Packing } from "./fixed-part.js";
import { boundsOf, holdsChecked, isFixed, isOpenEnded, layersOf } from "./members.js";
import type { ConstantField, Field, FixedField, RecordModel, TailField, Type } from "./model.js";
import { suppliesFor } from "./outer.js";
import {
  checkFieldNames,
  complainOfKeys,
  readField,
  type FieldDraft,
  type FixedDraft,
  type InlineDraft,
  type TailDraft,
} from "./read-field.js";
import { EarlierFields, readCondition } from "./references.js";

/** Makes a tail field in whichever record it ends up in. */
type TailMaker = (earlier: EarlierFields, isLast: boolean) => TailField;

/** For the records that take another's tail inline, and so resolve its names again among their own fields. */
const tailMakers = new WeakMap<readonly TailField[], readonly TailMaker[]>();

function tailField(
  field: Omit<Field, "declaration">,
  placement: Pick<TailField, "align" | "condition" | "supplies">,
): TailField {
  const { name, doc, type, bits, expect, default: byDefault, checksum } = field;
  return {
    name,
    type,
    bits,
    ...(doc !== undefined && { doc }),
    ...(expect !== undefined && { expect }),
    ...(byDefault !== undefined && { default: byDefault }),
    ...(checksum && { checksum }),
    ...placement,
    declaration: declare(field, tailKeys(placement)),
  };
}

/** With `align_from: outer`, C's rules align the start of a variable field too, as CDR's do. */
function usualAlign({ key }: FieldDraft, type: Type, { kind, isFromOuter }: Packing): number {
  if (isFixed(type)) return naturalAlign(type);
  if (!isFromOuter || kind !== "c") return 1;
  const [first] = layersOf(type).filter((layer) => layer.kind === "sequence");
  if (first?.count.kind === "prefix" && leadingAlign({ ...first, count: { kind: "rest" } }) > leadingAlign(type)) {
    refuse(
      key,
      `nothing would align the elements of ${quote(key.text)} after their len_prefix; give their count a field`,
    );
  }
  return leadingAlign(type);
}

export class RecordFields {
  readonly fixed: FixedPart;
  readonly constants: ConstantField[] = [];
  readonly tail: TailField[] = [];
  readonly earlier: EarlierFields;
  /** The first `if` in the fixed part. */
  firstWhen: Span | undefined;
  readonly #packing: Packing;
  readonly #makers: TailMaker[] = [];
  /** The key under which each property was written. */
  readonly #holders = new Map<string, Scalar>();
  /** The name of the field with which the tail starts. */
  #tailStart: string | undefined;
  /** The field that takes the rest. */
  #rest: TailField | undefined;
  #hasChecksum = false;

  /** Gives up, after reporting the faults of all, if any field has one. */
  constructor(written: Mapping, packing: Packing, context: TypeContext) {
    checkFieldNames(written);
    this.#packing = packing;
    this.fixed = new FixedPart(packing);
    this.earlier = new EarlierFields(written);
    const drafts = Array.from(written.entries.values(), (entry) => attempt(() => readField(entry, context)));
    const last = drafts.findLast((draft) => !draft || !("constant" in draft));
    for (const draft of drafts) {
      if (draft && attempt(() => this.#add(draft, draft === last))) continue;
      this.fixed.next = undefined;
      this.earlier.incomplete = true;
    }
    this.fixed.checkOverlaps();
    if (this.earlier.incomplete) giveUp();
    this.#leaveRoomForFooter();
    tailMakers.set(this.tail, this.#makers);
  }

  #add(draft: FieldDraft, isLast: boolean): true {
    const { key, options } = draft;
    if ("constant" in draft) this.#addConstants(draft, [draft.constant]);
    else {
      if ("finish" in draft || options.flag("after_block") || this.#alignsFromOuter(draft))
        this.#tailStart ??= key.text;
      if (this.#tailStart !== undefined) this.#checkInTail(draft);
      if ("inline" in draft) this.#addInline(draft, isLast);
      else if ("field" in draft && this.#tailStart === undefined)
        this.#declare(draft, this.fixed.place(this.#withCondition(draft)));
      else this.#addToTail(draft, [this.#makerOf(draft)], isLast);
    }
    return true;
  }

  #alignsFromOuter(draft: FixedDraft | InlineDraft): boolean {
    const { kind, pack, isFromOuter = false } = this.#packing;
    const natural = "inline" in draft ? draft.inline.align : naturalAlign(draft.field.type);
    return isFromOuter && Math.min(pack, Math.max(draft.align ?? 1, kind === "c" ? natural : 1)) > 1;
  }

  #withCondition(draft: FixedDraft): FixedDraft {
    const { field, options } = draft;
    const written = options.scalar("if");
    if (!written) return draft;
    if (field.expect !== undefined || field.checksum || holdsChecked(field.type)) {
      refuse(options.keySpan("if"), "a field with both at and if can hold no expect or checksum");
    }
    this.firstWhen ??= options.keySpan("if");
    return { ...draft, field: { ...field, when: readCondition(written, this.earlier.under()) } };
  }

  /** The fields after one that takes the rest are the last bytes. */
  #leaveRoomForFooter(): void {
    const index = this.tail.findIndex(({ type }) => isOpenEnded(type));
    const leaves = this.tail.slice(index + 1).reduce((sum, { type }) => sum + boundsOf(type).minSize, 0);
    if (index >= 0 && leaves > 0) this.tail[index] = { ...this.tail[index]!, leaves };
  }

  #checkInTail(draft: FieldDraft): void {
    const { key, at } = draft;
    if (this.#packing.kind === "union") refuse(key, "with packing: union, no field may have a variable length");
    const subject =
      "finish" in draft && !draft.options.has("if")
        ? "a variable-length field"
        : `a field from ${quote(this.#tailStart!)} on`;
    if (at) complain(at, `${subject} follows the one before it, so it takes no at`);
    complainOfKeys(draft, subject, ["fill", "overlaps", "cap"]);
  }

  #makerOf(draft: FixedDraft | TailDraft): TailMaker {
    return (earlier, isLast) => {
      const written = draft.options.scalar("if");
      const condition = written && readCondition(written, earlier.under());
      const surroundings = { resolve: earlier.under(condition), has: (name: string) => earlier.has(name), isLast };
      const field = "field" in draft ? draft.field : draft.finish(surroundings);
      const align = alignOf(draft, usualAlign(draft, field.type, this.#packing), this.#packing);
      const supplies = suppliesFor(field.type, earlier, condition);
      return tailField(field, { align, ...(supplies.length > 0 && { supplies }), ...(condition && { condition }) });
    };
  }

  #addToTail(draft: FieldDraft, makers: readonly TailMaker[], isLast: boolean): void {
    for (const make of makers) {
      const field = make(this.earlier, isLast && make === makers.at(-1));
      if (isAtomic(field.type)) refuse(draft.key, `${quote(field.name)} is atomic, so it must be in the fixed part`);
      const rest = this.#rest;
      if (rest && (rest.condition || field.condition || field.align > 1 || !isFixed(field.type))) {
        const kinds = rest.condition ? "nothing" : "only fields of a fixed size, with no if or alignment,";
        refuse(draft.key, `${quote(rest.name)} takes the rest of the record, so ${kinds} may follow it`);
      }
      if (isOpenEnded(field.type)) this.#rest = field;
      if (field.checksum && this.#hasChecksum)
        refuse(draft.key, "a record has at most one checksum after its fixed part");
      this.#hasChecksum ||= field.checksum !== undefined;
      this.#makers.push(make);
      this.tail.push(field);
      this.#declare(draft, [field]);
    }
  }

  #addInline(draft: InlineDraft, isLast: boolean): void {
    const record = draft.inline;
    const makers = tailMakers.get(record.tail)!;
    if (this.#holders.size + record.fields.length + record.constants.length + makers.length > MAX_FIELDS) {
      refuse(
        draft.key,
        `with those of ${quote(record.name)}, the fields are more than the limit of 10,000 in a record`,
      );
    }
    this.#addConstants(draft, record.constants);
    if (this.#tailStart === undefined) this.#declare(draft, this.fixed.placeInline(draft));
    else this.#addToTail(draft, this.#fixedFieldsAsTail(draft), false);
    if (makers.length === 0) return;
    this.#tailStart ??= draft.key.text;
    if (this.#packing.kind === "union" || draft.options.flag("overlaps") || this.fixed.next !== this.fixed.end) {
      refuse(
        draft.key,
        `${quote(record.name)} has a variable length, so no other field may share its place or lie past it`,
      );
    }
    const isMoved = (align: number): boolean =>
      this.#packing.isFromOuter || record.alignsFromOuter
        ? !(this.#packing.isFromOuter && record.alignsFromOuter)
        : (this.fixed.end - record.size) % align !== 0 || this.tail.length > 0;
    if (record.tail.some(({ align }) => align > 1 && isMoved(align))) {
      refuse(draft.key, `${quote(record.name)} aligns fields from its own start, which here would be another; nest it`);
    }
    this.#addToTail(draft, makers, isLast);
  }

  #fixedFieldsAsTail(draft: InlineDraft): TailMaker[] {
    const { name, fields, size, align: natural } = draft.inline;
    const inOrder = fields.toSorted((a, b) => a.offset - b.offset);
    const endOf = (field: FixedField | undefined): number => (field ? field.offset + field.type.size : 0);
    if (
      inOrder.some((field, index) => field.overlaps || field.offset !== endOf(inOrder[index - 1])) ||
      endOf(inOrder.at(-1)) !== size
    ) {
      refuse(
        draft.key,
        `${quote(name)} has padding or shared bytes, so it cannot be inline after a variable-length field`,
      );
    }
    if (inOrder.some((field) => "cap" in field))
      refuse(draft.key, `${quote(name)} has a cap, so it must be in the fixed part`);
    const align = alignOf(draft, natural, this.#packing);
    return inOrder.map((field, index) => () => tailField(field, { align: index === 0 ? align : 1 }));
  }

  #addConstants(draft: FieldDraft, constants: RecordModel["constants"]): void {
    for (const constant of constants) {
      this.#claim(draft, constant.name);
      this.constants.push(constant);
    }
  }

  #declare(draft: FieldDraft, fields: readonly (FixedField | TailField)[]): void {
    for (const field of fields) {
      for (const { name } of [field, ...field.bits]) this.#claim(draft, name);
      this.earlier.add(field);
    }
  }

  /** `checkFieldNames` sees only what is written in the record, and not what comes from a named type or inline. */
  #claim(draft: FieldDraft, name: string): void {
    const { key, options } = draft;
    const holder = this.#holders.get(name);
    this.#holders.set(name, key);
    if (!holder) return;
    const range = options.mapping("bits")?.entries.get(name)?.key;
    const isWrittenHere = range?.file === key.file && range.start > key.start;
    complain(isWrittenHere ? range : key, `${quote(name)} already names a field or bit range of this record`);
  }
}
