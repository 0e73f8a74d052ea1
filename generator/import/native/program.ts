// Finds the types that the user means among those of a compiled program.
import { realpathSync } from "node:fs";
import { distance } from "fastest-levenshtein";
import { quote } from "../../source/wording.js";
import { Catalog, qualifiedName, scopeOf, type Listing, type Progress } from "../dwarf/catalog.js";
import { readDebugSections, readObjectSections } from "../dwarf/elf.js";
import { DebugInfo, Tag, type Entry } from "../dwarf/entries.js";
import { TypeReader } from "../dwarf/read-type.js";
import { ImportError } from "../import-error.js";
import { foldName, identifierFor } from "../names.js";
import { isStruct, type NativeEnum, type NativeStruct, type NativeType } from "./native-type.js";

/** A type, and the name that it was found by. */
export interface Found {
  readonly name: string;
  readonly type: NativeStruct | NativeEnum;
}

interface Definition {
  readonly listing: Listing;
  /** What is behind its typedefs. */
  readonly entry: Entry;
}

/** A stub gives this name, and a number, to each type that it makes the compiler describe. */
export const STUB_PREFIX = "layoutgen_wanted_";

const MOST_LISTED = 8;
const COMPOUNDS = new Set<number | undefined>([Tag.structure, Tag.class, Tag.union, Tag.enumeration]);
const QUALIFIERS = new Set<number>([Tag.typedef, Tag.const, Tag.volatile, Tag.atomic]);

export const withoutKeyword = (name: string): string => name.trim().replace(/^(struct|union|enum|class)\s+/, "");
const withoutScope = (name: string): string => name.replace(/^[^<]*::/, "");
/** `Ring<feed::Tick, 8UL>` and `Ring<Tick,8>` are one name. */
const plainly = (name: string): string => name.replace(/\s+|\b\w+::|(?<=\b\d+)[ul]+\b/gi, "");

function listed(names: Iterable<string>): string {
  const all = [...new Set(names)];
  return all.slice(0, MOST_LISTED).join(", ") + (all.length > MOST_LISTED ? ", …" : "");
}

/** The nearest first. */
function namesNear(typed: string, names: readonly string[]): string[] {
  const fold = (name: string): string => foldName(name.replace(/<.*/s, ""));
  const wanted = fold(typed);
  const mostEdits = Math.max(1, wanted.length / 3) + Number(wanted.length > 3);
  return names
    .filter((name) => name.length < 200 && !name.startsWith(STUB_PREFIX))
    .map((name) => ({ name, edits: distance(wanted, fold(name)) }))
    .filter(({ name, edits }) => edits <= mostEdits || fold(name).includes(wanted))
    .sort((a, b) => a.edits - b.edits)
    .map(({ name }) => name);
}

function realPath(path: string | undefined): string | undefined {
  try {
    return path && realpathSync(path);
  } catch {
    return path;
  }
}

export interface ProgramOptions {
  readonly progress?: Progress | undefined;
  /** The file that a stub was built from. */
  readonly source?: string;
  /** The names that a stub asked the compiler for, in the order of their numbers. */
  readonly wanted?: readonly string[];
}

export class Program {
  readonly bigEndian: boolean;
  readonly #catalog: Catalog;
  readonly #reader: TypeReader;
  readonly #options: ProgramOptions;

  constructor(path: string, options: ProgramOptions) {
    const sections = options.source === undefined ? readDebugSections(path) : readObjectSections(path);
    this.bigEndian = sections.info.bigEndian;
    this.#catalog = new Catalog(new DebugInfo(sections), options.progress);
    this.#reader = new TypeReader(this.#catalog);
    this.#options = options;
  }

