// What a repr names before any dimension, with the keys that say how its values read.
import type { Mapping, Scalar } from "../source/nodes.js";
import { giveUp, refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import type { FieldSpelling } from "./field-spelling.js";
import { isFlat, refuseFills } from "./members.js";
import type { Encoding, Endian, FixedType, IntType, RecordModel, Reference, UnionModel, VarintType } from "./model.js";
import type { DefinitionOf, Namespace } from "./namespace.js";
import { adviseOnRepr } from "./repr-advice.js";
import { BUILT_IN_REPRS, isReservedRepr, scalarType, varintType } from "./reprs.js";
import { withValueKeys } from "./value-keys.js";

export interface TypeContext {
  readonly names: Namespace;
  readonly endian: Endian;
  /** Checks the record first if it comes later in the file. */
  record(definition: DefinitionOf<"record">, reference: Scalar): RecordModel;
  /** The same for a union. One without a tag of its own reads its cases as values of `tag`. */
  union(definition: DefinitionOf<"union">, reference: Scalar, tag?: Reference): UnionModel;
}

export type BaseType =
  | FixedType
  | VarintType
  | { readonly kind: "text" | "cstring"; readonly encoding?: Encoding }
  | { readonly kind: "raw" }
  | { readonly kind: "variable"; readonly record: RecordModel }
  | { readonly kind: "union"; readonly definition: DefinitionOf<"union"> };

export const endianOf = (options: Mapping, context: TypeContext): Endian => options.word("endian") ?? context.endian;

function readEncoding(options: Mapping, endian: Endian): { encoding?: Encoding } {
  const word = options.word<"utf8" | "latin1" | "utf16" | "utf32">("encoding") ?? "utf8";
  if (word === "utf8") return {};
  return { encoding: word === "latin1" ? word : `${word}${endian === "big" ? "be" : "le"}` };
}

function builtInType({ base: { word }, options }: FieldSpelling, endian: Endian): BaseType | undefined {
  if (word === "bytes") return { kind: "raw" };
  if (word !== "string" && word !== "cstring") return varintType(word) ?? scalarType(word, endian);
  return { kind: word === "string" ? "text" : word, ...readEncoding(options, endian) };
}

function definedType({ base, options }: FieldSpelling, context: TypeContext): BaseType {
  const definition = context.names.find(base, ["enum", "record", "union"], "repr", (own) =>
    adviseOnRepr(base, BUILT_IN_REPRS, chain(own, context.names.namesOf(["type"]))),
  );
  if (options.has("endian") && !options.has("len_prefix")) {
    refuse(options.keySpan("endian"), `${quote(base.text)} has its own byte order, which a field cannot change`);
  }
  if (definition.kind === "union") return { kind: "union", definition };
  if (definition.kind === "enum") {
    const model = definition.model ?? giveUp();
    return { kind: "enum", size: model.repr.size, enum: model };
  }
  const record = context.record(definition, base);
  refuseFills(record, base, "nested");
  if (!isFlat(record)) return { kind: "variable", record };
  if (record.size === 0 && record.constants.length === 0) {
    refuse(base, `${quote(record.name)} has no bytes, so it cannot nest or form an array`);
  }
  return { kind: "record", size: record.size, record };
}

function* chain(...lists: Iterable<string>[]): Generator<string> {
  for (const list of lists) yield* list;
}

/** A name that the schema defines wins over a built-in word in another letter case, such as `String`. */
export function readBaseType(spelling: FieldSpelling, context: TypeContext): BaseType {
  const { base, options } = spelling;
  const isDefined = (base.file.isStored || !isReservedRepr(base.text)) && context.names.lookUp(base.text);
  const type = (!isDefined && builtInType(spelling, endianOf(options, context))) || definedType(spelling, context);
  const misplaced = (key: string, fits: boolean, message: string): void => {
    if (!fits && options.has(key)) refuse(options.keySpan(key), message);
  };
  const suffix = /_[lb]e$/.exec(base.word)?.[0];
  misplaced("endian", Boolean(isDefined) || !suffix, `give endian or ${suffix}, not both`);
  misplaced("pad", type.kind === "text", "pad is only for a string, such as string[8]");
  misplaced("encoding", type.kind === "text" || type.kind === "cstring", "encoding is only for a string or a cstring");
  misplaced("tag", type.kind === "union", "tag is only for a field that is a union");
  misplaced("block_length", type.kind === "variable", "block_length is only for a record, or an array of records");
  if (type.kind !== "varint") return withValueKeys(type, spelling);
  misplaced("atomic", !options.flag("atomic"), "a varint cannot be atomic");
  misplaced("null_value", false, "a varint takes no null_value");
  misplaced(
    "byte_length",
    spelling.dimensions.length > 0 || options.has("len_prefix"),
    "a varint takes no byte_length",
  );
  misplaced("as", (options.word("as") ?? "number") === "number", "a varint can only be as: number");
  return { ...type, value: withValueKeys(type.value, spelling) as IntType };
}
