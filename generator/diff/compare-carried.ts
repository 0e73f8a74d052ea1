// Topics whose ends learn each other's schema. The verdicts here are the runtime's own.
import { fallbacksOf } from "../model/fallbacks.js";
import type { TopicModel } from "../model/model.js";
import { compareSchemas } from "../../runtime/evolution/compare.js";
import { refusalOf } from "../../runtime/evolution/upgrade.js";
import { type Definition, withReferences } from "../definitions.js";
import { breaking, type Change, compatible } from "./change.js";

/** A socket or a stream of raw bytes states no schema. */
function schemaOf({ transport, payload }: TopicModel): string | undefined {
  if (transport.kind === "adapter") return undefined;
  return transport.kind === "shm_ring" || payload.kind !== "bytes" ? transport.schema : undefined;
}

function refusalBy(reader: TopicModel, writer: TopicModel): string | undefined {
  return refusalOf(compareSchemas(schemaOf(reader)!, schemaOf(writer)!), fallbacksOf(reader.payload));
}

export function compareCarriedSchemas(before: TopicModel, after: TopicModel): Change[] {
  const [old, now] = [schemaOf(before), schemaOf(after)];
  if (old === undefined || now === undefined || old === now) return [];
  const isRing = after.transport.kind === "shm_ring";
  const source = isRing ? "ring" : "writer";
  const change = `the schema that ${isRing ? "its ring carries" : "its ends compare"} changed`;
  const byNew = refusalBy(after, before);
  if (byNew) return [breaking(after.name, `${change}, and a new reader would refuse an old ${source}: ${byNew}`)];
  const byOld = refusalBy(before, after);
  if (byOld) return [breaking(after.name, `${change}, and an old reader would refuse a new ${source}: ${byOld}`)];
  return [
    compatible(after.name, `${change}, and readers accept both${isRing ? "; open the new writer with replace" : ""}`),
  ];
}

/** The names of the definitions that are used by nothing but topics whose readers accept both schemas. */
export function upgradedNames(before: readonly Definition[], after: readonly Definition[]): Set<string> {
  const oldTopics = new Map(before.flatMap((each) => (each.kind === "topic" ? [[each.name, each] as const] : [])));
  const accepting = after.filter((topic) => {
    const old = oldTopics.get(topic.name);
    return topic.kind === "topic" && old && compareCarriedSchemas(old, topic)[0]?.breaking === false;
  });
  const carried = withReferences(accepting);
  const usedOtherwise = withReferences(after.filter((definition) => !carried.has(definition)));
  return new Set([...carried].filter((definition) => !usedOtherwise.has(definition)).map(({ name }) => name));
}
