import { printable } from "layoutgen/internal/common";

/** A write of about this many characters costs little for each line. */
const WRITE_LENGTH = 1 << 16;

/** Prints values as JSON Lines. It resolves once the pipe has taken them all, which bounds memory. */
export async function printJsonLines(values: readonly unknown[]): Promise<void> {
  for (let next = 0; next < values.length;) {
    let text = "";
    while (next < values.length && text.length < WRITE_LENGTH) text += `${printable(JSON.stringify(values[next++]))}\n`;
    // A failed write ends the process, through the stream's error event.
    await new Promise<void>((resolve) => process.stdout.write(text, (error) => error || resolve()));
  }
}
