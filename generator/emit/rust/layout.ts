import type { LayoutModel } from "../../model/model.js";
import { storedAs } from "../../model/reprs.js";
import type { Code } from "../shared/code.js";
import { layoutConstants, type LayoutConstant } from "../shared/layout-constants.js";
import { commentLines, docLines } from "../shared/user-text.js";
import { memberScope, type TypeNames } from "./names.js";
import { block, docComment, stringLiteral } from "./syntax.js";
import { literal, valueType } from "./types.js";

function typeAndValue(value: LayoutConstant["value"], names: TypeNames): string {
  if (typeof value === "number") return `usize = ${value}`;
  if (typeof value === "string") return `&str = ${stringLiteral(value)}`;
  return `${valueType(storedAs(value.type), names)} = ${literal(value.type, value.value)}`;
}

export function emitLayout(layout: LayoutModel, names: TypeNames): Code {
  const scope = memberScope();
  const constants = layoutConstants(layout).map(({ name, value, note }) => [
    note && docComment(commentLines(note)),
    `pub const ${scope.claim(name)}: ${typeAndValue(value, names)};`,
  ]);
  return [docComment(docLines(layout)), block(`pub mod ${names.get(layout)}`, constants)];
}
