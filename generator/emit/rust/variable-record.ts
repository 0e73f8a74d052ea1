// A variable record's struct holds a copy of the fields whose size is fixed, and borrows the others.
import type { FixedField, RecordModel, Reference, TailField } from "../../model/model.js";
import { type Code, lines, paragraphs, plus } from "../shared/code.js";
import {
  blockLengthsOf,
  expectedAt,
  isDerived,
  offsetOf,
  presenceFlagOf,
  referencesIn,
} from "../shared/reference-facts.js";
import { isField, isOverlay, type Overlay } from "../shared/struct-shape.js";
import {
  alignsFromStart,
  hasOuterBlock,
  isInTail,
  leastFixedSize,
  showsPresence,
  statesOwnLength,
  writerNeedsStart,
} from "../shared/tail-shape.js";
import { docLines } from "../shared/user-text.js";
import { emitCompound } from "./codec.js";
import { checkStatements, initialValue, sealStatements } from "./constants.js";
import { emitMethods, type Struct, structOf } from "./members.js";
import type { TypeNames } from "./names.js";
import { Reading } from "./read.js";
import { linkTo, loadReference, spellAmount } from "./references.js";
import { block, docComment, fieldComment, ifElse, structLiteral } from "./syntax.js";
import { compoundType, heldType } from "./types.js";
import { Writing } from "./write.js";

/** The struct has no member for padding. */
const storedMembersOf = ({ members }: Struct): (FixedField | Overlay)[] =>
  members.filter((member) => isField(member) || isOverlay(member));

const labelOf = (record: RecordModel, field: FixedField | TailField): string => `"${record.name}.${field.name}"`;

function loadMember(member: FixedField | Overlay, names: TypeNames): string {
  const place = `bytes, ${member.offset}`;
  if (!isField(member))
    return `records::${member.fields.some(({ optional }) => optional) ? "load_partly" : "load"}(${place})`;
  if (showsPresence(member)) return `records::load_optional(${place})`;
  return member.optional ? `records::load_or(${place}, ${initialValue(member, names)})` : `records::load(${place})`;
}

function readBody(struct: Struct, names: TypeNames): Code {
  const { record, nameOf } = struct;
  const { block: stated, byteLength, fields, size } = record;
  const reading = new Reading(names);
  const { locals } = reading;
  const label = `"${record.name}"`;
  const variables = new Map(record.tail.map((field) => [field, locals.fresh(field.name)]));
  const loadReferences = (root: FixedField | TailField): Code =>
    referencesIn(record, root).map((reference) => {
      const holder = isInTail(root) ? `&${variables.get(root)}` : "bytes";
      return `let ${locals.of(reference)} = ${loadReference(reference, holder, offsetOf(reference), names)};`;
    });

  function readField(field: TailField): Code {
    const { condition, type, align, expect } = field;
    const name = variables.get(field)!;
    locals.field = field.name;
    const statements = [
      align > 1 && `input.pass_gap(${labelOf(record, field)}, start, ${align})?;`,
      reading.read(type, { name, label: labelOf(record, field), input: "input", given: reading.given(type), expect }),
    ];
    if (!condition) return [statements, loadReferences(field)];
    const opening = `let ${name} = if ${locals.of(condition.reference)} ${condition.operator} ${condition.value}`;
    return [`${ifElse(opening, [statements, `Some(${name})`], "None")};`, loadReferences(field)];
  }

  const length = stated && (stated.length === "outer" ? "given" : spellAmount(stated.length, locals.of));
  const take = stated ? `input.block(${label}, ${length}, ${stated.least})?;` : `input.take(${label}, ${size})?;`;
  return [
    alignsFromStart(record) && "let start = input.position();",
    statesOwnLength(record) && [
      `let bytes = input.peek(${label}, ${leastFixedSize(record)})?;`,
      fields.map(loadReferences),
    ],
    byteLength && `let input = &mut input.enter(${label}, ${spellAmount(byteLength, locals.of)})?;`,
    storedMembersOf(struct).length > 0 ? `let bytes = ${take}` : (size > 0 || stated !== undefined) && take,
    checkStatements(record, names),
    !statesOwnLength(record) && fields.map(loadReferences),
    record.tail.map(readField),
    record.endAlign > 1 && `input.pass_last_gap(start, ${record.endAlign});`,
    `Ok(${structLiteral("Self", [
      ...storedMembersOf(struct).map((member) => [nameOf(member), loadMember(member, names)] as const),
      ...record.tail.map((field) => [nameOf(field), variables.get(field)!] as const),
    ])})`,
  ];
}

