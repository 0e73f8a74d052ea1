// Between rings with the same record header, all of it is carried. Otherwise only a union's tag is.
import { canonicalSchema } from "../../generator/model/canonical-schema.js";
import type { TopicModel } from "../../generator/model/model.js";
import { headerTypeOf, type LoadedTopic, recordHeaderOf } from "../open/load-topic.js";

type Fields = Record<string, unknown>;

function haveOneHeader(source: TopicModel, target: TopicModel): boolean {
  const [from, to] = [recordHeaderOf(source), recordHeaderOf(target)];
  return from !== undefined && to !== undefined && canonicalSchema(from) === canonicalSchema(to);
}

const tagOf = ({ payload }: TopicModel): string | undefined =>
  payload.kind === "union" && payload.tag.in === "header" ? payload.tag.name : undefined;

export function headerCopier(source: LoadedTopic, target: LoadedTopic): ((header: unknown) => Fields) | undefined {
  const [type, tag] = [headerTypeOf(source), tagOf(source.model)];
  if (haveOneHeader(source.model, target.model)) return (header) => type!.toObject(header);
  return tag === undefined ? undefined : (header) => ({ [tag]: (header as Fields)[tag] });
}

/** The fields that are not carried, but for constants and those that only frame a record in its own ring. */
export function droppedHeaderFields(source: TopicModel, target: TopicModel): string[] {
  const { transport } = source;
  if (transport.kind !== "shm_ring" || haveOneHeader(source, target)) return [];
  const { framing, protocol } = transport.layout.ring;
  const framers = [
    framing.length,
    framing.checksum,
    "offset" in framing && framing.offset,
    "flag" in framing && framing.flag,
    "field" in protocol && protocol.field,
  ];
  return (recordHeaderOf(source)?.fields ?? [])
    .filter(({ offset, expect }) => expect === undefined && !framers.some((field) => field && field.at === offset))
    .map(({ name }) => name)
    .filter((name) => name !== tagOf(source));
}
