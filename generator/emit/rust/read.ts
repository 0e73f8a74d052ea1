// Statements that read a value of any type from a `records::Input`.
import { isFixed, leafOf } from "../../model/members.js";
import type { ChoiceType, Count, Field, FixedType, NestedType, SequenceType, Type } from "../../model/model.js";
import { unitSizeOf } from "../../model/reprs.js";
import type { Code } from "../shared/code.js";
import type { Locals } from "../shared/locals.js";
import { hasConstants, recordIn } from "../shared/struct-shape.js";
import {
  allowsEmpty,
  fixedElementOf,
  givenTo,
  isCounted,
  listElementOf,
  markOf,
  MOST_EMPTY,
  unitOf,
} from "../shared/type-shape.js";
import { localsOfFunction, type TypeNames } from "./names.js";
import { spellAmount } from "./references.js";
import { block } from "./syntax.js";
import { bytesLiteral, encodingOf, heldType, padOf, storedLiteral, storedType, varintFormat } from "./types.js";

/** A value to be read. */
export interface Target {
  /** The variable to declare. */
  readonly name: string;
  /** A literal that names the field in errors. */
  readonly label: string;
  readonly input: string;
  /** What the enclosing record tells the record or union at the bottom of the type. */
  readonly given: string;
  readonly expect?: Field["expect"];
}

const readerOf = (type: NestedType | ChoiceType): string =>
  type.kind === "choice" && type.unlisted === "refused" ? "records::read_listed" : "records::read";

/** The statements of one function. */
export class Reading {
  readonly locals: Locals = localsOfFunction();
  readonly #names: TypeNames;

  constructor(names: TypeNames) {
    this.#names = names;
  }

  given(type: Type): string {
    const [given, leaf] = [givenTo(type), leafOf(type)];
    if (given) return spellAmount(given, this.locals.of);
    return `${leaf.kind === "nested" && leaf.record.block ? leaf.record.size : 0}`;
  }

  read(type: Type, target: Target): Code {
    const { name, label, input, given, expect } = target;
    if (isFixed(type)) {
      return [
        `let ${name} = ${input}.value(${label})?;`,
        this.#checkRecords(type, name),
        expect !== undefined &&
          `records::check_constant(${label}, &${name}, 0, &${storedLiteral(type, expect, this.#names)})?;`,
      ];
    }
    if (type.kind === "sequence") return this.#readSequence(type, target);
    if (type.kind === "varint") {
      return `let ${name} = ${input}.varint_value::<${heldType(type, this.#names)}>(${label})?;`;
    }
    if (type.kind !== "sized") return `let ${name} = ${readerOf(type)}(${input}, ${given})?;`;
    const part = this.locals.fresh("input");
    return [
      `let ${part} = &mut ${input}.enter(${label}, ${spellAmount(type.byteLength, this.locals.of)})?;`,
      this.read(type.inner, { ...target, input: part }),
    ];
  }

  #checkRecords(type: FixedType, name: string): Code {
    const record = recordIn(type, hasConstants);
    return record && `records::check_each::<${this.#names.get(record)}>(&${name})?;`;
  }

  /** The statement that finds the count, if it takes one, and the count. */
  #count(count: Count, unitSize: number, { label, input }: Target): [Code, string] {
    if (count.kind === "amount") return [[], spellAmount(count.amount, this.locals.of)];
    const local = this.locals.fresh("count");
    return [`let ${local} = ${input}.${this.#counter(count, unitSize, label)};`, local];
  }

  #counter(count: Count, unitSize: number, label: string): string {
    if (count.kind === "until")
      return `count_until(${label}, ${unitSize}, ${bytesLiteral(Buffer.from(count.mark, "hex"))})?`;
    if (count.kind !== "prefix") return `count_to_end(${unitSize})`;
    const { type } = count;
    return type.kind === "varint"
      ? `varint(${label}, ${varintFormat(type)})?`
      : `prefix::<${storedType(type, this.#names)}>(${label})?`;
  }

  #readSequence(type: SequenceType, target: Target): Code {
    const { content, count } = type;
    const { name, label, input } = target;
    if (listElementOf(type)) return this.#readList(type, target);
    const mark = markOf(type);
    const passMark = mark && `${input}.take(${label}, ${mark.length})?;`;
    if (content.kind === "string") {
      if (count.kind === "terminator") return `let ${name} = ${input}.cstring(${label}, ${encodingOf(content)})?;`;
      const [counting, units] = this.#count(count, unitSizeOf(content), target);
      return [
        counting,
        `let ${name} = ${input}.text(${label}, ${units}, ${encodingOf(content)})?;`,
        content.pad && `let ${name} = records::trim(${name}, ${padOf(content.pad)});`,
        passMark,
      ];
    }
    const element = fixedElementOf(type);
    const [counting, length] = this.#count(count, unitOf(type)!, target);
    return [
      counting,
      `let ${name} = ${input}.counted(${label}, ${length})?;`,
      element && this.#checkRecords(element, name),
      passMark,
    ];
  }

  #readList(list: SequenceType, target: Target): Code {
    const { name, label, input, given } = target;
    const [counting, length] = isCounted(list) ? this.#count(list.count, 1, target) : [];
    const [declaration, reader] = this.#elementReader(listElementOf(list)!, label);
    const mark = markOf(list);
    let ending = mark ? `Mark(${bytesLiteral(mark)})` : "Rest";
    if (length) ending = allowsEmpty(list) ? `Blocks(${length}, ${MOST_EMPTY})` : `Count(${length})`;
    return [
      declaration,
      counting,
      `let ${name} = ${input}.list(${label}, records::Ending::${ending}, ${given}, ${reader})?;`,
    ];
  }

  /** The function that reads one element, and its declaration if the support file has none. */
  #elementReader(type: Type, label: string): [Code, string] {
    if (type.kind === "nested" || type.kind === "choice") return [[], readerOf(type)];
    const reader = this.locals.fresh("reader");
    const given = listElementOf(type) ? "given" : "_";
    const inner = new Reading(this.#names);
    const name = inner.locals.fresh("element");
    const signature = `fn ${reader}<'a>(input: &mut records::Input<'a>, ${given}: i128) -> records::Result<${heldType(type, this.#names)}>`;
    return [block(signature, [inner.read(type, { name, label, input: "input", given }), `Ok(${name})`]), reader];
  }
}