  /** The definition behind any typedefs and qualifiers. */
  #resolve(listing: Listing): Entry | undefined {
    const { info } = this.#catalog;
    let entry: Entry | undefined = info.at(listing.offset);
    for (let steps = 0; entry && QUALIFIERS.has(entry.tag) && steps < 100; steps++) entry = info.follow(entry, "type");
    entry = (entry && info.follow(entry, "signature")) ?? entry;
    return entry?.has("declaration") ? this.#catalog.definitionOf(entry) : entry;
  }

  /** Enough of a definition to tell two apart, without reading what its members contain. */
  #outline(entry: Entry): string {
    const { info } = this.#catalog;
    const parts = info.children(entry, Tag.member, Tag.enumerator).map((child) => {
      const type = child.has("type") ? info.follow(child, "type") : undefined;
      const place = child.has("bitSize") ? child.number("bitSize") : child.number("location");
      return [child.text("name"), place ?? 0, child.number("constant"), type?.number("byteSize")].join();
    });
    return `${entry.number("byteSize")} ${parts.join(" ")}`;
  }

  /** What the compiler took a name to mean. A stub has a typedef of it, or in Rust, a struct that points to it. */
  #stubbed(typed: string): Listing | undefined {
    const { byName, info } = this.#catalog;
    const [stub] = byName.get(STUB_PREFIX + String(this.#options.wanted?.indexOf(typed))) ?? [];
    if (stub?.tag !== Tag.structure) return stub;
    const [member] = info.children(info.at(stub.offset), Tag.member);
    const pointer = member && info.follow(member, "type");
    return this.#catalog.listingAt(pointer?.number("type") ?? -1);
  }

  #matches(typed: string): Listing[] {
    const { byName } = this.#catalog;
    const stubbed = this.#stubbed(typed);
    if (stubbed) return [stubbed];
    const name = withoutKeyword(typed).replace(/^crate::/, "");
    const own = withoutScope(name);
    const scope = `::${name.slice(0, -own.length)}`.replace(/^::::/, "::");
    const scopeText = (listing: Listing): string => ["", ...scopeOf(listing), ""].join("::");
    const namesakes = byName.get(own) ?? this.#instances(own);
    const exact = namesakes.filter((listing) => scopeText(listing) === scope);
    if (exact.length > 0) return exact;
    const inner = namesakes.filter((listing) => scopeText(listing).endsWith(scope) && !name.startsWith("::"));
    const users = inner.filter(({ offset }) => !this.#catalog.isLibrary(this.#catalog.info.at(offset)));
    return users.length > 0 ? users : inner;
  }

  /** The instances of a template or a generic type that a name may mean, with its arguments or without. */
  #instances(name: string): Listing[] {
    const start = `${name.replace(/\s*<.*/s, "")}<`;
    const isMeant = (other: string): boolean =>
      other.startsWith(start) && (!name.includes("<") || plainly(other) === plainly(name));
    return [...this.#catalog.byName].flatMap(([other, namesakes]) => (isMeant(other) ? namesakes : []));
  }

  /** Whether a name stands for a type that is defined, and not only declared. */
  has(typed: string): boolean {
    return this.#matches(typed).some((listing) => this.#resolve(listing));
  }

  /** Each unit that uses a type has a copy of it, and this keeps one. */
  #distinct(listings: readonly Listing[]): Definition[] {
    const distinct = new Map<string, Definition>();
    for (const listing of listings) {
      const entry = this.#resolve(listing);
      const key = entry && `${qualifiedName(listing)} ${this.#outline(entry)}`;
      if (key && !distinct.has(key)) distinct.set(key, { listing, entry });
    }
    return [...distinct.values()];
  }

  find(typed: string): Found {
    const matches = this.#matches(typed);
    if (matches.length === 0) throw new ImportError(`it has no type ${quote(typed)}${this.#hint(typed)}`);
    // `struct x` and a typedef `x` may be different types, and then the tag is meant.
    const tagged = matches.filter(({ tag }) => tag !== Tag.typedef);
    const distinct = this.#distinct(tagged.length > 0 ? tagged : matches);
    const [first, second] = distinct;
    if (!first) throw new ImportError(`it declares ${quote(typed)}, but does not define it`);
    if (second) throw new ImportError(this.#ambiguity(typed, distinct));
    const type = this.#reader.read(this.#catalog.info.at(first.listing.offset));
    if (type.kind === "enum" || isStruct(type)) return { name: withoutKeyword(typed), type };
    const reason = type.kind === "opaque" ? type.reason : "it is not a struct, a union or an enum";
    throw new ImportError(`${quote(typed)} cannot be imported: ${reason}`);
  }

  /** As `find`, but it may also be a number or an array. */
  findAny(typed: string): NativeType {
    const { byName, info } = this.#catalog;
    const [stub] = byName.get(STUB_PREFIX + String(this.#options.wanted?.indexOf(typed))) ?? [];
    const [member] = stub?.tag === Tag.structure ? info.children(info.at(stub.offset), Tag.member) : [];
    const pointee = member && info.follow(info.follow(member, "type")!, "type");
    const [match] = this.#matches(typed);
    const entry = pointee ?? (match && info.at(match.offset));
    const type = entry && this.#reader.read(entry);
    return type && ["int", "float", "array"].includes(type.kind) ? type : this.find(typed).type;
  }

  /** A name that `find` takes, as C spells it. */
  spellInC(typed: string): string {
    const tag = this.#matches(typed).find(({ tag }) => tag !== Tag.typedef)?.tag;
    const keyword =
      tag === Tag.structure ? "struct " : tag === Tag.union ? "union " : tag === Tag.enumeration ? "enum " : "";
    return keyword + withoutKeyword(typed);
  }

  /** A name that `find` takes, with its namespaces. */
  spellWhole(typed: string): string {
    const [match] = this.#matches(typed);
    return match && !this.#stubbed(typed) && !typed.includes("<") ? qualifiedName(match) : typed;
  }

  #ambiguity(typed: string, found: readonly Definition[]): string {
    const names = new Set(found.map(({ listing }) => qualifiedName(listing)));
    if (names.size > 1) return `${quote(typed)} could be any of ${listed(names)}; give its whole name`;
    const places = found.map(({ entry }) => `${entry.number("byteSize")} bytes in ${this.#catalog.unitName(entry)}`);
    return `it has ${found.length} different types named ${quote(typed)} (${listed(places)}); import one object file`;
  }

  #hint(typed: string): string {
    if (this.#catalog.splitAdvice) return `; some of ${this.#catalog.splitAdvice}`;
    const { source } = this.#options;
    if (source && typed.includes("<")) {
      return "; the compiler refused that name, so give each part of it whole, as in feed::Queue<feed::Tick, 8>";
    }
    const near = namesNear(withoutScope(withoutKeyword(typed)), [...this.#catalog.byName.keys()]);
    const ownListings = this.#ownListings();
    const ownNames = new Set(ownListings.map(({ name }) => name));
    const nearOwn = near.filter((name) => ownNames.has(name));
    if (near.length > 0) return `; did you mean ${listed(nearOwn.length > 0 ? nearOwn : near)}?`;
    const own = listed(ownListings.map(qualifiedName));
    const absent = source
      ? "a template needs its arguments, as in Queue<Tick, 8>"
      : "a compiler leaves out the types that a program does not use";
    return `${own && `; it has ${own}`}; ${absent}`;
  }

  /** One listing for each type that the source file declares, or for a binary, that no library does. */
  #ownListings(): Listing[] {
    const catalog = this.#catalog;
    const source = realPath(this.#options.source);
    const inSource = new Map<string | undefined, boolean>();
    const isOwn = (entry: Entry): boolean => {
      if (source === undefined || catalog.isRust(entry)) return !catalog.isLibrary(entry);
      const file = catalog.fileOf(entry);
      if (!inSource.has(file)) inSource.set(file, realPath(file) === source);
      return inSource.get(file)!;
    };
    const own: { listing: Listing; line: number }[] = [];
    for (const [name, namesakes] of catalog.byName) {
      if (name.startsWith(STUB_PREFIX) || /^[{(&*<]|^__va_list/.test(name)) continue;
      const seen = new Set<string>();
      for (const listing of namesakes) {
        const key = `${listing.tag} ${qualifiedName(listing)}`;
        if (seen.has(key)) continue;
        seen.add(key);
        const entry = catalog.info.at(listing.offset);
        // What Rust puts inside a type are the variants of an enum.
        const isVariant = catalog.isRust(entry) && listing.scope?.tag !== Tag.namespace;
        if (!isVariant && isOwn(entry)) own.push({ listing, line: entry.number("line") ?? 0 });
      }
    }
    return own.sort((a, b) => a.line - b.line || (a.listing.name < b.listing.name ? -1 : 1)).map((it) => it.listing);
  }

  /** Typedefs whose types the compiler left undefined, as it does with a template that nothing instantiates. */
  undefinedTypedefs(): string[] {
    return this.#ownListings()
      .filter((listing) => !this.#resolve(listing))
      .map(qualifiedName);
  }

  /** What to import when no type is named. `skip` hears of those that no schema can describe. */
  ownTypes(skip: (reason: string) => void): Found[] {
    const found = new Map<Found["type"], Found>();
    for (const listing of this.#ownListings()) {
      const type = this.#reader.read(this.#catalog.info.at(listing.offset));
      if (type.kind === "opaque" && listing.tag !== Tag.typedef) skip(`${listing.name} is left out: ${type.reason}`);
      if (type.kind !== "enum" && !isStruct(type)) continue;
      if (type.size === 0 && (type.kind === "enum" || type.members.length === 0)) continue;
      const isCopy = (other: Listing): boolean =>
        other.tag === listing.tag && qualifiedName(other) === qualifiedName(listing);
      const distinct = this.#distinct(this.#catalog.byName.get(listing.name)!.filter(isCopy));
      if (distinct.length > 1) {
        skip(`${listing.name} is left out: ${this.#ambiguity(listing.name, distinct)}`);
        continue;
      }
      // A tag is the name to keep, unless it is hidden behind its typedef, as `_Tick` or `Queue<int>` is.
      const known = found.get(type);
      const isBetter = known && (listing.tag === Tag.typedef) === /^_|</.test(type.name ?? "");
      if (!known || (isBetter && (listing.tag !== Tag.typedef || known.name === type.name))) {
        found.set(type, { name: listing.name, type });
      }
    }
    // A wrapper is written out where it is used.
    const plain = [...found.values()].filter(({ type }) => !(isStruct(type) && type.isWrapper));
    return plain.length > 0 ? plain : [...found.values()];
  }

  /** The types that a schema's names may have been taken from, in any style of spelling, and under those names. */
  findLike(names: readonly string[]): Found[] {
    const candidates = new Map(names.map((name) => [foldName(name), new Map<string, Listing>()]));
    for (const [name, namesakes] of this.#catalog.byName) {
      const folded = foldName(identifierFor(name));
      for (const listing of new Map(namesakes.map((it) => [it.scope?.name, it])).values()) {
        const scoped = foldName([...scopeOf(listing), name].map(identifierFor).join("_"));
        for (const key of [folded, scoped]) candidates.get(key)?.set(qualifiedName(listing), listing);
      }
    }
    return names.flatMap((name) => {
      const rank = (listing: Listing): number =>
        2 * Number(this.#catalog.isLibrary(this.#catalog.info.at(listing.offset))) + Number(listing.name !== name);
      const listings = [...candidates.get(foldName(name))!.values()].sort((a, b) => rank(a) - rank(b));
      const best = listings.find((listing) => COMPOUNDS.has(this.#resolve(listing)?.tag));
      return best ? [{ name, type: this.find(`::${qualifiedName(best)}`).type }] : [];
    });
  }
}
