// Writes a C program that builds values field by field and encodes them, or decodes them and checks every field.
import {
  bitsOf,
  bytesOf,
  caseOf,
  heldIn,
  isFixed,
  isList,
  isPresent,
  leavesOf,
  membersIn,
  nullTypeOf,
  rangeTypeOf,
  withoutDerived,
  withRangesFlipped,
} from "./values.js";

const integer = (value) => `LAYOUTGEN_U128(${BigInt.asUintN(64, value >> 64n)}, ${BigInt.asUintN(64, value)})`;
const quoted = (bytes) => `"${[...bytes].map((byte) => `\\x${byte.toString(16)}`).join("")}"`;
const counted = (bytes) => `${quoted(bytes)}, ${bytes.length}`;
const subscripts = (indexes) => indexes.map((index) => `[${index}]`).join("");

function textOf({ encoding }, value) {
  const text = `layoutgen_text_in(LAYOUTGEN_UTF8, ${counted(Buffer.from(value))})`;
  return encoding ? text : `layoutgen_as_string(${text})`;
}

class Statements {
  lines = [];

  constructor(prefix, header) {
    Object.assign(this, { prefix, header });
  }

  declare(type, initial, suffix = "") {
    const name = `v${this.lines.length}`;
    this.lines.push(`${type} ${name}${suffix}${initial ? ` = ${initial}` : ""};`);
    return name;
  }

  typeOf = ({ name }) => `${this.prefix}_${name}`;
  check = (condition) => this.lines.push(`assert(${condition});`);

  elementType(type) {
    if (type.kind === "varint") return `${type.value.signed ? "" : "u"}int${8 * type.value.size}_t`;
    if (type.kind !== "sequence") return this.typeOf(type.record ?? type.union);
    return isList(type) ? "layoutgen_list" : type.content.encoding ? "layoutgen_text" : "layoutgen_string";
  }

  /** A case's name that looks like a macro gains an underscore. */
  memberFor(name) {
    return this.header.includes(`${this.typeOf({ name })} ${name}_;`) ? `${name}_` : name;
  }

  hasAccessors(record, name) {
    return this.header.includes(`${this.typeOf(record)}_get_${name}(`);
  }
}

class Building extends Statements {
  /** An expression for a value of any type but a fixed array. */
  literal(type, value, put) {
    if (type.record || type.union) return this.build(type.record ?? type.union, membersIn(type, value));
    if (type.kind === "string") return textOf(type, value);
    if (type.kind === "bytes") return `(const uint8_t *)${quoted(bytesOf(value))}`;
    if (type.kind === "sequence") return this.sequence(type, value, put);
    const bits = bitsOf(heldIn(type), value);
    return type.kind === "float" ? `f${8 * type.size}_of(${bits}u)` : integer(bits);
  }

  sequence(type, value, put) {
    const { content } = type;
    if (content.kind === "string") return textOf(content, value);
    if (content.kind === "bytes") return `layoutgen_slice_of(${counted(bytesOf(value))})`;
    if (isList(type)) {
      const items = value.map((item) => this.literal(content.element, item));
      const array = items.length > 0 ? this.declare(this.elementType(content.element), `{${items}}`, "[]") : "NULL";
      return `layoutgen_list_of(${array}, ${items.length})`;
    }
    const buffer = this.declare("uint8_t", "{0}", `[${content.element.size * value.length + 1}]`);
    for (const [leaf, element, indexes] of leavesOf(content, value)) {
      const literal = this.literal(leaf, element);
      this.lines.push(`${put}(${[buffer, ...indexes, literal]});`);
    }
    return `layoutgen_slice_of(${buffer}, ${value.length})`;
  }

  set(record, self, name, [type, value, indexes]) {
    const literal = this.literal(type, value, `${this.typeOf(record)}_put_${name}`);
    const member = `${self}.${name}${subscripts(indexes)}`;
    if (type.kind !== "sequence" && this.hasAccessors(record, name)) {
      this.lines.push(`${this.typeOf(record)}_set_${name}(${[`&${self}`, ...indexes, literal]});`);
    } else if (type.kind === "bytes") this.lines.push(`memcpy(${member}, ${literal}, ${type.size});`);
    else this.lines.push(`${member} = ${literal};`);
  }

  /** Gives the variable that holds the value. */
  build(model, given) {
    const self = this.declare(this.typeOf(model));
    const value = withoutDerived(model, given);
    if (model.kind === "union") {
      const inner = this.build(caseOf(model, value), value);
      this.lines.push(
        `${self}.tag = ${this.typeOf(model)}_${value.$type};`,
        `${self}.as.${this.memberFor(value.$type)} = ${inner};`,
      );
      return self;
    }
    this.lines.push(`${this.typeOf(model)}_init(&${self});`);
    for (const field of [...model.fields, ...model.tail]) {
      const { name, bits, condition } = field;
      if (field.when) this.lines.push(`${self}.has_${name} = ${name in value};`);
      if (condition && !isPresent(field, given)) continue;
      if (condition) this.lines.push(`${self}.has_${name} = true;`);
      if (name in value) {
        const whole = bits.length > 0 ? withRangesFlipped(field, value[name]) : value[name];
        for (const leaf of leavesOf(heldIn(field.type), whole)) this.set(model, self, name, leaf);
      }
      for (const range of bits.filter(({ name }) => name in value)) {
        this.set(model, self, range.name, [rangeTypeOf(range), value[range.name], []]);
      }
    }
    return self;
  }
}

