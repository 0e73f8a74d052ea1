// Types the support file's ring for one topic. The protocol is all there.
import { type Code, paragraphs } from "../shared/code.js";
import { hexEscapes, type OwnTopic } from "../shared/own-topic.js";
import { docLines } from "../shared/user-text.js";
import type { TypeNames } from "./names.js";
import { block, docComment, indent, inlineFunction, longMember, optionalText, stringLiteral } from "./syntax.js";
import { compoundType } from "./types.js";

const OVERFLOW = { block: "Block", fail: "Fail", drop: "Drop" };

function emitSpec(own: OwnTopic): Code {
  const members = [
    `label: "${own.topic.name}",`,
    `name: ${optionalText(own.name)},`,
    `path: ${optionalText(own.path)},`,
    `on_overflow: ring::Overflow::${OVERFLOW[own.onOverflow]},`,
    `slot_size: ${own.slotSize},`,
    `min_size: ${own.minSize},`,
    `capacity: ${own.capacity === undefined ? "None" : `Some(${own.capacity})`},`,
    longMember("schema", own.schema),
  ];
  return `${block("const SPEC: &'static ring::Spec = &ring::Spec", members)};`;
}

function emitFallback(fallback: OwnTopic["fallbacks"][number]): Code {
  const { record, field, bytes, at, count, stride, size, tag, tagAt } = fallback;
  const members = [
    `record: "${record}",`,
    `field: "${field}",`,
    `bytes: b"${hexEscapes(bytes)}",`,
    Object.entries({ at, count, stride, size }).map(([key, value]) => `${key}: ${value},`),
    `tag: b"${hexEscapes(tag)}",`,
    `tag_at: ${tagAt},`,
  ];
  return `${block("ring::Fallback", members)},`;
}

function emitBus({ consumers, hasManyProducers, fallbacks }: OwnTopic): Code {
  if (consumers.length === 0 && !hasManyProducers && fallbacks.length === 0) return [];
  const members = [
    `consumers: &[${consumers.map(stringLiteral).join(", ")}],`,
    `many_producers: ${hasManyProducers},`,
    fallbacks.length === 0 ? "fallbacks: &[]," : ["fallbacks: &[", indent(fallbacks.map(emitFallback)), "],"],
  ];
  // A table, whose shape should not depend on the lengths of the user's names.
  return ["#[rustfmt::skip]", `${block("const BUS: &'static ring::Bus = &ring::Bus", members)};`];
}

/** What a writer takes, what a reader is lent, and how. */
function payloadOf(
  { topic: { payload }, slotSize }: OwnTopic,
  names: TypeNames,
): [record: string, view: string, lend: string] {
  if (payload.kind === "bytes") return ["[u8]", "&'a [u8]", "Ok(bytes)"];
  const name = names.get(payload)!;
  if (slotSize > 0) return [name, `&'a ${name}`, "records::Flat::view(bytes)"];
  const type = compoundType(payload, names);
  return [type, type, "records::Decode::decode(bytes)"];
}

export function emitTopic(own: OwnTopic, names: TypeNames): Code {
  const type = names.get(own.topic);
  const [record, view, lend] = payloadOf(own, names);
  return paragraphs([
    [docComment(docLines(own.topic)), `pub enum ${type} {}`],
    block(`impl ring::Topic for ${type}`, [emitSpec(own), emitBus(own)]),
    block(
      `impl<'a> ring::Payload<'a> for ${type}`,
      paragraphs([
        [`type Record = ${record};`, `type View = ${view};`],
        inlineFunction("fn lend(bytes: &'a [u8]) -> records::Result<Self::View>", lend),
        own.topic.payload.kind !== "bytes" &&
          inlineFunction(
            "fn check(bytes: &'a [u8]) -> records::Result<()>",
            "records::check_whole::<Self::Record>(bytes)",
          ),
      ]),
    ),
    own.slotSize > 0 && block(`impl ring::SlotTopic for ${type}`, `type Slot = ${record};`),
    own.topic.payload.kind === "bytes" && `impl ring::BytesTopic for ${type} {}`,
  ]);
}
