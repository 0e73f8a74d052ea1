// Enums, records and unions once they are resolved and checked. A record is a fixed part, in which every offset is
// known, and then a tail of fields that follow one another, each with a tree of types.

export type Endian = "little" | "big";

export interface Named {
  readonly name: string;
  /** The user's text, which may hold anything. */
  readonly doc?: string;
}

/**
 * A value as it is stored, before `decimals` or `null_value` give it another look: an integer for integers, bools and
 * integer enums, a number for floats, and text for strings, chars and char enums.
 */
export type Constant = bigint | number | string;

// Types of a fixed size

export type TimeUnit = "s" | "ms" | "us" | "ns";

interface MayBeAtomic {
  /** It is loaded with acquire and stored with release. It has 1, 2, 4 or 8 bytes, and lies in a fixed part. */
  readonly atomic?: true;
}

export interface IntType extends MayBeAtomic {
  readonly kind: "int";
  /** 1 to 8, or 16. */
  readonly size: number;
  readonly signed: boolean;
  readonly endian: Endian;
  /** `as: number`, on an integer wider than 48 bits. */
  readonly asNumber: boolean;
  /** It counts units of 10^-decimals, and JSON has it as an exact decimal string. At least 1. */
  readonly decimals?: number;
  /** `as: float`, with `decimals`: the property is the nearest `number`, which a setter rounds. */
  readonly asFloat?: true;
  /** `as: typed`: in a plain object, an array of these is a typed array. */
  readonly asTyped?: true;
  /** It counts these units from 1970-01-01 UTC. It has at most 64 bits, and no `decimals`. */
  readonly time?: TimeUnit;
  /** The stored value that reads as `null`. */
  readonly nullValue?: bigint;
  /** Another one, which writers never choose. */
  readonly alsoNull?: bigint;
}

export interface FloatType extends MayBeAtomic {
  readonly kind: "float";
  readonly size: 2 | 4 | 8;
  readonly endian: Endian;
  readonly asTyped?: true;
  /** Exact at this width. `NaN` stands for every NaN. */
  readonly nullValue?: number;
}

export interface BoolType extends MayBeAtomic {
  readonly kind: "bool";
  readonly size: 1;
}

export interface CharType extends MayBeAtomic {
  readonly kind: "char";
  readonly size: 1;
  readonly nullValue?: bigint;
  readonly alsoNull?: bigint;
}

/** Wherever it is optional, UTF-8 is the default. */
export type Encoding = "latin1" | "utf16le" | "utf16be" | "utf32le" | "utf32be";

/** With `nul` the text ends at the first NUL. With the others, spaces or NULs are dropped from its end. */
export type Padding = "nul" | "space" | "zeros";

export interface StringType {
  readonly kind: "string";
  /** In bytes, which is `unitSizeOf(type)` times the code units that the schema gives. */
  readonly size: number;
  readonly pad: Padding;
  readonly encoding?: Encoding;
}

export interface BytesType {
  readonly kind: "bytes";
  readonly size: number;
}

export interface EnumType extends MayBeAtomic {
  readonly kind: "enum";
  readonly size: number;
  readonly enum: EnumModel;
  readonly nullValue?: bigint;
  readonly alsoNull?: bigint;
}

/** A flat record. */
export interface RecordType {
  readonly kind: "record";
  readonly size: number;
  readonly record: RecordModel;
  /** The record reads as `null` if its `firstMemberOf` holds this. */
  readonly nullValue?: bigint | number;
}

export interface ArrayType {
  readonly kind: "array";
  readonly size: number;
  readonly element: FixedType;
  readonly length: number;
}

export type FixedType =
  IntType | FloatType | BoolType | CharType | StringType | BytesType | EnumType | RecordType | ArrayType;

// What one field says of another

/** A value that an earlier field of the same record holds. It is present whenever what refers to it is. */
export interface Reference {
  /** The properties that lead to it, such as `hd.length`. It is the same for all references to one value. */
  readonly name: string;
  /** For `outer.x`: the `x`, among the record's `needs`. The path is then one made-up field, an `i64`. */
  readonly outer?: string;
  /** A field of this record, whose type is fixed or a varint, and then the fields of the flat records within it. */
  readonly path: readonly [FixedField | TailField, ...FixedField[]];
  /** Of the last field of the path, from the start of the first. */
  readonly offset: number;
  /** Of the last field of the path. An integer has at most 64 bits, and neither `decimals` nor `nullValue`. */
  readonly type: FixedType;
  readonly range?: BitRange;
}

/** `scale * reference + addend`, with a scale that is not 0. A result below 0 is bad data. */
export interface Formula {
  readonly reference: Reference;
  readonly scale: number;
  readonly addend: number;
}

export type Amount = number | Formula;

/** `if: flag` is `!= 0` on a `bool` or a single bit. Chars and enums compare by their stored integer. */
export interface Condition {
  readonly reference: Reference;
  readonly operator: "==" | "!=" | ">=" | "<";
  readonly value: bigint;
}

