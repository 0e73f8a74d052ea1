// Statements that write a value of any type to a `records::Sink`, and work out what other fields say of it.
import { isFixed } from "../../model/members.js";
import type {
  Amount,
  Content,
  Field,
  FixedType,
  Formula,
  RecordModel,
  Reference,
  SequenceType,
  SizedType,
  Type,
} from "../../model/model.js";
import { unitSizeOf } from "../../model/reprs.js";
import type { Code } from "../shared/code.js";
import type { Locals } from "../shared/locals.js";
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
import { sealStatements } from "./constants.js";
import { localsOfFunction, type TypeNames } from "./names.js";
import { block } from "./syntax.js";
import { bytesLiteral, encodingOf, padOf, storedLiteral, storedType, varintFormat } from "./types.js";

/** A value to be written. */
export interface Subject {
  readonly value: string;
  /** A literal that names the field in errors. */
  readonly label: string;
  readonly expect?: Field["expect"];
  /** Of the `sized` type around it. */
  readonly byteLength?: Formula;
  /** Tells each record or union in it what that takes from those around it. */
  readonly supply?: Code;
}

/** The statements of one function. */
export class Writing {
  readonly locals: Locals = localsOfFunction();
  readonly #names: TypeNames;

  constructor(names: TypeNames) {
    this.#names = names;
  }

  write(type: Type, subject: Subject): Code {
    const { value, expect } = subject;
    if (isFixed(type))
      return this.#writeElements(type, expect === undefined ? value : storedLiteral(type, expect, this.#names));
    switch (type.kind) {
      case "varint":
        return `sink.write_varint(${value}, ${type.value.signed});`;
      case "nested":
        return [subject.supply, `records::write(&${value}, sink)?;`];
      case "choice":
        return [
          subject.supply,
          type.tag && this.derive(type.tag, "derive_tag", `&${value}`),
          `records::${type.unlisted === "refused" ? "write_listed" : "write"}(&${value}, sink)?;`,
        ];
      case "sized":
        return this.#writeSized(type, subject);
      case "sequence":
        return this.#writeSequence(type, subject);
    }
  }

  /** Stores the checksums of the record at `start`, once nothing under them will change. */
  mend(record: RecordModel): Code {
    const field = tailChecksumOf(record);
    return [
      hasValues("checksum", record) &&
        block("if let Some(bytes) = sink.written(start)", sealStatements(record, this.#names, true)),
      field &&
        `sink.fill_checksum::<${storedType(field.type as FixedType, this.#names)}>(start, records::${field.checksum});`,
    ];
  }

  derive(reference: Reference, how: `derive${string}`, from: string): string {
    return `records::${how}(sink, &mut ${this.locals.of(reference)}, ${from})?;`;
  }

  /** Makes the formula equal the bytes written since `start`. */
  deriveSize(formula: Formula, start: string): Code {
    const size = this.locals.fresh("size");
    return [`let ${size} = sink.since(${start}, 1);`, this.#deriveAmount(formula, size, "")];
  }

  #deriveAmount(amount: Amount, found: string, label: string): string {
    if (typeof amount === "number") return `records::check_same_length(${label}, ${amount}, ${found})?;`;
    return this.derive(amount.reference, "derive_amount", `${found}, ${amount.scale}, ${amount.addend}`);
  }

  #writeElements(element: FixedType, value: string): string {
    const record = recordIn(element, needsSealing);
    return `sink.${record ? `write_sealed::<${this.#names.get(record)}>` : "write"}(&${value});`;
  }

  #mark(role: string): [variable: string, declaration: string] {
    const variable = this.locals.fresh(role);
    return [variable, `let ${variable} = sink.position();`];
  }

  #writeSized({ byteLength, inner }: SizedType, subject: Subject): Code {
    const [start, mark] = this.#mark("start");
    if (typeof byteLength === "number") {
      return [mark, this.write(inner, subject), `sink.fill_out(${subject.label}, ${start}, ${byteLength})?;`];
    }
    return [mark, this.write(inner, { ...subject, byteLength }), this.deriveSize(byteLength, start)];
  }

