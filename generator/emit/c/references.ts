// The values by which one field describes another, as a reader or a writer holds them in local variables.
import type { Amount, Condition, Reference } from "../../model/model.js";
import { widthOf } from "../../model/references.js";
import type { Code } from "../shared/code.js";
import { wordTypeOf } from "../shared/scalars.js";
import { formatOf, literal, referenceFormat } from "./types.js";

/** Where the reference lies, given the member that holds it. */
export const addressIn = (member: string, { offset }: Reference): string =>
  offset === 0 ? `&${member}` : `(const uint8_t *)&${member} + ${offset}`;

export function loadReference(member: string, reference: Reference): string {
  const at = addressIn(member, reference);
  if (reference.range) return `layoutgen_load_bits(${at}, ${referenceFormat(reference)})`;
  return `layoutgen_load(${at}, ${formatOf(wordTypeOf(reference.type))})`;
}

export function spellAmount(amount: Amount, valueOf: (reference: Reference) => string): string {
  if (typeof amount === "number") return `${amount}`;
  const { reference, scale, addend } = amount;
  return `layoutgen_amount(${valueOf(reference)}, ${widthOf(reference).signed}, ${scale}, ${addend})`;
}

export const spellCondition = ({ reference, operator, value }: Condition, word: string): string =>
  `${widthOf(reference).signed ? "(int64_t)" : ""}${word} ${operator} ${literal(reference.type, value)}`;

/** Puts what the next record or union takes from those around it into the array `values`. */
export const supply = (
  values: string,
  supplies: readonly Reference[],
  valueOf: (reference: Reference) => string,
): Code =>
  supplies.map((each, index) => `${values}[${index}] = layoutgen_outer(${valueOf(each)}, ${widthOf(each).signed});`);
