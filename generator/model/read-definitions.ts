// One file's sections, each checked after those that it may refer to.
import type { Mapping } from "../source/nodes.js";
import { attempt } from "../source/refusal.js";
import type { Endian, Schema } from "./model.js";
import type { DefinitionOf, Kind, Models, Namespace } from "./namespace.js";
import { checkNeedsAreMet } from "./outer.js";
import { readEnum } from "./read-enum.js";
import { readRegion } from "./region/read-region.js";
import { readLayout } from "./ring/read-layout.js";
import { checkUsesOfRecords } from "./standing-alone.js";
import { HeaderTags } from "./topic/header-tags.js";
import { readTopic } from "./topic/read-topic.js";
import { TypeResolver } from "./type-resolver.js";

function defineAll<K extends Kind>(root: Mapping, section: string, kind: K, names: Namespace): DefinitionOf<K>[] {
  const entries = attempt(() => root.members(section));
  names.incomplete ||= !entries || (root.mapping(section)?.incomplete ?? false);
  return (entries ?? []).map((entry) => names.define(kind, entry));
}

function checkAll<K extends Kind>(
  definitions: readonly DefinitionOf<K>[],
  read: (definition: DefinitionOf<K>) => Models[K],
): Models[K][] {
  for (const definition of definitions) definition.model = attempt(() => read(definition));
  return definitions.flatMap(({ model }) => model ?? []);
}

export function readDefinitions(
  root: Mapping,
  names: Namespace,
): Omit<Schema, "path" | "moduleName" | "imports" | "warnings"> {
  names.incomplete ||= root.incomplete;
  const defined = {
    types: defineAll(root, "types", "type", names),
    enums: defineAll(root, "enums", "enum", names),
    records: defineAll(root, "records", "record", names),
    unions: defineAll(root, "unions", "union", names),
    layouts: defineAll(root, "ring_layouts", "layout", names),
    topics: defineAll(root, "topics", "topic", names),
    regions: defineAll(root, "regions", "region", names),
  };
  const endian = attempt(() => root.word<Endian>("endian")) ?? "little";
  const doc = attempt(() => root.scalar("doc")?.text);

  const enums = checkAll(defined.enums, (definition) => readEnum(definition, endian));
  const resolver = new TypeResolver(names, endian, defined.records);
  for (const definition of defined.types) resolver.checkNamedType(definition);
  for (const definition of defined.records) resolver.resolveRecord(definition);
  const layouts = checkAll(defined.layouts, (definition) => readLayout(definition, resolver.context));
  const tags = new HeaderTags(defined.topics, names);
  for (const definition of defined.unions) {
    resolver.resolveUnion(definition, { header: (field) => tags.typeOf(definition.key.text, field) });
  }
  const { compounds } = resolver;
  const records = compounds.filter((model) => model.kind === "record");
  const unions = defined.unions.flatMap(({ model }) => model ?? []);
  const topics = checkAll(defined.topics, (definition) => readTopic(definition, names));
  const regions = checkAll(defined.regions, (definition) => readRegion(definition, names));
  // A record that was given up may be the one that meets a need.
  if (compounds.length === defined.records.length + defined.unions.length) checkNeedsAreMet(compounds);
  checkUsesOfRecords(defined);
  return { ...(doc !== undefined && { doc }), enums, records, unions, compounds, layouts, topics, regions };
}
