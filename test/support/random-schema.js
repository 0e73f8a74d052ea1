// fast-check arbitraries for schemas and for values that fit them.
import fc from "fast-check";

const INTEGER_BITS = [8, 16, 24, 32, 40, 48, 56, 64, 128];

const integerRepr = (widths) =>
  fc
    .tuple(fc.constantFrom("u", "i"), fc.constantFrom(...widths), fc.constantFrom("", "_le", "_be"))
    .map(([sign, bits, order]) => ({ repr: `${sign}${bits}${bits > 8 ? order : ""}`, bits, signed: sign === "i" }));

function integers(bits, signed) {
  const max = (1n << BigInt(signed ? bits - 1 : bits)) - 1n;
  const min = signed ? -max - 1n : 0n;
  return fc.oneof({ weight: 3, arbitrary: fc.bigInt({ min, max }) }, fc.constantFrom(min, max, 0n));
}

const sometimes = (arbitrary) => fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, arbitrary);

function bitRanges(bits) {
  return fc.uniqueArray(fc.nat(bits), { minLength: 2, maxLength: 5 }).map((cuts) => {
    cuts.sort((one, other) => one - other);
    return cuts.slice(1).map((end, index) => `${cuts[index]}-${end - 1}`);
  });
}

const integerField = integerRepr(INTEGER_BITS).chain(({ repr, bits, signed }) =>
  fc.oneof(
    { weight: 4, arbitrary: fc.constant({ repr }) },
    bitRanges(bits).map((ranges) => ({ repr, ranges })),
    integers(bits, signed).map((value) => ({ repr, expect: String(value) })),
    fc.constant(bits > 48 ? { repr, as: "number" } : { repr }),
  ),
);

const otherField = fc.oneof(
  fc.constantFrom("f32", "f64", "f32_be", "f64_be", "bool", "char", "Colour", "Grade").map((repr) => ({ repr })),
  fc.record({ repr: fc.integer({ min: 1, max: 40 }).map((n) => `string[${n}]`), pad: fc.constantFrom("nul", "space") }),
  fc.integer({ min: 1, max: 9 }).map((n) => ({ repr: `bytes[${n}]` })),
  fc.nat().map((nested) => ({ nested })),
);

const element = fc.oneof(
  integerRepr(INTEGER_BITS).map(({ repr }) => ({ repr })),
  otherField,
);

const fixedField = fc.oneof(
  { weight: 3, arbitrary: integerField },
  { weight: 3, arbitrary: otherField },
  fc
    .tuple(element, fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 2 }))
    .map(([field, lengths]) => ({ ...field, lengths })),
);

const variableField = fc.record({
  content: fc.oneof(fc.constant({ repr: "string" }), fc.constant({ repr: "bytes" }), element),
  counted: fc.constantFrom("prefix", "field", "shared", "rest"),
  count: integerRepr([8, 16, 24, 32, 56, 64]).map(({ repr }) => repr),
});

const recordPlan = ({ packings, variable }) =>
  fc.record({
    packing: fc.constantFrom(...packings),
    endian: sometimes(fc.constantFrom("little", "big")),
    align: sometimes(fc.constantFrom(2, 8, 32)),
    fixed: fc.array(fc.tuple(fixedField, sometimes(fc.constantFrom(2, 4, 16))), { minLength: 1, maxLength: 6 }),
    variable: fc.oneof(fc.constant([]), fc.array(variableField, { maxLength: variable ? 3 : 0 })),
  });

/** `nestable` names the flat records so far. `lengths` go before the repr's own, as in `string[4][8]`. */
function spellField({ repr, nested, lengths = [], ranges, ...options }, name, nestable) {
  const base = repr ?? nestable[nested % nestable.length] ?? "u8";
  const bits = ranges && Object.fromEntries(ranges.map((range, index) => [`${name}_bits${index}`, range]));
  return { repr: base.replace(/^\w+/, `$&${lengths.map((length) => `[${length}]`).join("")}`), ...options, bits };
}

function spellRecord({ fixed, variable, ...options }, nestable, tag) {
  const fields = tag ? { tag } : {};
  fixed.forEach(([field, align], index) => {
    fields[`f${index}`] = { ...spellField(field, `f${index}`, nestable), align };
    if (options.packing === "union") delete fields[`f${index}`].expect;
  });
  const tail = {};
  let lastCount;
  variable.forEach(({ content, counted, count }, index) => {
    const name = `v${index}`;
    let length;
    if (counted === "rest" && index === variable.length - 1) length = "";
    else if (counted === "shared" && lastCount) length = lastCount;
    else if (counted === "field") fields[(length = lastCount = `n${index}`)] = count;
    tail[name] =
      length === undefined
        ? { ...spellField(content, name, nestable), len_prefix: count }
        : spellField({ ...content, lengths: [length] }, name, nestable);
  });
  return { ...options, fields: options.packing === "union" ? fields : { ...fields, ...tail } };
}

/**
 * Schemas as JSON text, with the enums `Colour` and `Grade`, the records `R0`, `R1`, … and, unless `unions` is false,
 * the union `Either` of the records `C0`, `C1`, …
 */
