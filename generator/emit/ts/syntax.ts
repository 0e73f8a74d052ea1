// Pieces of TypeScript as text. Users' text enters generated code only through `quote` and `docs`.
import { type FunctionDeclarationStructure, type StatementStructures, StructureKind } from "ts-morph";
import { type Code, integer, lines, nestingBy, plus, starComment } from "../shared/code.js";

export { type Code, integer, lines, plus };

export type Statement = StatementStructures | string;

const nesting = nestingBy("  ");
export const { indent, block } = nesting;

const LINE_WIDTH = 110;

/** What an editor would hide, or would let change the look of the code around it. */
const INVISIBLE = /(?! )[\p{Cc}\p{Cf}\p{Cs}\p{Z}]/gu;

const escapeInvisible = (text: string): string =>
  text.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`);

export const quote = (text: string): string => escapeInvisible(JSON.stringify(text));

/** One line of a comment. A tag would speak to the compiler, as `@ts-expect-error` and `@internal` do. */
export const commentText = (text: string): string =>
  escapeInvisible(text.replaceAll("\t", "  ").trimEnd()).replaceAll("*/", "*\\/").replace(/\B@/g, "\\@");

/** A doc comment's text, as ts-morph takes it. */
export function docs(...paragraphs: (string | undefined)[]): string[] {
  const text = paragraphs.flatMap((paragraph) => paragraph?.trim() || []).join("\n\n");
  return text === ""
    ? []
    : [
        text
          .split(/\r\n?|\n/)
          .map(commentText)
          .join("\n"),
      ];
}

export const docComment = (...paragraphs: (string | undefined)[]): Code =>
  docs(...paragraphs).map((text) => starComment(text.split("\n")));

/** On one line if they fit, or else one on each. */
function list(open: string, items: readonly Code[], close: string): string {
  const given = items.map((item) => lines(item)).filter((item) => item !== "");
  if (given.length === 0) return open.trim() + close.trim();
  const line = open + given.join(", ") + close;
  if (line.length <= LINE_WIDTH - 20 && !line.includes("\n")) return line;
  return lines(open.trim(), indent(given.map((item) => `${item},`)), close.trim());
}

export const object = (members: readonly Code[]): string => list("{ ", members, " }");
export const array = (elements: readonly Code[]): string => list("[", elements, "]");

export function typeAlias(name: string, alternatives: readonly string[]): string {
  const line = `export type ${name} = ${alternatives.join(" | ")};`;
  if (line.length <= LINE_WIDTH && !line.includes("\n")) return line;
  return `${lines(`export type ${name} =`, indent(alternatives.map((each) => `| ${each}`)))};`;
}

/** Plain data as an expression. Its keys are our own. */
export function literal(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return `${integer(value)}n`;
  if (Array.isArray(value)) return array(value.map(literal));
  return typeof value === "object" && value !== null ? object(members(value)) : String(value);
}

export function members(value: object): string[] {
  return Object.entries(value).flatMap(([key, member]) => (member === undefined ? [] : `${key}: ${literal(member)}`));
}

export const times = (count: string, stride: number): string =>
  stride === 1 ? count : `${stride} * ${operand(count)}`;

/** Names and their types. */
export type Parameters = Readonly<Record<string, string>>;

export const parameters = (given: Parameters): { name: string; type: string }[] =>
  Object.entries(given).map(([name, type]) => ({ name, type }));

/** The variables that code reads: its words, but for those in strings and those that name properties. */
export function variablesIn(...code: Code[]): Set<string> {
  const text = lines(code).replace(/"(\\.|[^"\\])*"|(?<!\.)\.[\w$]+|[\w$]+:/g, "");
  return new Set(text.match(/[\w$]+/g));
}

/** `body`, after those of the constants that it uses. Users compile with `noUnusedLocals`. */
export function withConstants(constants: Readonly<Record<string, string>>, ...body: Code[]): Code {
  const used = variablesIn(body);
  const declarations = Object.entries(constants).reduceRight((later: string[], [name, value]) => {
    if (!used.has(name)) return later;
    for (const variable of variablesIn(value)) used.add(variable);
    return [`const ${name} = ${value};`, ...later];
  }, []);
  return [declarations, body];
}

/** Marks those that the body does not use, as `noUnusedParameters` asks. */
function markUnused(names: readonly string[], body: Code): string[] {
  const used = variablesIn(body);
  return names.map((name) => (used.has(name.replace("?", "")) ? name : `_${name}`));
}

function neededOf(given: readonly string[], body: Code): string {
  const marked = markUnused(given, body);
  return marked.slice(0, marked.findLastIndex((each) => given.includes(each)) + 1).join(", ");
}

/** These two are for members of an object, whose type gives their parameters theirs. */
export const method = (name: string, given: readonly string[], ...body: Code[]): string =>
  block(`${name}(${neededOf(given, body)})`, body);

export const arrow = (given: readonly string[], result: string): string => `(${neededOf(given, result)}) => ${result}`;

/** Lets bundlers drop a top-level call whose result is not used. */
export const pure = (call: string): string => `/* @__PURE__ */ ${call}`;

/** An expression as an operand: in parentheses, if it has a space outside its own. */
export function operand(expression: string): string {
  let outer = expression.replace(/"(\\.|[^"\\])*"/g, "");
  while (outer.includes("(")) outer = outer.replace(/\([^()]*\)/g, "");
  return outer.includes(" ") ? `(${expression})` : expression;
}

export const call = (name: string, ...given: (string | number | false | undefined)[]): string =>
  `${name}(${given.filter((each) => each !== false && each !== undefined).join(", ")})`;

export const ifElse = (condition: string, then: Code, otherwise?: Code): Code =>
  nesting.ifElse(`if (${condition})`, then, otherwise);

export function declareFunction(
  name: string,
  given: Parameters,
  returnType: string,
  ...body: Code[]
): FunctionDeclarationStructure {
  const types = Object.values(given);
  const last = Object.keys(given).at(-1)?.replace("?", "");
  // ESLint refuses an unused last parameter however it is named, and callers pass it all the same.
  const statements = lines(last !== undefined && !variablesIn(body).has(last) && `void ${last};`, body);
  const marked = markUnused(Object.keys(given), statements).map((each, index) => ({ name: each, type: types[index]! }));
  return { kind: StructureKind.Function, name, parameters: marked, returnType, statements };
}
