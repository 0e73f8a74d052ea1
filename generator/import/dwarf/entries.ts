// The tree of entries in `.debug_info`. An entry is decoded when it is asked for, and only in the attributes below.
import { ImportError } from "../import-error.js";
import { ByteReader, damaged } from "./byte-reader.js";
import type { DebugSections } from "./elf.js";
import { FORM_IMPLICIT_CONST, FORM_INDIRECT, formOf, readValue, skipValue } from "./forms.js";
import type { Encoding, Form, Value } from "./forms.js";

export const Tag = {
  array: 0x01,
  class: 0x02,
  enumeration: 0x04,
  member: 0x0d,
  pointer: 0x0f,
  reference: 0x10,
  structure: 0x13,
  subroutine: 0x15,
  typedef: 0x16,
  union: 0x17,
  variant: 0x19,
  inheritance: 0x1c,
  pointerToMember: 0x1f,
  subrange: 0x21,
  base: 0x24,
  const: 0x26,
  enumerator: 0x28,
  variantPart: 0x33,
  volatile: 0x35,
  restrict: 0x37,
  namespace: 0x39,
  unspecified: 0x3b,
  rvalueReference: 0x42,
  atomic: 0x47,
} as const;

const ATTRIBUTES = {
  0x03: "name",
  0x0b: "byteSize",
  0x0c: "bitOffset",
  0x0d: "bitSize",
  0x10: "lineTable",
  0x13: "language",
  0x16: "variantTag",
  0x1b: "folder",
  0x1c: "constant",
  0x25: "producer",
  0x2f: "upperBound",
  0x37: "count",
  0x38: "location",
  0x3a: "file",
  0x3b: "line",
  0x3c: "declaration",
  0x3e: "encoding",
  0x47: "specification",
  0x49: "type",
  0x4c: "virtuality",
  0x65: "endianity",
  0x69: "signature",
  0x6b: "dataBitOffset",
  0x72: "stringsBase",
  0x76: "splitFile",
  0x88: "alignment",
  0x2107: "vector",
  0x2130: "splitFile",
} as const;

type Attribute = (typeof ATTRIBUTES)[keyof typeof ATTRIBUTES];

/** Far more than any compiler writes. Some take no bytes, so without a limit they could take any time. */
const MOST_ATTRIBUTES = 128;
const [UT_TYPE, UT_SKELETON, UT_SPLIT_COMPILE, UT_SPLIT_TYPE] = [2, 4, 5, 6];

interface Abbreviation {
  readonly tag: number;
  readonly hasChildren: boolean;
  /** A form is absent if each entry gives its own. */
  readonly attributes: readonly { name: Attribute | undefined; form: Form | undefined; constant: bigint | undefined }[];
}

export interface Unit extends Encoding {
  /** The offset of its root entry. */
  readonly first: number;
  readonly end: number;
  readonly abbreviationsAt: number;
}

export class Entry {
  readonly unit: Unit;
  readonly offset: number;
  readonly tag: number;
  readonly values: Partial<Record<Attribute, Value>> = {};
  /** The offset of its first child, if it may have any. */
  childrenAt: number | undefined;
  /** In bytes, if its `variantTag` was stored in a form that does not say whether it has a sign. */
  variantTagSize: number | undefined;

  constructor(unit: Unit, offset: number, tag: number) {
    this.unit = unit;
    this.offset = offset;
    this.tag = tag;
  }

  has(attribute: Attribute): boolean {
    return this.values[attribute] !== undefined;
  }

  text(attribute: Attribute): string | undefined {
    const value = this.values[attribute];
    return typeof value === "string" && value !== "" ? value : undefined;
  }

  /** Compilers store a negative number as a signed form, or as eight unsigned bytes. */
  number(attribute: Attribute): number | undefined {
    const value = this.values[attribute];
    if (typeof value === "bigint") return Number(BigInt.asIntN(64, value));
    return typeof value === "number" ? value : undefined;
  }
}

/** The last of `items` whose key is at most `wanted`. They are in order of their keys. */
export function lastAtOrBefore<T>(items: readonly T[], wanted: number, key: (item: T) => number): T | undefined {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (key(items[middle]!) <= wanted) low = middle + 1;
    else high = middle;
  }
  return items[low - 1];
}

export class DebugInfo {
  readonly sections: DebugSections;
  readonly units: Unit[] = [];
  /** `.debug_info` and then `.debug_types`, so that one offset names an entry of either. */
  readonly #entries: ByteReader;
  readonly #typeUnits = new Map<bigint, number>();
  readonly #tables = new Map<number, ReadonlyMap<number, Abbreviation>>();
  #abbreviationBytes = 0;

