// Takes a field's short forms and named types apart, so that `Level[4]` and `{ repr: Level, length: 4 }` read the same
// from here on.
import { MAX_NESTING } from "../source/limits.js";
import { asMapping, asScalar, Mapping, Scalar, type Node } from "../source/nodes.js";
import { giveUp, refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import type { Namespace } from "./namespace.js";

export interface FieldSpelling {
  /** The repr without its dimensions. */
  readonly base: Scalar;
  /** Outermost first. That of `[]` is empty. */
  readonly dimensions: readonly Scalar[];
  readonly at: Scalar | undefined;
  /** The long form's keys. */
  readonly options: Mapping;
}

function splitRepr(repr: Scalar): { base: Scalar; dimensions: Scalar[] } {
  const { text } = repr;
  const bracket = text.includes("[") ? text.indexOf("[") : text.length;
  const malformed = (): never => refuse(repr, `malformed array ${quote(text)}; write it like u32[4] or u8[]`);
  if (text.startsWith("[")) malformed();
  const dimensions: Scalar[] = [];
  const dimension = /\[([^[\]]*)\]\s*/y;
  for (dimension.lastIndex = bracket; dimension.lastIndex < text.length;) {
    const match = dimension.exec(text) ?? malformed();
    dimensions.push(repr.part(match.index + 1, match.index + 1 + match[1]!.length));
    if (dimensions.length > MAX_NESTING) refuse(repr, `arrays nest deeper than the limit of ${MAX_NESTING}`);
  }
  return { base: repr.part(0, bracket), dimensions };
}

/** A comma within brackets belongs to the dimension, whose own reader then says what is wrong with it. */
function commaAfterRepr(text: string): number {
  const first = text.indexOf(",");
  const isInBrackets = text.lastIndexOf("[", first) > text.lastIndexOf("]", first);
  return isInBrackets ? text.indexOf(",", text.lastIndexOf("]")) : first;
}

function readShortForm(form: Scalar): FieldSpelling {
  const options = new Mapping(form);
  const comma = commaAfterRepr(form.text);
  if (comma < 0) return { ...splitRepr(form), at: undefined, options };
  const option = form.part(comma + 1);
  if (!/^at\s*=[^,]*$/i.test(option.text)) {
    refuse(option, `only at=<offset> may follow the comma, not ${quote(option.text)}; use { repr: …, … } for the rest`);
  }
  return { ...splitRepr(form.part(0, comma)), at: option.part(option.text.indexOf("=") + 1), options };
}

function readOwnSpelling(node: Node): FieldSpelling {
  if (node instanceof Scalar) return readShortForm(asScalar(node));
  const options = asMapping(node);
  const repr = options.requiredScalar("repr");
  if (commaAfterRepr(repr.text) >= 0) refuse(repr, "repr takes a type alone; give the offset as its own key, at");
  const { base, dimensions } = splitRepr(repr);
  const length = options.scalar("length");
  if (length && options.has("len_prefix")) refuse(options.keySpan("length"), "give length or len_prefix, not both");
  return { base, dimensions: length ? [length, ...dimensions] : dimensions, at: options.scalar("at"), options };
}

/** The field as if the named type's keys stood in it. Its own keys win. */
function expand(field: FieldSpelling, type: FieldSpelling): FieldSpelling {
  if (type.at) refuse(type.at, "a named type has no offset; give at to the fields that use it");
  if (type.options.has("len_prefix") && (field.dimensions.length > 0 || field.options.has("len_prefix"))) {
    refuse(field.base, `${quote(field.base.text)} has len_prefix; to repeat it, make it the field of a record`);
  }
  if (type.options.has("until") && field.dimensions.length > 0) {
    refuse(field.base, `${quote(field.base.text)} has until; to repeat it, make it the field of a record`);
  }
  const options = new Mapping(field.options);
  options.misspelt = new Set([...(type.options.misspelt ?? []), ...(field.options.misspelt ?? [])]);
  for (const [key, entry] of [...type.options.entries, ...field.options.entries]) options.entries.set(key, entry);
  const dimensions = [...field.dimensions, ...type.dimensions];
  if (dimensions.length > MAX_NESTING) refuse(field.base, `arrays nest deeper than the limit of ${MAX_NESTING}`);
  return { base: type.base, dimensions, at: field.at, options };
}

export function readSpelling(node: Node, names: Namespace): FieldSpelling {
  let spelling = readOwnSpelling(node);
  const chain: string[] = [];
  for (;;) {
    const type = names.lookUp(spelling.base.text);
    if (type?.kind !== "type") return spelling;
    if (type.faulty) giveUp();
    const isCycle = chain.includes(type.key.text);
    chain.push(type.key.text);
    if (isCycle) refuse(spelling.base, `the type ${quote(type.key.text)} names itself: ${chain.join(" → ")}`);
    if (chain.length > MAX_NESTING) refuse(spelling.base, `types nest deeper than the limit of ${MAX_NESTING}`);
    spelling = expand(spelling, readOwnSpelling(type.value));
  }
}
