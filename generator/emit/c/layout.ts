import type { LayoutModel } from "../../model/model.js";
import type { Code } from "../shared/code.js";
import { layoutConstants, type LayoutConstant } from "../shared/layout-constants.js";
import { commentLines, docLines } from "../shared/user-text.js";
import type { Names } from "./names.js";
import { docComment, inComment, stringLiteral } from "./syntax.js";
import { typedLiteral } from "./types.js";

function spell(value: LayoutConstant["value"], names: Names): string {
  if (typeof value === "object") return typedLiteral(value.type, value.value, names);
  return typeof value === "string" ? stringLiteral(value) : `${value}`;
}

export function emitLayout(layout: LayoutModel, names: Names): Code {
  return [
    docComment([`The ring layout ${layout.name}.`, ...docLines(layout)]),
    layoutConstants(layout).map(({ name, value, note }) => {
      const comment = note ? ` /* ${inComment(commentLines(note).join(" "))} */` : "";
      return `#define ${names.another(layout, name)} ${spell(value, names)}${comment}`;
    }),
  ];
}
