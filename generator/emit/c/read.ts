// Statements that read a value of any type from a `layoutgen_source`.
import { isFixed, isFlat } from "../../model/members.js";
import type { Content, Count, Field, FixedType, RecordModel, SequenceType, Type } from "../../model/model.js";
import { unitSizeOf } from "../../model/reprs.js";
import type { Code } from "../shared/code.js";
import type { Locals } from "../shared/locals.js";
import { tagTypeOf } from "../shared/scalars.js";
import { hasConstants, recordIn } from "../shared/struct-shape.js";
import { hasOuterBlock } from "../shared/tail-shape.js";
import { fixedElementOf, givenTo, listElementOf, unitOf } from "../shared/type-shape.js";
import { holdsConstant } from "./constants.js";
import type { Names } from "./names.js";
import { spellAmount } from "./references.js";
import { addressOf, block, memberOf } from "./syntax.js";
import { encodingOf, formatOf, heldType, padOf, valueType } from "./types.js";

function checkRecords(type: FixedType, at: string, size: string, source: string, names: Names): Code {
  const record = recordIn(type, hasConstants);
  return (
    record && `layoutgen_check_each(${source}, ${at}, ${size}, ${record.size}, ${names.of(record, "has_constants")});`
  );
}

export function readFixed(
  { type, expect }: { type: FixedType } & Pick<Field, "expect">,
  at: string,
  source: string,
  names: Names,
): Code {
  return [
    `layoutgen_read(${source}, ${at}, ${type.size});`,
    checkRecords(type, at, `${type.size}`, source, names),
    expect !== undefined &&
      `layoutgen_expect(${source}, ${holdsConstant(type, expect, at)}, LAYOUTGEN_LAYOUT_MISMATCH);`,
  ];
}

/** The statements of one function. */
export class Reading {
  readonly locals: Locals;
  readonly #names: Names;
  readonly #source: string;

  /** `source` is an expression for the pointer. */
  constructor(names: Names, source = "source") {
    this.locals = names.locals();
    this.#names = names;
    this.#source = source;
  }

  /** What the enclosing record tells a field of this type, or its elements. */
  given(type: Type): string | undefined {
    const given = givenTo(type);
    return given && (given.kind === "tag" ? this.locals.of(given.reference) : spellAmount(given, this.locals.of));
  }

  /** `target` is an lvalue. */
  read(type: Type, target: string, given?: string, expect?: Field["expect"]): Code {
    const [names, source] = [this.#names, this.#source];
    if (isFixed(type))
      return readFixed({ type, ...(expect !== undefined && { expect }) }, addressOf(target), source, names);
    switch (type.kind) {
      case "nested":
        return this.readRecord(type.record, target, given);
      case "choice": {
        const tag = given ? `, (${valueType(tagTypeOf(type.union), names)})${given}` : "";
        const isListed = `${names.of(type.union, "is_listed")}(${addressOf(target)})`;
        return [
          `${names.of(type.union, "read_from")}(${addressOf(target)}, ${source}${tag});`,
          type.unlisted === "refused" && `layoutgen_expect(${source}, ${isListed}, LAYOUTGEN_LAYOUT_MISMATCH);`,
        ];
      }
      case "sized":
        return this.within(spellAmount(type.byteLength, this.locals.of), this.read(type.inner, target, given, expect));
      case "sequence":
        return this.#readSequence(type, target, given);
    }
  }

  readRecord(record: RecordModel, target: string, blockLength?: string): Code {
    const names = this.#names;
    if (isFlat(record)) return this.read({ kind: "record", size: record.size, record }, target);
    const length = hasOuterBlock(record) ? `, ${blockLength ?? names.of(record, "SIZE")}` : "";
    return `${names.of(record, "read_from")}(${addressOf(target)}, ${this.#source}${length});`;
  }

  /** Confines the statements to so many bytes, and goes on after those. */
  within(size: string, statements: Code): Code {
    const beyond = this.locals.fresh("beyond");
    return [
      `size_t ${beyond} = layoutgen_confine(${this.#source}, ${size});`,
      statements,
      `layoutgen_go_beyond(${this.#source}, ${beyond});`,
    ];
  }

  #count(count: Count, unitSize: number): string {
    if (count.kind === "prefix") return `layoutgen_read_count(${this.#source}, ${formatOf(count.type)})`;
    if (count.kind === "amount") return spellAmount(count.amount, this.locals.of);
    return unitSize === 1 ? this.#state("left") : `layoutgen_count_to_end(${this.#source}, ${unitSize})`;
  }

  #state(member: string): string {
    return this.#source.startsWith("&") ? `${this.#source.slice(1)}.${member}` : `${this.#source}->${member}`;
  }

  #readSequence(type: SequenceType, target: string, given?: string): Code {
    const { content, count } = type;
    if (content.kind === "string") return `${target} = ${this.#text(content, count)};`;
    const listed = listElementOf(type);
    if (listed) return this.#readList(listed, count, target, given);
    const [element, size] = [fixedElementOf(type), unitOf(type)!];
    const length = this.#count(count, size);
    return [
      `${target} = layoutgen_read_slice(${this.#source}, ${length}, ${size});`,
      element &&
        checkRecords(
          element,
          memberOf(target, "data"),
          `${memberOf(target, "length")} * ${size}`,
          this.#source,
          this.#names,
        ),
    ];
  }

  #text(content: Extract<Content, { kind: "string" }>, count: Count): string {
    let text =
      count.kind === "terminator"
        ? `layoutgen_read_cstring(${this.#source}, ${encodingOf(content)})`
        : `layoutgen_read_text(${this.#source}, ${this.#count(count, unitSizeOf(content))}, ${encodingOf(content)})`;
    if (content.pad && count.kind !== "terminator") text = `layoutgen_trim(${text}, ${padOf(content.pad)})`;
    return content.encoding ? text : `layoutgen_as_string(${text})`;
  }

  /** Checks every element, so that walking them later cannot fail. */
  #readList(type: Type, count: Count, target: string, given?: string): Code {
    const source = this.#source;
    const [length, element] = [count.kind !== "rest" && this.locals.fresh("count"), this.locals.fresh("item")];
    const hasMore = length
      ? `${this.#state("status")} == LAYOUTGEN_OK && ${memberOf(target, "length")} < ${length}`
      : `${this.#state("left")} > 0`;
    return [
      length && `size_t ${length} = ${this.#count(count, 1)};`,
      `${target} = layoutgen_begin_list(${source}, ${length || 0}, ${given ?? 0});`,
      block(`while (${hasMore})`, [
        `${heldType(type, this.#names)} ${element};`,
        this.read(type, element, given && memberOf(target, "given")),
        type.kind === "sequence" && `(void)${element};`,
        `layoutgen_grow_list(${source}, ${addressOf(target)});`,
      ]),
    ];
  }
}
