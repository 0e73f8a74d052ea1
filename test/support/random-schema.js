// Random schemas that use every key of records, enums and unions.
import { rolled, times } from "./dice.js";

export { randomSample, randomValue } from "./random-values.js";

const INTEGER_BITS = [8, 16, 24, 32, 40, 48, 56, 64, 128];
const COUNT_BITS = [8, 16, 24, 32, 56, 64];
const LENGTH_BITS = [16, 24, 32, 64];
const VARINTS = ["uleb32", "uleb64", "sleb32", "sleb64"];
const CHECKSUMS = [
  { repr: "u32", checksum: "crc32" },
  { repr: "u32_be", checksum: "crc32c" },
  { repr: "u16", checksum: "crc16_ccitt" },
];
const ENCODINGS = ["utf8", "latin1", "utf16", "utf32"];

/** `lengths` go before the repr's own, as in `string[4][8]`. */
const repeated = (field, ...lengths) => ({
  ...field,
  repr: field.repr.replace(/^\w+/, `$&${lengths.map((length) => `[${length}]`).join("")}`),
});

class SchemaBuilder {
  types = {};
  records = {};
  unions = {};
  /** The records that others may hold. */
  flat = [];
  variable = [];
  #names = 0;

  constructor(dice, packings) {
    this.dice = dice;
    this.packings = packings;
  }

  /** No two fields of a schema share a name, so any record can be inline. */
  name(prefix) {
    return `${prefix}${this.#names++}`;
  }

  define(section, prefix, definition) {
    const name = this.name(prefix);
    this[section][name] = definition;
    return name;
  }

  integer(widths = INTEGER_BITS) {
    const [signed, bits, order] = [this.dice.oneIn(2), this.dice.pick(widths), this.dice.pick(["", "_le", "_be"])];
    return { repr: `${signed ? "i" : "u"}${bits}${bits > 8 ? order : ""}`, bits, signed };
  }

  bitRanges(bits) {
    const { dice } = this;
    const cuts = [...new Set([0, ...times(4, () => dice.between(1, bits))])].sort((one, other) => one - other);
    const ranges = cuts.slice(1).map((end, index) => {
      const [range, width] = [`${cuts[index]}-${end - 1}`, end - cuts[index]];
      if (width >= 2 && width <= 8 && dice.oneIn(2)) return { range, enum: "Mode" };
      return dice.oneIn(3) ? { range, signed: true } : range;
    });
    return Object.fromEntries(ranges.map((range) => [this.name("b"), range]));
  }

  text() {
    return { encoding: this.dice.pick([undefined, ...ENCODINGS]), endian: this.dice.sometimes(["little", "big"]) };
  }

  /** What an array can repeat. */
  scalar() {
    const { dice } = this;
    const { repr, bits } = this.integer();
    const field = dice.pick([
      () => ({ repr, time: bits <= 64 ? dice.sometimes(["s", "ns"]) : undefined }),
      () => ({ repr, as: bits > 48 ? "number" : undefined, null_value: dice.sometimes([0, 99]) }),
      () => ({ repr, decimals: dice.between(1, 9), as: dice.sometimes(["float"]), null_value: dice.sometimes([7]) }),
      () => ({ repr, null_value: dice.pick(["max", "min"]) }),
      () => ({
        repr: dice.pick(["f16", "f32", "f64"]) + dice.pick(["", "_be"]),
        null_value: dice.sometimes(["nan", "max", -1]),
      }),
      () => ({ repr: dice.pick(["char", "Colour", "Grade"]), null_value: dice.sometimes([0]) }),
      () => ({ repr: dice.pick(["char", "u8"]), null_value: 0, also_null: 48 }),
      () => ({ repr: "bool" }),
      () => ({ repr: `string[${dice.between(1, 40)}]`, pad: dice.pick(["nul", "space", "zeros"]), ...this.text() }),
      () => ({ repr: `string[${dice.between(3, 17)}]`, pad: "zeros", encoding: "latin1" }),
      () => ({ repr: `bytes[${dice.between(1, 9)}]` }),
    ])();
    return dice.oneIn(6) ? { repr: this.define("types", "T", field) } : field;
  }

  typed() {
    const float = this.dice.pick(["f16", "f32", "f64"]) + this.dice.pick(["", "_be"]);
    return { repr: this.dice.pick([float, this.integer(INTEGER_BITS.slice(0, -1)).repr]), as: "typed" };
  }

  nullableRecord() {
    const repr = this.dice.pick(["i16", "u64_be", "f32"]);
    const fields = { [this.name("f")]: repr, [this.name("f")]: "u8", [this.name("f")]: repr };
    return { repr: this.define("records", "N", { fields }), null_value: this.dice.pick([0, 9]) };
  }