export function randomSchema({ packings = ["packed", "c", "union"], variable = true, unions = true } = {}) {
  const casePackings = packings.filter((packing) => packing !== "union");
  return fc
    .record({
      endian: fc.constantFrom("little", "big"),
      colour: integerRepr(INTEGER_BITS),
      tag: fc.oneof(integerRepr(INTEGER_BITS), fc.constantFrom({ repr: "char" }, { repr: "Colour" })),
      plans: fc.array(recordPlan({ packings, variable }), { minLength: 1, maxLength: 4 }),
      casePlans: unions
        ? fc.array(recordPlan({ packings: casePackings, variable }), { minLength: 1, maxLength: 3 })
        : fc.constant([]),
    })
    .map(({ endian, colour, tag, plans, casePlans }) => {
      const records = {};
      const nestable = [];
      plans.forEach((plan, index) => {
        records[`R${index}`] = spellRecord(plan, nestable);
        if (!Object.keys(records[`R${index}`].fields).includes("v0")) nestable.push(`R${index}`);
      });
      const cases = {};
      casePlans.forEach((plan, index) => {
        records[`C${index}`] = spellRecord({ ...plan, endian: undefined }, nestable, tag.repr);
        cases[index + 1] = `C${index}`;
      });
      const enums = {
        Colour: { repr: colour.repr, values: { red: 0, green: 1, blue: 127 } },
        Grade: { repr: "char", values: { a: "b", b: "c", none: " " } },
      };
      return JSON.stringify({ endian, enums, records, unions: unions ? { Either: { tag: "tag", cases } } : undefined });
    });
}

const asciiCharacter = fc.nat(0x7f).map((code) => String.fromCharCode(code));
const characters = fc.oneof(
  { weight: 6, arbitrary: fc.integer({ min: 0x20, max: 0x7e }).map((code) => String.fromCharCode(code)) },
  fc.constantFrom("é", "€", "𝄞", "\ufeff", "\n"),
);

/** Text of at most `size` bytes. */
function texts(size) {
  return fc.array(characters, { maxLength: size, size: "max" }).map((text) => {
    while (Buffer.byteLength(text.join("")) > size) text.pop();
    return text.join("");
  });
}

const exactly = (length) => ({ minLength: length, maxLength: length });
const isBigint = (type) => type.size > 6 && !type.asNumber;

function fixedValue(type) {
  switch (type.kind) {
    case "int":
      if (type.asNumber) return type.signed ? fc.maxSafeInteger() : fc.maxSafeNat();
      return integers(8 * type.size, type.signed).map(isBigint(type) ? BigInt : Number);
    case "float":
      return type.size === 4 ? fc.float() : fc.double();
    case "bool":
      return fc.boolean();
    case "char":
      return asciiCharacter;
    case "string":
      return texts(type.size).map((text) => (type.pad === "space" ? text.replace(/ +$/, "") : text));
    case "bytes":
      return fc.uint8Array(exactly(type.size));
    case "enum":
      return fc.oneof(
        fixedValue(type.enum.repr),
        fc.constantFrom(...type.enum.values.map(({ value }) => constantOf(type, value))),
      );
    case "array":
      return fc.array(fixedValue(type.element), exactly(type.length));
    default:
      return randomValue(type.record);
  }
}

function constantOf(type, value) {
  const stored = type.kind === "enum" ? type.enum.repr : type;
  if (typeof value === "string") return value;
  if (stored.kind === "char") return String.fromCharCode(Number(value));
  if (stored.kind === "bool") return value !== 0n;
  return isBigint(stored) ? value : Number(value);
}

function bitsOf({ bits }, whole) {
  return bits.map(({ name, low, high }) => {
    const width = high - low + 1;
    const part = BigInt.asUintN(width, BigInt(whole) >> BigInt(low));
    return [name, width === 1 ? part === 1n : width <= 48 ? Number(part) : part];
  });
}

function variableValue({ content }, length) {
  if (content.kind === "array") return fc.array(fixedValue(content.element), exactly(length));
  if (content.kind === "bytes") return fc.uint8Array(exactly(length));
  return texts(length).map((text) => text + "x".repeat(length - Buffer.byteLength(text)));
}

function recordValue(record, given = {}) {
  const counter = ({ name, count }) => (count.kind === "field" ? count.field.name : name);
  const lengths = fc.record(Object.fromEntries(record.variableFields.map((field) => [counter(field), fc.nat(5)])));
  const members =
    record.packing === "union" ? fc.constantFrom(...record.fields).map((f) => [f]) : fc.constant(record.fields);
  return fc.tuple(lengths, members).chain(([lengths, fields]) => {
    const fixed = fields.map((field) => {
      const { name, type } = field;
      const known = Object.hasOwn(given, name)
        ? given[name]
        : Object.hasOwn(lengths, name)
          ? BigInt(lengths[name])
          : field.expect;
      const values = known === undefined ? fixedValue(type) : fc.constant(constantOf(type, known));
      return values.map((value) => [[name, value], ...bitsOf(field, value)]);
    });
    const variable = record.variableFields.map((field) =>
      variableValue(field, lengths[counter(field)]).map((value) => [[field.name, value]]),
    );
    return fc.tuple(...fixed, ...variable).map((entries) => Object.fromEntries(entries.flat()));
  });
}

/**
 * Plain objects for a record or union of a loaded schema, just as `decode` gives them. A record with `packing: union`
 * is the exception: it has only one of its members.
 */
export function randomValue(model) {
  if (model.kind === "record") return recordValue(model);
  const cases = model.cases.map(({ record, value }) =>
    recordValue(record, model.tag.in === "payload" ? { [model.tag.field.name]: value } : {}).map((fields) => ({
      $type: record.name,
      ...fields,
    })),
  );
  return fc.oneof(...cases);
}
