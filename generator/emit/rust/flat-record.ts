// A flat record's struct has the very layout of its bytes, and the compiler is made to check that.
import type { RecordModel } from "../../model/model.js";
import { type Code, paragraphs } from "../shared/code.js";
import { hasConstants, hasDefaults, isField, isOverlay, needsSealing, structAlign } from "../shared/struct-shape.js";
import { docLines } from "../shared/user-text.js";
import { checkStatements, defaultStatements, sealStatements } from "./constants.js";
import { emitMethods, structOf } from "./members.js";
import type { TypeNames } from "./names.js";
import { block, docComment, fieldComment, inlineFunction } from "./syntax.js";
import { fieldType } from "./types.js";

export function emitFlatRecord(record: RecordModel, names: TypeNames): Code {
  const type = names.get(record);
  const align = structAlign(record);
  const struct = structOf(record);
  const { members, nameOf } = struct;
  const declarations = members.map((member) =>
    isField(member)
      ? [fieldComment(member), `pub ${nameOf(member)}: ${fieldType(record, member, names)},`]
      : `pub ${nameOf(member)}: ${isOverlay(member) ? `[u8; ${member.size}]` : `records::Padding<${member.size}>`},`,
  );
  const offsets = members.filter(isField).map((field) => `${nameOf(field)} @ ${field.offset},`);
  const flat = paragraphs([
    `const NAME: &'static str = "${record.name}";`,
    needsSealing(record) && inlineFunction("fn seal(bytes: &mut [u8])", sealStatements(record, names)),
    hasConstants(record) &&
      inlineFunction("fn check_constants(bytes: &[u8]) -> records::Result<()>", [
        checkStatements(record, names),
        "Ok(())",
      ]),
    hasDefaults(record) && inlineFunction("fn store_defaults(bytes: &mut [u8])", defaultStatements(record, names)),
  ]);
  return paragraphs([
    [
      docComment(docLines(record)),
      `#[repr(C, ${align === 1 ? "packed" : `align(${align})`})]`,
      "#[derive(Clone, Copy, Debug, PartialEq)]",
      block(`pub struct ${type}`, declarations),
    ],
    block("records::flat_record!", `${type}, size ${record.size}, align ${align},`, offsets),
    block(`impl records::Flat for ${type}`, flat),
    emitMethods(struct, names),
  ]);
}
