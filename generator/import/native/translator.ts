// Writes native types into a schema.
import { isPowerOfTwo } from "../../source/integers.js";
import { MAX_NESTING, MAX_RECORD_BYTES } from "../../source/limits.js";
import { plural, quote } from "../../source/wording.js";
import { commented, field, type Draft, type Keys, type Value } from "../draft.js";
import { ImportError } from "../import-error.js";
import { identifierFor, Names } from "../names.js";
import { isIntegerSize, type BitField, type Word } from "./bit-fields.js";
import { flatten, isFlexible, isWord, type Member, type Part } from "./flatten.js";
import { asStored, endOf, fullName, inside, isStruct } from "./native-type.js";
import type { NativeArray, NativeEnum, NativeNumber, NativeStruct, NativeType } from "./native-type.js";
import { choosePacking, type Placed } from "./packing.js";
import { withoutKeyword } from "./program.js";

/** A type as a field spells it. */
export interface Spelling {
  readonly base: string;
  readonly dimensions?: string;
  readonly keys?: Keys;
  readonly align: number;
  /** How deep records nest in it. */
  readonly depth?: number;
  readonly note?: string | undefined;
}

interface DraftField extends Placed {
  readonly name: string;
  readonly spelling: Spelling;
}

/** Where a type is used: `record.field`, which also names a type that has no name. */
type Site = readonly [record: string, field: string];

export const reprOf = ({ base, dimensions = "" }: Spelling): string => base + dimensions;

export const fieldOf = (spelling: Spelling, place: Keys): Value =>
  commented(field({ repr: reprOf(spelling), ...place, ...spelling.keys }), ...(spelling.note ? [spelling.note] : []));

const isLetters = ({ stored, values }: NativeEnum): boolean =>
  stored.role === "character" && stored.size === 1 && values.every(({ value }) => value > 0x20n && value < 0x7fn);

/** The size of the atomic number or enum that a type is, or is an array of, if a field can be that. */
function atomicSize(type: NativeType): number | undefined {
  if (type.kind === "array") {
    const inner = inside(type.element);
    return type.length > 0 && inner.size === type.element.size ? atomicSize(inner) : undefined;
  }
  const isAtomic = type.kind === "enum" ? type.atomicOf !== undefined : "isAtomic" in type;
  return isAtomic && [1, 2, 4, 8].includes(type.size) ? type.size : undefined;
}

const isPlainByte = (type: NativeType): boolean =>
  type.kind === "int" && type.size === 1 && !type.signed && !type.role && type.nullValue === undefined;

/** Nothing unless it is an array of bytes or characters, in any number of dimensions. */
function asBytes(type: NativeType): NativeType | undefined {
  if (type.kind !== "array") return undefined;
  const inner = inside(type.element);
  const isByte = inner.kind === "int" && inner.size === 1;
  const element = isByte ? { ...inner, signed: false, role: undefined } : asBytes(inner);
  return element && { ...type, element };
}

/** How C wrote a flexible array before it had them. */
const isOneElement = (part: Part): part is Member =>
  !isWord(part) &&
  part.type.kind === "array" &&
  part.type.length === 1 &&
  !/pad|reserved|unused|spare/i.test(part.name);

const integerAlign = (size: number): number => (isPowerOfTwo(size) ? size : 1);

export class Translator {
  readonly #draft: Draft;
  readonly #reserved = new Map<NativeType, string>();
  readonly #askedAs = new Map<NativeType, string>();
  /** By name and contents, because each compilation unit has its own copy of a type. */
  readonly #defined = new Map<string, Spelling>();
  readonly #spelled = { whole: new Map<NativeType, Spelling>(), flat: new Map<NativeType, Spelling>() };

  /** The arrays of characters that hold bytes, as `type.field`, and whether each has been met. */
  readonly #raw: Map<string, boolean>;

  readonly #isChecking: boolean;

  /** A schema that `isChecking` against has had its say on what C cannot. */
  constructor(draft: Draft, bytes: readonly string[] = [], isChecking = false) {
    this.#isChecking = isChecking;
    this.#draft = draft;
    this.#raw = new Map(bytes.map((name) => [withoutKeyword(name), false]));
  }

