import { looksNumeric, readCount } from "../source/integers.js";
import { MAX_RECORD_BYTES } from "../source/limits.js";
import type { Mapping, Scalar } from "../source/nodes.js";
import { giveUp, refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import type { FieldSpelling } from "./field-spelling.js";
import { isFlat, refuseFills } from "./members.js";
import type { Endian, FixedType, RecordModel, VariableField } from "./model.js";
import type { DefinitionOf, Namespace } from "./namespace.js";
import { BUILT_IN_REPRS, scalarType, spellType, translateRepr } from "./reprs.js";

export interface TypeContext {
  readonly names: Namespace;
  readonly endian: Endian;
  /** Checks the record first if it comes later in the file. */
  record(definition: DefinitionOf<"record">, reference: Scalar): RecordModel;
}

/** What a dimension makes a run of: the bytes of a string or of `bytes`, or the elements of an array. */
type Content = VariableField["content"];

function nestedRecord(record: RecordModel, reference: Scalar): FixedType {
  const name = quote(record.name);
  if (!isFlat(record))
    refuse(reference, `${name} has variable-length fields, and only flat records nest or form arrays`);
  if (record.size === 0) refuse(reference, `${name} has no bytes, so it cannot nest or form an array`);
  refuseFills(record, reference, "nested");
  return { kind: "record", size: record.size, record };
}

/** A name that the schema defines wins over a built-in word in another letter case, such as `String`. */
function baseType(base: Scalar, context: TypeContext): FixedType | "string" | "bytes" {
  const { word } = base;
  if (word === base.text || !context.names.lookUp(base.text)) {
    if (word === "string" || word === "bytes") return word;
    const type = scalarType(word, context.endian);
    if (type) return type;
  }
  const translation = context.names.lookUp(base.text) ? undefined : translateRepr(word);
  if (translation) refuse(base, `unknown repr ${quote(base.text)}; did you mean "${translation}"?`);
  const definition = context.names.find(base, ["enum", "record"], "repr", BUILT_IN_REPRS);
  if (definition.kind === "record") return nestedRecord(context.record(definition, base), base);
  const model = definition.model ?? giveUp();
  return { kind: "enum", size: model.repr.size, enum: model };
}

function asNumber(type: FixedType | "string" | "bytes", options: Mapping): FixedType {
  if (typeof type !== "string" && type.kind === "int" && type.size > 6) return { ...type, asNumber: true };
  const spelling = typeof type === "string" ? type : spellType(type);
  refuse(options.keySpan("as"), `as: number is for integers wider than 48 bits, not ${spelling}; remove it`);
}

function repeat(content: Content, dimension: Scalar, options: Mapping): FixedType {
  if (!looksNumeric(dimension.text)) {
    refuse(dimension, "only the first dimension may vary, and not beside len_prefix; give this one a count");
  }
  const length = readCount(dimension, "a length", 1);
  const size = length * (content.kind === "array" ? content.element.size : 1);
  if (size > MAX_RECORD_BYTES) refuse(dimension, "this field is larger than the limit of 1 GiB for a record");
  if (content.kind === "array") return { kind: "array", size, element: content.element, length };
  return content.kind === "bytes"
    ? { kind: "bytes", size }
    : { kind: "string", size, pad: options.word("pad") ?? "nul" };
}

/** A fixed field's type, or what a variable one holds. */
export function readType(
  { base, dimensions, options }: FieldSpelling,
  context: TypeContext,
): { type: FixedType } | { content: Content; count: Scalar | undefined } {
  let type = baseType(base, context);
  if (options.has("as")) type = asNumber(type, options);
  const isPrefixed = options.has("len_prefix");
  if (isPrefixed && options.has("length")) refuse(options.keySpan("length"), "give length or len_prefix, not both");
  const count = !isPrefixed && dimensions[0] && !looksNumeric(dimensions[0].text) ? dimensions[0] : undefined;
  const counts = dimensions.slice(count ? 1 : 0);
  if (options.has("pad") && (type !== "string" || counts.length === 0)) {
    refuse(options.keySpan("pad"), "pad is only for a string of fixed length, such as string[8]");
  }

  const contentOf = (of: typeof type): Content =>
    typeof of === "string" ? { kind: of } : { kind: "array", element: of };
  for (const dimension of counts.reverse()) type = repeat(contentOf(type), dimension, options);
  if (isPrefixed || count) return { content: contentOf(type), count };
  if (typeof type !== "string") return { type };
  refuse(base, `${type} needs a length: ${type}[8], ${type}[<earlier field>], ${type}[] for the rest, or len_prefix`);
}
