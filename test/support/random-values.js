// Random values for the records and unions of a loaded schema, with their bytes. It shares no code with the runtime or
// the emitters, so it is a reference for all three languages.
//
// A value of a fixed type is first made as it is stored: a bigint for every kind of integer, an object for a record.
// Counts, lengths and tags are put into that, and only then does it become bytes and a plain value.
import { crc32 } from "node:zlib";
import { rolled, times } from "./dice.js";

/** A length that its field cannot express. The sample is then made again. */
class DoesNotFit extends Error {}

const reprOf = (type) => (type.kind === "enum" ? type.enum.repr : type);
const isFixed = (type) => "size" in type;
const roundUp = (size, multiple) => Math.ceil(size / multiple) * multiple;
const filledOut = (bytes, size, filler = 0) => Buffer.concat([bytes, Buffer.alloc(size - bytes.length, filler)]);

function integerBytes(value, size, isBig) {
  const hex = BigInt.asUintN(8 * size, value).toString(16);
  const bytes = Buffer.from(hex.padStart(2 * size, "0"), "hex");
  return isBig ? bytes : bytes.reverse();
}

function varintBytes(value, { signed }) {
  const bytes = [];
  for (const limit = signed ? 64n : 128n; value >= limit || value < -limit; value >>= 7n)
    bytes.push(Number(value & 127n) + 128);
  return Buffer.from([...bytes, Number(value & 127n)]);
}

