// Statements that write a value of any type to a `records::Sink`, and work out what other fields say of it.
import { isFixed } from "../../model/members.js";
import type {
  Amount,
  Content,
  Field,
  FixedType,
  Formula,
  Reference,
  SequenceType,
  SizedType,
  Type,
} from "../../model/model.js";
import { unitSizeOf } from "../../model/reprs.js";
import type { Code } from "../shared/code.js";
import type { Locals } from "../shared/locals.js";
import { needsSealing, recordIn } from "../shared/struct-shape.js";
import { fixedElementOf, listElementOf, mayBeEmpty, paddingTarget } from "../shared/type-shape.js";
import { localsOfFunction, type TypeNames } from "./names.js";
import { block } from "./syntax.js";
import { encodingOf, padOf, storedLiteral, storedType } from "./types.js";

/** A value to be written. */
export interface Subject {
  readonly value: string;
  /** A literal that names the field in errors. */
  readonly label: string;
  readonly expect?: Field["expect"];
  /** Of the `sized` type around it. */
  readonly byteLength?: Formula;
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
      case "nested":
        return `records::write(&${value}, sink)?;`;
      case "choice":
        return [
          type.tag && this.derive(type.tag, "derive_tag", `&${value}`),
          `records::${type.unlisted === "refused" ? "write_listed" : "write"}(&${value}, sink)?;`,
        ];
      case "sized":
        return this.#writeSized(type, subject);
      case "sequence":
        return this.#writeSequence(type, subject);
    }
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
    if (listed) statements = this.#writeList(listed, subject);
    else if (content.kind === "string") [statements, found] = this.#writeText(type, content, subject);
    else if (content.kind === "array") statements = this.#writeElements(fixedElementOf(type)!, value);
    if (count.kind === "rest" || count.kind === "terminator") return statements;
    const length = this.locals.fresh("count");
    const counted = [statements, `let ${length} = ${found};`];
    if (count.kind === "amount") return [counted, this.#deriveAmount(count.amount, length, label)];
    const prefix = this.locals.fresh("prefix");
    return [
      `let ${prefix} = sink.reserve(${count.type.size});`,
      counted,
      `sink.fill_count::<${storedType(count.type, this.#names)}>(${label}, ${prefix}, ${length})?;`,
    ];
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
      (type.count.kind !== "rest" || target !== undefined) && mark,
      content.pad === "nul" && `records::check_no_nul(${label}, ${value})?;`,
      `sink.write_text(${label}, ${value}, ${encoding})?;`,
      target && `records::pad_text(sink, ${start}, ${encoding}, ${padOf(content.pad!)}, ${stated});`,
    ];
    return [statements, `sink.since(${start}, ${unit})`];
  }

  #writeList(type: Type, { value, label }: Subject): Code {
    const item = this.locals.fresh("item");
    const [start, mark] = mayBeEmpty(type) ? this.#mark("item_start") : [];
    return block(`for ${item} in ${value}`, [
      mark,
      this.write(type, { value: item, label }),
      start && `sink.check_progress(${label}, ${start})?;`,
    ]);
  }
}
