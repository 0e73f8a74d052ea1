// The reader and the writer of a record that is not flat: its fixed part, and then each field of its tail.
import { layersOf } from "../../model/members.js";
import type { Condition, Field, FixedField, FixedType, Reference, TailField } from "../../model/model.js";
import { surroundingsOf } from "../../model/outer.js";
import { outerReference, widthOf } from "../../model/references.js";
import { type Code, lines, paragraphs, plus } from "../shared/code.js";
import {
  blockLengthsOf,
  derivedVarintsOf,
  expectedAt,
  isDerived,
  offsetOf,
  presenceFlagOf,
  referencesIn,
} from "../shared/reference-facts.js";
import { endOf, hasConstants } from "../shared/struct-shape.js";
import {
  alignsFromStart,
  hasOuterBlock,
  isInTail,
  isTruncated,
  mayBeSplit,
  statesOwnLength,
  tailChecksumOf,
  writerNeedsStart,
} from "../shared/tail-shape.js";
import { givenTo, isSurrounded, listElementOf } from "../shared/type-shape.js";
import { emitCompound } from "./codec.js";
import { asWord } from "./constants.js";
import type { Names } from "./names.js";
import { Reading } from "./read.js";
import { addressIn, loadReference, spellAmount, spellCondition, supply } from "./references.js";
import type { Struct } from "./struct.js";
import { block, docComment, inlineFunction } from "./syntax.js";
import { formatOf, heldType, referenceFormat } from "./types.js";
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
        isSurrounded(surroundingsOf(element)) && "source.around = rest->around;",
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

  function readOptional(field: FixedField): string {
    const { when, offset, type } = field;
    const place = `record, block, ${offset}, ${type.size}`;
    const copy = mayBeSplit(record, field)
      ? `layoutgen_take_field(source, ${place})`
      : `layoutgen_copy_from_block(${place})`;
    const holds = when ? `${spellCondition(when, reading.locals.of(when.reference))} && ` : "";
    return `${flags.has(field) ? `record->${flags.get(field)} = ` : ""}${holds}${copy};`;
  }

  function readFixedPart(): Code {
    const references = !statesOwnLength(record) && fields.map(loadReferences);
    if (!stated) return [record.size > 0 && `layoutgen_read(source, record, ${names.of(record, "SIZE")});`, references];
    const length =
      typeof stated.length === "object"
        ? spellAmount(stated.length, reading.locals.of)
        : stated.length === "rest"
          ? "source->left"
          : "block_length";
    const copies = lines(
      isTruncated(record)
        ? `layoutgen_copy_truncated(record, block, ${record.size});`
        : required > 0 && !statesOwnLength(record) && `layoutgen_copy_from_block(record, block, 0, ${required});`,
      references,
      fields.filter((field) => field.optional).map(readOptional),
    );
    return [`${copies && "layoutgen_slice block = "}layoutgen_read_block(source, ${length}, ${stated.least});`, copies];
  }

  function readValue(field: TailField): Code {
    const { type, checksum, leaves } = field;
    const read = reading.read(type, member(field), reading.given(type), field.expect);
    if (leaves) return reading.within(`layoutgen_all_but(source, ${leaves})`, read);
    if (!checksum) return read;
    const sum = reading.locals.fresh("sum");
    const stored = `layoutgen_load(&${member(field)}, ${formatOf(type as FixedType)})`;
    return [
      `uint32_t ${sum} = layoutgen_${checksum}(start, (size_t)(source->at - start));`,
      read,
      `layoutgen_expect(source, ${stored} == ${sum}, LAYOUTGEN_LAYOUT_MISMATCH);`,
    ];
  }

  function readField(field: TailField): Code {
    const { condition, align } = field;
    reading.locals.field = field.name;
    const statements = [
      align > 1 &&
        `layoutgen_pass_gap(source, ${record.alignsFromOuter ? "source->around.origin" : "start"}, ${align});`,
      reading.supply(field.supplies),
      readValue(field),
    ];
    if (!condition) return [statements, loadReferences(field)];
    const flag = `record->${flags.get(field)}`;
    const holds = spellCondition(condition, reading.locals.of(condition.reference));
    return [`${flag} = ${holds};`, block(`if (${flag})`, statements), loadReferences(field)];
  }

  const head = statesOwnLength(record) && [
    `layoutgen_peek_bytes(source, record, ${isTruncated(record) ? stated!.least : required});`,
    fields.map(loadReferences),
  ];
  const content = [
    readFixedPart(),
    hasConstants(record) &&
      `layoutgen_expect(source, ${names.of(record, "has_constants")}(record), LAYOUTGEN_LAYOUT_MISMATCH);`,
    tail.map(readField),
    record.endAlign > 1 && `layoutgen_pass_last_gap(source, start, ${record.endAlign});`,
  ];
  reading.locals.field = undefined;
  return [
    (stated !== undefined || flags.size > 0) && `${names.of(record, "init")}(record);`,
    (alignsFromStart(record) || tailChecksumOf(record) !== undefined) && "const uint8_t *start = source->at;",
    reading.receive(record),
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
  const valueOf = (reference: Reference): string =>
    `${writing.locals.of(reference)}${isDerived(record, reference) ? ".value" : ""}`;
  const rooms = new Map(derivedVarintsOf(record).map((each) => [each.name, writing.locals.fresh(`${each.name}_room`)]));
  const checksumAt = tailChecksumOf(record) && writing.locals.fresh("checksum_at");

  function receive(need: string, index: number): string {
    const reference = outerReference(need);
    const [name, value] = [writing.locals.of(reference), `sink->outer[${index}]`];
    if (isDerived(record, reference)) return `layoutgen_derived ${name} = layoutgen_imposed(${value});`;
    return `layoutgen_word ${name} = (layoutgen_word)${value};`;
  }

  function declare(root: FixedField | TailField, reference: Reference): string {
    const name = writing.locals.of(reference);
    if (isDerived(record, reference)) {
      const offset = rooms.has(root.name)
        ? "SIZE_MAX"
        : isInTail(root)
          ? reference.offset
          : plus("start", offsetOf(reference));
      return `layoutgen_derived ${name} = layoutgen_derived_at(${addressIn(member(root), reference)}, ${offset}, ${referenceFormat(reference)});`;
    }
    const expected = expectedAt(reference);
    return `layoutgen_word ${name} = ${expected === undefined ? loadReference(member(root), reference) : asWord(reference.type, expected)};`;
  }

  const deriveBlockLength = (field?: TailField): Code =>
    blockLengthsOf(record, field).map(({ reference, value }) =>
      writing.derive(reference, asWord(reference.type, value)),
    );

  function writeValue(field: TailField): Code {
    const { type, expect, supplies = [] } = field;
    if (rooms.has(field.name)) return `layoutgen_leave_varint(sink, &${rooms.get(field.name)});`;
    if (field.checksum) return `${checksumAt} = layoutgen_leave_room(sink, ${(type as FixedType).size});`;
    const steppers = steppersOf(struct, field, names).map(({ name }) => name);
    return [
      referencesIn(record, field).map(
        (reference) => isDerived(record, reference) && `${writing.locals.of(reference)}.offset += sink->size;`,
      ),
      deriveBlockLength(field),
      // Once a value has been passed on, no later field may change it.
      supplies.map(
        (each) => isDerived(record, each) && each.outer === undefined && writing.derive(each, valueOf(each)),
      ),
      writing.write(type, { value: member(field), steppers, expect, supply: supply("sink->outer", supplies, valueOf) }),
    ];
  }

  function writeField(field: TailField): Code {
    writing.locals.field = field.name;
    const gap = `layoutgen_write_gap(sink, ${record.alignsFromOuter ? 0 : "start"}, ${field.align});`;
    const statements = [field.align > 1 && gap, writeValue(field)];
    return field.condition ? block(`if (${flag(field)})`, statements) : statements;
  }

  const checkPresence = (field: Field, condition: Condition): string =>
    `layoutgen_require(sink, ${flag(field)} == (${spellCondition(condition, valueOf(condition.reference))}));`;

  /** Last, because a condition may be on a value that other fields have changed. */
  function settlePresence(field: TailField): Code {
    const presence = presenceFlagOf(record, field);
    if (presence) return writing.derive(presence.reference, `${presence.whenPresent ? "" : "!"}${flag(field)}`);
    return field.condition && checkPresence(field, field.condition);
  }

  const body = [
    checksumAt && `size_t ${checksumAt} = SIZE_MAX;`,
    [...fields, ...tail].map((root) => referencesIn(record, root).map((reference) => declare(root, reference))),
    (record.size > 0 || tail.length === 0) && writing.writeFixedPart(record, "record"),
    fields.map(
      (field) =>
        field.when && `if (!${flag(field)}) layoutgen_clear(sink, ${plus("start", field.offset)}, ${field.type.size});`,
    ),
    deriveBlockLength(),
    tail.map(writeField),
    record.endAlign > 1 && `layoutgen_write_gap(sink, start, ${record.endAlign});`,
    byteLength && writing.deriveAmount(byteLength, "sink->size - start"),
    tail.map(settlePresence),
    fields.map((field) =>
      field.when ? checkPresence(field, field.when) : flags.has(field) && `layoutgen_require(sink, ${flag(field)});`,
    ),
    derivedVarintsOf(record).map((each) => {
      const fill = `layoutgen_fill_varint(sink, &${rooms.get(each.name)}, ${valueOf(each)}, ${widthOf(each).signed})`;
      return `if (${fill}) again = true;`;
    }),
    checksumAt && `sink->checksum_at = ${checksumAt};`,
    writing.mend(record),
  ];
  return [
    (writerNeedsStart(record) || fields.some(({ when }) => when)) && "size_t start = sink->size;",
    record.needs.map(receive),
    [...rooms.values()].map((room) => `layoutgen_room ${room} = {SIZE_MAX, 1};`),
    rooms.size === 0 ? body : block("for (bool again = true; again;)", "again = false;", "sink->size = start;", body),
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