class Expecting extends Statements {
  expectValue(type, found, value) {
    if (type.record || type.union) {
      const model = type.record ?? type.union;
      return this.expect(model, this.declare(this.typeOf(model), found), membersIn(type, value));
    }
    const content = type.content ?? type;
    if (content.kind === "string") {
      const text = content.encoding ? found : `layoutgen_as_text(${found})`;
      this.check(`holds_text(${text}, ${counted(Buffer.from(value))})`);
    } else if (content.kind === "bytes") {
      if (type.content) this.check(`${found}.length == ${bytesOf(value).length}`);
      this.check(`memcmp(${found}${type.content ? ".data" : ""}, ${counted(bytesOf(value))}) == 0`);
    } else if (type.kind === "float")
      this.check(
        `bits_of_f${8 * type.size}(${found}) == bits_of_f${8 * type.size}(f${8 * type.size}_of(${bitsOf(type, value)}u))`,
      );
    else if ((type.enum?.repr ?? type).kind === "char") this.check(`(uint8_t)${found} == ${bitsOf(type, value)}`);
    else this.check(`(layoutgen_u128)${found} == ${integer(bitsOf(heldIn(type), value))}`);
  }

  expectList({ content: { element } }, found, value, next) {
    const [rest, item] = [this.declare("layoutgen_list", found), this.declare(this.elementType(element))];
    for (const each of value) {
      this.check(`${next}(&${rest}, &${item})`);
      if (isList(element)) this.expectList(element, item, each, `${next}_inner`);
      else this.expectValue(element, item, each);
    }
    this.check(`!${next}(&${rest}, &${item})`);
  }

  expectField(record, self, name, type, value) {
    const member = `${self}.${name}`;
    if (isList(type)) return this.expectList(type, member, value, `${this.typeOf(record)}_next_${name}`);
    const isArray = type.content?.kind === "array";
    if (!isFixed(type) && !isArray) return this.expectValue(type, member, value);
    if (isArray) this.check(`${member}.length == ${value.length}`);
    for (const [leaf, element, indexes] of leavesOf(isArray ? type.content : type, value)) {
      const getter = `${this.typeOf(record)}_get_${name}(${[`&${self}`, ...indexes]})`;
      this.expectValue(leaf, this.hasAccessors(record, name) ? getter : member + subscripts(indexes), element);
    }
  }

  expect(model, self, value) {
    if (model.kind === "union") {
      const record = caseOf(model, value);
      if (!record) return this.check(`!${this.typeOf(model)}_is_listed(&${self})`);
      this.check(`${self}.tag == ${this.typeOf(model)}_${record.name}`);
      return this.expect(record, `${self}.as.${this.memberFor(record.name)}`, value);
    }
    for (const { name, type } of model.constants.filter(({ name }) => name in value)) {
      const constant = `${this.typeOf(model)}_${name}`;
      this.expectValue(type, type.kind === "string" ? `layoutgen_string_of(${constant})` : constant, value[name]);
    }
    for (const field of [...model.fields, ...model.tail]) {
      const { name, type, bits, condition } = field;
      if (condition || field.when) this.check(`${self}.has_${name} == ${isPresent(field, value)}`);
      if (name in value) this.expectField(model, self, name, heldIn(type), value[name]);
      if (value[name] === null)
        this.expectValue(nullTypeOf(type), `${this.typeOf(model)}_${name}_NULL`, type.nullValue);
      for (const range of bits.filter(({ name }) => name in value)) {
        this.expectValue(rangeTypeOf(range), `${this.typeOf(model)}_get_${range.name}(&${self})`, value[range.name]);
      }
    }
  }
}

/** `samples` are as `programs/samples.h` describes them, and `readHeader` gives the text generated for a file. */
export function cProgram(samples, readHeader) {
  const functions = samples.map(({ file, model, values, isWhole }, index) => {
    const [writer, reader] = [Building, Expecting].map((Kind) => new Kind(file, readHeader(file)));
    const type = writer.typeOf(model);
    for (const value of values) {
      if (isWhole) writer.lines.push(`PRINT(${type}, ${writer.build(model, value)});`);
      reader.check(
        `${values.length > 1 ? `${type}_scan(&found, &rest)` : `${type}_decode(&found, rest.data, rest.length)`} == LAYOUTGEN_OK`,
      );
      reader.expect(model, "found", value);
      reader.lines.push(`PRINT(${type}, found);`);
    }
    if (values.length > 1) reader.check(`${type}_scan(&found, &rest) == LAYOUTGEN_FINISHED`);
    return `#include "${file}.h"
      static void run${index}(char verb, layoutgen_slice rest) {
        ${type} found;
        if (verb == 'b') { ${writer.lines.join("\n")} }
        if (verb == 'c') { ${reader.lines.join("\n")} }
        if (verb == 's') SCAN(${type}, found, rest);
        if (verb == 'e') ECHO(${type}, found, rest);
      }`;
  });
  return `#include "samples.h"
    ${functions.join("\n")}
    int main(void) { serve((Sample[]){${samples.map((_, index) => `run${index}`)}}); }`;
}
