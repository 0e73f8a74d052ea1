// Builds a field's type from its base outwards: the dimensions, then the count, then the length in bytes.
import { readExpression } from "../source/expression.js";
import { looksNumeric, readCount } from "../source/integers.js";
import { MAX_RECORD_BYTES } from "../source/limits.js";
import type { Mapping, Scalar } from "../source/nodes.js";
import { refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import { endianOf, readBaseType, type BaseType, type TypeContext } from "./base-type.js";
import { choiceBounds, sequenceBounds, sizedBounds } from "./bounds.js";
import type { FieldSpelling } from "./field-spelling.js";
import { boundsOf, isFixed, isOpenEnded } from "./members.js";
import type {
  ChoiceType,
  Content,
  Count,
  FixedType,
  NestedType,
  Padding,
  RecordModel,
  SequenceType,
  Type,
} from "./model.js";
import type { DefinitionOf } from "./namespace.js";
import { checkPlain, readAmount, readFormula, solve, spellAmount, type Resolve } from "./references.js";
import { readLengthPrefix, unitSizeOf, varintType } from "./reprs.js";
import { encodeText } from "./stored-bytes.js";
import { checkTagType } from "./union-tags.js";
import { readUntil } from "./until.js";

export type { TypeContext } from "./base-type.js";

/** Where a field stands in its record. */
export interface Surroundings {
  readonly resolve: Resolve;
  /** Whether an earlier field has that name, which then wins over a word of the language. */
  has(name: string): boolean;
  readonly isLast: boolean;
}

/** A type that can be finished only within a record. */
export type PendingType = (surroundings: Surroundings) => Type;

/** What a dimension can repeat. */
type Repeatable = Type | Extract<BaseType, { kind: "text" | "cstring" | "raw" }>;

/** The number in a dimension, unless it varies. */
function constantLength(dimension: Scalar): number | undefined {
  if (dimension.text === "") return undefined;
  if (looksNumeric(dimension.text) && /^[-+]?[\w.]*$/.test(dimension.text)) return readCount(dimension, "a length", 1);
  const { name, addend } = readExpression(dimension);
  if (!name && addend < 1n) refuse(dimension, `a length must be at least 1, found ${quote(dimension.text)}`);
  return name ? undefined : Number(addend);
}

function contentOf(of: Repeatable, { base, options }: FieldSpelling): Content {
  if (of.kind === "raw") return { kind: "bytes" };
  if (of.kind === "text") {
    const pad = options.word<Padding>("pad");
    return { kind: "string", ...(of.encoding && { encoding: of.encoding }), ...(pad && { pad }) };
  }
  const element = of as Type;
  const name = quote(base.text);
  if (isOpenEnded(element))
    refuse(base, `${name} takes the rest of its input, so an array of it needs its byte_length`);
  const isExtensible = element.kind === "nested" && element.record.block;
  if (boundsOf(element).maxSize === 0 && !isExtensible) {
    refuse(base, `${name} has no bytes, so it cannot nest or form an array`);
  }
  return { kind: "array", element };
}

const sequence = (content: Content, count: Count): SequenceType => ({
  kind: "sequence",
  content,
  count,
  ...sequenceBounds(content, count),
});

function repeat(content: Content, length: number, at: Scalar): Type {
  const unit = content.kind === "array" ? boundsOf(content.element).minSize : unitSizeOf(content as object);
  const size = length * unit;
  if (Math.max(size, length) > MAX_RECORD_BYTES)
    refuse(at, "this field is larger than the limit of 1 GiB for a record");
  if (content.kind === "bytes") return { kind: "bytes", size };
  if (content.kind === "string") return { ...content, size, pad: content.pad ?? "nul" };
  const { element } = content;
  return isFixed(element)
    ? { kind: "array", size, element, length }
    : sequence(content, { kind: "amount", amount: length });
}

function nested(record: RecordModel, options: Mapping, resolve: Resolve): NestedType {
  const type = { kind: "nested", record, minSize: record.minSize, maxSize: record.maxSize } as const;
  const scalar = options.scalar("block_length");
  if (!scalar) return type;
  const name = quote(record.name);
  if (record.block?.length !== "outer") {
    const cause =
      record.block || record.byteLength ? "states its own length" : 'needs "block_length: outer" in its file';
    refuse(options.keySpan("block_length"), `${name} ${cause}, so this field cannot give it a block_length`);
  }
  const blockLength = readFormula(scalar, resolve, "block_length");
  if (solve(blockLength, record.size) === undefined) {
    refuse(scalar, `${quote(spellAmount(blockLength))} cannot express the ${record.size} bytes of ${name}'s block`);
  }
  return { ...type, blockLength };
}

function choice(
  definition: DefinitionOf<"union">,
  { base, dimensions, options }: FieldSpelling,
  { resolve, isLast }: Surroundings,
  context: TypeContext,
): ChoiceType {
  const name = options.scalar("tag");
  const tag = name && resolve(name);
  if (tag) {
    if (tag.outer !== undefined) refuse(name, "a tag must be in the same record as its union");
    checkTagType(tag, name);
    checkPlain(tag, name, "a tag");
    if (tag.path.at(-1)!.expect !== undefined) refuse(name, "writers fill a tag in, so it takes no expect");
  }
  const union = context.union(definition, base, tag);
  const isAlone = dimensions.length === 0 && !options.has("len_prefix");
  const hasRest = isAlone && (isLast || options.has("byte_length"));
  const unlisted = union.byteLength ? "stated" : hasRest ? "rest" : "refused";
  return { kind: "choice", union, ...(tag && { tag }), unlisted, ...choiceBounds(union, unlisted) };
}

function readVaryingCount(dimension: Scalar, surroundings: Surroundings): Count {
  const isRest = dimension.text === "" || (dimension.word === "rest" && !surroundings.has(dimension.text));
  return isRest ? { kind: "rest" } : { kind: "amount", amount: readAmount(dimension, surroundings.resolve, "a count") };
}

function sized(inner: Type, scalar: Scalar, resolve: Resolve): Type {
  const byteLength = readAmount(scalar, resolve, "a length");
  const bounds = sizedBounds(byteLength, inner);
  if (bounds.maxSize < boundsOf(inner).minSize) {
    refuse(scalar, `byte_length is at most ${bounds.maxSize}, but the field needs ${boundsOf(inner).minSize} bytes`);
  }
  if (
    typeof byteLength === "number" &&
    (isFixed(inner) || (inner.kind === "sequence" && inner.count.kind === "rest"))
  ) {
    refuse(scalar, "this field's size never changes, so give it a count, or the next field at, and no byte_length");
  }
  return { kind: "sized", byteLength, inner, ...bounds };
}

export function readType(spelling: FieldSpelling, context: TypeContext): FixedType | PendingType {
  const { base, dimensions, options } = spelling;
  const baseType = readBaseType(spelling, context);
  const prefix = options.scalar("len_prefix");
  const byteLength = options.scalar("byte_length");
  const varying = !prefix && dimensions[0] && !constantLength(dimensions[0]) ? dimensions[0] : undefined;

  const until = options.scalar("until");
  if (until && (prefix || varying?.text !== ""))
    refuse(options.keySpan("until"), "until is for an array with no count, such as u8[]");

  function repeated(innermost: Repeatable): Repeatable {
    return dimensions.slice(varying ? 1 : 0).reduceRight((type: Repeatable, dimension) => {
      const length =
        constantLength(dimension) ??
        refuse(dimension, "only the first dimension may vary, and not beside len_prefix; give this one a count");
      return repeat(contentOf(type, spelling), length, dimension);
    }, innermost);
  }

  if (!prefix && !varying && !byteLength) {
    const constant = options.scalar("const");
    if (baseType.kind === "text" && dimensions.length === 0 && constant) {
      const units = encodeText(constant.text, baseType.encoding).length / unitSizeOf(baseType);
      return repeat(contentOf(baseType, spelling), Math.max(1, units), base) as FixedType;
    }
    if ((baseType.kind === "text" || baseType.kind === "raw") && dimensions.length === 0) {
      const { word } = base;
      refuse(
        base,
        `${word} needs a length: ${word}[8], ${word}[<earlier field>], ${word}[] for the rest, or len_prefix`,
      );
    }
    if ("size" in baseType || baseType.kind === "text" || baseType.kind === "raw")
      return repeated(baseType) as FixedType;
  }

  function innermostType(surroundings: Surroundings): Repeatable {
    if (baseType.kind === "variable") return nested(baseType.record, options, surroundings.resolve);
    if (baseType.kind === "union") return choice(baseType.definition, spelling, surroundings, context);
    if (baseType.kind !== "cstring") return baseType;
    return sequence({ ...baseType, kind: "string" }, { kind: "terminator" });
  }

  return (surroundings) => {
    let type = repeated(innermostType(surroundings));
    let count: Count | undefined;
    if (prefix)
      count = { kind: "prefix", type: varintType(prefix.word) ?? readLengthPrefix(prefix, endianOf(options, context)) };
    else if (until) count = readUntil(until, contentOf(type, spelling));
    else if (varying) count = readVaryingCount(varying, surroundings);
    else if (type.kind === "text" || type.kind === "raw") count = { kind: "rest" };
    if (count) type = sequence(contentOf(type, spelling), count);
    return byteLength ? sized(type as Type, byteLength, surroundings.resolve) : (type as Type);
  };
}
