import { type Code, nestingBy, starComment } from "../shared/code.js";
import { piecesOf } from "../shared/user-text.js";

const LINE_WIDTH = 120;

export const { indent, block } = nestingBy("  ");

/** A declaration of `name`, with the star of a pointer beside it. */
export const declare = (type: string, name: string): string => (type.endsWith("*") ? type + name : `${type} ${name}`);

export function inlineFunction(result: string, name: string, parameters: readonly string[], body: Code): Code {
  const start = `static inline ${declare(result, name)}(`;
  const rest = `${parameters.join(", ")})`;
  return start.length + rest.length + 2 <= LINE_WIDTH
    ? block(start + rest, body)
    : `${start}\n    ${block(rest, body)}`;
}

/** Breaks up what would end the comment, open another, or be a trigraph. */
export const inComment = (line: string): string => line.replace(/\*(?=\/)|\/(?=\*)|\?(?=\?)/g, "$& ");

export const docComment = (text: readonly string[]): Code => starComment(text.map(inComment));

/** Declares a struct or a union, and its name as a type. */
export const typedef = (head: string, name: string, ...members: Code[]): string =>
  `${block(`typedef ${head} ${name}`, members)} ${name};`;

/** Octal escapes, unlike hex ones, end after three digits. */
export function stringLiteral(text: string): string {
  const escaped = Buffer.from(text)
    .toString("latin1")
    .replace(/["\\?]/g, "\\$&")
    .replace(/[^ -~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return `"${escaped}"`;
}

export const optionalText = (text: string | undefined): string => (text === undefined ? "NULL" : stringLiteral(text));

/** A member of an initializer, over as many lines as it takes. */
export function longLiteral(text: string): Code {
  const pieces = piecesOf(text).map(stringLiteral);
  return `${indent(pieces)},`;
}

export const addressOf = (lvalue: string): string => (lvalue.startsWith("*") ? lvalue.slice(1) : `&${lvalue}`);

export const memberOf = (lvalue: string, member: string): string =>
  lvalue.startsWith("*") ? `${lvalue.slice(1)}->${member}` : `${lvalue}.${member}`;