/** A bit at a time, as the definitions have it. */
function checksumOf(kind, bytes) {
  if (kind === "crc32") return BigInt(crc32(bytes));
  let crc = kind === "crc32c" ? -1 : 0xffff;
  for (const byte of bytes) {
    crc ^= kind === "crc32c" ? byte : byte << 8;
    for (let bit = 0; bit < 8; bit++) {
      crc =
        kind === "crc32c"
          ? (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0)
          : ((crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
    }
  }
  return BigInt(kind === "crc32c" ? ~crc >>> 0 : crc);
}

// Text

const unitOf = ({ encoding = "utf8" }) => (encoding.startsWith("utf") ? parseInt(encoding.slice(3)) / 8 : 1);

function textBytes(text, type) {
  const unit = unitOf(type);
  if (unit === 1) return Buffer.from(text, type.encoding);
  const codes = (unit === 2 ? text.split("") : [...text]).map((each) => BigInt(each.codePointAt(0)));
  return Buffer.concat(codes.map((code) => integerBytes(code, unit, type.encoding.endsWith("be"))));
}

const paddedText = (text, type, size) =>
  filledOut(textBytes(text, type), size, textBytes(type.pad === "space" ? " " : "\0", type));

/** Exactly so many code units, of which the last is no space. */
function randomText(dice, type, units) {
  const unusual = type.encoding === "latin1" ? ["é", "\u0080", "ÿ", "\n"] : ["é", "€", "𝄞", "\ufeff", "\n"];
  let text = "";
  for (let left = units; left > 0;) {
    const character = dice.oneIn(7) ? dice.pick(unusual) : String.fromCharCode(dice.between(0x20, 0x7e));
    const after = left - textBytes(character, type).length / unitOf(type);
    if (after > 0 || (after === 0 && character !== " ")) [text, left] = [text + character, after];
  }
  return text;
}

// Floats

function halfOf(bits) {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  if (exponent === 31 && fraction > 0) return NaN;
  const magnitude = exponent === 31 ? Infinity : (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
  return bits >> 15 ? -magnitude : magnitude;
}

const HALVES = times(0x8000, halfOf);
const FLOATS = { 4: [Float32Array, Uint32Array], 8: [Float64Array, BigUint64Array] };

function floatBits(value, size) {
  if (size > 2) return BigInt(new FLOATS[size][1](FLOATS[size][0].of(value).buffer)[0]);
  if (Number.isNaN(value)) return 0x7e00n;
  return BigInt(HALVES.indexOf(Math.abs(value)) + (value < 0 || Object.is(value, -0) ? 0x8000 : 0));
}

function randomFloat(dice, size) {
  if (dice.oneIn(4)) return dice.pick([0, -0, 1.5, Infinity, -Infinity, NaN]);
  const bytes = Uint8Array.from(integerBytes(dice.bits(8 * size), size));
  const value = size === 2 ? halfOf(bytes[0] + 256 * bytes[1]) : new FLOATS[size][0](bytes.buffer)[0];
  return Number.isNaN(value) ? 1 : value;
}

// Fixed types

/** A constant of the model, as it is stored. */
function storedConstant(type, constant) {
  if (type.kind === "array") return times(type.length, () => storedConstant(type.element, constant));
  if (type.kind === "bytes") return new Uint8Array(type.size).fill(Number(constant));
  return typeof constant === "string" && type.kind !== "string" ? BigInt(constant.charCodeAt(0)) : constant;
}

function randomField(dice, { type, expect, cap }) {
  const stored = expect === undefined ? randomStored(dice, type) : storedConstant(type, expect);
  return stored > cap ? cap : stored;
}

/** The members of a record that is null: those that are like the first hold what it does. */
export function nullMembers({ record: { fields }, nullValue }) {
  return Object.fromEntries(fields.map(({ name, type }) => [name, type.size === fields[0].type.size ? nullValue : 0n]));
}

const isNull = (type, stored) =>
  type.kind === "record"
    ? type.nullValue !== undefined && Object.is(stored[type.record.fields[0].name], type.nullValue)
    : Object.is(stored, type.nullValue) || stored === type.alsoNull;

function withChecksums(type, stored) {
  for (const { name, checksum, offset } of type.record.fields) {
    if (checksum) stored[name] = checksumOf(checksum, fixedBytes(type, stored).subarray(0, offset));
  }
  return stored;
}

function randomStored(dice, type) {
  const stored = randomNonNull(dice, type);
  if (type.nullValue === undefined || !(isNull(type, stored) || dice.oneIn(3))) return stored;
  return type.kind === "record" ? nullMembers(type) : type.nullValue;
}

function randomNonNull(dice, type) {
  switch (type.kind) {
    case "int":
      return dice.integer(Math.min(8 * type.size, type.asFloat ? 40 : type.asNumber ? 53 : 128), type.signed);
    case "float":
      return randomFloat(dice, type.size);
    case "bool":
      return dice.bits(1);
    case "char":
      return dice.bits(8);
    case "string":
      return randomText(dice, type, dice.between(0, type.size / unitOf(type)));
    case "bytes":
      return Uint8Array.from(times(type.size, () => dice.between(0, 255)));
    case "enum":
      return dice.oneIn(2) ? dice.pick(type.enum.values).value : randomStored(dice, type.enum.repr);
    case "array":
      return times(type.length, () => randomStored(dice, type.element));
    default: {
      const { fields } = type.record;
      const chosen = dice.pick(fields.filter(({ overlaps }) => overlaps));
      const given = fields.filter((field) => !field.overlaps || field === chosen);
      return withChecksums(type, Object.fromEntries(given.map((field) => [field.name, randomField(dice, field)])));
    }
  }
}

const givenFields = ({ fields }, stored) => fields.filter(({ name }) => name in stored);

function fixedBytes(type, stored) {
  if (type.kind === "string") return paddedText(stored, type, type.size);
  if (type.kind === "bytes") return Buffer.from(stored);
  if (type.kind === "array") return Buffer.concat(stored.map((element) => fixedBytes(type.element, element)));
  if (type.kind !== "record") {
    const bits = type.kind === "float" ? floatBits(stored, type.size) : stored;
    return integerBytes(bits, type.size, reprOf(type).endian === "big");
  }
  const bytes = Buffer.alloc(type.size);
  for (const field of givenFields(type.record, stored))
    bytes.set(fixedBytes(field.type, stored[field.name]), field.offset);
  return bytes;
}

function arrayOf({ asTyped, kind, size, signed }, values) {
  if (!asTyped) return values;
  const integer = `${size > 6 ? "Big" : ""}${signed ? "Int" : "Uint"}${8 * 2 ** Math.ceil(Math.log2(size))}`;
  const name = kind === "float" ? `Float${Math.max(32, 8 * size)}` : size === 5 || size === 6 ? "Float64" : integer;
  return globalThis[`${name}Array`].from(values);
}

function fixedValue(type, stored) {
  if (isNull(type, stored)) return null;
  const repr = reprOf(type);
  switch (repr.kind) {
    case "int":
      if (repr.asFloat) return Number(`${stored}e-${repr.decimals}`);
      return repr.size > 6 && !repr.asNumber ? stored : Number(stored);
    case "bool":
      return stored === 1n;
    case "char":
      return String.fromCharCode(Number(stored));
    case "array":
      return arrayOf(
        type.element,
        stored.map((element) => fixedValue(type.element, element)),
      );
    case "record":
      return Object.fromEntries([
        ...givenFields(type.record, stored).flatMap((field) => propertiesOf(field, stored[field.name])),
        ...type.record.constants.map(({ name, type, value }) => [name, fixedValue(type, storedConstant(type, value))]),
      ]);
    default:
      return stored;
  }
}

const widthOf = ({ low, high }) => high - low + 1;
const rangeIn = (range, whole) =>
  BigInt[range.signed ? "asIntN" : "asUintN"](widthOf(range), whole >> BigInt(range.low));

function propertiesOf({ name, type, bits }, stored) {
  const ranges = bits.map((range) => {
    const part = rangeIn(range, stored);
    const isFlag = widthOf(range) === 1 && !range.signed && !range.enum;
    return [range.name, isFlag ? part === 1n : widthOf(range) <= 48 ? Number(part) : part];
  });
  return [[name, fixedValue(type, stored)], ...ranges];
}

// Variable types

const heldModel = (type) => type.record ?? type.union ?? heldModel(type.inner ?? type.content.element);

/** The stored fields of one record, as the fields that follow refer to them. */
class Scope {
  #settled = new Map();

  /** `around` has, for each value that the record takes from outside, what settles it. */
  constructor(stored, around) {
    Object.assign(this, { stored, around });
  }

  /** The same for the records in a field. */
  supplying({ type, supplies = [] }) {
    const needs = supplies.length > 0 ? heldModel(type).needs : [];
    this.within = Object.fromEntries(
      needs.map((need, index) => [need, (wanted) => this.settle(supplies[index], wanted)]),
    );
  }

  /** Gives the reference's value, which is `wanted` unless an earlier field has settled it. */
  settle(reference, wanted) {
    if (reference.outer) return this.around[reference.outer](wanted);
    if (this.#settled.has(reference.name)) return this.#settled.get(reference.name);
    const { path, range, type } = reference;
    const holder = path.slice(0, -1).reduce((record, { name }) => record[name], this.stored);
    const { name } = path.at(-1);
    const whole = range ? holder[name] + ((wanted - rangeIn(range, holder[name])) << BigInt(range.low)) : wanted;
    holder[name] = range && type.signed ? BigInt.asIntN(8 * type.size, whole) : whole;
    this.#settled.set(reference.name, wanted);
    return wanted;
  }

  /** The same for the result of a formula. */
  settleAmount(amount, wanted) {
    if (typeof amount === "number") return amount;
    const { reference, scale, addend } = amount;
    const [value, { range, type }] = [(wanted - addend) / scale, reference];
    const bits = (range ? widthOf(range) : 8 * type.size) - ((range ?? type).signed ? 1 : 0);
    if (!Number.isInteger(value) || value < 0 || value >= 2 ** bits) throw new DoesNotFit();
    return Number(this.settle(reference, BigInt(value))) * scale + addend;
  }
}

function isPresent(dice, { reference, operator, value }, scope) {
  const stored = scope.settle(reference, value === 0n ? dice.bits(1) : value + dice.pick([-1n, 0n, 0n, 1n]));
  return { "==": stored === value, "!=": stored !== value, ">=": stored >= value, "<": stored < value }[operator];
}

function randomCount(dice, { amount, type }, scope, most) {
  const { scale = 1, addend = 0 } = amount ?? {};
  const wanted = Math.abs(scale) * dice.between(Math.max(0, most - 3), most) + (scale > 0 ? Math.max(0, addend) : 0);
  if (type?.size === 1 && wanted > 127) return 127;
  return amount === undefined ? wanted : scope.settleAmount(amount, wanted);
}

function randomContent(dice, { content, count }, length, scope, at) {
  if (content.kind === "array") {
    const elements = times(length, () => {
      const element = randomPiece(dice, content.element, scope, at);
      if (count.mark && element.bytes.toString("hex").startsWith(count.mark)) throw new DoesNotFit();
      at += element.bytes.length;
      return element;
    });
    return {
      value: arrayOf(
        content.element,
        elements.map(({ value }) => value),
      ),
      bytes: Buffer.concat(elements.map(({ bytes }) => bytes)),
    };
  }
  if (content.kind === "bytes") return randomPiece(dice, { kind: "bytes", size: length });
  const value = randomText(dice, content, content.pad && count.kind === "amount" ? dice.between(0, length) : length);
  return {
    value,
    bytes: paddedText(value, content, (count.kind === "terminator" ? length + 1 : length) * unitOf(content)),
  };
}

/** Of a fixed type or a varint. */
const scalarBytes = (type, stored) =>
  type.kind === "varint" ? varintBytes(stored, type.value) : fixedBytes(type, stored);

/** `at` is where it starts in the outermost record. */
function randomPiece(dice, type, scope, at) {
  switch (type.kind) {
    case "sequence": {
      const { count, content } = type;
      // A varint of two bytes needs a count of 128.
      const isLong = content.kind === "bytes" && count.kind !== "until" && dice.oneIn(4);
      const length = randomCount(dice, count, scope, isLong ? 130 : 3);
      const prefix = count.kind === "prefix" ? scalarBytes(count.type, BigInt(length)) : Buffer.of();
      const { value, bytes } = randomContent(dice, type, length, scope, at + prefix.length);
      const mark = Buffer.from(count.mark ?? "", "hex");
      if (count.mark && content.kind !== "array" && bytes.includes(mark)) throw new DoesNotFit();
      return { value, bytes: Buffer.concat([prefix, bytes, mark]) };
    }
    case "varint": {
      const stored = randomStored(dice, type.value) >> BigInt(dice.pick([0, 20, 30]));
      return { value: fixedValue(type.value, stored), bytes: scalarBytes(type, stored) };
    }
    case "nested":
      return randomRecord(dice, type.record, { around: scope.within, at });
    case "choice":
      return randomCase(dice, type.union, type.tag, scope);
    case "sized": {
      const { value, bytes } = randomPiece(dice, type.inner, scope, at);
      const size = scope.settleAmount(type.byteLength, bytes.length);
      if (size < bytes.length) throw new DoesNotFit();
      return { value, bytes: filledOut(bytes, size) };
    }
    default: {
      const stored = randomStored(dice, type);
      return { value: fixedValue(type, stored), bytes: fixedBytes(type, stored) };
    }
  }
}

/** Even a group with no elements states their block length. */
function settleBlockLength(type, scope) {
  const inner = type.inner ?? type.content?.element;
  if (inner) settleBlockLength(inner, scope);
  else if (type.blockLength) scope.settleAmount(type.blockLength, type.record.size);
}

function defaultOf({ type, default: constant, ...field }) {
  if (constant === undefined) return [];
  if (type.kind === "varint") return [[field.name, fixedValue(type.value, constant)]];
  return isFixed(type) ? propertiesOf({ ...field, type }, storedConstant(type, constant)) : [[field.name, constant]];
}

/** Gives each piece its offset, and gives the end of the last. */
function layOut(record, pieces, { stored }, at) {
  const from = record.alignsFromOuter ? at : 0;
  return pieces.reduce((end, each) => {
    const { field, piece } = each;
    each.offset = roundUp(from + end, field.align) - from;
    return each.offset + (piece?.bytes ?? scalarBytes(field.type, stored[field.name])).length;
  }, record.size);
}

/** `finish` may settle more, once the size is known. */
function randomRecord(dice, record, { finish, around, at = 0 } = {}) {
  const fixedPart = { kind: "record", size: record.size, record };
  const scope = new Scope(randomStored(dice, fixedPart), around);
  const [pieces, defaults] = [[], []];
  for (const field of record.fields.filter(({ when }) => when && !isPresent(dice, when, scope))) {
    Reflect.deleteProperty(scope.stored, field.name);
  }
  for (const field of record.tail) {
    if (field.condition && !isPresent(dice, field.condition, scope)) {
      defaults.push(...defaultOf(field));
      continue;
    }
    const { type } = field;
    settleBlockLength(type, scope);
    scope.supplying(field);
    const entry = { field, piece: { bytes: [] } };
    layOut(record, [...pieces, entry], scope, at);
    entry.piece =
      isFixed(type) || type.kind === "varint" ? undefined : randomPiece(dice, type, scope, at + entry.offset);
    if (!entry.piece) scope.stored[field.name] = randomField(dice, { ...field, type: type.value ?? type });
    pieces.push(entry);
  }
  const size = roundUp(layOut(record, pieces, scope, at), record.endAlign);
  if (record.byteLength) scope.settleAmount(record.byteLength, size);
  if (typeof record.block?.length === "object") scope.settleAmount(record.block.length, record.size);
  finish?.(scope, size);

  const bytes = filledOut(fixedBytes(fixedPart, withChecksums(fixedPart, scope.stored)), size);
  const properties = pieces.flatMap(({ field, offset, piece }) => {
    const stored = field.checksum ? checksumOf(field.checksum, bytes.subarray(0, offset)) : scope.stored[field.name];
    bytes.set(piece?.bytes ?? scalarBytes(field.type, stored), offset);
    return piece
      ? [[field.name, piece.value]]
      : propertiesOf({ ...field, type: field.type.value ?? field.type }, stored);
  });
  return {
    value: { ...fixedValue(fixedPart, scope.stored), ...Object.fromEntries([...properties, ...defaults]) },
    bytes,
  };
}

/** `outerTag` is in `outerScope`, for a union that holds no tag. */
function randomCase(dice, { cases, tag, byteLength }, outerTag, outerScope) {
  const { record, tags } = dice.pick(cases);
  const { low, high, text } = dice.pick(tags);
  const stored = text ?? dice.pick([low, high]);
  if (outerTag && outerScope.settle(outerTag, stored) !== stored) throw new DoesNotFit();
  const { value, bytes } = randomRecord(dice, record, {
    around: outerScope?.within,
    finish(scope, size) {
      if (tag.in === "payload") scope.settle(tag.reference, stored);
      if (byteLength) scope.settleAmount(byteLength, size);
    },
  });
  return { value: { $type: record.name, ...value }, bytes };
}

/**
 * `{ value, bytes }` for a record or union. The value is just what `decode` gives, except that of the fields that
 * share their bytes it has only one.
 */
export const randomSample = (model) =>
  rolled((dice) => {
    for (let tries = 1; ; tries++) {
      try {
        const { value, bytes } = model.kind === "record" ? randomRecord(dice, model) : randomCase(dice, model);
        return { value, bytes: Uint8Array.from(bytes) };
      } catch (error) {
        if (!(error instanceof DoesNotFit) || tries === 1000) throw error;
      }
    }
  });

export const randomValue = (model) => randomSample(model).map(({ value }) => value);