  element() {
    if (this.dice.oneIn(12)) return this.nullableRecord();
    return this.flat.length > 0 && this.dice.oneIn(5) ? { repr: this.dice.pick(this.flat) } : this.scalar();
  }

  /** A field with a `const` or a `default`. */
  valued(key) {
    const { repr, bits, signed } = this.integer();
    return this.dice.pick([
      { repr, [key]: String(this.dice.integer(bits, signed)) },
      { repr: "i32", decimals: 2, [key]: "-1.25" },
      { repr: "u16", null_value: "max", [key]: "null" },
      { repr: "f32", [key]: 0.1 },
      { repr: "bool", [key]: true },
      ...(key === "default" ? [{ repr: "bytes[3]", default: 255 }] : []),
      { repr: "Colour", [key]: "lime" },
      { repr: "Grade", [key]: "a" },
      { repr: "string[6]", [key]: 'é"\\' },
    ]);
  }

  fixedField(packing) {
    const { dice } = this;
    const { repr, bits, signed } = this.integer();
    const anywhere = [
      () => this.element(),
      () => this.element(),
      () => this.element(),
      () => ({ repr, bits: this.bitRanges(bits) }),
      () => repeated(this.typed(), ...times(dice.between(1, 2), () => dice.between(1, 3))),
      () => repeated(this.element(), ...times(dice.between(1, 2), () => dice.between(1, 3))),
    ];
    const unshared = [() => ({ repr, expect: String(dice.integer(bits, signed)) }), () => this.valued("default")];
    return dice.pick(packing === "union" ? anywhere : [...anywhere, ...unshared])();
  }

  /** Adds an integer for a later field to refer to: a field, a bit range or a field of a field. Gives its name. */
  referent(fields, widths, isFixed = false) {
    const [name, holder, { repr }] = [this.name("n"), this.name("h"), this.integer(widths)];
    const place = this.dice.pick(["field", "field", "bits", "path"]);
    if (place === "field") fields[name] = !isFixed && this.dice.oneIn(3) ? this.dice.pick(VARINTS) : repr;
    else if (place === "bits") fields[holder] = { repr: "u24_be", bits: { [name]: "3-20" } };
    else fields[holder] = this.define("records", "H", { fields: { spare: "u8", [name]: repr } });
    return place === "path" ? `${holder}.${name}` : name;
  }

  count(fields) {
    const name = this.referent(fields, COUNT_BITS);
    return this.dice.pick([name, name, `${name} - 2`, `2 * ${name}`, `${name} + 1`, `8 - ${name}`]);
  }

  length(fields, isFixed) {
    return this.referent(fields, LENGTH_BITS, isFixed) + this.dice.pick(["", " - 4"]);
  }

  condition(fields) {
    const [name, holder] = [this.name("c"), this.name("h")];
    return this.dice.pick([
      () => ((fields[name] = "bool"), name),
      () => ((fields[holder] = { repr: "u16", bits: { [name]: 9 } }), name),
      () => ((fields[name] = "Mode"), `${name} == on`),
      () => `${this.referent(fields, COUNT_BITS)} ${this.dice.pick(["==", "!=", ">=", "<"])} 7`,
    ])();
  }

  /** What a count can repeat. */
  content(fields) {
    const { dice } = this;
    return dice.pick([
      () => ({ repr: "string", pad: dice.sometimes(["nul", "space"]), ...this.text() }),
      () => ({ repr: "bytes" }),
      () => this.typed(),
      () => this.element(),
      () => ({ repr: dice.pick(this.variable) ?? "cstring" }),
      () => ({ repr: this.record("G", { block_length: "outer" }), block_length: this.length(fields) }),
    ])();
  }

  /** Adds to `fields` whatever the field that it gives refers to. */
  tailField(fields, isLast) {
    const { dice } = this;
    return dice.pick([
      () => ({ ...this.content(fields), len_prefix: this.integer(COUNT_BITS).repr }),
      () => repeated(this.content(fields), this.count(fields)),
      () => ({ ...this.content(fields), len_prefix: dice.pick(VARINTS) }),
      () => ({
        repr: dice.pick(VARINTS),
        default: dice.sometimes([300]),
        if: dice.oneIn(4) ? this.condition(fields) : undefined,
      }),
      () => ({ repr: dice.pick(VARINTS), len_prefix: "u8" }),
      () => this.marked(),
      () => this.surrounded(fields),
      () => ({ ...repeated(this.content(fields), ""), byte_length: isLast ? undefined : this.length(fields) }),
      () => {
        const count = this.count(fields);
        fields[this.name("v")] = repeated(this.scalar(), count);
        return repeated(this.content(fields), count);
      },
      () => ({ repr: "u32[]", byte_length: `4 * ${this.referent(fields, COUNT_BITS)}` }),
      () => ({ repr: "cstring", ...this.text(), byte_length: dice.sometimes([48]) }),
      () => repeated({ repr: dice.pick(this.variable) ?? "cstring" }, ...(dice.oneIn(2) ? [2] : [])),
      () => ({ ...this.fixedField(), if: this.condition(fields) }),
      () => ({ repr: "string", len_prefix: "u8", if: this.condition(fields), default: dice.sometimes(["none"]) }),
      () => ({ ...this.fixedField(), after_block: true }),
      () => ({ ...this.unionField(fields), byte_length: dice.oneIn(3) ? this.length(fields) : undefined }),
    ])();
  }

