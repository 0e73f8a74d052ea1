// Statements that read a value of any type from a `layoutgen_source`.
import { isFixed, isFlat } from "../../model/members.js";
import type {
  Content,
  Count,
  Field,
  FixedType,
  RecordModel,
  Reference,
  SequenceType,
  Surrounded,
  Type,
} from "../../model/model.js";
import { surroundingsOf } from "../../model/outer.js";
import { outerReference } from "../../model/references.js";
import { unitSizeOf } from "../../model/reprs.js";
import type { Code } from "../shared/code.js";
import type { Locals } from "../shared/locals.js";
import { tagTypeOf } from "../shared/scalars.js";
import { hasConstants, recordIn } from "../shared/struct-shape.js";
import { hasOuterBlock } from "../shared/tail-shape.js";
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
import { holdsConstant } from "./constants.js";
import type { Names } from "./names.js";
import { spellAmount, supply } from "./references.js";
import { addressOf, block, memberOf } from "./syntax.js";
import { bytesLiteral, encodingOf, formatOf, heldType, padOf, valueType, varintFormat } from "./types.js";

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

  /** Declares what a record or union takes from those around it. */
  receive({ needs }: Surrounded): Code {
    const values = this.#state("around.values");
    return needs.map(
      (need, index) => `layoutgen_word ${this.locals.of(outerReference(need))} = (layoutgen_word)${values}[${index}];`,
    );
  }

  supply(supplies: readonly Reference[] = []): Code {
    return supply(this.#state("around.values"), supplies, this.locals.of);
  }

  /** `target` is an lvalue. */
  read(type: Type, target: string, given?: string, expect?: Field["expect"]): Code {
    const [names, source] = [this.#names, this.#source];
    if (isFixed(type))
      return readFixed({ type, ...(expect !== undefined && { expect }) }, addressOf(target), source, names);
    switch (type.kind) {
      case "varint":
        return `${target} = (${heldType(type, names)})layoutgen_read_varint(${source}, ${varintFormat(type)});`;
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
    if (count.kind === "prefix") {
      const { type } = count;
      if (type.kind === "varint") return `layoutgen_read_varint_count(${this.#source}, ${varintFormat(type)})`;
      return `layoutgen_read_count(${this.#source}, ${formatOf(type)})`;
    }
    if (count.kind === "until") {
      return `layoutgen_count_until(${this.#source}, ${unitSize}, ${bytesLiteral(Buffer.from(count.mark, "hex"))})`;
    }
    if (count.kind === "amount") return spellAmount(count.amount, this.locals.of);
    return unitSize === 1 ? this.#state("left") : `layoutgen_count_to_end(${this.#source}, ${unitSize})`;
  }

  #state(member: string): string {
    return this.#source.startsWith("&") ? `${this.#source.slice(1)}.${member}` : `${this.#source}->${member}`;
  }

  #readSequence(type: SequenceType, target: string, given?: string): Code {
    const { content, count } = type;
    if (listElementOf(type)) return this.#readList(type, target, given);
    const mark = markOf(type);
    const passMark = mark && `layoutgen_pass(${this.#source}, ${mark.length});`;
    if (content.kind === "string") return [`${target} = ${this.#text(content, count)};`, passMark];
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
      passMark,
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
  #readList(list: SequenceType, target: string, given?: string): Code {
    const [source, type, mark] = [this.#source, listElementOf(list)!, markOf(list)];
    const [length, element] = [isCounted(list) && this.locals.fresh("count"), this.locals.fresh("item")];
    let hasMore = mark ? `layoutgen_is_unmarked(${source}, ${bytesLiteral(mark)})` : `${this.#state("left")} > 0`;
    if (length) hasMore = `${this.#state("status")} == LAYOUTGEN_OK && ${memberOf(target, "length")} < ${length}`;
    const areFew = allowsEmpty(list) && `${length} <= ${MOST_EMPTY}`;
    return [
      length && `size_t ${length} = ${this.#count(list.count, 1)};`,
      `${target} = layoutgen_begin_list(${source}, ${areFew ? `${areFew} ? 0 : ` : ""}${length || 0}, ${given ?? 0});`,
      block(`while (${hasMore})`, [
        `${heldType(type, this.#names)} ${element};`,
        surroundingsOf(type).needs.length > 0 && `${this.#state("around")} = ${memberOf(target, "around")};`,
        this.read(type, element, given && memberOf(target, "given")),
        (type.kind === "sequence" || type.kind === "varint") && `(void)${element};`,
        `layoutgen_grow_list(${source}, ${addressOf(target)}, ${areFew});`,
      ]),
    ];
  }
}
