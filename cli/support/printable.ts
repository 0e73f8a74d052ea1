import { printable } from "layoutgen/internal/common";

/** Prints one line of a result. */
export function say(line: string): void {
  process.stdout.write(`${printable(line)}\n`);
}

export function sayAll(lines: readonly string[]): void {
  process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(""));
}

export function sayJson(value: unknown): void {
  sayAll(JSON.stringify(value, undefined, 2).split("\n"));
}

/** Prints one line that is not part of the result. */
export function warn(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}
