// docs/c-and-rust.md gives the rule.
import type { Named, Schema } from "../../model/model.js";
import { Identifiers, wordsOf } from "../shared/identifiers.js";
import { Locals } from "../shared/locals.js";

const KEYWORDS = wordsOf(`
  _ Self abstract as async await become box break const continue crate do dyn else enum extern false final fn for gen if
  impl in let loop macro match mod move mut override priv pub ref return self static struct super trait true try type
  typeof unsafe unsized use virtual where while yield`);

/** What generated code names without a path, and a type could hide. */
const TYPES_IN_USE = wordsOf("Default Option records ring std str usize");

/** A scope for fields, methods, variants or constants. */
export const memberScope = (): Identifiers => new Identifiers((name) => KEYWORDS.has(name));

/** A variable cannot have the name of a variant that is in scope. */
export const localsOfFunction = (): Locals =>
  new Locals(memberScope(), "input sink bytes start given whole extended again checksum_at None Some Ok Err");

export type TypeNames = ReadonlyMap<Named, string>;

export function typeNamesOf({ enums, records, unions, layouts, topics, regions }: Schema): TypeNames {
  const definitions: Named[] = [enums, records, unions, layouts, topics, regions].flat();
  return new Identifiers((name) => KEYWORDS.has(name) || TYPES_IN_USE.has(name)).claimAll(
    definitions,
    ({ name }) => name,
  );
}

/** The name of each schema's module in `mod.rs`, by the name of its file. */
export function moduleNamesOf(schemas: readonly Schema[]): ReadonlyMap<string, string> {
  const files = [...new Set(schemas.map(({ moduleName }) => moduleName))].sort();
  const scope = new Identifiers((name) => KEYWORDS.has(name) || TYPES_IN_USE.has(name));
  return scope.claimAll(files, (file) => file.replace(/\W|^(?=\d)/g, "_"));
}
