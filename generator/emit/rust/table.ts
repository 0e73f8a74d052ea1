// Types the support file's table for one region. The protocol is all there.
import { paragraphs, type Code } from "../shared/code.js";
import type { OwnTable } from "../shared/own-table.js";
import { docLines } from "../shared/user-text.js";
import type { TypeNames } from "./names.js";
import { block, docComment, longMember, optionalText } from "./syntax.js";

export function emitTable({ region, name, path, count, schema }: OwnTable, names: TypeNames): Code {
  const type = names.get(region);
  const members = [
    `label: "${region.name}",`,
    `name: ${optionalText(name)},`,
    `path: ${optionalText(path)},`,
    `count: ${count === undefined ? "None" : `Some(${count})`},`,
    longMember("schema", schema),
  ];
  return paragraphs([
    [docComment(docLines(region)), `pub enum ${type} {}`],
    block(`impl ring::Table for ${type}`, [
      `type Record = ${names.get(region.record)};`,
      `${block("const REGION: &'static ring::Region = &ring::Region", members)};`,
    ]),
  ]);
}
