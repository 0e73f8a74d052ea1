import type { Field } from "../../model/model.js";
import { type Code, nestingBy } from "../shared/code.js";
import { commentLines, docLines, piecesOf } from "../shared/user-text.js";

export const { indent, block, ifElse } = nestingBy("    ");

export const inlineFunction = (signature: string, body: Code): Code => ["#[inline]", block(signature, body)];

/** Docs are Markdown, in which a fence would make a test of the user's text, and a tag would be HTML. */
const asMarkdown = (line: string): string => line.replace(/[\\<[\]]|`(?=``)|~(?=~~)/g, "\\$&");

export const docComment = (lines: readonly string[], marker = "///"): Code =>
  lines.map((line) => `${marker} ${asMarkdown(line)}`.trimEnd());

export function fieldComment(field: Field): Code {
  const doc = docLines(field);
  const declaration = commentLines(field.declaration).join(" ").replaceAll("`", "\\u0060");
  return [docComment(doc), doc.length > 0 && "///", `/// \`${declaration}\``];
}

/** What goes between the quotes. */
const escapeText = (text: string): string =>
  text
    .replace(/\p{Cs}/gu, "\uFFFD")
    .replace(/["\\]/g, "\\$&")
    .replace(/[^ -~]/gu, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`);

export const stringLiteral = (text: string): string => `"${escapeText(text)}"`;

export const optionalText = (text: string | undefined): string =>
  text === undefined ? "None" : `Some(${stringLiteral(text)})`;

/** A member of a struct literal, over as many lines as its text takes. */
export const longMember = (name: string, text: string): Code =>
  `${name}: "${piecesOf(text).map(escapeText).join("\\\n    ")}",`;

export function structLiteral(type: string, members: readonly (readonly [name: string, value: string])[]): string {
  const spelled = members.map(([name, value]) => (name === value ? name : `${name}: ${value}`));
  return members.length === 0 ? `${type} {}` : `${type} { ${spelled.join(", ")} }`;
}
