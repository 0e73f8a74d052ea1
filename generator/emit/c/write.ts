// Statements that write a value of any type to a `layoutgen_sink`, and work out what other fields say of it.
import { isFixed, isFlat } from "../../model/members.js";
import type {
  Amount,
  ChoiceType,
  Content,
  Field,
  FixedType,
  Formula,
  RecordModel,
  Reference,
  SequenceType,
  SizedType,
  Type,
  UnionModel,
} from "../../model/model.js";
import { unitSizeOf } from "../../model/reprs.js";
import type { Code } from "../shared/code.js";
import type { Locals } from "../shared/locals.js";
import { scalarOf, tagTypeOf } from "../shared/scalars.js";
import { hasValues, needsSealing, recordIn } from "../shared/struct-shape.js";
import { tailChecksumOf } from "../shared/tail-shape.js";
import {
  allowsEmpty,
  fixedElementOf,
  isCountedAfter,
  listElementOf,
  markOf,
  mayBeEmpty,
  MOST_EMPTY,
  paddingTarget,
  unitOf,
} from "../shared/type-shape.js";
import { hasOneTag } from "../shared/union-shape.js";
import { storeConstant } from "./constants.js";
import type { Names } from "./names.js";
import { addressOf, block, memberOf } from "./syntax.js";
import { bytesLiteral, encodingOf, formatOf, heldType, padOf, valueType, varintFormat } from "./types.js";

/** A value to be written. */
export interface Subject {
  /** An lvalue. */
  readonly value: string;
  /** The functions that step through its lists, outermost first. */
  readonly steppers?: readonly string[];
  readonly expect?: Field["expect"];
  /** Of the `sized` type around it. */
  readonly byteLength?: Formula | undefined;
  /** Tells each record or union in it what that takes from those around it. */
  readonly supply?: Code;
}

/** The statements of one function. */
export class Writing {
  readonly locals: Locals;
  readonly #names: Names;

  constructor(names: Names) {
    this.locals = names.locals();
    this.#names = names;
  }

  write(type: Type, subject: Subject): Code {
    if (isFixed(type)) return this.#writeFixed(type, subject);
    switch (type.kind) {
      case "varint":
        return `layoutgen_write_varint(sink, (uint64_t)${subject.value}, ${type.value.signed});`;
      case "nested":
        return [subject.supply, this.writeRecord(type.record, subject.value)];
      case "choice":
        return [subject.supply, this.#writeChoice(type, subject.value)];
      case "sized":
        return this.#writeSized(type, subject);
      case "sequence":
        return this.#writeSequence(type, subject);
    }
  }

  writeRecord(record: RecordModel, value: string): Code {
    if (isFlat(record)) return this.writeFixedPart(record, addressOf(value));
    return `${this.#names.of(record, "write_to")}(${addressOf(value)}, sink);`;
  }

  writeFixedPart(record: RecordModel, at: string): Code {
    return this.#writeElements({ kind: "record", size: record.size, record }, at, "1");
  }

  /** Stores the checksums of the record at `start`, once nothing under them will change. */
  mend(record: RecordModel): Code {
    const field = tailChecksumOf(record);
    const fixedPart = `layoutgen_stored(sink, start, ${record.size})`;
    return [
      hasValues("checksum", record) && `if (${fixedPart}) ${this.#names.of(record, "seal")}(sink->bytes + start);`,
      field &&
        `layoutgen_fill_checksum(sink, start, ${formatOf(field.type as FixedType)}, layoutgen_${field.checksum});`,
    ];
  }

  derive(reference: Reference, value: string): string {
    return `layoutgen_derive(sink, &${this.locals.of(reference)}, ${value});`;
  }

  /** Makes the amount equal `found`, or refuses a number that does not. */
  deriveAmount(amount: Amount, found: string): string {
    if (typeof amount === "number") return `layoutgen_require(sink, ${found} == ${amount});`;
    return `layoutgen_derive_amount(sink, &${this.locals.of(amount.reference)}, ${found}, ${amount.scale}, ${amount.addend});`;
  }

  /** The tag that the caller gave stays, if it is another of the same case. */
  deriveTag(union: UnionModel, reference: Reference, value: string): string {
    const type = tagTypeOf(union);
    const tag = memberOf(value, "tag");
    // A `char` may be signed.
    const own = `(${scalarOf(type)?.kind === "char" ? "uint8_t" : "layoutgen_word"})${tag}`;
    if (union.cases.every(hasOneTag)) return this.derive(reference, own);
    const given = `${this.locals.of(reference)}.value`;
    const caseOfGiven = `${this.#names.of(union, "case_of")}((${valueType(type, this.#names)})${given})`;
    return this.derive(reference, `${caseOfGiven} == ${tag} ? ${given} : ${own}`);
  }

  #writeElements(element: FixedType | undefined, at: string, count: string): string {
    const record = element && recordIn(element, needsSealing);
    const elements = `sink, ${at}, ${count}, ${element?.size ?? 1}`;
    if (!record) return `layoutgen_write(${elements});`;
    return `layoutgen_write_sealed(${elements}, ${record.size}, ${this.#names.of(record, "seal")});`;
  }

