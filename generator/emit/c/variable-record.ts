// The reader and the writer of a record that is not flat: its fixed part, and then each field of its tail.
import { layersOf } from "../../model/members.js";
import type { Field, FixedField, Reference, TailField } from "../../model/model.js";
import { type Code, paragraphs, plus } from "../shared/code.js";
import {
  blockLengthsOf,
  expectedAt,
  isDerived,
  offsetOf,
  presenceFlagOf,
  referencesIn,
} from "../shared/reference-facts.js";
import { endOf, hasConstants } from "../shared/struct-shape.js";
import { alignsFromStart, hasOuterBlock, isInTail, statesOwnLength, writerNeedsStart } from "../shared/tail-shape.js";
import { givenTo, listElementOf } from "../shared/type-shape.js";
import { emitCompound } from "./codec.js";
import { asWord } from "./constants.js";
import type { Names } from "./names.js";
import { Reading } from "./read.js";
import { addressIn, loadReference, spellAmount, spellCondition } from "./references.js";
import type { Struct } from "./struct.js";
import { block, docComment, inlineFunction } from "./syntax.js";
import { heldType, referenceFormat } from "./types.js";
import { Writing } from "./write.js";

/** The function that steps through each of a field's lists, outermost first. */
function steppersOf({ record }: Struct, field: TailField, names: Names) {
  const elements = layersOf(field.type).flatMap((type) => listElementOf(type) ?? []);
  return elements.map((element, depth) => ({
    element,
    name: names.of(record, `next_${field.name}${"_inner".repeat(depth)}`),
  }));
}

function emitSteppers(struct: Struct, field: TailField, names: Names): Code[] {
  return steppersOf(struct, field, names).map(({ element, name }) => [
    docComment([`Takes the first element off a copy of a list in \`${field.name}\`, or gives false.`]),
    inlineFunction(
      "bool",
      name,
      ["layoutgen_list *rest", `${heldType(element, names)} *element`],
      [
        "if (rest->length == 0) return false;",
        "if (rest->items) return layoutgen_pop_item(rest, element, sizeof *element);",
        "layoutgen_source source = layoutgen_source_of(rest->encoded.data, rest->encoded.length);",
        new Reading(names, "&source").read(element, "*element", givenTo(element) && "rest->given"),
        "return layoutgen_pop_encoded(rest, &source);",
      ],
    ),
  ]);
}

function readBody({ record, members, flags }: Struct, names: Names): Code {
  const reading = new Reading(names);
  const { block: stated, byteLength, fields, tail } = record;
  const member = (field: Field): string => `record->${members.get(field)}`;
  const loadReferences = (root: Field): Code =>
    referencesIn(record, root).map(
      (reference) => `layoutgen_word ${reading.locals.of(reference)} = ${loadReference(member(root), reference)};`,
    );
  const required = stated ? Math.max(0, ...fields.filter(({ optional }) => !optional).map(endOf)) : record.size;

  function readFixedPart(): Code {
    if (!stated) return record.size > 0 && `layoutgen_read(source, record, ${names.of(record, "SIZE")});`;
    const length = stated.length === "outer" ? "block_length" : spellAmount(stated.length, reading.locals.of);
    const optional = fields.filter((field) => field.optional);
    const copiesRequired = required > 0 && !statesOwnLength(record);
    return [
      `${copiesRequired || optional.length > 0 ? "layoutgen_slice block = " : ""}layoutgen_read_block(source, ${length}, ${stated.least});`,
      copiesRequired && `layoutgen_copy_from_block(record, block, 0, ${required});`,
      optional.map((field) => {
        const flag = flags.has(field) ? `record->${flags.get(field)} = ` : "";
        return `${flag}layoutgen_copy_from_block(record, block, ${field.offset}, ${field.type.size});`;
      }),
    ];
  }

  function readField(field: TailField): Code {
    const { condition, type } = field;
    reading.locals.field = field.name;
    const statements = [
      field.align > 1 && `layoutgen_pass_gap(source, start, ${field.align});`,
      reading.read(type, member(field), reading.given(type), field.expect),
    ];
    if (!condition) return [statements, loadReferences(field)];
    const flag = `record->${flags.get(field)}`;
    const holds = spellCondition(condition, reading.locals.of(condition.reference));
    return [`${flag} = ${holds};`, block(`if (${flag})`, statements), loadReferences(field)];
  }

  const head = statesOwnLength(record) && [
    `layoutgen_peek_bytes(source, record, ${required});`,
    fields.map(loadReferences),
  ];
  const content = [
    readFixedPart(),
    hasConstants(record) &&
      `layoutgen_expect(source, ${names.of(record, "has_constants")}(record), LAYOUTGEN_LAYOUT_MISMATCH);`,
    !statesOwnLength(record) && fields.map(loadReferences),
    tail.map(readField),
    record.endAlign > 1 && `layoutgen_pass_last_gap(source, start, ${record.endAlign});`,
  ];
  reading.locals.field = undefined;
  return [
    (stated !== undefined || flags.size > 0) && `${names.of(record, "init")}(record);`,
    alignsFromStart(record) && "const uint8_t *start = source->at;",
    head,
    byteLength ? reading.within(spellAmount(byteLength, reading.locals.of), content) : content,
  ];
}

