// Versions of one random schema, each a few edits away from it. Some edits are compatible, and most are not.
import fc from "fast-check";
import { parseSchema } from "../../../dist/generator/load-schema.js";
import { rolled, times } from "../../support/dice.js";
import { randomSchema } from "../../support/random-schema.js";

/** Keys of the canonical form, which a user's names must not be taken for. */
const NAMES = ["extra", "more", "at", "const", "bits", "size", "fields", "repr", "byte_length"];

const FIXED = [
  { repr: "u8", default: 7 },
  { repr: "u16_be", default: 513 },
  { repr: "u8[3]", default: 1 },
  { repr: "string[5]", default: '"}\\' },
  { repr: "Colour", default: "blue" },
  { repr: "u32" },
  { repr: "u8", const: 3 },
  { repr: "string[4]", const: '{:,"' },
];
const VARIABLE = [
  { repr: "string", len_prefix: "u8", default: "né" },
  { repr: "cstring", default: "x" },
  { repr: "bytes", len_prefix: "u16" },
  { repr: "string", len_prefix: "u8", default: "a", align: 8 },
  { repr: "u16", after_block: true, default: 9 },
];

/** The plain kinds of record that the rules speak of, which a random schema seldom has on their own. */
const PLAIN = {
  enums: {
    Colour: { repr: "u8", values: { red: 0, blue: 127 } },
    Grade: { repr: "char", values: { quote: '"', brace: "}" } },
    Mode: { repr: "u8", values: { off: 0, on: 3 } },
  },
  records: {
    Level: { packing: "c", fields: { price: "u32", grade: "Grade" } },
    RFlat: {
      packing: "c",
      fields: { kind: "u8", n: "u16", levels: "Level[2]", word: { repr: "u8", bits: { low: 0 } } },
    },
    RTail: { fields: { kind: "u8", n: "u16", colour: "Colour", text: "cstring" } },
    RSized: { byte_length: "n", fields: { kind: "u8", n: "u16" } },
    RSizedTail: { byte_length: "n", fields: { kind: "u8", n: "u16", text: "cstring" } },
    RBlock: { block_length: "n", min_block_length: 3, fields: { kind: "u8", n: "u16" } },
    RHolder: { fields: { levels: { repr: "Level", len_prefix: "u8" }, inner: "RTail" } },
  },
  unions: {
    Either: { tag: "kind", cases: { 1: "RFlat", 2: "RTail" } },
    EitherSized: { tag: "kind", byte_length: "n", cases: { 1: "RFlat", 2: "RTail" } },
  },
};

function editOnce(schema, dice) {
  const [record, values, union] = ["records", "enums", "unions"].map((kind) => dice.pick(Object.values(schema[kind])));
  const fields = Object.entries(record.fields);
  const [name, index] = [dice.pick(NAMES), dice.between(0, fields.length - 1)];
  const [chosen, tag] = [fields[index], dice.pick(Object.keys(union.cases))];
  const holder = fields.find(([, field]) => field.bits)?.[1];
  const sized = dice.pick(Object.values(schema.records).filter((each) => each.byte_length ?? each.block_length));
  const append = [() => fields.push([name, dice.pick(FIXED)]), () => fields.push([name, dice.pick(VARIABLE)])];
  dice.pick([
    ...append,
    ...append,
    ...append,
    () => fields.splice(index, 0, [name, dice.pick([...FIXED, ...VARIABLE])]),
    () => fields.pop(),
    () => fields.push(...fields.splice(index, 1)),
    () => chosen && (chosen[0] = name),
    () => chosen && (chosen[1] = dice.pick([...FIXED, ...VARIABLE])),
    () => holder && (holder.bits[name] = dice.between(0, 23)),
    () => holder && (holder.bits[dice.pick(Object.keys(holder.bits))] = undefined),
    () => holder && (holder.bits[dice.pick(Object.keys(holder.bits))] = dice.between(0, 7)),
    () => (record.size = dice.pick([16, 64, 256])),
    () => (record.align = dice.pick([1, 8])),
    () => sized && ["byte_length", "block_length", "min_block_length"].forEach((key) => (sized[key] = undefined)),
    () => (values.values[dice.pick([name, "blue", "on"])] = values.repr === "char" ? "\\" : dice.between(2, 9)),
    () => (values.repr = dice.pick(["u8", "i8"])),
    () => (union.cases[dice.pick([2, 9, tag])] = dice.pick(Object.keys(schema.records))),
    () => (union.cases[tag] = undefined),
    () => delete union.byte_length,
    () => {
      // The same name for another kind of definition, of the same size.
      delete schema.enums.Grade;
      schema.records.Grade = { fields: { letter: "char" } };
    },
  ])();
  record.fields = Object.fromEntries(fields);
}

function versionsOf(text, dice) {
  const edited = times(11, () => {
    const schema = JSON.parse(text);
    times(dice.pick([1, 1, 2, 3]), () => editOnce(schema, dice));
    return JSON.stringify(schema);
  });
  return [text, ...edited].flatMap((version) => {
    try {
      return parseSchema(version, "version.json");
    } catch (error) {
      if (error.name !== "SchemaError") throw error;
      return [];
    }
  });
}

/** Lists of loaded schemas. */
export const randomVersions = () =>
  fc
    .oneof(fc.constant(JSON.stringify(PLAIN)), randomSchema())
    .chain((text) => rolled((dice) => versionsOf(text, dice)));