  /** An array that ends at a value. */
  marked() {
    const { dice } = this;
    const label = () => ({ fields: { [this.name("v")]: { repr: "string", len_prefix: dice.pick(["u8", "uleb32"]) } } });
    const entry = () => ({ fields: { [this.name("f")]: "u16_be", [this.name("f")]: this.scalar() } });
    const element = dice.pick([
      () => ({ repr: dice.pick(["bytes", "cstring", "u8", "i32_be", "char", "sleb32"]) }),
      () => ({ repr: "string", ...this.text() }),
      () => ({ repr: this.define("records", "L", dice.pick([label, entry])()) }),
    ])();
    return { ...repeated(element, ""), until: dice.pick([0, 10]) };
  }

  /** Records that take values from the one that has `fields`, directly or through another. */
  surrounded(fields) {
    const { dice } = this;
    const [count, version] = [this.referent(fields, COUNT_BITS), this.referent(fields, COUNT_BITS)];
    const body = {
      [this.name("f")]: "u8",
      ...(dice.oneIn(2) && { [this.name("f")]: { ...this.scalar(), at: 2, if: `outer.${version} >= 7` } }),
    };
    if (dice.oneIn(2)) {
      body[this.name("v")] = repeated(this.scalar(), `outer.${count}`);
      body[this.name("v")] = { repr: "cstring", if: `outer.${version} != 7` };
    }
    const repr = this.define("records", "E", { block_length: "outer", fields: body });
    const list = (holder) => ({ repr, len_prefix: "u8", block_length: this.length(holder) });
    if (dice.oneIn(2)) return list(fields);
    const between = {};
    const field = list(between);
    between[this.name("v")] = field;
    const record = this.define("records", "E", { fields: between });
    if (dice.oneIn(2)) return { repr: record };
    const tag = this.name("t");
    fields[tag] = "u8";
    return { repr: this.define("unions", "U", { cases: { 1: record } }), tag };
  }

  /** As in CDR, every number is aligned from the start of the outermost record. */
  alignedFromOuter(depth) {
    const { dice } = this;
    const fields = {};
    times(dice.between(2, 4), () => {
      const count = this.name("n");
      const field = dice.pick([
        () => ({ repr: dice.pick(["u8", "u16", "f64"]) }),
        () => ({ repr: "string", len_prefix: "u32" }),
        () => ((fields[count] = "u32"), { repr: `i64[${count}]` }),
        ...(depth > 0
          ? [undefined, "u16"].map((prefix) => () => ({ repr: this.alignedFromOuter(depth - 1), len_prefix: prefix }))
          : []),
      ])();
      fields[this.name("v")] = field;
    });
    return this.define("records", "R", { packing: "c", align_from: "outer", fields });
  }

  /** A tag's repr, and a key for each of three cases. */
  tag() {
    return this.dice.pick([
      { repr: this.integer().repr, keys: ["1", "0x20-0x23", "3"] },
      { repr: "char", keys: ["1", "a-c", "Z"] },
      { repr: "Colour", keys: ["red", "green", "3"] },
      { repr: "string[4]", keys: ["FTLP", "é", "AB"] },
    ]);
  }

  /** `head` gives the fields with which every case starts. */
  cases(keys, head, options) {
    const names = times(this.dice.between(1, 3), () => this.record("C", { endian: undefined }, { head, ...options }));
    return Object.fromEntries(keys.map((key, index) => [key, names[index % names.length]]));
  }

  taggedUnion(options) {
    const { dice } = this;
    const { repr, keys } = this.tag();
    const fields = { tag: repr, size: this.integer(LENGTH_BITS).repr };
    const prefix = dice.oneIn(2) ? "hd." : "";
    const head = prefix ? { hd: this.define("records", "H", { fields }) } : fields;
    const byteLength = dice.oneIn(2) ? `${prefix}size` : undefined;
    return { tag: `${prefix}tag`, byte_length: byteLength, cases: this.cases(keys, head, options) };
  }

  unionField(fields) {
    if (this.dice.oneIn(2)) {
      const repr = this.define("unions", "U", this.taggedUnion());
      return this.dice.oneIn(2) ? { repr } : repeated({ repr }, this.count(fields));
    }
    const [tag, { repr, keys }] = [this.name("t"), this.tag()];
    fields[tag] = repr;
    return { repr: this.define("unions", "U", { cases: this.cases(keys) }), tag };
  }

