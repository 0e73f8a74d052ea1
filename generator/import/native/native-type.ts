// A compiled program's types as its compiler laid them out, with nothing left of DWARF.

interface Sized {
  readonly size: number;
  /** Only where the source asks for one. */
  readonly align?: number | undefined;
}

export interface NativeNumber extends Sized {
  readonly kind: "int" | "float";
  readonly signed: boolean;
  readonly bigEndian: boolean;
  /** Its struct asks for the order that the target does not have. */
  readonly isReversed?: boolean;
  /** What an integer stands for, if it is more than a number. */
  readonly role?: "bool" | "character" | "pointer" | undefined;
  /** The source declares it `_Atomic`, `std::atomic` or one of Rust's atomics. */
  readonly isAtomic?: boolean;
  /** The user's own typedef for it. */
  readonly alias?: string | undefined;
  /** The value that stands for Rust's `None`. */
  readonly nullValue?: bigint;
}

export interface Named {
  /** Absent for a type that has neither a tag nor a typedef. */
  readonly name: string | undefined;
  /** Namespaces, modules and enclosing types, outermost first. */
  readonly scope: readonly string[];
}

export interface NativeEnum extends Sized, Named {
  readonly kind: "enum";
  readonly stored: NativeNumber;
  /** The enum itself, where this is an atomic of it. */
  readonly atomicOf?: NativeEnum;
  readonly values: readonly { readonly name: string; readonly value: bigint }[];
}

export interface NativeArray extends Sized {
  readonly kind: "array";
  readonly element: NativeType;
  /** 0 for a flexible array. */
  readonly length: number;
}

export interface NativeMember {
  /** Absent for an anonymous member and for a base class. */
  readonly name: string | undefined;
  readonly type: NativeType;
  readonly offset: number;
  readonly align?: number | undefined;
  /** Of a bit-field. `start` counts from the struct's first bit, in the order in which the target allots bits. */
  readonly bits?: { readonly start: number; readonly width: number };
}

export interface NativeStruct extends Sized, Named {
  readonly kind: "struct" | "union";
  /** In the order of the source. */
  readonly members: readonly NativeMember[];
  /** It only dresses up its one member, as `std::atomic` and `UnsafeCell` do, though it may be larger. */
  readonly isWrapper?: boolean;
  /** The size of the pointer to its table, where it is a base that has virtual bases and may not declare that. */
  readonly tableSize?: number;
  /** Rust chose the order of its members. */
  readonly isReordered?: boolean;
}

/** Bytes that no schema can describe. */
export interface NativeOpaque extends Sized {
  readonly kind: "opaque";
  /** As in "long double has no repr". */
  readonly reason: string;
}

export type NativeType = NativeNumber | NativeEnum | NativeArray | NativeStruct | NativeOpaque;

export const isStruct = (type: NativeType): type is NativeStruct => type.kind === "struct" || type.kind === "union";

export const fullName = ({ scope, name }: Named): string => [...scope, name ?? "(unnamed)"].join("::");

/** Whether a type has no bytes, or only the one that C++ gives to an empty class. */
export const isEmpty = (type: NativeType): boolean =>
  type.kind !== "opaque" && (type.size === 0 || (isStruct(type) && type.size === 1 && type.members.length === 0));

/** The offset after a member's last byte. */
export const endOf = ({ offset, type, bits }: NativeMember): number =>
  bits ? Math.ceil((bits.start + bits.width) / 8) : offset + type.size;

/** What a value of `width` bits is when it has a number's sign. */
export const asStored = ({ signed, size }: NativeNumber, value: bigint, width = size * 8): bigint =>
  signed ? BigInt.asIntN(width, value) : BigInt.asUintN(width, value);

export function shift(member: NativeMember, by: number): NativeMember {
  const { offset, bits } = member;
  return { ...member, offset: offset + by, ...(bits && { bits: { ...bits, start: bits.start + 8 * by } }) };
}

/** What is inside a member's wrappers, at the place where it lies. */
export function unwrap(member: NativeMember): NativeMember {
  const { type } = member;
  if (!isStruct(type) || !type.isWrapper) return member;
  const inner = type.members[0]!;
  const align = Math.max(member.align ?? 1, type.align ?? 1, inner.align ?? 1);
  return unwrap({ ...member, type: inner.type, offset: member.offset + inner.offset, align });
}

export const inside = (type: NativeType): NativeType => unwrap({ name: undefined, type, offset: 0 }).type;
