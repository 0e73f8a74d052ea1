// Says where a schema differs from the one that importing gives. It compares bytes and their meaning, and not spelling:
// a schema that was written by hand has its own style of names, and may say more of a field than C can.
import type { Extent, RingLayout } from "../../runtime/rings/layout.js";
import type { BitRange, EnumModel, FixedField, FixedType, RecordModel, Schema } from "../model/model.js";
import type { RegionModel, SequenceType, TailField, TopicModel, Type, UnionModel } from "../model/model.js";
import { innermost, spellType, storedAs } from "../model/reprs.js";
import { plural } from "../source/wording.js";
import { foldName } from "./names.js";

export interface Difference {
  /** As in `tick.price`. */
  readonly subject: string;
  readonly message: string;
}

interface Property {
  readonly name: string;
  readonly field: FixedField;
  readonly range?: BitRange;
}

const PADDING_NAME = /^_*(\w+_)?(pad|padding|reserved|unused|spare|filler)_?\d*_*$/i;

/** Finds by name, and failing that, by a name in another style. */
function finder<T extends { readonly name: string }>(items: readonly T[]): (name: string) => T | undefined {
  const exact = new Map(items.map((item) => [item.name, item]));
  const folded = new Map(items.map((item) => [foldName(item.name), item]));
  return (name) => exact.get(name) ?? folded.get(foldName(name));
}

const propertiesOf = ({ fields }: RecordModel): Property[] =>
  fields.flatMap((field) => [
    { name: field.name, field },
    ...field.bits.map((range) => ({ name: range.name, field, range })),
  ]);

/** The lowest bit of a property, as a byte of the record and a bit of that byte. */
function placeOf({ field: { offset, type }, range }: Property): string {
  if (!range) return `offset ${offset}`;
  const byte = range.low >> 3;
  const isBig = type.kind === "int" && type.endian === "big";
  return `bit ${range.low & 7} of offset ${offset + (isBig ? type.size - 1 - byte : byte)}`;
}

const spellRange = ({ low, high, signed }: BitRange): string => plural(high - low + 1, signed ? "signed bit" : "bit");
const spellProperty = ({ field, range }: Property): string => (range ? spellRange(range) : spellType(field.type));
const spellNull = (type: FixedType): string => ("nullValue" in type ? String(type.nullValue) : "none");
const isWord = ({ field, range }: Property): boolean => !range && field.bits.length > 0;
const isByte = (type: FixedType): boolean => type.size === 1 && type.kind !== "record";
const isText = (type: FixedType): boolean => type.kind === "string" || type.kind === "char" || type.kind === "bool";

class Comparison {
  readonly differences: Difference[] = [];
  /** The schema's definitions that have been compared with something. */
  readonly reached = new Map<object, Set<object>>();

