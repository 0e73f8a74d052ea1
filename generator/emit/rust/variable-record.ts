// A variable record's struct holds a copy of the fields whose size is fixed, and borrows the others.
import type {
  Condition,
  Derived,
  FixedField,
  FixedType,
  RecordModel,
  Reference,
  TailField,
} from "../../model/model.js";
import { widthOf } from "../../model/references.js";
import { type Code, lines, paragraphs, plus } from "../shared/code.js";
import type { Locals } from "../shared/locals.js";
import {
  blockLengthsOf,
  derivedVarintsOf,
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
  isTruncated,
  leastFixedSize,
  mayBeSplit,
  showsPresence,
  statesOwnLength,
  tailChecksumOf,
  writerNeedsStart,
} from "../shared/tail-shape.js";
import { docLines } from "../shared/user-text.js";
import { emitCompound } from "./codec.js";
import { checkChecksum, checkStatements, initialValue, sealStatements } from "./constants.js";
import { emitMethods, type Struct, structOf } from "./members.js";
import type { TypeNames } from "./names.js";
import { Reading } from "./read.js";
import { linkTo, loadReference, receive, spellAmount, supply } from "./references.js";
import { block, docComment, fieldComment, ifElse, structLiteral } from "./syntax.js";
import { compoundType, heldType } from "./types.js";
import { Writing } from "./write.js";

/** The struct has no member for padding. */
const storedMembersOf = ({ members }: Struct): (FixedField | Overlay)[] =>
  members.filter((member) => isField(member) || isOverlay(member));

const labelOf = (record: RecordModel, field: FixedField | TailField): string => `"${record.name}.${field.name}"`;

const spellCondition = ({ reference, operator, value }: Condition, valueOf: (reference: Reference) => string): string =>
  `${valueOf(reference)} ${operator} ${value}`;

function loadMember(member: FixedField | Overlay, locals: Locals, names: TypeNames): string {
  const place = `bytes, ${member.offset}`;
  if (!isField(member))
    return `records::${member.fields.some(({ optional }) => optional) ? "load_partly" : "load"}(${place})`;
  if (member.when) return `records::load_if(${spellCondition(member.when, locals.of)}, ${place})`;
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
    const label = labelOf(record, field);
    const input = field.leaves ? locals.fresh("input") : "input";
    const statements = [
      align > 1 && `input.pass_gap(${label}, ${record.alignsFromOuter ? "input.origin()" : "start"}, ${align})?;`,
      supply("input", field.supplies ?? [], locals.of),
      input !== "input" && `let ${input} = &mut input.all_but(${label}, ${field.leaves})?;`,
      field.checksum && "let checksum_at = input.position() - start;",
      reading.read(type, { name, label, input, given: reading.given(type), expect }),
      field.checksum && checkChecksum(record, field, "whole, checksum_at", names),
    ];
    if (!condition) return [statements, loadReferences(field)];
    const opening = `let ${name} = if ${spellCondition(condition, locals.of)}`;
    return [`${ifElse(opening, [statements, `Some(${name})`], "None")};`, loadReferences(field)];
  }

  function checkUnsplit(field: FixedField): Code {
    const check = `records::check_unsplit(${labelOf(record, field)}, bytes, ${field.offset}, ${field.type.size})?;`;
    return field.when ? block(`if ${spellCondition(field.when, locals.of)}`, check) : check;
  }

  const from = stated?.length;
  const length =
    typeof from === "object" ? spellAmount(from, locals.of) : from === "rest" ? "input.count_to_end(1)" : "given";
  const take = stated ? `input.block(${label}, ${length}, ${stated.least})?;` : `input.take(${label}, ${size})?;`;
  return [
    (alignsFromStart(record) || tailChecksumOf(record) !== undefined) && "let start = input.position();",
    tailChecksumOf(record) && "let whole = input.0;",
    receive("input", record, locals.of),
    statesOwnLength(record) &&
      from !== "rest" && [`let bytes = input.peek(${label}, ${leastFixedSize(record)})?;`, fields.map(loadReferences)],
    byteLength && `let input = &mut input.enter(${label}, ${spellAmount(byteLength, locals.of)})?;`,
    storedMembersOf(struct).length > 0 ? `let bytes = ${take}` : (size > 0 || stated !== undefined) && take,
    isTruncated(record) &&
      storedMembersOf(struct).length > 0 && [
        `let extended = records::load_partly::<${size}>(bytes, 0);`,
        "let bytes = &extended[..];",
      ],
    checkStatements(record, names),
    !statesOwnLength(record) && fields.map(loadReferences),
    fields.filter((field) => mayBeSplit(record, field)).map(checkUnsplit),
    record.tail.map(readField),
    record.endAlign > 1 && `input.pass_last_gap(start, ${record.endAlign});`,
    `Ok(${structLiteral("Self", [
      ...storedMembersOf(struct).map((member) => [nameOf(member), loadMember(member, locals, names)] as const),
      ...record.tail.map((field) => [nameOf(field), variables.get(field)!] as const),
    ])})`,
  ];
}

