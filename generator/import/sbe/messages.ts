// An SBE schema as a record for each message, and the union `Message` of them all.
import { nearest } from "../../source/suggest.js";
import { quote } from "../../source/wording.js";
import { Draft, field, type Keys, type Value } from "../draft.js";
import { ImportError } from "../import-error.js";
import { Names } from "../names.js";
import { alignmentOf, checkAttributes, sinceOf } from "./attributes.js";
import { Block, docOf } from "./block.js";
import { COUNTS, Counts, hasCount, type Part } from "./counts.js";
import { Encodings } from "./encodings.js";
import { readXml, type Element } from "./xml.js";

const PARTS = ["field", "group", "data"];

/** The field that every message starts with. */
const HEADER = "messageHeader";

/** The elements of one kind in a schema, also inside the wrappers that an included file needs. */
function gather(parent: Element, tag: string): Element[] {
  return parent.children.flatMap((child) => {
    if (child.tag === tag) return [child];
    return child.tag === "messages" || child.tag === "messageSchema" ? gather(child, tag) : [];
  });
}

function checkOrder({ children }: Element): void {
  for (const [index, part] of children.entries()) {
    const rank = PARTS.indexOf(part.tag);
    if (rank < 0) part.refuse(`expected <field>, <group> or <data>, found <${part.tag}>`);
    const before = children[index - 1]?.tag ?? "field";
    if (rank < PARTS.indexOf(before)) part.refuse(`<${part.tag}> must come before <${before}>`);
  }
}

/** What holds some fields, groups and data: a message, or one entry of a group. */
interface Holder {
  readonly element: Element;
  readonly name: string;
  /** No version before this one has it. */
  readonly since: number;
  /** The header or the dimensions that count its parts, and how its fields refer to those. */
  readonly counter: { readonly type: Element; readonly path: string };
}

const partsOf = (element: Element, part: string): Element[] => element.children.filter(({ tag }) => tag === part);

const countsOf = (element: Element): Record<string, Keys> =>
  Object.fromEntries(
    Object.entries(COUNTS).map(([part, count]) => [count, { default: partsOf(element, part).length }]),
  );

class MessageWriter {
  readonly #draft: Draft;
  readonly #encodings: Encodings;
  readonly #counts: Counts;
  readonly #header: Element;
  readonly #headerKeys: Readonly<Record<string, Keys>>;

  constructor(draft: Draft, schema: Element) {
    this.#draft = draft;
    const types = gather(schema, "types").flatMap(({ children }) => children);
    this.#encodings = new Encodings(draft, types);
    this.#counts = new Counts(draft, this.#encodings);
    const name = schema.get("headerType") ?? HEADER;
    this.#header = this.#encodings.withMembers(schema, "headerType", name, ["blockLength", "templateId", "version"]);
    const version = schema.count("version") ?? 0;
    this.#headerKeys = { schemaId: { expect: schema.count("id") }, version: { default: version, cap: version } };
  }