  #writeFixed(type: FixedType, { value, expect }: Subject): Code {
    if (expect === undefined) return this.#writeElements(type, addressOf(value), "1");
    const at = this.locals.fresh("at");
    return [
      `uint8_t *${at} = layoutgen_write(sink, ${addressOf(value)}, 1, ${type.size});`,
      `if (${at}) ${storeConstant(type, expect, at)}`,
    ];
  }

  #writeChoice({ union, tag, unlisted }: ChoiceType, value: string): Code {
    return [
      unlisted === "refused" && `layoutgen_require(sink, ${this.#names.of(union, "is_listed")}(${addressOf(value)}));`,
      tag && this.deriveTag(union, tag, value),
      `${this.#names.of(union, "write_to")}(${addressOf(value)}, sink);`,
    ];
  }

  #mark(name: string): [variable: string, declaration: string] {
    const variable = this.locals.fresh(name);
    return [variable, `size_t ${variable} = sink->size;`];
  }

  #writeSized({ byteLength, inner }: SizedType, subject: Subject): Code {
    const [start, mark] = this.#mark("start");
    if (typeof byteLength === "number") {
      return [mark, this.write(inner, subject), `layoutgen_fill_out(sink, ${start}, ${byteLength});`];
    }
    return [
      mark,
      this.write(inner, { ...subject, byteLength }),
      this.deriveAmount(byteLength, `sink->size - ${start}`),
    ];
  }

  #writeSequence(type: SequenceType, subject: Subject): Code {
    const { content, count } = type;
    const element = listElementOf(type);
    const mark = markOf(type);
    let length = memberOf(subject.value, "length");
    let statements: Code;
    if (element) statements = this.#writeList(type, subject);
    else if (content.kind === "string" && (content.encoding || content.pad || count.kind === "terminator")) {
      [statements, length] = this.#writeText(type, content, subject);
    } else {
      statements = this.#writeElements(fixedElementOf(type), memberOf(subject.value, "data"), length);
    }
    if (count.kind === "amount") return [statements, this.deriveAmount(count.amount, length)];
    if (mark) {
      const ending = `layoutgen_write(sink, ${bytesLiteral(mark)}, 1);`;
      if (element) return [statements, ending];
      const [start, declaration] = this.#mark("first");
      const check = `layoutgen_refuse_marks(sink, ${start}, ${unitOf(type)}, ${bytesLiteral(mark)});`;
      return [declaration, statements, check, ending];
    }
    if (count.kind !== "prefix") return statements;
    if (count.type.kind === "varint") {
      const isConverted = content.kind === "string" && content.encoding;
      const units = isConverted
        ? `layoutgen_count_units(${subject.value}, ${encodingOf(content)})`
        : memberOf(subject.value, "length");
      return [`layoutgen_write_varint_count(sink, ${units}, ${varintFormat(count.type)});`, statements];
    }
    const prefix = this.locals.fresh("prefix");
    return [
      `size_t ${prefix} = layoutgen_leave_room(sink, ${count.type.size});`,
      statements,
      `layoutgen_fill_count(sink, ${prefix}, ${formatOf(count.type)}, ${length});`,
    ];
  }

  /** Also gives the code units that it takes, which converting or padding it may change. */
  #writeText(
    type: SequenceType,
    content: Extract<Content, { kind: "string" }>,
    { value, byteLength }: Subject,
  ): [Code, string] {
    const [encoding, unit] = [encodingOf(content), unitSizeOf(content)];
    const text = content.encoding ? value : `layoutgen_as_text(${value})`;
    if (type.count.kind === "terminator") return [`layoutgen_write_cstring(sink, ${text}, ${encoding});`, ""];
    const [start, mark] = this.#mark("text");
    const target = paddingTarget(type, byteLength);
    const stated =
      target && `&${this.locals.of(target.formula.reference)}, ${target.formula.scale}, ${target.formula.addend}`;
    const statements = [
      (isCountedAfter(type) || target !== undefined) && mark,
      content.pad === "nul" && `layoutgen_refuse_nul(sink, ${text});`,
      `layoutgen_write_text(sink, ${text}, ${encoding});`,
      target &&
        `layoutgen_pad_text(sink, ${start}, ${encoding}, ${padOf(content.pad!)}, ${target.inBytes ? 1 : unit}, ${stated});`,
    ];
    return [statements, unit === 1 ? `sink->size - ${start}` : `(sink->size - ${start}) / ${unit}`];
  }

  #writeList(list: SequenceType, { value, supply, steppers: [next, ...steppers] = [] }: Subject): Code {
    const [type, ending] = [listElementOf(list)!, markOf(list)];
    const [items, item] = [this.locals.fresh("items"), this.locals.fresh("item")];
    const [start, mark] = mayBeEmpty(type) || ending ? this.#mark("item_start") : [];
    const areFew = allowsEmpty(list) ? ` || ${memberOf(value, "length")} <= ${MOST_EMPTY}` : "";
    return [
      `${heldType(type, this.#names)} ${item};`,
      block(`for (layoutgen_list ${items} = ${value}; ${next}(&${items}, &${item});)`, [
        mark,
        this.write(type, { value: item, steppers, supply }),
        mayBeEmpty(type) && `layoutgen_require(sink, sink->size > ${start}${areFew});`,
        ending && `layoutgen_refuse_mark(sink, ${start}, ${bytesLiteral(ending)});`,
      ]),
    ];
  }
}
