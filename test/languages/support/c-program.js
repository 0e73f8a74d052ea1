// Writes a C program that builds values field by field and encodes them, or decodes them and checks every field.
import { bitsOf, caseOf, givenFields, leavesOf, withRangesFlipped } from "./values.js";

const integer = (value) => `LAYOUTGEN_U128(${BigInt.asUintN(64, value >> 64n)}, ${BigInt.asUintN(64, value)})`;
const text = (value) => `"${[...Buffer.from(value)].map((byte) => `\\x${byte.toString(16)}`).join("")}"`;
const textAndLength = (value) => `${text(value)}, ${Buffer.from(value).length}`;

class Statements {
  lines = [];

  constructor(prefix, header) {
    Object.assign(this, { prefix, header });
  }

  declare(type, initial = "{0}", suffix = "") {
    const name = `v${this.lines.length}`;
    this.lines.push(`${type} ${name}${suffix} = ${initial};`);
    return name;
  }

  typeOf = ({ name }) => `${this.prefix}_${name}`;
  check = (condition) => this.lines.push(`assert(${condition});`);

  literal(type, value) {
    if (type.kind === "record") return this.build(type.record, value);
    if (type.kind === "string") return `(layoutgen_string){${textAndLength(value)}}`;
    if (type.kind === "bytes") return `(const uint8_t *)${text(value)}`;
    const bits = bitsOf(type, value);
    return type.kind === "float" ? `f${8 * type.size}_of(${bits}u)` : integer(bits);
  }

  hasAccessors(record, name) {
    return this.header.includes(`${this.typeOf(record)}_get_${name}(`);
  }

  set(record, self, name, [type, value, indexes]) {
    const literal = this.literal(type, value);
    const member = `${self}.${name}${indexes.map((index) => `[${index}]`).join("")}`;
    if (this.hasAccessors(record, name)) {
      this.lines.push(`${this.typeOf(record)}_set_${name}(${[`&${self}`, ...indexes, literal]});`);
    } else
      this.lines.push(
        type.kind === "bytes" ? `memcpy(${member}, ${literal}, ${type.size});` : `${member} = ${literal};`,
      );
  }

  /** Gives the variable that holds the value. */
  build(model, value) {
    const self = this.declare(this.typeOf(model));
    this.lines.push(`memset(&${self}, 0, sizeof ${self});`);
    if (model.kind === "union") {
      const inner = this.build(caseOf(model, value), value);
      this.lines.push(`${self}.tag = ${this.typeOf(model)}_${value.$type};`, `${self}.as.${value.$type} = ${inner};`);
      return self;
    }
    for (const field of givenFields(model, value)) {
      const whole = field.bits.length > 0 ? withRangesFlipped(field, value[field.name]) : value[field.name];
      for (const leaf of leavesOf(field.type, whole)) this.set(model, self, field.name, leaf);
      for (const { name } of field.bits) this.set(model, self, name, [{}, value[name], []]);
    }
    for (const { name, content } of model.variableFields) {
      let slice = content.kind !== "array" && textAndLength(value[name]);
      if (!slice) {
        const buffer = this.declare("uint8_t", "{0}", `[${content.element.size * value[name].length + 1}]`);
        for (const [type, element, indexes] of leavesOf(content, value[name])) {
          const literal = this.literal(type, element);
          this.lines.push(`${this.typeOf(model)}_put_${name}(${[buffer, ...indexes, literal]});`);
        }
        slice = `${buffer}, ${value[name].length}`;
      }
      this.lines.push(`${self}.${name} = (layoutgen_${content.kind === "string" ? "string" : "slice"}){${slice}};`);
    }
    return self;
  }

  expectLeaf(record, self, name, [type, value, indexes]) {
    const found = this.hasAccessors(record, name)
      ? `${this.typeOf(record)}_get_${name}(${[`&${self}`, ...indexes]})`
      : `${self}.${name}${indexes.map((index) => `[${index}]`).join("")}`;
    if (type.kind === "record") this.expect(type.record, this.declare(this.typeOf(type.record), found), value);
    else if (type.kind === "string") this.check(`HOLDS(${found}, ${textAndLength(value)})`);
    else if (type.kind === "bytes") this.check(`memcmp(${found}, ${textAndLength(value)}) == 0`);
    else if (type.kind === "float") this.check(`bits_of_f${8 * type.size}(${found}) == ${bitsOf(type, value)}u`);
    else this.check(`(layoutgen_u128)${found} == ${this.literal(type, value)}`);
  }

  expect(model, self, value) {
    if (model.kind === "union") {
      this.check(`${self}.tag == ${this.typeOf(model)}_${value.$type}`);
      return this.expect(caseOf(model, value), `${self}.as.${value.$type}`, value);
    }
    for (const field of givenFields(model, value)) {
      for (const leaf of leavesOf(field.type, value[field.name])) this.expectLeaf(model, self, field.name, leaf);
      for (const { name } of field.bits) this.expectLeaf(model, self, name, [{}, value[name], []]);
    }
    for (const { name, content } of model.variableFields) {
      if (content.kind !== "array") this.check(`HOLDS(${self}.${name}, ${textAndLength(value[name])})`);
      else {
        this.check(`${self}.${name}.length == ${value[name].length}`);
        for (const leaf of leavesOf(content, value[name])) this.expectLeaf(model, self, name, leaf);
      }
    }
  }
}

/** `samples` are `{ file, model, value }`, and `readHeader` gives the text generated for a file. */
export function cProgram(samples, readHeader) {
  const functions = samples.map(({ file, model, value }, index) => {
    const [writer, reader] = [0, 1].map(() => new Statements(file, readHeader(file)));
    const type = writer.typeOf(model);
    const built = writer.build(model, value);
    reader.expect(model, "found", value);
    return `#include "${file}.h"
      static void encode${index}(void) { ${writer.lines.join("\n")} PRINT(${type}, ${built}); }
      static void decode${index}(void) { READ(${type}, found); ${reader.lines.join("\n")} }`;
  });
  const calls = (verb) => samples.map((_, index) => `${verb}${index}();`).join(" ");
  return `#include "samples.h"
    ${functions.join("\n")}
    int main(int argc, char **argv) { if (argv[argc - 1][0] == 'e') { ${calls("encode")} } else { ${calls("decode")} } }`;
}