  message(element: Element, name: string): void {
    const { keys, size: start } = this.#counts.header(this.#header, { ...this.#headerKeys, ...countsOf(element) });
    const block = new Block(start);
    block.fields.set(HEADER, keys["repr"]!);
    const holder = { element, name, since: sinceOf(element), counter: { type: this.#header, path: HEADER } };
    this.#record(holder, block, { block_length: `${HEADER}.blockLength + ${start}` });
  }

  /** Gives the size of its block. */
  #record(holder: Holder, block: Block, keys: Keys = {}): number {
    const { element, name } = holder;
    checkOrder(element);
    const names = new Names();
    const chosen = new Map(element.children.map((part) => [part, names.take(part.name)]));
    const start = block.end;
    let least = start;
    for (const part of partsOf(element, "field")) {
      const used = this.#encodings.use(part, name, holder.since);
      const { size, since = 0, grewAt = 0 } = used;
      if (grewAt > Math.max(since, holder.since)) {
        const cause = "which SBE does not provide for, so an older message gives whatever bytes it has there";
        this.#draft.warnings.add(`version ${grewAt} added a member to ${part.required("type")}, ${cause}`);
      }
      const condition = size > 0 ? conditionOf(holder, since) : undefined;
      block.add(chosen.get(part)!, part, { ...used, keys: { ...used.keys, if: condition } });
      if (size > 0 && !condition) least = block.end;
    }
    const stated = element.count("blockLength");
    const size = stated === undefined ? block.end : start + stated;
    if (size < block.end) element.refuse(`the fields take ${block.end - start} bytes, which is more`, "blockLength");

    const blockFields = block.fields.size;
    for (const kind of ["group", "data"] as const) {
      for (const part of partsOf(element, kind)) {
        const own = chosen.get(part)!;
        const { lead, keys, since } =
          kind === "group"
            ? this.#group(part, holder, `${name}_${own}`, names.take(`${own}Size`))
            : this.#data(part, `${name}.${own}`, () => names.take(`${own}Length`));
        const condition = { if: conditionOf(holder, since) };
        const afterBlock = block.fields.size === blockFields || undefined;
        if (lead) block.fields.set(lead.name, field({ repr: lead.repr, ...condition, after_block: afterBlock }));
        block.fields.set(own, field({ ...keys, ...condition, doc: docOf(part) }));
      }
      const beyond = this.#beyond(holder, kind);
      if (beyond) block.fields.set(names.take(kind === "group" ? "unknownGroups" : "unknownData"), beyond);
    }
    this.#draft.define("records", name, {
      doc: docOf(element),
      ...keys,
      min_block_length: least,
      size: size > block.end ? size : undefined,
      fields: block.fields,
    });
    return size;
  }

  #beyond({ element, counter }: Holder, part: Part): Value | undefined {
    if (!hasCount(counter.type, part)) return undefined;
    const isLast = element.tag === "message" && (part === "data" || partsOf(element, "data").length === 0);
    return this.#counts.beyond(part, `${counter.path}.${COUNTS[part]}`, partsOf(element, part).length, isLast);
  }

  #group(element: Element, holder: Holder, wish: string, leadName: string): Repeated {
    const typeName = element.get("dimensionType") ?? "groupSizeEncoding";
    const type = this.#encodings.withMembers(element, "dimensionType", typeName, ["blockLength", "numInGroup"]);
    const [since, align, block] = [Math.max(holder.since, sinceOf(element)), alignmentOf(element), new Block()];
    const name = this.#draft.names.take(wish);
    const size = this.#record({ element, name, since, counter: { type, path: `outer.${leadName}` } }, block);
    if (block.align > align) {
      element.refuse(
        `its fields have an alignment, which counts from the buffer's start, so it needs alignment="${block.align}" too`,
      );
    }
    const dimensions = this.#counts.header(type, {
      ...countsOf(element),
      blockLength: align > 1 ? { default: size } : undefined,
    });
    const lead = { name: leadName, repr: String(dimensions.keys["repr"]) };
    const count = `[${leadName}.numInGroup]`;
    if (align === 1) return { lead, since, keys: { repr: name + count, block_length: `${leadName}.blockLength` } };
    const padded = this.#draft.names.take(`${wish}_aligned`);
    const entry = { repr: name, align, block_length: `outer.${leadName}.blockLength` };
    this.#draft.define("records", padded, { align_from: "outer", fields: { entry } });
    return { lead, since, keys: { repr: padded + count } };
  }

  #data(data: Element, label: string, leadName: () => string): Repeated {
    const type = this.#encodings.withMembers(data, "type", data.required("type"), ["length", "varData"]);
    const [length, content, ...others] = type.children as [Element, Element, ...Element[]];
    const { repr, size } = this.#encodings.primitiveOf(length);
    const hasGap = Boolean(length.count("offset")) || (content.count("offset") ?? size) !== size;
    if (
      length.name !== "length" ||
      others.length > 0 ||
      hasGap ||
      !/^[iu]/.test(repr) ||
      type.children.some((each) => alignmentOf(each) > 1)
    ) {
      type.refuse(`${quote(type.name)} must be an integer length, and then varData`);
    }
    const since = Math.max(sinceOf(data), sinceOf(type));
    const text = this.#encodings.textKeys(data.over(content), this.#encodings.primitiveOf(content), label);
    if (!text?.endian) return { since, keys: { repr: text ? "string" : "bytes", len_prefix: repr, ...text } };
    // SBE counts bytes, where a prefix would count code units.
    const lead = { name: leadName(), repr };
    return { lead, since, keys: { repr: "string[]", byte_length: lead.name, ...text } };
  }
}

/** The `if` of a part that came with that version. */
function conditionOf(holder: Holder, since: number): string | undefined {
  return since > holder.since
    ? `${holder.element.tag === "group" ? "outer." : ""}${HEADER}.version >= ${since}`
    : undefined;
}

/** A group or data. */
interface Repeated {
  /** The field before it that says how long it is. */
  readonly lead?: { readonly name: string; readonly repr: string };
  readonly keys: Keys;
  readonly since: number;
}

function choose(messages: readonly Element[], wanted: readonly string[]): readonly Element[] {
  const names = messages.map(({ name }) => name);
  const unknown = wanted.find((name) => !names.includes(name));
  if (unknown === undefined) return wanted.length > 0 ? messages.filter(({ name }) => wanted.includes(name)) : messages;
  const guess = nearest(unknown, names);
  const hint = guess === undefined ? `it has ${names.slice(0, 20).join(", ")}` : `did you mean ${quote(guess)}?`;
  throw new ImportError(`it has no message ${quote(unknown)}; ${hint}`);
}

/** With no `wanted` names, every message is imported. */
export function importSbe(path: string, wanted: readonly string[]): Draft {
  const schema = readXml(path);
  if (schema.tag !== "messageSchema") schema.refuse(`an SBE schema starts with <messageSchema>, not <${schema.tag}>`);
  const order = schema.get("byteOrder") ?? "littleEndian";
  if (order !== "littleEndian" && order !== "bigEndian") schema.refuse("use littleEndian or bigEndian", "byteOrder");
  checkAttributes(schema, order);
  const messages = choose(gather(schema, "message"), wanted);
  if (messages.length === 0) schema.refuse("this schema has no messages");

  const draft = new Draft(order === "bigEndian");
  const union = draft.names.take("Message");
  const names = messages.map(({ name }) => draft.names.take(name));
  const writer = new MessageWriter(draft, schema);
  const cases = new Map<bigint, Value>();
  for (const [index, message] of messages.entries()) {
    const id = BigInt(message.count("id") ?? message.required("id"));
    if (cases.has(id)) message.refuse(`${String(cases.get(id))} has the same id`, "id");
    const clash = message.children.find((part) => part.get("name") === HEADER);
    clash?.refuse("this name is kept for the message's header", "name");
    cases.set(id, names[index]!);
    writer.message(message, names[index]!);
  }
  draft.define("unions", union, { tag: `${HEADER}.templateId`, cases });
  return draft;
}
