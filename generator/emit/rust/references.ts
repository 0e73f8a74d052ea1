// The values by which one field describes another, as a reader or a writer holds them in local variables.
import type { Amount, Reference, Surrounded } from "../../model/model.js";
import { outerReference } from "../../model/references.js";
import { spellExpression } from "../../source/expression.js";
import type { Code } from "../shared/code.js";
import { bitsOf } from "../shared/reference-facts.js";
import { wordTypeOf } from "../shared/scalars.js";
import type { TypeNames } from "./names.js";
import { storedType } from "./types.js";

/** A call of one function for a whole field, or of its twin for a bit range. */
function callFor(reference: Reference, [whole, ranged]: [string, string], inputs: string, names: TypeNames): string {
  const type = storedType(wordTypeOf(reference.type), names);
  const { low, high, signed } = bitsOf(reference);
  return reference.range
    ? `records::${ranged}::<${type}>(${inputs}, ${low}, ${high}, ${signed})`
    : `records::${whole}::<${type}>(${inputs})`;
}

export const loadReference = (reference: Reference, holder: string, offset: number, names: TypeNames): string =>
  callFor(reference, ["number", "number_in"], `${holder}, ${offset}`, names);

export const linkTo = (reference: Reference, owner: string, value: string, offset: string, names: TypeNames): string =>
  callFor(reference, ["link", "link_bits"], `"${owner}.${reference.name}", ${value}, ${offset}`, names);

export function spellAmount(amount: Amount, valueOf: (reference: Reference) => string): string {
  if (typeof amount === "number") return `${amount}`;
  return spellExpression(valueOf(amount.reference), amount.scale, amount.addend).replace(/^-1 \* /, "-");
}

/** Declares what a record or union takes from those around it. `holder` is the input or the sink. */
export const receive = (holder: string, { needs }: Surrounded, nameOf: (reference: Reference) => string): Code =>
  needs.map((need, index) => `let ${nameOf(outerReference(need))} = ${holder}.told(${index});`);

export const supply = (
  holder: string,
  supplies: readonly Reference[],
  valueOf: (reference: Reference) => string,
): Code => supplies.map((each, index) => `${holder}.tell(${index}, ${valueOf(each)});`);
