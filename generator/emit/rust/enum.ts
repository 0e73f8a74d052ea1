import type { EnumModel } from "../../model/model.js";
import { paragraphs, type Code } from "../shared/code.js";
import { docLines } from "../shared/user-text.js";
import { memberScope, type TypeNames } from "./names.js";
import { block, docComment } from "./syntax.js";
import { literal, machineType } from "./types.js";

/** A struct with constants, since a value that the schema does not list is data, and a Rust enum could not hold it. */
export function emitEnum(model: EnumModel, names: TypeNames): Code {
  const type = names.get(model);
  const { repr, values, aliases } = model;
  const scope = memberScope();
  const constants = scope.claimAll([...values, ...aliases], ({ name }) => name);
  const nameOf = scope.claim("name");
  const arms = values.map(({ name, value }) => `${literal(repr, value)} => Some("${name}"),`);
  return paragraphs([
    [
      docComment(docLines(model)),
      "#[repr(transparent)]",
      "#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]",
      block(`pub struct ${type}`, `pub value: ${machineType(repr)},`),
    ],
    block(
      `impl ${type}`,
      paragraphs([
        [...values, ...aliases].map(
          (item) => `pub const ${constants.get(item)}: Self = Self { value: ${literal(repr, item.value)} };`,
        ),
        [
          "/// `None` for a value that the schema does not list.",
          block(
            `pub const fn ${nameOf}(self) -> Option<&'static str>`,
            block("match self.value", [arms, "_ => None,"]),
          ),
        ],
      ]),
    ),
    `records::enum_impls! { ${type}, ${nameOf}, signed ${repr.kind === "int" && repr.signed} }`,
  ]);
}
