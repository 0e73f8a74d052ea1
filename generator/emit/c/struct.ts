// A record's struct. Its first `size` bytes are the record's fixed part, and the compiler is made to check that.
import { isFlat } from "../../model/members.js";
import type { FixedField, RecordModel, VariableField } from "../../model/model.js";
import { innermost } from "../../model/reprs.js";
import { paragraphs, type Code } from "../shared/code.js";
import { isNative, scalarOf } from "../shared/scalars.js";
import { dimensionsOf, isAligned, isField, membersOf, structAlign, type Padding } from "../shared/struct-shape.js";
import { commentLines, docLines } from "../shared/user-text.js";
import type { Names } from "./names.js";
import { block, docComment } from "./syntax.js";
import { valueType } from "./types.js";

export type MemberNames = ReadonlyMap<FixedField | VariableField, string>;

/** Whether C has no type for the field's elements where they are, so that the member is bytes with accessors. */
export function isOpaque(record: RecordModel, field: FixedField): boolean {
  const leaf = innermost(field.type);
  if (leaf.kind === "record") return !isAligned(record, field, structAlign(leaf.record));
  const scalar = scalarOf(leaf);
  return scalar !== undefined && !isNative(scalar);
}

function memberAlign(record: RecordModel, field: FixedField): number {
  const leaf = innermost(field.type);
  if (isOpaque(record, field)) return 1;
  return leaf.kind === "record" ? structAlign(leaf.record) : (scalarOf(leaf)?.size ?? 1);
}

function declareField(record: RecordModel, field: FixedField, name: string, names: Names): string {
  const leaf = innermost(field.type);
  const declarator = name + dimensionsOf(field.type).reduce((text, { length }) => `${text}[${length}]`, "");
  if (leaf.kind === "string") return `char ${declarator}[${leaf.size}]`;
  if (leaf.kind === "bytes" || isOpaque(record, field)) return `uint8_t ${declarator}[${leaf.size}]`;
  return `${valueType(leaf, names)} ${declarator}`;
}

const describe = (field: FixedField | VariableField): Code =>
  docComment([...docLines(field), ...commentLines(field.declaration)]);

function attributesOf(record: RecordModel): string {
  // Its variable fields follow the fixed part and need their alignment, so only single members are packed.
  if (!isFlat(record)) return "";
  const packed = record.fields.some((field) => !isAligned(record, field, memberAlign(record, field)));
  const natural = packed ? 1 : record.fields.reduce((most, field) => Math.max(most, memberAlign(record, field)), 1);
  const aligned = natural < structAlign(record) && record.size > 0 ? ` LAYOUTGEN_ALIGNED(${structAlign(record)})` : "";
  return ` LAYOUTGEN_RECORD${packed ? " LAYOUTGEN_PACKED" : ""}${aligned}`;
}

export function emitStruct(record: RecordModel, names: Names): { code: Code; members: MemberNames } {
  const type = names.of(record);
  const size = names.of(record, "SIZE");
  const scope = names.members();
  const members = scope.claimAll([...record.fields, ...record.variableFields], ({ name }) => name);
  const isUnion = record.packing === "union";

  const padding = ({ offset, size }: Padding): string =>
    isUnion ? `uint8_t ${scope.claim("_bytes")}[${record.size}];` : `uint8_t ${scope.claim(`_pad${offset}`)}[${size}];`;
  const fixed = (field: FixedField): Code => {
    const packed = !isFlat(record) && field.offset % memberAlign(record, field) !== 0 ? " LAYOUTGEN_PACKED" : "";
    return [describe(field), `${declareField(record, field, members.get(field)!, names)}${packed};`];
  };
  const variable = (field: VariableField): Code => [
    describe(field),
    `${field.content.kind === "string" ? "layoutgen_string" : "layoutgen_slice"} ${members.get(field)};`,
  ];
  const isEmpty = isFlat(record) && record.size === 0;
  const body = [
    membersOf(record).map((member) => (isField(member) ? fixed(member) : padding(member))),
    record.variableFields.map(variable),
    isEmpty && "uint8_t _unused; /* C has no empty struct. */",
  ];

  const code = paragraphs([
    [
      docComment(docLines(record)),
      block(`typedef ${isUnion ? "union" : "struct"}${attributesOf(record)} ${type}`, body, `} ${type};`),
    ],
    [
      `#define ${size} ${record.size}`,
      isFlat(record) && !isEmpty && `LAYOUTGEN_ASSERT_SIZE(${type}, ${size}, ${structAlign(record)});`,
      record.fields.map((field) => {
        return `LAYOUTGEN_ASSERT_FIELD(${type}, ${members.get(field)}, ${field.offset}, ${field.type.size});`;
      }),
    ],
  ]);
  return { code, members };
}
