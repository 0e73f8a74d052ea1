// The printer of function bodies and other plain text, for TypeScript, C and Rust.

/** Pieces of code, each on lines of its own. `false`, `undefined` and `""` are left out, so a piece can be conditional. */
export type Code = string | false | undefined | readonly Code[];

export const lines = (...code: Code[]): string => (code as unknown[]).flat(Infinity).filter(Boolean).join("\n");

/** Puts a blank line between those parts that hold anything. */
export const paragraphs = (parts: readonly Code[]): string =>
  parts
    .map((part) => lines(part))
    .filter(Boolean)
    .join("\n\n");

export const fileText = (parts: readonly Code[]): string => `${paragraphs(parts)}\n`;

/** Nesting, for a language that indents by `step`. */
export function nestingBy(step: string) {
  const indent = (...code: Code[]): string => lines(code).replace(/^(?=.)/gm, step);

  function block(head: string, ...body: Code[]): string {
    const [opening, inside] = [`${head} {`.trimStart(), indent(body)];
    return inside === "" ? `${opening}}` : lines(opening, inside, "}");
  }

  function ifElse(head: string, then: Code, otherwise?: Code): string {
    return block(head, then) + (lines(otherwise) && ` ${block("else", otherwise)}`);
  }

  return { indent, block, ifElse };
}

/** A doc comment in TypeScript or C. The caller has made its text harmless. */
export function starComment(text: readonly string[]): Code {
  if (text.length <= 1) return text.map((line) => `/** ${line} */`);
  return ["/**", text.map((line) => ` * ${line}`.trimEnd()), " */"];
}

/** Large values are usually bit patterns, such as a magic. */
export const integer = (value: bigint | number): string => (value > 0xffff ? `0x${value.toString(16)}` : String(value));

/** `base` moved on by a constant. */
export const plus = (base: string, offset: number): string =>
  offset === 0 ? base : `${base} ${offset < 0 ? "-" : "+"} ${Math.abs(offset)}`;
