// Turns DWARF's entries into native types. All that is peculiar to one compiler or language ends here.
import { isPowerOfTwo } from "../../source/integers.js";
import { asStored, endOf, fullName, isEmpty, isStruct, unwrap } from "../native/native-type.js";
import type {
  Named,
  NativeMember,
  NativeNumber,
  NativeOpaque,
  NativeStruct,
  NativeType,
} from "../native/native-type.js";
import { asSlice, describeRustEnum, isNewtype, isRustWrapper } from "../native/rust.js";
import { dataEndOf, placeVirtualBases } from "../native/virtual-bases.js";
import { damaged } from "./byte-reader.js";
import { scopeOf, type Catalog } from "./catalog.js";
import { Tag, type DebugInfo, type Entry } from "./entries.js";

const Encoding = { boolean: 2, complex: 3, float: 4, signed: 5, signedChar: 6, unsigned: 7, unsignedChar: 8, utf: 16 };
const [END_BIG, END_LITTLE] = [1, 2];
const OP_PLUS_UCONST = 0x23;
/** Of typedefs, qualifiers, arrays and members together. */
const DEEPEST_TYPE = 400;

const CHARACTER_NAME = /^(char|wchar_t|char(8|16|32)_t|WCHAR)$/;
/** Typedefs that only give a width, such as `uint8_t`, `__s32` and `BYTE`. */
const WIDTH_NAME =
  /^_*([usif]|u_?int|s?int|float)(_least|_fast)?\d+(_t)?$|^(byte|d?word|u_?(char|short|int|long))(_t)?$/i;
const STANDARD_SCOPES = new Set(["std", "core", "alloc", "__gnu_cxx"]);

const opaque = (size: number, reason: string, align?: number): NativeOpaque => ({
  kind: "opaque",
  size,
  reason,
  align,
});

const withoutArguments = (name = "this type"): string => name.replace(/<.*/s, "");

function checked(size: number, what: string): number {
  if (!Number.isSafeInteger(size) || size < 0) throw damaged(`${what} is ${size}`);
  return size;
}

function alignmentOf(entry: Entry): number | undefined {
  const align = entry.number("alignment");
  return align && isPowerOfTwo(align) ? align : undefined;
}

/** A member's offset. Before DWARF 3 it is an expression that adds to the struct's address. */
function offsetOf(member: Entry, info: DebugInfo): number {
  const { location } = member.values;
  if (!Buffer.isBuffer(location)) return checked(member.number("location") ?? 0, "a member's offset");
  const expression = info.expression(location);
  if (expression.byte() !== OP_PLUS_UCONST) throw damaged("a member has no fixed offset");
  return checked(expression.leb(), "a member's offset");
}

function constantOf(entry: Entry, attribute: "constant" | "variantTag", info: DebugInfo): bigint {
  const value = entry.values[attribute];
  if (typeof value === "number" || typeof value === "bigint") return BigInt(value);
  if (!Buffer.isBuffer(value) || value.length > 16) throw damaged("an enumerator has no value");
  return info.expression(value).bigUint(value.length);
}

/** The kernel wraps one in an anonymous struct, which then has no size, to put it in a union. */
const holdsFlexibleArray = ({ name, type }: NativeMember): boolean =>
  name === undefined ? isStruct(type) && type.members.length > 0 : type.kind === "array";

const isInReverse = (type: NativeType): boolean =>
  type.kind === "array" ? isInReverse(type.element) : "isReversed" in type && type.isReversed;

function asAtomic(type: NativeType): NativeType {
  if (type.kind === "enum") return { ...type, atomicOf: type.atomicOf ?? type };
  return type.kind === "int" || type.kind === "float" ? { ...type, isAtomic: true } : type;
}

/** A wrapper's name is the one to keep for a number that it names, and for the innards of `std::optional`. */
function lendName(name: string, inner: NativeType, namesNumber: boolean): NativeType {
  if (namesNumber && (inner.kind === "int" || inner.kind === "float") && !inner.role) return { ...inner, alias: name };
  return isStruct(inner) && inner.scope[0] === "std" && inner.name?.startsWith("_") ? { ...inner, name } : inner;
}