/** One reason for a value that writers work out. Without a `field` it concerns the whole record or union. */
export type Cause =
  | { readonly kind: "count"; readonly field: TailField; readonly formula: Formula }
  | { readonly kind: "byteLength"; readonly field?: TailField; readonly formula: Formula }
  /** Writers always store a whole block, so the reference takes this `value`. */
  | { readonly kind: "blockLength"; readonly field?: TailField; readonly formula: Formula; readonly value: bigint }
  /** A flag, which is `whenPresent` if the input has the field. */
  | { readonly kind: "presence"; readonly field: TailField; readonly whenPresent: boolean }
  | { readonly kind: "tag"; readonly field?: TailField };

/** A value that inputs may omit. Writers refuse it if its causes disagree with each other, or with the input. */
export interface Derived {
  readonly reference: Reference;
  readonly causes: readonly Cause[];
}

// Types whose size depends on the data

export interface Bounds {
  /** The fewest bytes that a reader accepts. */
  readonly minSize: number;
  /** The most bytes that a writer can make of it, which may be `Infinity`. */
  readonly maxSize: number;
}

export type Content =
  /** With `pad`, the text may be shorter than its count, and writers fill it out to a count that the input gives. */
  | { readonly kind: "string"; readonly encoding?: Encoding; readonly pad?: Padding }
  | { readonly kind: "bytes" }
  /** An element is never open-ended, but may take no bytes on the wire, which readers refuse. */
  | { readonly kind: "array"; readonly element: Type };

/** LEB128. Writers store the shortest form. */
export interface VarintType extends Bounds {
  readonly kind: "varint";
  /** What it reads as: 32 or 64 bits, with no null. */
  readonly value: IntType;
}

/** Of code units, bytes or elements. */
export type Count =
  | { readonly kind: "prefix"; readonly type: IntType | VarintType }
  /** Up to the bytes of `mark`, in hex, where an element would start. `value` is how the schema spells them. */
  | { readonly kind: "until"; readonly mark: string; readonly value: string }
  /** A number only where the elements vary in size. */
  | { readonly kind: "amount"; readonly amount: Amount }
  /** To the end of the nearest `sized`, record with a `byteLength`, or else the input. */
  | { readonly kind: "rest" }
  /** A `cstring`: up to and including a code unit of 0. */
  | { readonly kind: "terminator" };

export interface SequenceType extends Bounds {
  readonly kind: "sequence";
  readonly content: Content;
  readonly count: Count;
}

/** A record that is not flat. */
export interface NestedType extends Bounds {
  readonly kind: "nested";
  readonly record: RecordModel;
  /** For a record whose block is `outer`. It refers to the record that has the field. Default: `record.size`. */
  readonly blockLength?: Formula;
}

export interface ChoiceType extends Bounds {
  readonly kind: "choice";
  readonly union: UnionModel;
  /** For a union whose tag is in a `field`. */
  readonly tag?: Reference;
  /** What an unlisted case takes: the union's `byteLength`, the rest as for a count, or it is bad data. */
  readonly unlisted: "stated" | "rest" | "refused";
}

/** Takes exactly so many bytes. Readers pass over what `inner` leaves, and writers fill a number's out with zeros. */
export interface SizedType extends Bounds {
  readonly kind: "sized";
  readonly byteLength: Amount;
  readonly inner: Type;
}

export type VariableType = VarintType | SequenceType | NestedType | ChoiceType | SizedType;
export type Type = FixedType | VariableType;

// Fields

/** One bit is a boolean, unless it is signed or an enum. */
export interface BitRange extends Named {
  readonly low: number;
  readonly high: number;
  readonly signed?: true;
  /** It has an integer repr, whose width does not matter here. */
  readonly enum?: EnumModel;
}

export type Checksum = "crc32" | "crc32c" | "crc16_ccitt";

export interface Field extends Named {
  /** The field in the schema's short form, such as `qty: u32_le,at=8`, whatever way the file spelled it. */
  readonly declaration: string;
  readonly type: Type;
  readonly expect?: bigint | string;
  readonly bits: readonly BitRange[];
  /** What inputs that omit it store, and what it reads as when it is absent. For a fixed array: of each element. */
  readonly default?: Constant;
  /** Of the record's bytes before it. A tail has at most one. */
  readonly checksum?: Checksum;
}

export interface FixedField extends Field {
  readonly type: FixedType;
  readonly offset: number;
  readonly fill?: "sequence" | "monotonic_ns" | "realtime_ns";
  /** It shares bytes with other such fields, as in a C union, so inputs may omit it. */
  readonly overlaps?: true;
  /** It is absent if it lies beyond the block on the wire, or its `when` does not hold. */
  readonly optional?: true;
  /** `if` beside `at`. The field keeps its bytes either way. */
  readonly when?: Condition;
  /** Encoding stores no more than this. */
  readonly cap?: bigint;
}