  #same(subject: string, what: string, ours: unknown, real: unknown): boolean {
    if (ours !== real) this.report(subject, `${what} ${String(ours)} in the schema, but ${String(real)} in the source`);
    return ours === real;
  }

  report(subject: string, message: string): void {
    this.differences.push({ subject, message });
  }

  #isNew(ours: object, real: object): boolean {
    const seen = this.reached.get(ours) ?? new Set();
    this.reached.set(ours, seen);
    return seen.size < seen.add(real).size;
  }

  record(ours: RecordModel, source: RecordModel): void {
    if (!this.#isNew(ours, source)) return;
    const real = ours.tail.length > 0 ? withOpenEnd(source) : source;
    const properties = propertiesOf(real);
    const find = finder(properties);
    const matched = new Set<Property | FixedField>();
    const pairs = propertiesOf(ours).map((property) => {
      const other = find(property.name);
      return [property, other && isWord(other) && isWord(property) ? undefined : other] as const;
    });
    const named = new Set(pairs.flatMap(([{ field }, other]) => (other ? [field] : [])));
    // A word of bit-fields has no name in the source, and the ranges of a plain integer are the schema's own business.
    const isDescribed = ({ field, range }: Property): boolean =>
      range ? find(field.name)?.field.bits.length === 0 : named.has(field);
    for (const [property, other] of pairs) {
      const subject = `${ours.name}.${property.name}`;
      if (other) {
        matched.add(other).add(other.field);
        this.#property(subject, property, other);
      } else if (!PADDING_NAME.test(property.name) && !isDescribed(property)) {
        this.report(subject, `is at ${placeOf(property)} in the schema, but is not in the source`);
      }
    }
    for (const other of properties) {
      // A schema may take one side of a union.
      const isAlternative = real.packing === "union" || (other.field.overlaps && isCovered(other.field, ours));
      if (matched.has(other) || isWord(other) || isAlternative || PADDING_NAME.test(other.name)) continue;
      this.report(
        `${ours.name}.${other.name}`,
        `is ${spellProperty(other)} at ${placeOf(other)} in the source, but is not in the schema`,
      );
    }
    this.#same(ours.name, "has the size", ours.size, real.size);
    this.#tail(ours, real);
    const constant = finder(real.constants);
    for (const { name, value } of ours.constants) {
      const other = constant(name);
      if (other) this.#same(`${ours.name}.${name}`, "is the constant", value, other.value);
    }
  }

  #property(subject: string, ours: Property, real: Property): void {
    if (!ours.range && !real.range) {
      this.#same(subject, "is at offset", ours.field.offset, real.field.offset);
      return this.#fixed(subject, ours.field.type, real.field.type);
    }
    const [a, b] = [asRange(ours), asRange(real)];
    this.#same(subject, "is at", placeOf(a), placeOf(b));
    this.#same(subject, "is", spellProperty(a), spellProperty(b));
    if (ours.range?.enum && real.range?.enum) this.enum(ours.range.enum, real.range.enum);
  }

  #fixed(subject: string, ours: FixedType, real: FixedType): void {
    if (ours.kind === "record" && real.kind === "record") return this.record(ours.record, real.record);
    if (ours.kind === "array" && real.kind === "array") {
      this.#same(subject, "has the length", ours.length, real.length);
      return this.#fixed(subject, ours.element, real.element);
    }
    if (ours.kind === "enum" && real.kind === "enum") this.enum(ours.enum, real.enum);
    const [a, b] = [storedAs(ours), storedAs(real)];
    if (a.kind === "int" && b.kind === "int" && b.decimals) this.#same(subject, "has decimals", a.decimals, b.decimals);
    if ("nullValue" in real) this.#same(subject, "has the null", spellNull(ours), spellNull(real));
    if (a.size === b.size && areAlike(a, b)) return;
    this.#same(subject, "is", describe(a), describe(b));
  }

  enum(ours: EnumModel, real: EnumModel): void {
    if (!this.#isNew(ours, real)) return;
    const own = [...ours.values, ...ours.aliases];
    const all = [...real.values, ...real.aliases];
    const find = finder(all);
    for (const { name, value } of own) {
      // C's enumerators often carry a prefix, as in SIDE_BUY.
      const like = all.filter((other) => other.name.toLowerCase().endsWith(`_${name.toLowerCase()}`));
      const other = find(name) ?? like.find((it) => it.value === value) ?? like[0];
      if (other) this.#same(`${ours.name}.${name}`, "is", value, other.value);
      else if (!all.some((it) => it.value === value)) this.report(`${ours.name}.${name}`, "is not in the source");
    }
    const values = new Set(own.map(({ value }) => value));
    for (const { name, value } of real.values) {
      if (!values.has(value))
        this.report(`${ours.name}.${name}`, `is ${value} in the source, but is not in the schema`);
    }
  }

  #tail(ours: RecordModel, real: RecordModel): void {
    const [findOurs, findReal] = [finder(ours.tail), finder(real.tail)];
    const conditionOf = ({ condition }: TailField): string =>
      condition ? `if ${condition.reference.name} ${condition.operator} ${condition.value}` : "always";
    for (const [index, field] of ours.tail.entries()) {
      const subject = `${ours.name}.${field.name}`;
      const other = findReal(field.name);
      if (!other) this.report(subject, "is in the schema, but not among the source's variable fields");
      else {
        this.#same(subject, "is variable field number", index + 1, real.tail.indexOf(other) + 1);
        this.#same(subject, "is present", conditionOf(field), conditionOf(other));
        this.#type(subject, field.type, other.type);
      }
    }
    for (const { name } of real.tail) {
      if (!findOurs(name))
        this.report(`${ours.name}.${name}`, "is in the source, but not among the schema's variable fields");
    }
  }

  #type(subject: string, ours: Type, real: Type): void {
    if (ours.kind === "sized") return this.#type(subject, ours.inner, real.kind === "sized" ? real.inner : real);
    if ("record" in ours && "record" in real) return this.record(ours.record, real.record);
    if ("size" in ours && "size" in real) return this.#fixed(subject, ours, real);
    if (ours.kind !== "sequence" || real.kind !== "sequence")
      return void this.#same(subject, "is a", ours.kind, real.kind);
    // C does not say how long a flexible array is, so the schema may.
    if (real.count.kind !== "rest") this.#same(subject, "is counted by", spellCount(ours), spellCount(real));
    const [a, b] = [ours.content, real.content];
    if (a.kind === "array" && b.kind === "array") this.#type(subject, a.element, b.element);
    else if (a.kind !== "bytes" && b.kind !== "bytes") this.#same(subject, "is a", a.kind, b.kind);
  }

  union(ours: UnionModel, real: UnionModel): void {
    const byTag = new Map(real.cases.map(({ value, record }) => [value, record]));
    for (const { value, record } of ours.cases) {
      const other = byTag.get(value);
      if (other) this.record(record, other);
      else this.report(`${ours.name}.${record.name}`, `has the tag ${value}, which is not in the source`);
      byTag.delete(value);
    }
    for (const [value, { name }] of byTag)
      this.report(`${ours.name}.${name}`, `has the tag ${value}, which is not in the schema`);
  }

  region(ours: RegionModel, real: RegionModel): void {
    this.#isNew(ours, real);
    this.record(ours.record, real.record);
    this.#same(ours.name, "is at offset", ours.at, real.at);
    if (ours.count !== "rest") this.#same(ours.name, "has the count", ours.count, real.count);
    this.#same(ours.name, "has its seqlock at", spellLock(ours), spellLock(real));
  }

  /** Only places and sizes, since the rest of an imported layout is assumed. */
  topic(ours: TopicModel, real: TopicModel): void {
    if (ours.transport.kind !== "shm_ring" || real.transport.kind !== "shm_ring") return;
    const [layout, other] = [ours.transport.layout, real.transport.layout];
    const [a, b] = [layout.ring, other.ring];
    const { name } = layout;
    this.#isNew(layout, other);
    if (ours.payload.kind === "record" && real.payload.kind === "record") this.record(ours.payload, real.payload);
    if (layout.recordHeader && other.recordHeader) this.record(layout.recordHeader, other.recordHeader);
    const absolute = ({ base, at }: { base?: string; at: number }): string => (base ? `${base}+${at}` : String(at));
    for (const [role, cursor] of Object.entries(b.cursors)) {
      const own = a.cursors[role as keyof RingLayout["cursors"]];
      if (!own) this.report(`${name}.${role}`, "is not in the schema");
      else {
        this.#same(`${name}.${role}`, "is at offset", absolute(own), absolute(cursor));
        this.#same(`${name}.${role}`, "has the size", own.size, cursor.size);
      }
    }
    const realFields = other.header.flatMap(({ record }) => record.fields);
    const find = finder(realFields);
    for (const field of layout.header.flatMap(({ record }) => record.fields)) {
      // A member of a member has its whole path for a name, which a schema need not copy.
      const real = find(field.name) ?? realFields.find(({ offset }) => offset === field.offset);
      const subject = `${name}.${field.name}`;
      if (real) this.#property(subject, { name, field }, { name, field: real });
      else if (!PADDING_NAME.test(field.name)) this.report(subject, "is in the schema, but not in the source");
    }
    if (!("name" in a.dataAt)) this.#same(`${name}.data_at`, "is", absolute(a.dataAt), absolute(b.dataAt));
    const size = (key: string, own: Extent | undefined, real: Extent | undefined): void => {
      if (typeof own === "number" && typeof real === "number") this.#same(`${name}.${key}`, "is", own, real);
    };
    const usualSlot = ours.payload.kind === "record" ? a.framing.headerSize + ours.payload.size : undefined;
    size("slot_size", a.slotSize ?? usualSlot, b.slotSize);
    size("slot_count", a.slotCount, b.slotCount);
    size("buffer_size", a.bufferSize, b.bufferSize);
  }
}