function writeBody(struct: Struct, names: TypeNames): Code {
  const { record, nameOf } = struct;
  const { fields, tail, byteLength, size } = record;
  const writing = new Writing(names);
  const { locals } = writing;
  const valueOf = (reference: Reference): string =>
    `${locals.of(reference)}${isDerived(record, reference) ? ".value" : ""}`;
  const rooms = new Map(derivedVarintsOf(record).map((each) => [each.name, locals.fresh(`${each.name}_room`)]));
  const checksum = tailChecksumOf(record);

  function impose({ reference }: Derived): string {
    const name = locals.of(reference);
    return `let mut ${name} = records::imposed("${reference.name}", ${name});`;
  }

  function declare(root: FixedField | TailField, reference: Reference): Code {
    const name = locals.of(reference);
    const given = expectedAt(reference);
    if (given !== undefined) return `let ${name}: i128 = ${given};`;
    const offset = rooms.has(root.name)
      ? "usize::MAX"
      : isInTail(root)
        ? `${reference.offset}`
        : plus("start", offsetOf(reference));
    return [
      `let ${name} = ${loadReference(reference, `&self.${nameOf(root)}`, reference.offset, names)};`,
      isDerived(record, reference) && `let mut ${name} = ${linkTo(reference, record.name, name, offset, names)};`,
    ];
  }

  function writeFixedPart(): Code {
    const stores = storedMembersOf(struct)
      .filter((member) => !isField(member) || (member.expect === undefined && !member.checksum))
      .map((member) => `records::store(bytes, ${member.offset}, &self.${nameOf(member)});`);
    const body = lines(stores, sealStatements(record, names, true));
    if (body) return block(`if let Some(bytes) = sink.write_zeros(${size})`, body);
    return (size > 0 || tail.length === 0) && `sink.write_zeros(${size});`;
  }

  const deriveBlockLength = (field?: TailField): Code =>
    blockLengthsOf(record, field).map(({ reference, value }) => writing.derive(reference, "derive", `${value}`));

  function writeValue(field: TailField, value: string): Code {
    const { type, expect, supplies = [] } = field;
    if (rooms.has(field.name)) return `sink.reserve_varint(&mut ${rooms.get(field.name)});`;
    if (field.checksum) {
      const reserve = `Some(sink.reserve(${(type as FixedType).size}));`;
      return field.condition ? `checksum_at = ${reserve}` : `let checksum_at = ${reserve}`;
    }
    // Once a value has been passed on, no later field may change it.
    const pinned = supplies.filter((each) => isDerived(record, each) && each.outer === undefined);
    return [
      referencesIn(record, field).map(
        (reference) => isDerived(record, reference) && `${locals.of(reference)}.offset += sink.position();`,
      ),
      deriveBlockLength(field),
      pinned.map((each) => `records::pin(&mut ${locals.of(each)});`),
      writing.write(type, { value, label: labelOf(record, field), expect, supply: supply("sink", supplies, valueOf) }),
    ];
  }

  function writeField(field: TailField): Code {
    const { condition, align, expect } = field;
    const member = `self.${nameOf(field)}`;
    locals.field = field.name;
    const isUnused = expect !== undefined || field.checksum !== undefined || rooms.has(field.name);
    const value = !condition ? member : isUnused ? "_" : locals.fresh();
    const statements = [
      align > 1 && `sink.write_gap(${record.alignsFromOuter ? 0 : "start"}, ${align});`,
      writeValue(field, value),
    ];
    locals.field = undefined;
    if (!condition) return statements;
    return block(value === "_" ? `if ${member}.is_some()` : `if let Some(${value}) = ${member}`, statements);
  }

  const checkPresence = (field: FixedField | TailField, condition: Condition | undefined): string =>
    `records::check_presence(${labelOf(record, field)}, &self.${nameOf(field)}, ${condition ? spellCondition(condition, valueOf) : true})?;`;

  /** Last, because a condition may be on a value that other fields have changed. */
  function settlePresence(field: TailField): Code {
    const presence = presenceFlagOf(record, field);
    if (presence)
      return writing.derive(presence.reference, "derive_flag", `&self.${nameOf(field)}, ${presence.whenPresent}`);
    return field.condition && checkPresence(field, field.condition);
  }

  const body = [
    checksum?.condition && "let mut checksum_at = None;",
    [...fields, ...tail].map((root) => referencesIn(record, root).map((reference) => declare(root, reference))),
    writeFixedPart(),
    deriveBlockLength(),
    tail.map(writeField),
    record.endAlign > 1 && `sink.write_gap(start, ${record.endAlign});`,
    byteLength && writing.deriveSize(byteLength, "start"),
    tail.map(settlePresence),
    fields.filter(showsPresence).map((field) => checkPresence(field, field.when)),
    derivedVarintsOf(record).map(
      (each) =>
        `sink.fill_varint(&mut ${rooms.get(each.name)}, ${valueOf(each)}, ${widthOf(each).signed}, &mut again);`,
    ),
    checksum && "sink.checksum_at = checksum_at;",
    writing.mend(record),
  ];
  return [
    writerNeedsStart(record) && "let start = sink.position();",
    receive("sink", record, locals.of),
    record.imposed.map(impose),
    [...rooms.values()].map((room) => `let mut ${room} = records::Room::default();`),
    rooms.size === 0
      ? body
      : ["let mut again = true;", block("while again", "again = false;", "sink.rewind(start);", body)],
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