  /** Refuses a `--bytes` that named nothing, since its field would be read as text. */
  finish(): void {
    const [name] = [...this.#raw].find(([, isMet]) => !isMet) ?? [];
    if (name !== undefined)
      throw new ImportError(`--bytes: ${quote(name)} is no array of char in the types that are imported`);
  }

  /** Gives a type the name that it was asked for by, before any other can take it. */
  reserve(type: NativeStruct | NativeEnum, name: string): void {
    if (this.#reserved.has(type)) return;
    this.#askedAs.set(type, name);
    this.#reserved.set(type, this.#draft.names.take(name, this.#scoped(type, name)));
  }

  /** Defines a type that was asked for, and gives its name. */
  define(type: NativeStruct | NativeEnum): string {
    const site = [type.name ?? "", ""] as const;
    return (type.kind === "enum" ? this.#enum(type, site) : this.#record(type, site, "whole")).base;
  }

  spell(type: NativeType, site: Site): Spelling {
    switch (type.kind) {
      case "int":
      case "float":
        return this.#number(type, site);
      case "enum":
        return isIntegerSize(type.size) ? this.#enum(type.atomicOf ?? type, site) : this.#number(type.stored, site);
      case "array":
        return this.#array(type, site);
      case "opaque":
        return this.#bytes(type.size, site, type.reason);
      default: {
        const spelling = this.#record(type, site, "flat");
        return spelling.depth! < MAX_NESTING ? spelling : this.#bytes(type.size, site, "it nests too deeply");
      }
    }
  }

  #scoped({ scope }: NativeStruct | NativeEnum, name: string): string {
    return [...scope, name].map(identifierFor).join("_");
  }

  #bytes(size: number, site: Site, reason: string): Spelling {
    this.#draft.warnings.add(`${site.join(".")} is kept as ${plural(size, "byte")}: ${reason}`);
    return { base: "bytes", dimensions: `[${size}]`, align: 1, note: reason };
  }

  #numberRepr({ kind, size, signed, bigEndian }: Omit<NativeNumber, "role">): string {
    const order = size === 1 || bigEndian === this.#draft.bigEndian ? "" : bigEndian ? "_be" : "_le";
    return `${kind === "float" ? "f" : signed ? "i" : "u"}${size * 8}${order}`;
  }

