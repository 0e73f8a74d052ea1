// A flat record's struct has the very layout of its bytes, and the compiler is made to check that.
import type { FixedField, RecordModel } from "../../model/model.js";
import { indent, paragraphs, type Code } from "../shared/code.js";
import { hasConstants, isField, membersOf, needsSealing, structAlign } from "../shared/struct-shape.js";
import { docLines } from "../shared/user-text.js";
import { emitBitRanges, wholeInField } from "./bit-ranges.js";
import { checkStatements, sealStatements } from "./constants.js";
import { memberScope, type TypeNames } from "./names.js";
import { block, docComment, fieldComment, inlineFunction } from "./syntax.js";
import { fieldType } from "./types.js";

interface Struct {
  readonly members: Code;
  readonly offsets: readonly string[];
  readonly methods: readonly Code[];
}

function structOf(record: RecordModel, names: TypeNames): Struct {
  const scope = memberScope();
  const fields = scope.claimAll(record.fields, ({ name }) => name);
  return {
    members: membersOf(record).map((member) =>
      isField(member)
        ? [fieldComment(member), `pub ${fields.get(member)}: ${fieldType(record, member, names)},`]
        : `pub ${scope.claim(`_pad${member.offset}`)}: records::Padding<${member.size}>,`,
    ),
    offsets: record.fields.map((field) => `${fields.get(field)} @ ${field.offset},`),
    methods: emitBitRanges(record, memberScope(), (field) => wholeInField(fields.get(field)!)),
  };
}

/** The fields of a Rust union are unsafe to read, so `packing: union` gives bytes with accessors. */
function overlayOf(record: RecordModel, names: TypeNames): Struct {
  const scope = memberScope();
  const getters = scope.claimAll(record.fields, ({ name }) => name);
  const setters = scope.claimAll(record.fields, ({ name }) => `set_${name}`);
  const accessors = (field: FixedField): Code[] => {
    const type = fieldType(record, field, names);
    return [
      [
        fieldComment(field),
        inlineFunction(`pub fn ${getters.get(field)}(&self) -> ${type}`, "records::load(&self.bytes, 0)"),
      ],
      inlineFunction(
        `pub fn ${setters.get(field)}(&mut self, value: ${type})`,
        "records::store(&mut self.bytes, 0, &value);",
      ),
    ];
  };
  const ranges = emitBitRanges(record, scope, (field) => ({
    get: `Self::${getters.get(field)}(self)`,
    set: (value) => `Self::${setters.get(field)}(self, ${value});`,
  }));
  return {
    members: `pub bytes: [u8; ${record.size}],`,
    offsets: [],
    methods: [...record.fields.flatMap(accessors), ...ranges],
  };
}

export function emitFlatRecord(record: RecordModel, names: TypeNames): Code {
  const type = names.get(record);
  const align = structAlign(record);
  const { members, offsets, methods } = (record.packing === "union" ? overlayOf : structOf)(record, names);
  const flat = paragraphs([
    `const NAME: &'static str = "${record.name}";`,
    needsSealing(record) && inlineFunction("fn seal(bytes: &mut [u8])", sealStatements(record, names)),
    hasConstants(record) &&
      inlineFunction("fn check_constants(bytes: &[u8]) -> records::Result<()>", [
        checkStatements(record, names),
        "Ok(())",
      ]),
  ]);
  return paragraphs([
    [
      docComment(docLines(record)),
      `#[repr(C, ${align === 1 ? "packed" : `align(${align})`})]`,
      "#[derive(Clone, Copy, Debug, PartialEq)]",
      block(`pub struct ${type}`, members),
    ],
    ["records::flat_record!(", indent("    ", [`${type}, size ${record.size}, align ${align},`, offsets]), ");"],
    block(`impl records::Flat for ${type}`, flat),
    methods.length > 0 && block(`impl ${type}`, paragraphs(methods)),
  ]);
}
