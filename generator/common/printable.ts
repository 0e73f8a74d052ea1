// Schemas, file names and rings are written by others, and a terminal obeys what it is sent.

const controls = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Spells control characters as JSON escapes, so that JSON text keeps its meaning. */
export function printable(text: string): string {
  return text.replace(controls, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The same for text whose line breaks are ours. */
export function printableLines(text: string): string {
  return text.split("\n").map(printable).join("\n");
}
