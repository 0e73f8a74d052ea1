import { InvalidArgumentError } from "commander";

/** Parses an option's value, written in decimal or with `0x`. */
export function wholeNumber(text: string): number {
  const value = /^(\d+|0x[\da-f]+)$/i.test(text) ? Number(text) : NaN;
  if (!Number.isSafeInteger(value)) throw new InvalidArgumentError("Expected a whole number, such as 64 or 0x40.");
  return value;
}