/** A last member `T x[1]` as the flexible array that it may stand for. */
function withOpenEnd(record: RecordModel): RecordModel {
  const last = record.fields.at(-1);
  if (!last || record.tail.length > 0) return record;
  const { type, offset } = last;
  const isOne =
    type.kind === "array" ? type.length === 1 : (type.kind === "string" || type.kind === "bytes") && type.size === 1;
  if (!isOne) return record;
  const tail = [
    {
      ...last,
      align: 1,
      type: { kind: "sequence", count: { kind: "rest" }, content: type, minSize: 0, maxSize: Infinity },
    } as TailField,
  ];
  return { ...record, fields: record.fields.slice(0, -1), size: offset, tail };
}

/** A whole integer is also a range of all its bits. */
function asRange(property: Property): Property {
  const type = storedAs(property.field.type);
  if (property.range || type.kind !== "int") return property;
  return { ...property, range: { name: "", low: 0, high: type.size * 8 - 1, ...(type.signed && { signed: true }) } };
}

const isCovered = ({ offset, type }: FixedField, { fields }: RecordModel): boolean =>
  fields.some((field) => field.offset < offset + type.size && offset < field.offset + field.type.size);

/** Whether types of one size are two ways to look at the same value. */
function areAlike(a: FixedType, b: FixedType): boolean {
  if (a.kind === "bytes" || b.kind === "bytes") return true;
  const isNarrow = (type: FixedType): boolean =>
    type.kind === "string" ? !type.encoding?.startsWith("utf") : isByte(innermost(type));
  return isNarrow(a) && isNarrow(b) && (isText(innermost(a)) || isText(innermost(b)));
}