/** It starts where the one before it ends, or the fixed part. Its type may be fixed. */
export interface TailField extends Field {
  /** If it is present, its start is first rounded up to this, counted from the record's start or the outermost one's. */
  readonly align: number;
  /** It is absent, and takes no bytes, unless this holds. */
  readonly condition?: Condition;
  /** It takes the rest but for so many bytes, those of the fixed fields after it. */
  readonly leaves?: number;
  /** Where each of the `needs` of the record or union in it comes from, in their order. */
  readonly supplies?: readonly Reference[];
}

/** It takes no bytes. Inputs may omit it, and writers refuse another value. */
export interface ConstantField extends Named {
  readonly declaration: string;
  readonly type: FixedType;
  readonly value: Constant;
}

// Definitions

/** A fixed part whose size on the wire may differ from the record's `size`. The tail starts at its end. */
export interface Block {
  /** From a field of its own, counted from the record's start, from the `NestedType` that holds it, or all that is left. */
  readonly length: Formula | "outer" | "rest";
  /** A shorter block is bad data. */
  readonly least: number;
  /** Of a block that ends before a field does. With `zeros` none is optional, and only a stored schema has `absent`. */
  readonly cut: "refused" | "zeros" | "absent";
}

/** What a record or union takes from the records around it, for itself or for those within it. */
export interface Surrounded {
  /** The names after `outer.`. With any, it cannot be read or written on its own. */
  readonly needs: readonly string[];
  /** The greatest alignment in it that counts from the start of the outermost record, or else 1. */
  readonly outerAlign: number;
}

/** It is flat if it has no tail, `block` or `byteLength`. Inline fields are in it as its own. */
export interface RecordModel extends Named, Bounds, Surrounded {
  readonly kind: "record";
  readonly packing: "packed" | "c" | "union";
  /** Of the fixed part, padding included. */
  readonly size: number;
  readonly align: number;
  readonly fields: readonly FixedField[];
  readonly constants: readonly ConstantField[];
  readonly tail: readonly TailField[];
  readonly block?: Block;
  /** Its whole size, end padding included, from a field of the fixed part. Readers pass over what the fields leave. */
  readonly byteLength?: Formula;
  /**
   * Zeros follow the tail up to a multiple of this, counted from the record's start. Readers do without them where
   * the data ends first, as it does in what the first release wrote.
   */
  readonly endAlign: number;
  /** The `align` of its own tail's fields counts from the start of the outermost record. */
  readonly alignsFromOuter?: true;
  /** It takes whatever bytes it is given, because it has a `rest`. */
  readonly openEnded: boolean;
  readonly derived: readonly Derived[];
  /** The counts and lengths that records around it hold. Writers check that its fields agree with them. */
  readonly imposed: readonly Derived[];
}

export interface EnumValue {
  readonly name: string;
  /** A char's value is its ASCII code. */
  readonly value: bigint;
}

export interface EnumModel extends Named {
  readonly kind: "enum";
  readonly repr: IntType | CharType;
  /** Each value once, under the name that is printed. */
  readonly values: readonly EnumValue[];
  /** Further names for those values, which inputs may use. */
  readonly aliases: readonly EnumValue[];
}

/** Both ends are included. A char is its ASCII code, and a text is its padded bytes as a little-endian integer. */
export interface TagRange {
  readonly low: bigint;
  readonly high: bigint;
  /** For a string tag, whose ranges hold one value each. */
  readonly text?: string;
}

export interface UnionCase {
  /** The tag that writers store, unless the input gives another of `tags`. It is the lowest. */
  readonly value: bigint;
  /** In ascending order. */
  readonly tags: readonly TagRange[];
  readonly record: RecordModel;
}

export type UnionTag =
  /**
   * Every case has it at the same offset and with the same type. `reference` is into the first case, and `field` is
   * the last of its path, with the offset from the start of the case.
   */
  | { readonly in: "payload"; readonly field: FixedField; readonly reference: Reference }
  /** Only its name, because each topic's layout says which record holds it. */
  | { readonly in: "header"; readonly name: string }
  /** Each `ChoiceType` says where. Such a union cannot be read or written on its own. */
  | { readonly in: "field"; readonly type: FixedType };

/** Its `minSize` allows for unlisted cases, and its `maxSize` is of the listed ones. */
export interface UnionModel extends Named, Bounds, Surrounded {
  readonly kind: "union";
  readonly tag: UnionTag;
  /** No record is in two cases. */
  readonly cases: readonly UnionCase[];
  /** The whole size of any case, listed or not. It refers into the first case, and lies at the same place in all. */
  readonly byteLength?: Formula;
  /** Some listed case is open-ended, and there is no `byteLength`. */
  readonly openEnded: boolean;
  /** The tag and the length, which the union works out for every case besides what the case itself does. */
  readonly derived: readonly Derived[];
}
