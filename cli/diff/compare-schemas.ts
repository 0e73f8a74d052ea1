import type { LayoutModel, Schema, TopicModel } from "../../generator/model/model.js";
import { flatten } from "../../generator/model/scope.js";
import { type Definition, definitionsOf } from "../support/definitions.js";
import { layoutSettings, type Settings, topicSettings } from "../support/settings.js";
import { breaking, type Change, changed, compareLists, compatible } from "./change.js";
import { compareEnums, compareFields, compareRecords, compareReferences, compareUnions } from "./compare-types.js";

export function compareSchemas(before: Schema, after: Schema): Change[] {
  const [old, now] = [definitionsOf(flatten(before)), definitionsOf(flatten(after))];
  return (["enum", "record", "union", "layout", "topic"] as const).flatMap((kind) => {
    const ofKind = (definition: Definition): boolean => definition.kind === kind;
    return compareLists(old.filter(ofKind), now.filter(ofKind), {
      subject: ({ name }) => name,
      key: shapeOf,
      compare: compareDefinitions,
      added: ({ name }) => compatible(name, `${kind} added`),
      // An enum has no bytes but those of the fields that use it, which are compared themselves.
      removed: ({ name }) => (kind === "enum" ? compatible : breaking)(name, `${kind} removed`),
    });
  });
}

/** Enough of a definition to recognise it under a new name. */
function shapeOf(definition: Definition): string {
  switch (definition.kind) {
    case "enum":
      return definition.values.map(({ name, value }) => `${name}=${value}`).join();
    case "record":
      return [definition.size, ...definition.fields.map(({ offset, type }) => `${offset}+${type.size}`)].join();
    case "union":
      return definition.cases.map(({ value }) => value).join();
    case "layout":
      return JSON.stringify(layoutSettings(definition, { names: false }));
    case "topic": {
      const { transport, name, path, subject } = topicSettings(definition);
      return [transport, name, path, subject].join();
    }
  }
}

function compareDefinitions(before: Definition, after: Definition): Change[] {
  if (before.kind === "enum" && after.kind === "enum") return compareEnums(before, after);
  if (before.kind === "record" && after.kind === "record") return compareRecords(before, after);
  if (before.kind === "union" && after.kind === "union") return compareUnions(before, after);
  if (before.kind === "layout" && after.kind === "layout") return compareLayouts(before, after);
  if (before.kind === "topic" && after.kind === "topic") return compareTopics(before, after);
  return changed(breaking, after.name, "kind", before.kind, after.kind);
}

function compareSettings(subject: string, before: Settings, after: Settings, harmless: string[] = []): Change[] {
  return Object.keys({ ...before, ...after }).flatMap((key) =>
    changed(harmless.includes(key) ? compatible : breaking, subject, key, before[key], after[key]),
  );
}

function compareLayouts(before: LayoutModel, after: LayoutModel): Change[] {
  const { name } = after;
  const bases = new Set([...before.header, ...after.header].map(({ base }) => base));
  const changes = [...bases].flatMap((base) => {
    const [old, now] = [before, after].map(({ header }) => header.find((part) => part.base === base)?.record.fields);
    return compareFields(`${name}.header`, old ?? [], now ?? []);
  });
  const anonymous = { names: false };
  changes.push(...compareSettings(name, layoutSettings(before, anonymous), layoutSettings(after, anonymous)));
  if (before.recordHeader && after.recordHeader) {
    changes.push(...compareReferences(name, "record_header", before.recordHeader, after.recordHeader, compareRecords));
  }
  return changes;
}

/** Settings that concern one side only, or that a ring tells its readers itself. */
const harmlessTopicSettings = ["on_overflow", "buffer_size", "slot_count", "zero_copy", "servers"];

function compareTopics(before: TopicModel, after: TopicModel): Change[] {
  const { name } = after;
  const { payload: oldPayload, layout: oldLayout, ...oldSettings } = topicSettings(before);
  const { payload, layout, ...settings } = topicSettings(after);
  const changes =
    before.payload.kind === "bytes" || after.payload.kind === "bytes"
      ? changed(breaking, name, "payload", oldPayload, payload)
      : compareReferences<Definition>(name, "payload", before.payload, after.payload, compareDefinitions);

  const [old, now] = [before.transport, after.transport];
  if (old.kind !== now.kind) return [...changes, ...changed(breaking, name, "transport", old.kind, now.kind)];
  changes.push(...compareSettings(name, oldSettings, settings, harmlessTopicSettings));
  if (old.kind !== "shm_ring" || now.kind !== "shm_ring") return changes;

  if (old.schema === undefined && now.schema === undefined) {
    return [...changes, ...compareReferences(name, "layout", old.layout, now.layout, compareLayouts)];
  }
  changes.push(...changed(breaking, name, "layout", oldLayout, layout));
  if (old.schema !== undefined && now.schema !== undefined && old.schema !== now.schema) {
    changes.push(
      breaking(name, "the schema that its ring carries changed, so each side would refuse the other's ring"),
    );
  }
  return changes;
}
