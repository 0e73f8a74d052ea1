import { LayoutError } from "../runtime/records/layout-error.js";
import type {
  EnumModel,
  LayoutModel,
  RecordModel,
  RegionModel,
  Schema,
  TopicModel,
  UnionModel,
} from "./model/model.js";
import { partsOf } from "./model/members.js";
import { flatten } from "./model/scope.js";
import { nearest } from "./source/suggest.js";

export type Definition = EnumModel | RecordModel | UnionModel | LayoutModel | TopicModel | RegionModel;
type Kind = Definition["kind"];

/** What the file itself defines, without its imports. */
export function definitionsOf({ enums, records, unions, layouts, topics, regions }: Schema): Definition[] {
  return [...enums, ...records, ...unions, ...layouts, ...topics, ...regions];
}

export function referencesOf(definition: Definition): readonly Definition[] {
  switch (definition.kind) {
    case "layout":
      return definition.recordHeader ? [definition.recordHeader] : [];
    case "region":
      return [definition.record];
    case "topic": {
      const { payload, transport } = definition;
      return [
        ...(payload.kind === "bytes" ? [] : [payload]),
        ...(transport.kind === "shm_ring" ? [transport.layout] : []),
      ];
    }
    default:
      return partsOf(definition);
  }
}

/** The definitions, then every one that they refer to, directly or not. */
export function withReferences(definitions: readonly Definition[]): Set<Definition> {
  const found = new Set(definitions);
  for (const next of found) for (const reference of referencesOf(next)) found.add(reference);
  return found;
}

/** Finds a name that the user typed, in the schema or its imports. Without `kinds`, any kind will do. */
export function findDefinition<K extends Kind = Kind>(
  schema: Schema,
  name: string,
  kinds?: readonly K[],
): Extract<Definition, { kind: K }> {
  const candidates = definitionsOf(flatten(schema)).filter(
    (definition): definition is Extract<Definition, { kind: K }> => kinds?.some((k) => k === definition.kind) ?? true,
  );
  const found = candidates.find((definition) => definition.name === name);
  if (found) return found;

  const names = candidates.map((definition) => definition.name);
  const listed = names.length > 20 ? `${names.slice(0, 20).join(", ")}, …` : names.join(", ") || "none";
  const guess = nearest(name, names);
  const hint = guess === undefined ? `; it has ${listed}` : `; did you mean "${guess}"?`;
  throw new LayoutError(
    "INVALID_ARGUMENT",
    `${schema.path} has no ${kinds?.join(" or ") ?? "definition"} named "${name}"${hint}`,
  );
}
