// Takes a field's short forms apart, so that `Level[4]` and `{ repr: Level, length: 4 }` read the same from here on.
import { MAX_NESTING } from "../source/limits.js";
import { asMapping, asScalar, Mapping, Scalar, type Node } from "../source/nodes.js";
import { refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";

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
  const dimensions: Scalar[] = [];
  const dimension = /\[([^[\]]*)\]\s*/y;
  for (dimension.lastIndex = bracket; dimension.lastIndex < text.length;) {
    const match = dimension.exec(text) ?? refuse(repr, `malformed array ${quote(text)}; write it like u32[4] or u8[]`);
    dimensions.push(repr.part(match.index + 1, match.index + 1 + match[1]!.length));
    if (dimensions.length > MAX_NESTING) refuse(repr, `arrays nest deeper than the limit of ${MAX_NESTING}`);
  }
  return { base: repr.part(0, bracket), dimensions };
}

function readShortForm(form: Scalar): FieldSpelling {
  const options = new Mapping(form);
  const comma = form.text.indexOf(",");
  if (comma < 0) return { ...splitRepr(form), at: undefined, options };
  const option = form.part(comma + 1);
  if (!/^at\s*=[^,]*$/i.test(option.text)) {
    refuse(option, `only at=<offset> may follow the comma, not ${quote(option.text)}; use { repr: …, … } for the rest`);
  }
  return { ...splitRepr(form.part(0, comma)), at: option.part(option.text.indexOf("=") + 1), options };
}

export function readSpelling(node: Node): FieldSpelling {
  if (node instanceof Scalar) return readShortForm(asScalar(node));
  const options = asMapping(node);
  const repr = options.requiredScalar("repr");
  if (repr.text.includes(",")) refuse(repr, "repr takes a type alone; give the offset as its own key, at");
  const { base, dimensions } = splitRepr(repr);
  const length = options.scalar("length");
  return { base, dimensions: length ? [length, ...dimensions] : dimensions, at: options.scalar("at"), options };
}
