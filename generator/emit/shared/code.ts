// Source text as nested lists of lines, for the languages with braces.

/** `false` and `undefined` stand for nothing, so that a line can be conditional. */
export type Code = string | false | undefined | readonly Code[];

export const LINE_WIDTH = 120;

export function linesOf(code: Code): string[] {
  if (typeof code === "string") return [code];
  return code ? code.flatMap(linesOf) : [];
}

export const indent = (by: string, code: Code): string[] => linesOf(code).map((line) => line && by + line);

/** Puts a blank line between those parts that hold anything. */
export function paragraphs(parts: readonly Code[]): string[] {
  const filled = parts.map(linesOf).filter((lines) => lines.length > 0);
  return filled.flatMap((lines, index) => (index === 0 ? lines : ["", ...lines]));
}

export const fileText = (parts: readonly Code[]): string => `${paragraphs(parts).join("\n")}\n`;