  #writeSequence(type: SequenceType, subject: Subject): Code {
    const { content, count } = type;
    const { value, label } = subject;
    const listed = listElementOf(type);
    let [statements, found]: [Code, string] = [`sink.write(${value});`, `${value}.len()`];
    if (listed) statements = this.#writeList(type, subject);
    else if (content.kind === "string") [statements, found] = this.#writeText(type, content, subject);
    else if (content.kind === "array") statements = this.#writeElements(fixedElementOf(type)!, value);
    if (count.kind === "rest" || count.kind === "terminator") return statements;
    if (count.kind === "until") return this.#endWithMark(type, statements, label);
    const length = this.locals.fresh("count");
    if (count.kind === "prefix" && count.type.kind === "varint") {
      const units =
        content.kind === "string" ? `records::count_units(${label}, ${value}, ${encodingOf(content)})?` : found;
      const prefix = `sink.write_varint_count(${label}, ${length}, ${varintFormat(count.type)})?;`;
      return [`let ${length} = ${units};`, prefix, statements];
    }
    const counted = [statements, `let ${length} = ${found};`];
    if (count.kind === "amount") return [counted, this.#deriveAmount(count.amount, length, label)];
    const [prefix, stored] = [this.locals.fresh("prefix"), count.type as FixedType];
    return [
      `let ${prefix} = sink.reserve(${stored.size});`,
      counted,
      `sink.fill_count::<${storedType(stored, this.#names)}>(${label}, ${prefix}, ${length})?;`,
    ];
  }

  #endWithMark(type: SequenceType, statements: Code, label: string): Code {
    const [mark, unit] = [bytesLiteral(markOf(type)!), unitOf(type)];
    const ending = `sink.write(${mark});`;
    if (!unit) return [statements, ending];
    const [start, declaration] = this.#mark("first");
    return [declaration, statements, `sink.check_unmarked(${label}, ${start}, ${unit}, ${mark})?;`, ending];
  }

  /** Also gives the code units that it takes, which converting or padding it may change. */
  #writeText(
    type: SequenceType,
    content: Extract<Content, { kind: "string" }>,
    { value, label, byteLength }: Subject,
  ): [Code, string] {
    const [encoding, unit] = [encodingOf(content), unitSizeOf(content)];
    if (type.count.kind === "terminator") return [`sink.write_cstring(${label}, ${value}, ${encoding})?;`, ""];
    const [start, mark] = this.#mark("text");
    const target = paddingTarget(type, byteLength);
    const stated =
      target &&
      `&${this.locals.of(target.formula.reference)}, (${target.formula.scale}, ${target.formula.addend}, ${target.inBytes ? 1 : unit})`;
    const statements = [
      (isCountedAfter(type) || target !== undefined) && mark,
      content.pad === "nul" && `records::check_no_nul(${label}, ${value})?;`,
      `sink.write_text(${label}, ${value}, ${encoding})?;`,
      target && `records::pad_text(sink, ${start}, ${encoding}, ${padOf(content.pad!)}, ${stated});`,
    ];
    return [statements, `sink.since(${start}, ${unit})`];
  }

  #writeList(list: SequenceType, { value, label, supply }: Subject): Code {
    const [type, ending] = [listElementOf(list)!, markOf(list)];
    const item = this.locals.fresh("item");
    const [start, mark] = mayBeEmpty(type) || ending ? this.#mark("item_start") : [];
    const progress = mayBeEmpty(type) && `sink.check_progress(${label}, ${start})?;`;
    return block(`for ${item} in ${value}`, [
      mark,
      this.write(type, { value: item, label, supply }),
      allowsEmpty(list) ? block(`if ${value}.len() > ${MOST_EMPTY}`, progress) : progress,
      ending && `sink.check_unmarked(${label}, ${start}, usize::MAX, ${bytesLiteral(ending)})?;`,
    ]);
  }
}
