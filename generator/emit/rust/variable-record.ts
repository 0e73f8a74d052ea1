// A variable record's struct holds a copy of the fixed fields, and borrows the others.
import type { FixedField, FixedType, RecordModel, VariableField } from "../../model/model.js";
import { paragraphs, type Code } from "../shared/code.js";
import { countsOf, hasConstants, needsSealing, recordIn } from "../shared/struct-shape.js";
import { docLines } from "../shared/user-text.js";
import { emitBitRanges, wholeInField } from "./bit-ranges.js";
import { emitDecode, emitEncode } from "./codec.js";
import { checkStatements, sealStatements } from "./constants.js";
import { memberScope, type TypeNames } from "./names.js";
import { block, docComment, fieldComment } from "./syntax.js";
import { storedType } from "./types.js";

interface Context {
  readonly record: RecordModel;
  readonly members: ReadonlyMap<FixedField | VariableField, string>;
  readonly names: TypeNames;
}

function borrowedType({ content }: VariableField, names: TypeNames): string {
  if (content.kind === "array") return `records::Array<'a, ${storedType(content.element, names)}>`;
  return content.kind === "string" ? "records::Str<'a>" : "&'a [u8]";
}

const labelOf = (record: RecordModel, field: FixedField | VariableField): string => `"${record.name}.${field.name}"`;

const bytesOf = (owner: string, field: VariableField, { members }: Context): string =>
  `${owner}.${members.get(field)}${field.content.kind === "bytes" ? "" : ".as_bytes()"}`;

function decodeBody(context: Context): Code {
  const { record, members, names } = context;
  const take = (field: VariableField): string => {
    const { count } = field;
    const label = labelOf(record, field);
    if (count.kind === "rest") return `input.rest(${label})?`;
    if (count.kind === "prefix") return `input.prefixed::<${storedType(count.type, names)}, _>(${label})?`;
    return `input.counted(${label}, records::load::<${storedType(count.field.type, names)}>(bytes, ${count.field.offset}))?`;
  };
  const fields = [
    record.fields.map((field) => `${members.get(field)}: records::load(bytes, ${field.offset}),`),
    record.variableFields.map((field) => `${members.get(field)}: ${take(field)},`),
  ];
  return [
    `records::check_size("${record.name}", ${record.size}, bytes.len())?;`,
    checkStatements(record, names),
    `let mut input = records::Input(&bytes[${record.size}..]);`,
    block("let record = Self", fields, "};"),
    record.variableFields.map((field) => {
      const nested = field.content.kind === "array" && recordIn(field.content.element, hasConstants);
      return nested && `records::check_each::<${names.get(nested)}>(${bytesOf("record", field, context)})?;`;
    }),
    "Ok(record)",
  ];
}

function encodeBody(context: Context): Code {
  const { record, members, names } = context;
  const length = (field: VariableField): string => `self.${members.get(field)}.len()`;
  const count = (field: VariableField, type: FixedType): string =>
    `records::count::<${storedType(type, names)}>(${labelOf(record, field)}, ${length(field)})?`;

  function store(field: FixedField): Code {
    const [first, ...others] = countsOf(record).get(field) ?? [];
    if (field.expect !== undefined) return [];
    return [
      others.map(
        (other) => `records::check_same_length(${labelOf(record, other)}, ${length(first!)}, ${length(other)})?;`,
      ),
      `records::store(bytes, ${field.offset}, &${first ? count(first, field.type) : `self.${members.get(field)}`});`,
    ];
  }

  function put(field: VariableField): Code {
    const nested = field.content.kind === "array" && recordIn(field.content.element, needsSealing);
    const written = `output.put(${bytesOf("self", field, context)})`;
    return [
      field.count.kind === "prefix" && `output.put_value(${count(field, field.count.type)});`,
      nested ? `records::seal_each::<${names.get(nested)}>(${written});` : `${written};`,
    ];
  }

  return [
    "let size = records::Encode::encoded_size(self);",
    `records::check_size("${record.name}", size, bytes.len())?;`,
    record.fields.map(store),
    sealStatements(record, names),
    `let mut output = records::Output(&mut bytes[${record.size}..]);`,
    record.variableFields.map(put),
    "Ok(size)",
  ];
}

function encodedSizeBody(context: Context): Code {
  const { size, variableFields } = context.record;
  const terms = variableFields.map((field) => {
    const prefix = field.count.kind === "prefix" ? `${field.count.type.size} + ` : "";
    return `size += ${prefix}${bytesOf("self", field, context)}.len();`;
  });
  return [`let mut size = ${size};`, terms, "size"];
}

export function emitVariableRecord(record: RecordModel, names: TypeNames): Code {
  const type = names.get(record)!;
  const { fields, variableFields } = record;
  const members = memberScope().claimAll([...fields, ...variableFields], ({ name }) => name);
  const context = { record, members, names };
  const methods = emitBitRanges(record, memberScope(), (field) => wholeInField(members.get(field)!));
  const defaults = [
    fields.map((field) => `${members.get(field)}: records::Plain::zeroed(),`),
    variableFields.map((field) => `${members.get(field)}: Default::default(),`),
  ];
  return paragraphs([
    [
      docComment(docLines(record)),
      "#[derive(Clone, Copy, Debug, PartialEq)]",
      block(`pub struct ${type}<'a>`, [
        fields.map((field) => [fieldComment(field), `pub ${members.get(field)}: ${storedType(field.type, names)},`]),
        variableFields.map((field) => [
          fieldComment(field),
          `pub ${members.get(field)}: ${borrowedType(field, names)},`,
        ]),
      ]),
    ],
    block(`impl Default for ${type}<'_>`, block("fn default() -> Self", block("Self", defaults))),
    emitDecode(type, decodeBody(context)),
    emitEncode(type, encodedSizeBody(context), encodeBody(context)),
    methods.length > 0 && block(`impl ${type}<'_>`, paragraphs(methods)),
  ]);
}
