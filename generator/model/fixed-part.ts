// Places the fields of a record's fixed part. This is the one place where offsets are computed.
import { isPowerOfTwo, readCount } from "../source/integers.js";
import { MAX_RECORD_BYTES } from "../source/limits.js";
import { forbid, complain, giveUp, refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import { roundUp } from "./bounds.js";
import { declare } from "./declaration.js";
import { isFixed } from "./members.js";
import type { FixedField, FixedType, RecordModel, Type } from "./model.js";
import { checkOverlaps, type Occupant } from "./overlaps.js";
import { placeField, type FieldDraft, type FixedDraft, type InlineDraft } from "./read-field.js";
import { innermost, unitSizeOf } from "./reprs.js";

export interface Packing {
  readonly kind: RecordModel["packing"];
  /** The greatest alignment that a field can have. */
  readonly pack: number;
  /** `align_from: outer`. A field that is aligned then has no known offset. */
  readonly isFromOuter?: boolean;
}

/** As on 64-bit Linux. C has no integer of 3, 5, 6 or 7 bytes, so those align like the byte arrays that hold them. */
export function naturalAlign(type: FixedType): number {
  const leaf = innermost(type);
  if (leaf.kind === "record") return leaf.record.align;
  if (leaf.kind === "string") return unitSizeOf(leaf);
  return leaf.kind !== "bytes" && isPowerOfTwo(leaf.size) ? leaf.size : 1;
}

/** What the start of a type needs, as that of a flexible array member would in C. */
export function leadingAlign(type: Type): number {
  const first = type.kind === "sized" ? type.inner : type;
  if (first.kind !== "sequence") return 1;
  const { content, count } = first;
  if (count.kind === "prefix") return isFixed(count.type) ? naturalAlign(count.type) : 1;
  if (content.kind === "array") return isFixed(content.element) ? naturalAlign(content.element) : 1;
  return content.kind === "string" ? unitSizeOf(content) : 1;
}

export const LOWER_ALIGNMENT = "align can only raise it, so use pack, or packing: packed";

/** A field's alignment, given that of its type. As in gcc and clang, `pack` limits even one that is asked for. */
export function alignOf({ align, options }: FieldDraft, natural: number, { kind, pack }: Packing): number {
  const usual = kind === "packed" ? 1 : Math.min(natural, pack);
  if (align !== undefined && align < usual) {
    forbid(
      options.keySpan("align"),
      `align: ${align} has no effect, because C aligns this field to ${usual}; ${LOWER_ALIGNMENT}`,
    );
  } else if (align !== undefined && align > pack) {
    forbid(
      options.keySpan("align"),
      `pack: ${pack} limits this align to ${pack}, as it does in C; to go further, give at`,
    );
  }
  return Math.min(Math.max(align ?? 1, usual), pack);
}

export class FixedPart {
  readonly fields: FixedField[] = [];
  /** Where the next field goes on from. It is unknown after a field that was given up, until one is pinned. */
  next: number | undefined = 0;
  end = 0;
  align = 1;
  readonly #packing: Packing;
  readonly #occupants: Occupant[] = [];

  constructor(packing: Packing) {
    this.#packing = packing;
  }

  place(draft: FixedDraft): FixedField[] {
    const { type } = draft.field;
    const start = this.#reserve(draft, type.size, naturalAlign(type));
    const align = draft.align && Math.min(draft.align, this.#packing.pack);
    return this.#add(draft, [placeField({ ...draft, align }, start, start)]);
  }

  placeInline(draft: InlineDraft): FixedField[] {
    const { fields, size, align } = draft.inline;
    const start = this.#reserve(draft, size, align);
    const moved = fields.map((field) => {
      const offset = start + field.offset;
      return { ...field, offset, declaration: declare(field, { at: offset }) };
    });
    return this.#add(draft, moved);
  }

  #reserve(draft: FieldDraft, size: number, natural: number): number {
    const { key, at, options } = draft;
    const isUnion = this.#packing.kind === "union";
    const align = alignOf(draft, natural, this.#packing);
    const pinned = at && readCount(at, "at", 0);
    if (at && isUnion && pinned !== 0) complain(at, "with packing: union, every field is at 0");
    const start = isUnion ? 0 : (pinned ?? roundUp(this.next ?? giveUp(), align));
    const end = start + size;
    if (end > MAX_RECORD_BYTES) refuse(key, `${quote(key.text)} ends past the limit of 1 GiB for a record`);
    if (!isUnion && size > 0) {
      this.#occupants.push({
        label: quote(key.text),
        span: at ?? key,
        start,
        end,
        mayOverlap: options.flag("overlaps"),
      });
    }
    this.next = end;
    this.end = Math.max(this.end, end);
    this.align = Math.max(this.align, align);
    return start;
  }

  #add({ key, options }: FieldDraft, fields: FixedField[]): FixedField[] {
    const isUnion = this.#packing.kind === "union";
    if (isUnion || options.flag("overlaps")) {
      const cause = `with ${isUnion ? "packing: union" : "overlaps"}, the fields share their bytes`;
      for (const option of ["expect", "fill", "default", "checksum", "cap", "when"] as const) {
        if (!fields.some((field) => field[option] !== undefined)) continue;
        complain(
          options.has(option) ? options.keySpan(option) : key,
          `${cause}, so none takes ${option === "when" ? "if" : option}`,
        );
      }
      fields = fields.map((field) => ({ ...field, overlaps: true }));
    }
    for (const field of fields) this.fields.push(field);
    return fields;
  }

  checkOverlaps(): void {
    checkOverlaps(this.#occupants);
  }
}