function writeBody(struct: Struct, names: TypeNames): Code {
  const { record, nameOf } = struct;
  const { fields, tail, byteLength, size } = record;
  const writing = new Writing(names);
  const { locals } = writing;

  function declare(root: FixedField | TailField, reference: Reference): Code {
    const name = locals.of(reference);
    const given = expectedAt(reference);
    if (given !== undefined) return `let ${name}: i128 = ${given};`;
    const offset = isInTail(root) ? `${reference.offset}` : plus("start", offsetOf(reference));
    return [
      `let ${name} = ${loadReference(reference, `&self.${nameOf(root)}`, reference.offset, names)};`,
      isDerived(record, reference) && `let mut ${name} = ${linkTo(reference, record.name, name, offset, names)};`,
    ];
  }

  function writeFixedPart(): Code {
    const stores = storedMembersOf(struct)
      .filter((member) => !isField(member) || member.expect === undefined)
      .map((member) => `records::store(bytes, ${member.offset}, &self.${nameOf(member)});`);
    const body = lines(stores, sealStatements(record, names, true));
    if (body) return block(`if let Some(bytes) = sink.write_zeros(${size})`, body);
    return (size > 0 || tail.length === 0) && `sink.write_zeros(${size});`;
  }

  const deriveBlockLength = (field?: TailField): Code =>
    blockLengthsOf(record, field).map(({ reference, value }) => writing.derive(reference, "derive", `${value}`));

  function writeField(field: TailField): Code {
    const { condition, type, align, expect } = field;
    const member = `self.${nameOf(field)}`;
    locals.field = field.name;
    const value = !condition ? member : expect === undefined ? locals.fresh() : "_";
    const statements = [
      align > 1 && `sink.write_gap(start, ${align});`,
      referencesIn(record, field).map(
        (reference) => isDerived(record, reference) && `${locals.of(reference)}.offset += sink.position();`,
      ),
      deriveBlockLength(field),
      writing.write(type, { value, label: labelOf(record, field), expect }),
    ];
    locals.field = undefined;
    if (!condition) return statements;
    return block(value === "_" ? `if ${member}.is_some()` : `if let Some(${value}) = ${member}`, statements);
  }

  const checkPresence = (field: FixedField | TailField, isDue: string): string =>
    `records::check_presence(${labelOf(record, field)}, &self.${nameOf(field)}, ${isDue})?;`;

  /** Last, because a condition may be on a value that other fields have changed. */
  function settlePresence(field: TailField): Code {
    if (!field.condition) return [];
    const { reference, operator, value } = field.condition;
    const presence = presenceFlagOf(record, field);
    if (presence) return writing.derive(reference, "derive_flag", `&self.${nameOf(field)}, ${presence.whenPresent}`);
    return checkPresence(
      field,
      `${locals.of(reference)}${isDerived(record, reference) ? ".value" : ""} ${operator} ${value}`,
    );
  }

  return [
    writerNeedsStart(record) && "let start = sink.position();",
    [...fields, ...tail].map((root) => referencesIn(record, root).map((reference) => declare(root, reference))),
    fields.filter(showsPresence).map((field) => checkPresence(field, "true")),
    writeFixedPart(),
    deriveBlockLength(),
    tail.map(writeField),
    record.endAlign > 1 && `sink.write_gap(start, ${record.endAlign});`,
    byteLength && writing.deriveSize(byteLength, "start"),
    tail.map(settlePresence),
  ];
}

function declarationOf(
  member: FixedField | TailField | Overlay,
  names: TypeNames,
): { comment: Code; type: string; initial: string } {
  if ("fields" in member) return { comment: [], type: `[u8; ${member.size}]`, initial: "records::zeroed()" };
  const [comment, type, initial] = [fieldComment(member), heldType(member.type, names), initialValue(member, names)];
  if (!showsPresence(member)) return { comment, type, initial };
  // Writers store a whole block, so its fields start as present.
  return { comment, type: `Option<${type}>`, initial: isInTail(member) ? "None" : `Some(${initial})` };
}

export function emitVariableRecord(record: RecordModel, names: TypeNames): Code {
  const struct = structOf(record);
  const members = [...storedMembersOf(struct), ...record.tail].map((member) => ({
    name: struct.nameOf(member),
    ...declarationOf(member, names),
  }));
  const isDerivable = members.every(({ initial }) =>
    /^(None|Default::default\(\)|<\w+ as Default>::default\(\))$/.test(initial),
  );
  const initial = structLiteral(
    "Self",
    members.map(({ name, initial }) => [name, initial]),
  );
  const given = hasOuterBlock(record) && { alone: record.size };
  return paragraphs([
    [
      docComment(docLines(record)),
      `#[derive(Clone, Copy, Debug, ${isDerivable ? "Default, " : ""}PartialEq)]`,
      block(
        `pub struct ${compoundType(record, names)}`,
        members.map(({ comment, name, type }) => [comment, `pub ${name}: ${type},`]),
      ),
    ],
    !isDerivable &&
      block(`impl Default for ${compoundType(record, names, "'_")}`, block("fn default() -> Self", initial)),
    emitCompound(record, { read: readBody(struct, names), write: writeBody(struct, names), given }, names),
    emitMethods(struct, names),
  ]);
}