function writeBody(struct: Struct, names: Names): Code {
  const { record, members, flags } = struct;
  const { fields, tail, byteLength } = record;
  const writing = new Writing(names);
  const member = (field: Field): string => `record->${members.get(field)}`;
  const flag = (field: Field): string => `record->${flags.get(field)}`;

  function declare(root: FixedField | TailField, reference: Reference): string {
    const name = writing.locals.of(reference);
    if (isDerived(record, reference)) {
      const offset = isInTail(root) ? reference.offset : plus("start", offsetOf(reference));
      return `layoutgen_derived ${name} = layoutgen_derived_at(${addressIn(member(root), reference)}, ${offset}, ${referenceFormat(reference)});`;
    }
    const expected = expectedAt(reference);
    return `layoutgen_word ${name} = ${expected === undefined ? loadReference(member(root), reference) : asWord(reference.type, expected)};`;
  }

  const deriveBlockLength = (field?: TailField): Code =>
    blockLengthsOf(record, field).map(({ reference, value }) =>
      writing.derive(reference, asWord(reference.type, value)),
    );

  function writeField(field: TailField): Code {
    writing.locals.field = field.name;
    const steppers = steppersOf(struct, field, names).map(({ name }) => name);
    const statements = [
      field.align > 1 && `layoutgen_write_gap(sink, start, ${field.align});`,
      referencesIn(record, field).map(
        (reference) => isDerived(record, reference) && `${writing.locals.of(reference)}.offset += sink->size;`,
      ),
      deriveBlockLength(field),
      writing.write(field.type, { value: member(field), steppers, expect: field.expect }),
    ];
    return field.condition ? block(`if (${flag(field)})`, statements) : statements;
  }

  /** Last, because a condition may be on a value that other fields have changed. */
  function settlePresence(field: TailField): Code {
    const { condition } = field;
    if (!condition) return [];
    const { reference } = condition;
    const presence = presenceFlagOf(record, field);
    if (presence) return writing.derive(reference, `${presence.whenPresent ? "" : "!"}${flag(field)}`);
    const word = `${writing.locals.of(reference)}${isDerived(record, reference) ? ".value" : ""}`;
    return `layoutgen_require(sink, ${flag(field)} == (${spellCondition(condition, word)}));`;
  }

  return [
    writerNeedsStart(record) && "size_t start = sink->size;",
    [...fields, ...tail].map((root) => referencesIn(record, root).map((reference) => declare(root, reference))),
    fields.map((field) => flags.has(field) && `layoutgen_require(sink, ${flag(field)});`),
    (record.size > 0 || tail.length === 0) && writing.writeFixedPart(record, "record"),
    deriveBlockLength(),
    tail.map(writeField),
    record.endAlign > 1 && `layoutgen_write_gap(sink, start, ${record.endAlign});`,
    byteLength && writing.deriveAmount(byteLength, "sink->size - start"),
    tail.map(settlePresence),
  ];
}

export function emitVariableFunctions(struct: Struct, names: Names): Code {
  const { record } = struct;
  const given = hasOuterBlock(record) && {
    parameter: "size_t block_length",
    alone: names.of(record, "SIZE"),
  };
  return paragraphs([
    ...record.tail.flatMap((field) => emitSteppers(struct, field, names)),
    emitCompound(record, { read: readBody(struct, names), write: writeBody(struct, names), given }, names),
  ]);
}
