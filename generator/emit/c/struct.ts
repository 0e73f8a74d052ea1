// A record's struct. Its first `size` bytes are the record's fixed part, and the compiler is made to check that.
import { isFixed, isFlat } from "../../model/members.js";
import type { Field, FixedField, FixedType, RecordModel, TailField } from "../../model/model.js";
import { innermost } from "../../model/reprs.js";
import { type Code, paragraphs } from "../shared/code.js";
import type { Identifiers } from "../shared/identifiers.js";
import { isNative, scalarOf } from "../shared/scalars.js";
import {
  dimensionsOf,
  endOf,
  isAligned,
  isField,
  isOverlay,
  type Member,
  membersFrom,
  membersOf,
  type Overlay,
  structAlign,
} from "../shared/struct-shape.js";
import { isInTail, showsPresence } from "../shared/tail-shape.js";
import { heldIn } from "../shared/type-shape.js";
import { commentLines, docLines } from "../shared/user-text.js";
import type { Names } from "./names.js";
import { block, docComment, typedef } from "./syntax.js";
import { heldType, valueType } from "./types.js";

export interface Struct {
  readonly record: RecordModel;
  readonly members: ReadonlyMap<Field, string>;
  /** The members that say whether a field is there. */
  readonly flags: ReadonlyMap<Field, string>;
  readonly code: Code;
}

/** Whether C has no type for the field's elements where they are, so that the member is bytes with accessors. */
export function isOpaque(record: RecordModel, field: FixedField | TailField, type: FixedType): boolean {
  const leaf = innermost(type);
  if (leaf.kind === "record") return !isInTail(field) && !isAligned(record, field, structAlign(leaf.record));
  const scalar = scalarOf(leaf);
  return scalar !== undefined && (!isNative(scalar) || (scalar.kind === "float" && scalar.size === 2));
}

export function memberAlign(record: RecordModel, field: FixedField): number {
  const leaf = innermost(field.type);
  if (isOpaque(record, field, field.type)) return 1;
  return leaf.kind === "record" ? structAlign(leaf.record) : (scalarOf(leaf)?.size ?? 1);
}

const greatestAlign = (record: RecordModel, fields: readonly FixedField[]): number =>
  fields.reduce((most, field) => Math.max(most, memberAlign(record, field)), 1);

const areAligned = (record: RecordModel, fields: readonly FixedField[]): boolean =>
  fields.every((field) => isAligned(record, field, memberAlign(record, field)));

function attributesOf(record: RecordModel): string {
  // Its variable fields follow the fixed part and need their alignment, so only single members are packed.
  if (!isFlat(record)) return "";
  const packed = !areAligned(record, record.fields);
  const natural = packed || membersOf(record).some(isOverlay) ? 1 : greatestAlign(record, record.fields);
  const aligned = natural < structAlign(record) && record.size > 0 ? ` LAYOUTGEN_ALIGNED(${structAlign(record)})` : "";
  return ` LAYOUTGEN_RECORD${packed ? " LAYOUTGEN_PACKED" : ""}${aligned}`;
}

/** The alternatives of a C union: runs of fields, in the schema's order, that follow one another. */
function alternativesIn(fields: readonly FixedField[]): FixedField[][] {
  const runs: FixedField[][] = [];
  for (const field of fields) {
    const last = runs.at(-1)?.at(-1);
    if (last && field.offset >= endOf(last)) runs.at(-1)!.push(field);
    else runs.push([field]);
  }
  return runs;
}

class StructBuilder {
  readonly members: ReadonlyMap<Field, string>;
  readonly flags: ReadonlyMap<Field, string>;
  readonly #record: RecordModel;
  readonly #names: Names;
  readonly #scope: Identifiers;
  readonly #order: ReadonlyMap<FixedField, number>;

  constructor(record: RecordModel, names: Names) {
    const fields = [...record.fields, ...record.tail];
    this.#record = record;
    this.#names = names;
    this.#scope = names.members();
    this.#order = new Map(record.fields.map((field, index) => [field, index]));
    this.members = this.#scope.claimAll(fields, ({ name }) => name);
    this.flags = this.#scope.claimAll(fields.filter(showsPresence), ({ name }) => `has_${name}`);
  }