  constructor(sections: DebugSections) {
    const { info, types } = sections;
    this.sections = sections;
    this.#entries = types.atEnd
      ? info
      : new ByteReader(".debug_info", Buffer.concat([info.bytes, types.bytes]), info.bigEndian);
    for (const reader = this.#entries.from(0); !reader.atEnd; reader.at = this.units.at(-1)!.end) {
      this.units.push(this.#readUnit(reader, reader.at >= info.bytes.length));
    }
  }

  #readUnit(reader: ByteReader, inTypes: boolean): Unit {
    const start = reader.at;
    const { end, offsetSize } = reader.initialLength();
    const version = reader.uint(2);
    if (version < 2 || version > 5) {
      throw new ImportError(`it has DWARF version ${version}, and only 2 to 5 are read; build it with -gdwarf-5`);
    }
    let kind, addressSize, abbreviationsAt;
    if (version === 5) [kind, addressSize, abbreviationsAt] = [reader.byte(), reader.byte(), reader.uint(offsetSize)];
    else [kind, abbreviationsAt, addressSize] = [inTypes ? UT_TYPE : 0, reader.uint(offsetSize), reader.byte()];
    if (![2, 4, 8].includes(addressSize)) throw damaged(`a unit has addresses of ${addressSize} bytes`);
    if (kind === UT_SKELETON || kind === UT_SPLIT_COMPILE) reader.skip(8);
    if (kind === UT_TYPE || kind === UT_SPLIT_TYPE)
      this.#typeUnits.set(reader.bigUint(8), start + reader.uint(offsetSize));
    if (reader.at >= end) throw damaged("a unit is empty");
    // A .dwo file's strings start right after the header of their table.
    const stringsBase = version === 5 ? 2 * offsetSize : 0;
    const unit = { version, offsetSize, addressSize, start, stringsBase, first: reader.at, end, abbreviationsAt };
    unit.stringsBase = this.#decode(unit, reader, "stringsBase").number("stringsBase") ?? stringsBase;
    return unit;
  }

  #abbreviations({ abbreviationsAt }: Unit): ReadonlyMap<number, Abbreviation> {
    const known = this.#tables.get(abbreviationsAt);
    if (known) return known;
    const table = new Map<number, Abbreviation>();
    const reader = this.sections.abbrev.from(abbreviationsAt);
    for (let code; (code = reader.leb()) !== 0;) {
      const [tag, hasChildren] = [reader.leb(), reader.byte() !== 0];
      const attributes = [];
      for (let name, form; ([name, form] = [reader.leb(), reader.leb()]), name !== 0 || form !== 0;) {
        if (attributes.length === MOST_ATTRIBUTES) throw damaged("an entry has too many attributes");
        attributes.push({
          name: ATTRIBUTES[name as keyof typeof ATTRIBUTES] as Attribute | undefined,
          form: form === FORM_INDIRECT ? undefined : formOf(form),
          constant: form === FORM_IMPLICIT_CONST ? reader.bigLeb(true) : undefined,
        });
      }
      table.set(code, { tag, hasChildren, attributes });
    }
    this.#abbreviationBytes += reader.at - abbreviationsAt;
    if (this.#abbreviationBytes > 16 * reader.bytes.length) throw damaged("its tables of abbreviations overlap");
    this.#tables.set(abbreviationsAt, table);
    return table;
  }

  #decode(unit: Unit, reader: ByteReader, only?: Attribute): Entry {
    const offset = reader.at;
    const { tag, hasChildren, attributes } = this.#abbreviations(unit).get(reader.leb()) ?? unknownEntry(offset);
    const entry = new Entry(unit, offset, tag);
    for (const { name, form = formOf(reader.leb()), constant } of attributes) {
      if (!name || (only && name !== only)) skipValue(reader, form, unit);
      else entry.values[name] = constant ?? readValue(reader, form, unit, this.sections);
      if (name === "variantTag" && typeof form.size === "number" && form.meaning === "constant")
        entry.variantTagSize = form.size;
    }
    if (hasChildren) entry.childrenAt = reader.at;
    return entry;
  }

  at(offset: number): Entry {
    const unit = lastAtOrBefore(this.units, offset, ({ first }) => first);
    if (!unit || offset >= unit.end) unknownEntry(offset);
    return this.#decode(unit, this.#entries.from(offset));
  }

  /** Reads a value that is a block of bytes. */
  expression(block: Buffer): ByteReader {
    return new ByteReader("an expression", block, this.#entries.bigEndian);
  }

  /** The entry that an attribute refers to. */
  follow(entry: Entry, attribute: "type" | "specification" | "signature"): Entry | undefined {
    const value = entry.values[attribute];
    if (value === undefined) return undefined;
    if (typeof value === "number") return this.at(value);
    const offset = typeof value === "object" && "signature" in value && this.#typeUnits.get(value.signature);
    if (!offset) throw damaged("an entry refers to a type that is not in the file");
    return this.at(offset);
  }

  /** Visits the entries below `parent` that are `wanted`, in order. Its children have depth 0. */
  walk(
    parent: Entry,
    wanted: (tag: number, depth: number) => boolean,
    visit: (entry: Entry, depth: number) => void,
  ): void {
    const { unit, childrenAt } = parent;
    if (childrenAt === undefined) return;
    const table = this.#abbreviations(unit);
    const reader = this.#entries.from(childrenAt);
    for (let depth = 0; depth >= 0 && reader.at < unit.end;) {
      const offset = reader.at;
      const code = reader.leb();
      if (code === 0) {
        depth--;
        continue;
      }
      const { tag, hasChildren, attributes } = table.get(code) ?? unknownEntry(offset);
      if (wanted(tag, depth)) {
        reader.at = offset;
        visit(this.#decode(unit, reader), depth);
      } else for (const { form } of attributes) skipValue(reader, form ?? formOf(reader.leb()), unit);
      if (hasChildren) depth++;
    }
  }

  children(parent: Entry, ...tags: number[]): Entry[] {
    const found: Entry[] = [];
    this.walk(
      parent,
      (tag, depth) => depth === 0 && tags.includes(tag),
      (entry) => found.push(entry),
    );
    return found;
  }
}

function unknownEntry(offset: number): never {
  throw damaged(`there is no valid entry at offset ${offset} of .debug_info`);
}