  /** A record that `isOuter` may have any tail, and may run to the end of its input. Others stay small. */
  record(prefix, keys = {}, { head, isOuter = false, mayVary = true } = {}) {
    const { dice } = this;
    const isPlain = prefix === "R";
    const packing = dice.pick(this.packings.filter((each) => isPlain || each !== "union"));
    const isOverlay = packing === "union";
    const record = { packing, endian: dice.sometimes(["little", "big"]), ...keys };
    // A case's tag must lie where the others have theirs.
    const fields = head ? { head: { repr: this.define("records", "H", { fields: head }), inline: true } } : {};
    if (isPlain && packing === "packed" && this.packings.includes("union") && mayVary && dice.oneIn(4)) {
      for (const repr of ["u16", "u8[4]"]) fields[this.name("f")] = { repr, overlaps: true, at: 0 };
    }
    if (packing === "c") record.pack = dice.sometimes([1, 2, 4, 8]);
    // An `align` that has no effect is refused.
    const aligns = packing === "packed" ? [2, 4, 16] : [record.pack ?? 32];
    times(dice.between(1, isOuter ? 6 : 2), () => {
      fields[this.name("f")] = { ...this.fixedField(packing), align: dice.sometimes(aligns) };
    });
    if (!isOverlay && dice.oneIn(8)) fields[this.name("f")] = { repr: "u16", cap: 1000 };
    if (!isOverlay && mayVary && dice.oneIn(8)) fields[this.name("f")] = dice.pick(CHECKSUMS);
    if (dice.oneIn(5)) fields[this.name("k")] = this.valued("const");
    if (!isOverlay && dice.oneIn(5)) {
      fields[this.name("i")] = { repr: this.record("R", {}, { mayVary: false }), inline: true };
    }
    const isFlat = isOverlay || !mayVary || dice.oneIn(2);
    const isOpen = !isFlat && isOuter && dice.oneIn(4);
    record.align = isFlat ? dice.sometimes([32]) : packing === "packed" ? dice.sometimes([2, 8, 32]) : undefined;
    if (!isFlat) {
      const ownLength = isPlain && dice.sometimes(["byte_length", "block_length"]);
      if (ownLength) record[ownLength] = this.length(fields, true);
      if (ownLength === "block_length") record.min_block_length = dice.sometimes([1]);
      if (ownLength === "block_length") record.truncated = dice.sometimes(["zeros"]);
      if (record.align) {
        fields[this.name("f")] = { repr: "bytes[32]", align: 32 };
        fields[this.name("v")] = { repr: "bytes", len_prefix: "u8" };
      }
      const count = isOuter ? dice.between(ownLength ? 0 : 1, 3) : 1;
      times(count, (index) => {
        const field = isOuter ? this.tailField(fields, isOpen && index === count - 1) : this.shortTail(fields);
        fields[this.name("v")] = { ...field, align: dice.sometimes(aligns) };
      });
      if (count === 0 && !record.align) record.truncated = dice.sometimes(["zeros"]);
      const mayFollow = packing === "packed" || !isOpen;
      if (mayFollow && count > 0 && dice.oneIn(4)) fields[this.name("f")] = dice.pick(CHECKSUMS);
      if (mayFollow && isOpen && count > 0 && dice.oneIn(2)) fields[this.name("f")] = this.scalar();
    }
    const name = this.define("records", prefix, { ...record, fields });
    if (isPlain && !isOpen) (isFlat ? this.flat : this.variable).push(name);
    return name;
  }

  shortTail(fields) {
    return repeated(this.dice.pick([this.scalar(), { repr: "string" }]), this.count(fields));
  }
}

/** Schemas as JSON text. Each has a few records, the definitions that they need, and the union `Either`. */
export const randomSchema = ({ packings = ["packed", "c", "union"] } = {}) =>
  rolled((dice) => {
    const builder = new SchemaBuilder(dice, packings);
    const enums = {
      Colour: { repr: builder.integer().repr, values: { red: 0, green: 1, lime: 1, blue: 127 } },
      Grade: { repr: "char", values: { a: "b", b: "c", none: " " } },
      Mode: { repr: "u8", values: { off: 0, on: 3 } },
    };
    times(dice.between(1, 4), () => builder.record("R", {}, { isOuter: true }));
    if (dice.oneIn(3)) builder.alignedFromOuter(2);
    builder.unions.Either = builder.taggedUnion({ isOuter: true });
    const { types, records, unions } = builder;
    return JSON.stringify({ endian: dice.pick(["little", "big"]), types, enums, records, unions });
  });

/** The records and unions of a loaded schema that can be read and written on their own. */
export const standaloneTypes = ({ compounds }) =>
  compounds.filter(({ tag, needs }) => tag?.in !== "field" && needs.length === 0);