export class TypeReader {
  readonly #catalog: Catalog;
  readonly #info: DebugInfo;
  readonly #bigEndian: boolean;
  readonly #known = new Map<number, NativeType>();
  readonly #withPointers = new WeakSet<NativeType>();
  /** The offsets of Rust's structs that end in a slice. */
  readonly #unsized = new Set<number | undefined>();
  /** Of each class that has any, by its offset, and what is left of such a class where it is itself a base. */
  readonly #virtualBases = new Map<number, ReadonlyMap<string, NativeStruct>>();
  readonly #asBase = new WeakMap<NativeType, { own: NativeStruct; bases: ReadonlyMap<string, NativeStruct> }>();
  #depth = 0;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
    this.#info = catalog.info;
    this.#bigEndian = catalog.info.sections.info.bigEndian;
  }

  read(entry: Entry): NativeType {
    let type = this.#known.get(entry.offset);
    if (type) return type;
    if (++this.#depth > DEEPEST_TYPE) throw damaged("a type contains itself");
    type = this.#readNew(entry);
    this.#depth--;
    this.#known.set(entry.offset, type);
    return type;
  }

  #typeOf(entry: Entry): NativeType {
    const target = this.#info.follow(entry, "type");
    return target ? this.read(target) : opaque(0, "void has no value");
  }

  #readNew(entry: Entry): NativeType {
    const inTypeUnit = this.#info.follow(entry, "signature");
    if (inTypeUnit) return this.read(inTypeUnit);
    const size = checked(entry.number("byteSize") ?? 0, "a type's size");
    switch (entry.tag) {
      case Tag.base:
        return this.#base(entry, size);
      case Tag.typedef:
        return this.#typedef(entry);
      case Tag.const:
      case Tag.volatile:
      case Tag.restrict:
        return this.#typeOf(entry);
      case Tag.atomic:
        return this.#atomic(entry);
      case Tag.pointer:
      case Tag.reference:
      case Tag.rvalueReference:
      case Tag.unspecified:
        return { ...this.#integer(size || entry.unit.addressSize, false), role: "pointer" };
      case Tag.pointerToMember: {
        const words = this.#info.follow(entry, "type")?.tag === Tag.subroutine ? 2 : 1;
        return opaque(size || words * entry.unit.addressSize, "a pointer to a member has no repr");
      }
      case Tag.array:
        return this.#array(entry, size);
      case Tag.enumeration:
        return this.#enum(entry, size);
      case Tag.structure:
      case Tag.class:
      case Tag.union:
        return entry.has("declaration") ? this.#declared(entry) : this.#struct(entry, size);
      default:
        return opaque(size, `DWARF's type 0x${entry.tag.toString(16)} has no repr`);
    }
  }

  #integer(size: number, signed: boolean): NativeNumber {
    return { kind: "int", size, signed, bigEndian: this.#bigEndian };
  }

  #base(entry: Entry, size: number): NativeType {
    const name = entry.text("name") ?? "this type";
    const encoding = entry.number("encoding");
    const isReversed = entry.number("endianity") === (this.#bigEndian ? END_LITTLE : END_BIG);
    const order = { bigEndian: this.#bigEndian !== isReversed, isReversed };
    const isIeee = (width: number): boolean => width === 4 || width === 8 || (width === 2 && !name.includes("bf16"));
    const float = (width: number): NativeNumber => ({ kind: "float", size: width, signed: true, ...order });
    switch (encoding) {
      case Encoding.float:
        return isIeee(size) ? float(size) : opaque(size, `${name} has no repr`, size === 16 ? size : undefined);
      case Encoding.complex:
        if (!isIeee(size / 2)) return opaque(size, `${name} has no repr`);
        return { kind: "array", size, element: float(size / 2), length: 2 };
      case Encoding.boolean:
        return { kind: "int", size, signed: false, ...order, role: size === 1 ? "bool" : undefined };
      case Encoding.signed:
      case Encoding.signedChar:
      case Encoding.unsigned:
      case Encoding.unsignedChar:
      case Encoding.utf: {
        const signed = encoding === Encoding.signed || encoding === Encoding.signedChar;
        return { kind: "int", size, signed, ...order, role: CHARACTER_NAME.test(name) ? "character" : undefined };
      }
      default:
        return opaque(size, `${name} has no repr`);
    }
  }

  /** A typedef's name can say more than its type does. */
  #typedef(entry: Entry): NativeType {
    const name = entry.text("name") ?? "";
    const align = alignmentOf(entry);
    const type = this.#typeOf(entry);
    if (type.kind === "enum" || isStruct(type)) {
      if (type.name !== undefined) return type;
      const named = { ...type, ...this.#nameOf(entry), align: type.align ?? align };
      // Other typedefs and members must find the same type under the same name.
      const target = this.#info.follow(entry, "type")!;
      return this.#known.set(target.offset, named).get(target.offset)!;
    }
    if (type.kind === "array" && align !== undefined) return { ...type, align };
    if (type.kind !== "int" && type.kind !== "float") return type;
    const number = { ...type, align: align ?? type.align };
    const order = /^__(be|le)\d+$/.exec(name)?.[1];
    if (order) return { ...number, bigEndian: order === "be" };
    if (name === "in_port_t" || name === "in_addr_t") return { ...number, bigEndian: true };
    if (CHARACTER_NAME.test(name) && type.kind === "int") return { ...number, role: "character", alias: undefined };
    if (WIDTH_NAME.test(name)) return { ...number, role: type.role === "character" ? undefined : type.role };
    const isOwn = !type.role && !this.#catalog.isLibrary(entry) && this.#nameOf(entry).scope[0] !== "std";
    return isOwn ? { ...number, alias: name } : number;
  }

  /** Clang rounds a small atomic up to a power of two, and does not say so. */
  #atomic(entry: Entry): NativeType {
    const type = asAtomic(this.#typeOf(entry));
    const size = 2 ** Math.ceil(Math.log2(type.size));
    if (!isStruct(type) || size === type.size || size > 2 * entry.unit.addressSize) return type;
    if (!this.#catalog.isFromClang(entry)) return type;
    const members = [{ name: "value", type, offset: 0 }];
    return { kind: "struct", name: `atomic_${type.name ?? "struct"}`, scope: [], size, members, isWrapper: true };
  }

  #array(entry: Entry, statedSize: number): NativeType {
    let type = this.#typeOf(entry);
    if (type.kind === "opaque" && type.size === 0) return type;
    const holdsPointers = this.#hasPointers(type);
    const dimensions = this.#info.children(entry, Tag.subrange);
    if (dimensions.length > DEEPEST_TYPE) throw damaged("an array has too many dimensions");
    for (const dimension of dimensions.reverse()) {
      const bound = dimension.number("upperBound") ?? -1;
      const length = Math.max(0, dimension.number("count") ?? (bound === 0xffffffff ? 0 : bound + 1));
      type = {
        kind: "array",
        size: checked(length * type.size, "an array's size"),
        element: type,
        length,
        align: type.align,
      };
    }
    // A vector is aligned to its size, which debug information takes for granted.
    const align = entry.has("vector")
      ? (alignmentOf(entry) ?? 2 ** Math.ceil(Math.log2(Math.max(type.size, 1))))
      : type.align;
    type = { ...type, align };
    if (holdsPointers) this.#withPointers.add(type);
    if (statedSize <= type.size) return type;
    // A vector of three has the room of four.
    const members = [{ name: "value", type, offset: 0 }];
    return { kind: "struct", name: undefined, scope: [], size: statedSize, align, members, isWrapper: true };
  }

  #nameOf(entry: Entry): Named {
    const listing = this.#catalog.listingAt(entry.offset);
    return { name: listing?.name, scope: listing ? scopeOf(listing) : [] };
  }

  #enum(entry: Entry, statedSize: number): NativeType {
    const enumerators = this.#info
      .children(entry, Tag.enumerator)
      .map((child) => ({ name: child.text("name") ?? "", value: constantOf(child, "constant", this.#info) }));
    const base = entry.has("type") ? this.#typeOf(entry) : undefined;
    const size = statedSize || (base?.size ?? 0);
    if (size === 0) return this.#declared(entry);
    if (size > 16) throw damaged(`an enum has ${size} bytes`);
    const signed = base?.kind === "int" ? base.signed : enumerators.some(({ value }) => value < 0n);
    const isText = base?.kind === "int" && base.role === "character";
    const stored: NativeNumber = { ...this.#integer(size, signed), role: isText ? "character" : undefined };
    if (enumerators.length === 0) return stored;
    const values = enumerators.map(({ name, value }) => ({ name, value: asStored(stored, value) }));
    return { kind: "enum", size, ...this.#nameOf(entry), stored, values };
  }

  #declared(entry: Entry): NativeType {
    const definition = this.#catalog.definitionOf(entry);
    if (definition && definition.offset !== entry.offset) return this.read(definition);
    const fix = "build with -fstandalone-debug (clang) or -femit-class-debug-always (gcc)";
    return opaque(0, `the file only declares ${entry.text("name") ?? "its type"}; ${fix}`);
  }

  #hasPointers(type: NativeType): boolean {
    return this.#withPointers.has(type) || (type.kind === "int" && type.role === "pointer");
  }

  #struct(entry: Entry, size: number): NativeType {
    const [variants] = this.#info.children(entry, Tag.variantPart);
    if (variants) return this.#rustEnum(entry, variants, size);
    const isRust = this.#catalog.isRust(entry);
    const all = isRust ? this.#rustFields(entry, size) : this.#cMembers(entry);
    if (all.some((member) => member.name !== undefined && endOf(member) > size)) {
      throw damaged("a member lies outside its struct");
    }
    const members = all.filter((member) => !isEmpty(member.type) || holdsFlexibleArray(member));
    const type = this.#simplified(entry, {
      kind: entry.tag === Tag.union ? "union" : "struct",
      ...this.#nameOf(entry),
      size,
      align: alignmentOf(entry),
      members,
      isReordered: isRust && members.some(({ offset }, index) => offset < (members[index - 1]?.offset ?? 0)),
    });
    const whole = isStruct(type) ? this.#withVirtualBases(entry, type) : type;
    if (members.some(({ type }) => this.#hasPointers(type))) this.#withPointers.add(whole);
    return whole;
  }

  #withVirtualBases(entry: Entry, own: NativeStruct): NativeStruct {
    const bases = this.#virtualBases.get(entry.offset);
    if (!bases) return own;
    const offset = dataEndOf(own);
    const { addressSize } = entry.unit;
    const rest = {
      name: "virtual_bases",
      type: opaque(own.size - offset, "nothing says where its virtual bases are"),
      offset,
    };
    const placed = this.#info.sections.isForWindows
      ? undefined
      : placeVirtualBases(own, [...bases.values()], addressSize);
    const whole = { ...own, members: [...own.members, ...(placed ?? (rest.type.size > 0 ? [rest] : []))] };
    this.#asBase.set(whole, { own: { ...own, size: Math.max(offset, addressSize), tableSize: addressSize }, bases });
    return whole;
  }

  /** Marks a wrapper as one, and hides the innards of a standard container. */
  #simplified(entry: Entry, struct: NativeStruct): NativeType {
    const { name = "this type", scope, size, members } = struct;
    const isStandard = STANDARD_SCOPES.has(scope[0] ?? "") || this.#catalog.isInCppLibrary(entry);
    const only = members.length === 1 && !members[0]!.bits ? members[0] : undefined;
    // `UnsafeCell<[T]>` is a flexible array and nothing more.
    if (isStandard && size === 0 && only?.type.kind === "array") return only.type;
    const isVariant = this.#catalog.listingAt(entry.offset)?.scope?.tag === Tag.structure;
    const isOwnRust = this.#catalog.isRust(entry) && !isStandard && !isVariant;
    if (only?.type.size && (isStandard || (isOwnRust && isRustWrapper(name, size, only)))) {
      const inner = unwrap(only);
      const type = lendName(
        name,
        isStandard && /^atomic/i.test(name) ? asAtomic(inner.type) : inner.type,
        isOwnRust && isNewtype(name, only),
      );
      return { ...struct, members: [{ ...inner, name: only.name, type }], isWrapper: true };
    }
    if (!isStandard || !members.some(({ type }) => this.#hasPointers(type))) return struct;
    return opaque(size, `${withoutArguments(name)} points into its own process's memory`, entry.unit.addressSize);
  }

  #rustFields(entry: Entry, size: number): NativeMember[] {
    const fields = this.#info.children(entry, Tag.member).map((child) => {
      const field = this.#member(child);
      return { ...field, name: field.name?.replace(/^__(\d+)$/, "_$1") };
    });
    const last = fields.at(-1);
    if (!last?.type.size || (endOf(last) <= size && !this.#catalog.hasFatPointer(entry))) return fields;
    this.#unsized.add(entry.offset);
    const typeAt = this.#info.children(entry, Tag.member).at(-1)!.number("type");
    return this.#unsized.has(typeAt) ? fields : fields.with(-1, asSlice(last));
  }

  #rustEnum(entry: Entry, part: Entry, size: number): NativeType {
    const info = this.#info;
    const firstMember = (parent: Entry): NativeMember | undefined => {
      const [child] = info.children(parent, Tag.member);
      return child && this.#member(child);
    };
    const tag = firstMember(part);
    const variants = info.children(part, Tag.variant).map((variant) => {
      const member = firstMember(variant);
      if (!member || !isStruct(member.type) || endOf(member) > size) throw damaged("a variant is no struct that fits");
      const stored = variant.has("variantTag") ? constantOf(variant, "variantTag", info) : undefined;
      // It is stored in as few bytes as hold it, with its sign if the tag has one.
      const width = tag?.type.kind === "int" && tag.type.signed ? variant.variantTagSize : undefined;
      const value = stored !== undefined && width ? BigInt.asIntN(8 * width, stored) : stored;
      return { name: member.name ?? "", tag: value, members: member.type.members };
    });
    const named = this.#nameOf(entry);
    const described =
      tag?.type.kind === "int" && tag.type.size > 0 && endOf(tag) <= size
        ? describeRustEnum({ ...named, size, align: alignmentOf(entry), tag: { ...tag, type: tag.type }, variants })
        : undefined;
    const type = described ?? opaque(size, `${withoutArguments(named.name)} is an enum with no tag of its own`);
    if (variants.some(({ members }) => members.some((it) => this.#hasPointers(it.type)))) this.#withPointers.add(type);
    return type;
  }

  #cMembers(entry: Entry): NativeMember[] {
    const children = this.#info.children(entry, Tag.member, Tag.inheritance);
    const members: NativeMember[] = [];
    const bases = new Map<string, NativeStruct>();
    for (const child of children) {
      // A static member is only declared here.
      if (child.has("declaration")) continue;
      const whole = child.tag === Tag.inheritance ? this.#typeOf(child) : undefined;
      const base = whole && this.#asBase.get(whole);
      const isVirtual = Boolean(child.number("virtuality"));
      if (!isVirtual) {
        const member = this.#member(child, entry.tag === Tag.union ? undefined : members.at(-1));
        members.push(base ? { ...member, type: base.own } : member);
      } else if (whole) {
        const own = base?.own ?? whole;
        const struct = isStruct(own)
          ? own
          : ({
              kind: "struct",
              name: undefined,
              scope: [],
              size: 0,
              members: [{ name: "base", type: own, offset: 0 }],
            } as const);
        bases.set(fullName(struct), struct);
      }
      for (const [name, inner] of base?.bases ?? []) bases.set(name, inner);
    }
    if (bases.size > 0) this.#virtualBases.set(entry.offset, bases);
    // gcc's `scalar_storage_order` reverses a struct's enums too, but shows only on its numbers.
    if (!members.some(({ type }) => isInReverse(type))) return members;
    return members.map((member) => ({ ...member, type: this.#withEnumsReversed(member.type) }));
  }

  #withEnumsReversed(type: NativeType): NativeType {
    if (type.kind === "array") return { ...type, element: this.#withEnumsReversed(type.element) };
    if (type.kind !== "enum") return type;
    const stored = { ...type.stored, bigEndian: !this.#bigEndian };
    return { ...type, name: `${type.name ?? "enum"}_${stored.bigEndian ? "be" : "le"}`, stored };
  }

  #member(entry: Entry, previous?: NativeMember): NativeMember {
    const type = this.#typeOf(entry);
    const name = entry.text("name")?.replace(/^_vptr[.$].*/s, "_vptr");
    const offset = offsetOf(entry, this.#info);
    const bitField = (start: number, width: number): NativeMember => {
      if ((type.kind !== "int" && type.kind !== "enum") || !(width > 0)) throw damaged("a bit-field is no integer");
      // C++ lets a bit-field be wider than its type, and the rest is padding.
      const bits = { start: checked(start, "a bit-field's offset"), width: Math.min(width, type.size * 8) };
      return { name, type, offset: Math.floor(start / 8), bits };
    };
    const width = entry.number("bitSize");
    if (width === undefined) {
      // Clang writes a packed bit-field that is as wide as its type as a plain member, at the byte where it starts.
      const free = previous?.bits ? previous.bits.start + previous.bits.width : 0;
      const startsInsideByte = free % 8 !== 0 && Math.floor(free / 8) === offset;
      if (startsInsideByte && (type.kind === "int" || type.kind === "enum")) return bitField(free, type.size * 8);
      return { name, type, offset, align: alignmentOf(entry) };
    }
    const start = entry.number("dataBitOffset");
    if (start !== undefined) return bitField(start, width);
    // The older form counts from the most significant bit of a storage unit, and is negative if the field outgrows it.
    const fromTop = entry.number("bitOffset") ?? 0;
    const unitBits = (entry.number("byteSize") ?? type.size) * 8;
    return bitField(offset * 8 + (this.#bigEndian ? fromTop : unitBits - fromTop - width), width);
  }
}