  body(): Code {
    const record = this.#record;
    const { fields, size } = record;
    if (isFlat(record) && size === 0) return "uint8_t _unused; /* C has no empty struct. */";
    if (record.packing === "union" && isFlat(record)) {
      const isPadded = fields.every((field) => endOf(field) < size);
      return [
        this.#alternatives({ offset: 0, size, fields }, areAligned(record, fields) ? "" : " LAYOUTGEN_PACKED"),
        isPadded && `uint8_t ${this.#scope.claim("_bytes")}[${size}];`,
      ];
    }
    return [
      membersOf(record).map((member) => this.#member(member)),
      record.tail.map((field) => this.#field(field)),
      [...this.flags.values()].map((flag) => `bool ${flag};`),
      size === 0 && record.tail.length === 0 && "uint8_t _unused; /* C has no empty struct. */",
    ];
  }

  #member(member: Member): Code {
    if (isField(member)) return this.#field(member);
    if (!isOverlay(member)) return `uint8_t ${this.#scope.claim(`_pad${member.offset}`)}[${member.size}];`;
    const align = greatestAlign(this.#record, member.fields);
    const isNatural =
      areAligned(this.#record, member.fields) && member.offset % align === 0 && member.size % align === 0;
    const packing = isNatural ? "" : " LAYOUTGEN_PACKED";
    return `${block(`__extension__ union${packing}`, this.#alternatives(member, packing))};`;
  }

  #alternatives({ offset, fields }: Overlay, packing: string): Code {
    return alternativesIn(fields.toSorted((a, b) => this.#order.get(a)! - this.#order.get(b)!)).map((run) => {
      const members = membersFrom(offset, run).map((member) => this.#member(member));
      return members.length === 1 ? members : `${block(`__extension__ struct${packing}`, members)};`;
    });
  }

  #field(field: FixedField | TailField): Code {
    const record = this.#record;
    const isAskew = !isInTail(field) && !isFlat(record) && field.offset % memberAlign(record, field) !== 0;
    return [
      docComment([...docLines(field), ...commentLines(field.declaration)]),
      `${this.#declaration(field)}${isAskew ? " LAYOUTGEN_PACKED" : ""};`,
    ];
  }

  #declaration(field: FixedField | TailField): string {
    const [type, name] = [heldIn(field.type), this.members.get(field)!];
    if (!isFixed(type)) return `${heldType(type, this.#names)} ${name}`;
    const leaf = innermost(type);
    const declarator = name + dimensionsOf(type).reduce((text, { length }) => `${text}[${length}]`, "");
    if (leaf.kind === "string" && !leaf.encoding) return `char ${declarator}[${leaf.size}]`;
    const isBytes = leaf.kind === "string" || leaf.kind === "bytes" || isOpaque(this.#record, field, type);
    return isBytes ? `uint8_t ${declarator}[${leaf.size}]` : `${valueType(leaf, this.#names)} ${declarator}`;
  }
}

export function structOf(record: RecordModel, names: Names): Struct {
  const [type, size] = [names.of(record), names.of(record, "SIZE")];
  const builder = new StructBuilder(record, names);
  const { members, flags } = builder;
  const keyword = record.packing === "union" && isFlat(record) ? "union" : "struct";
  const code = paragraphs([
    [docComment(docLines(record)), typedef(keyword + attributesOf(record), type, builder.body())],
    [
      `#define ${size} ${record.size}`,
      isFlat(record) && record.size > 0 && `LAYOUTGEN_ASSERT_SIZE(${type}, ${size}, ${structAlign(record)});`,
      record.fields.map((field) => {
        return `LAYOUTGEN_ASSERT_FIELD(${type}, ${members.get(field)}, ${field.offset}, ${field.type.size});`;
      }),
    ],
  ]);
  return { record, members, flags, code };
}