  #number(type: NativeNumber, site: Site): Spelling {
    const { size, role, alias } = type;
    if (!isIntegerSize(size)) return this.#bytes(size, site, "no integer has that size");
    const align = integerAlign(size);
    if (role === "bool") return { base: "bool", align };
    if (role === "character" && size === 1) return { base: "char", align };
    const base = this.#numberRepr(type);
    const note = role === "pointer" ? "a pointer, which means nothing in another process" : undefined;
    if (alias === undefined) return { base, align, keys: { null_value: type.nullValue }, note };
    return this.#once(`${alias} ${base}`, () => {
      const name = this.#draft.names.take(alias);
      this.#draft.define("types", name, { repr: base });
      return { base: name, align };
    });
  }

  #once(identity: string, define: () => Spelling): Spelling {
    if (!this.#defined.has(identity)) this.#defined.set(identity, define());
    return this.#defined.get(identity)!;
  }

  #name(type: NativeStruct | NativeEnum, site: Site, suffix = ""): string {
    const reserved = this.#reserved.get(type);
    if (reserved !== undefined && !suffix) return reserved;
    const name = identifierFor(this.#askedAs.get(type) ?? type.name ?? site.map(identifierFor).join("_")) + suffix;
    return this.#draft.names.take(name, this.#scoped(type, name));
  }

  #identity(type: NativeStruct | NativeEnum, body: Value): string {
    const spell = (_: string, value: unknown): unknown =>
      value instanceof Map ? [...value] : typeof value === "bigint" ? String(value) : value;
    return JSON.stringify([type.name === undefined ? this.#defined.size : fullName(type), body], spell);
  }

  #enum(type: NativeEnum, site: Site): Spelling {
    const known = this.#spelled.flat.get(type);
    if (known) return known;
    const names = new Names();
    const asText = isLetters(type);
    const values = new Map(
      type.values.map(({ name, value }) => [names.take(name), asText ? String.fromCharCode(Number(value)) : value]),
    );
    const body = { repr: asText ? "char" : this.#numberRepr(type.stored), values };
    const spelling = this.#once(this.#identity(type, body), () => {
      const name = this.#name(type, site);
      this.#draft.define("enums", name, body);
      return { base: name, align: integerAlign(type.size) };
    });
    this.#spelled.flat.set(type, spelling);
    return spelling;
  }

  #array({ element: wrapped, length, size }: NativeArray, site: Site): Spelling {
    const dimension = `[${length || ""}]`;
    const inner = inside(wrapped);
    // A wrapper that pads its value sets the stride, so it stays, as a record.
    const element = inner.size === wrapped.size ? inner : wrapped;
    const isAtomic = atomicSize(element) !== undefined;
    if (element.kind === "int" && element.role === "character" && !isAtomic) {
      const encoding = element.size === 1 ? undefined : `utf${element.size * 8}`;
      return { base: "string", dimensions: dimension, keys: { encoding }, align: element.size };
    }
    if (isPlainByte(element) && !isAtomic) return { base: "bytes", dimensions: dimension, align: 1 };
    const spelling = this.spell(element, site);
    const dimensions = dimension + (spelling.dimensions ?? "");
    if (dimensions.split("[").length > MAX_NESTING) return this.#bytes(size, site, "it has too many dimensions");
    return { ...spelling, dimensions };
  }

  /** A struct that ends in a flexible array is `whole` with it, and `flat` without it. */
  #record(type: NativeStruct, site: Site, form: "whole" | "flat"): Spelling {
    const known = this.#spelled[form].get(type);
    if (known) return known;
    if (type.size > MAX_RECORD_BYTES) throw new ImportError(`${fullName(type)} is larger than the limit of 1 GiB`);
    const label = this.#askedAs.get(type) ?? type.name ?? site.map(identifierFor).join("_");
    const parts = flatten(type).map((part) =>
      isWord(part) ? part : this.#withBytes(part, [label, type.name, fullName(type)]),
    );
    const last = parts.at(-1);
    const fixedParts = parts.filter((part) => !isFlexible(part));
    const ends = fixedParts.map((part) => (isWord(part) ? part.offset + part.size : endOf(part)));
    const flexible = last && isFlexible(last) && ends.every((end) => end <= last.offset) ? last : undefined;
    if (!flexible && form === "whole") return this.#record(type, site, "flat");
    const tail = form === "whole" ? flexible : undefined;

    // A type that was asked for is also defined whole, so nothing is lost by this form of it.
    const isHead = flexible !== undefined && !tail && this.#reserved.has(type);
    const leftOut = parts.filter(isFlexible).filter((part) => part !== tail && !(isHead && part === flexible));
    const notes = this.#remarks(type, label, leftOut);
    if (isHead) notes.push(`${label} without ${flexible.name}, as it lies inside another record`);
    if (parts.length > 1 && type.kind === "struct" && isOneElement(last!) && !this.#isChecking) {
      const remark = `${label}.${last.name} has one element, which often stands for any number; if a field counts them, write that as its length`;
      this.#draft.warnings.add(remark);
      notes.push(remark);
    }
    const nameOf = this.#fieldNames(parts);
    const fields = fixedParts
      .map((part) => (isWord(part) ? this.#word(part, label, nameOf) : this.#member(part, label, nameOf)))
      .filter(({ size }) => size > 0);
    const rest = tail && this.#member(tail, label, nameOf);
    const { recordKeys, fieldKeys, align } = choosePacking({
      fields,
      size: rest?.offset ?? type.size,
      align: type.align,
      isUnion: type.kind === "union",
      flexibleAlign: rest?.naturalAlign,
    });
    const written = new Map(fields.map(({ name, spelling }, index) => [name, fieldOf(spelling, fieldKeys[index]!)]));
    if (rest) written.set(rest.name, fieldOf(rest.spelling, {}));
    const body = commented({ ...recordKeys, fields: written }, ...notes);
    const depth = 1 + fields.reduce((deepest, { spelling }) => Math.max(deepest, spelling.depth ?? 0), 0);

    const spelling = this.#once(this.#identity(type, body), () => {
      const name = this.#name(type, site, isHead ? "_head" : "");
      this.#draft.define("records", name, body);
      return { base: name, align, depth };
    });
    this.#spelled[form].set(type, spelling);
    return spelling;
  }

  #withBytes(member: Member, ownersNames: readonly (string | undefined)[]): Member {
    const key = ownersNames.map((owner) => `${owner}.${member.name}`).find((key) => this.#raw.has(key));
    const type = key === undefined ? undefined : asBytes(member.type);
    if (type) this.#raw.set(key!, true);
    return type ? { ...member, type } : member;
  }

  /** Warns of what a record cannot say, and gives the same for a comment on it. */
  #remarks(type: NativeStruct, label: string, leftOut: readonly Member[]): string[] {
    const remarks = leftOut.map(({ name, offset }) => {
      return `${label}.${name} is an array of no size at offset ${offset}, so it has no field here`;
    });
    if (type.isReordered) {
      remarks.push(`Rust reordered the fields of ${label}, and another build may differ; use a struct with #[repr(C)]`);
    }
    for (const remark of remarks) this.#draft.warnings.add(remark);
    return remarks;
  }

  /** A class's own members keep their names, and hide those of its bases. */
  #fieldNames(parts: readonly Part[]): (member: Member | string) => string {
    const names = new Names();
    const members = parts.flatMap((part): readonly Member[] => (isWord(part) ? part.fields : [part]));
    const chosen = new Map<Member, string>();
    for (const member of members.toSorted((a, b) => Number(a.base !== undefined) - Number(b.base !== undefined))) {
      const { name, base } = member;
      chosen.set(member, base === undefined ? names.take(name) : names.take(name, `${identifierFor(base)}_${name}`));
    }
    return (member) => (typeof member === "string" ? names.take(member) : chosen.get(member)!);
  }

  #member(member: Member, label: string, nameOf: (member: Member) => string): DraftField {
    const { type, offset } = member;
    const name = nameOf(member);
    const plain = this.spell(type, [label, name]);
    const isAtomic = offset % (atomicSize(type) ?? NaN) === 0 && plain.base !== "bytes";
    const spelling = isAtomic ? { ...plain, keys: { ...plain.keys, atomic: true } } : plain;
    const align = Math.max(member.align ?? 1, isStruct(type) ? 1 : (type.align ?? 1));
    return { name, spelling, offset, size: type.size, naturalAlign: spelling.align, align };
  }

  #word(word: Word<Member & BitField>, label: string, nameOf: (member: Member | string) => string): DraftField {
    const { offset, size, fields } = word;
    const first = fields[0]!;
    const placed = (name: string, spelling: Spelling): DraftField => {
      return { name, spelling, offset, size, naturalAlign: spelling.align };
    };
    if (!isIntegerSize(size)) {
      const reason = `no integer holds its ${first.bits.width} bits, which start at bit ${first.bits.start % 8}`;
      return placed(nameOf(first), this.#bytes(size, [label, nameOf(first)], reason));
    }
    const stored = ({ type }: Member): NativeNumber => (type.kind === "enum" ? type.stored : (type as NativeNumber));
    const { bigEndian } = stored(fields.find(({ type }) => type.size > 1) ?? first);
    const integer = { kind: "int", size, signed: false, bigEndian } as const;
    if (first.bits.width === size * 8 && first.type.kind !== "enum") {
      const name = nameOf(first);
      return placed(name, this.#number({ ...integer, signed: stored(first).signed }, [label, name]));
    }
    const bits = new Map<string, Value>();
    for (const member of fields) {
      const { type } = member;
      const { start, width } = member.bits;
      const low = bigEndian ? (offset + size) * 8 - start - width : start - offset * 8;
      const range = width === 1 ? low : `${low}-${low + width - 1}`;
      const { signed } = stored(member);
      const fits = ({ value }: { value: bigint }): boolean => asStored(stored(member), value, width) === value;
      const isEnum = type.kind === "enum" && !isLetters(type) && type.values.every(fits);
      const keys = {
        range,
        signed: signed || undefined,
        enum: isEnum ? this.#enum(type, [label, member.name]).base : undefined,
      };
      bits.set(nameOf(member), signed || isEnum ? keys : range);
    }
    const spelling = { base: this.#numberRepr(integer), keys: { bits }, align: integerAlign(size) };
    return placed(nameOf("bits"), spelling);
  }
}
