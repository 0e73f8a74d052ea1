import type { Scalar } from "./nodes.js";
import { refuse } from "./refusal.js";
import { quote } from "./wording.js";

const INTEGER = /^([-+]?)(0|[1-9][\d_]*|0x_*[\da-f][\da-f_]*|0b_*[01][01_]*|0o_*[0-7][0-7_]*)$/i;

/** Whether the text is meant as a number, and not as a name. */
export const looksNumeric = (text: string): boolean => /^[-+]?\.?\d/.test(text);

export function notAnInteger(text: string): string {
  const [, sign, digits] = /^([-+]?)0+(\d{1,40})$/.exec(text) ?? [];
  if (digits === undefined) return `expected an integer, found ${quote(text)}`;
  const octal = /[89]/.test(digits) ? "" : `, or ${sign}0o${digits} for octal`;
  return `the leading zero makes ${quote(text)} ambiguous; write ${sign}${digits}${octal}`;
}

export function readInteger(scalar: Scalar): bigint {
  const [, sign, digits] = INTEGER.exec(scalar.text) ?? refuse(scalar, notAnInteger(scalar.text));
  const magnitude = BigInt(digits!.replaceAll("_", ""));
  return sign === "-" ? -magnitude : magnitude;
}

/** A size, a count or an offset. `what` names it in messages. */
export function readCount(scalar: Scalar, what: string, least: number): number {
  const value = readInteger(scalar);
  if (value < least) refuse(scalar, `${what} must be at least ${least}, found ${quote(scalar.text)}`);
  if (value > Number.MAX_SAFE_INTEGER) refuse(scalar, `${what} must be below 2^53, found ${quote(scalar.text)}`);
  return Number(value);
}

export const isPowerOfTwo = (value: number): boolean => /^10*$/.test(value.toString(2));