const describe = (type: FixedType): string =>
  spellType(type) + (type.kind === "string" && type.encoding ? ` in ${type.encoding}` : "");

function spellCount({ count }: SequenceType): string {
  if (count.kind === "prefix") return spellType(count.type);
  if (count.kind !== "amount") return count.kind;
  return typeof count.amount === "number" ? String(count.amount) : count.amount.reference.name;
}

function spellLock({ lock }: RegionModel): string {
  if (lock.kind === "pair") return `${lock.begin.at} and ${lock.end.at}`;
  return lock.kind === "counter" ? String(lock.counter.at) : lock.kind;
}

export interface Verdict {
  readonly differences: readonly Difference[];
  /** The schema's definitions that were compared. */
  readonly reached: readonly object[];
}

/** `ours` has its imports' definitions too. The types that were `asked` for must be among them. */
export function compareWithSource(ours: Schema, real: Schema, asked: readonly string[]): Verdict {
  const comparison = new Comparison();
  for (const topic of real.topics) {
    const rings = ours.topics.filter(({ transport }) => transport.kind === "shm_ring");
    const own = finder(rings)(topic.name) ?? (rings.length === 1 ? rings[0] : undefined);
    if (own) comparison.topic(own, topic);
    else comparison.report(topic.name, "is not a topic of the schema; name the ring's topic with --topic");
  }
  for (const region of real.regions) {
    const own = finder(ours.regions)(region.name) ?? (ours.regions.length === 1 ? ours.regions[0] : undefined);
    if (own) comparison.region(own, region);
    else comparison.report(region.name, "is not a region of the schema; name it with --topic");
  }
  const pair = <T extends { name: string }>(
    own: readonly T[],
    others: readonly T[],
    compare: (a: T, b: T) => void,
  ): void => {
    const find = finder(others);
    for (const definition of own) {
      const other = comparison.reached.has(definition) ? undefined : find(definition.name);
      if (other) compare(definition, other);
    }
  };
  pair(ours.unions, real.unions, (a, b) => comparison.union(a, b));
  // Outermost first, so that a record inside another is compared with what lies at its place.
  pair(ours.records.toReversed(), real.records, (a, b) => comparison.record(a, b));
  pair(ours.enums, real.enums, (a, b) => comparison.enum(a, b));

  const realSides = new Set([...comparison.reached.values()].flatMap((others) => [...others]));
  const findReal = finder<RecordModel | EnumModel>([...real.records, ...real.enums]);
  for (const name of asked) {
    const definition = findReal(name);
    if (definition && !realSides.has(definition)) comparison.report(definition.name, "is not in the schema");
  }
  return { differences: comparison.differences, reached: [...comparison.reached.keys()] };
}

export function differencesOfRecords(ours: RecordModel, real: RecordModel): Verdict {
  const comparison = new Comparison();
  comparison.record(ours, real);
  return { differences: comparison.differences, reached: [...comparison.reached.keys()] };
}

/** Of the types that have exactly the same name in both. */
export function differencesOfNamesakes(ours: Schema, real: Schema): Difference[] {
  const comparison = new Comparison();
  const others = new Map([...real.records, ...real.enums, ...real.unions].map((type) => [type.name, type]));
  for (const own of [...ours.records, ...ours.enums, ...ours.unions]) {
    const other = others.get(own.name);
    if (own.kind === "record" && other?.kind === "record") comparison.record(own, other);
    else if (own.kind === "enum" && other?.kind === "enum") comparison.enum(own, other);
    else if (own.kind === "union" && other?.kind === "union") comparison.union(own, other);
    else if (other) comparison.report(own.name, `is a ${own.kind} in the schema, but a ${other.kind} in the source`);
  }
  return comparison.differences;
}
