import type { LayoutModel, RegionModel, Schema, TopicModel, TransportModel } from "../model/model.js";
import { flatten } from "../model/scope.js";
import { type Definition, definitionsOf } from "../definitions.js";
import { layoutSettings, regionSettings, type Settings, topicSettings } from "../explain/settings.js";
import { breaking, type Change, changed, compareLists, compatible } from "./change.js";
import { compareCarriedSchemas, upgradedNames } from "./compare-carried.js";
import { compareFields, compareModels, compareReferences } from "./compare-types.js";
import { anonymous, identities } from "./identity.js";
import { fieldsOf } from "./traits.js";

export function compareSchemas(before: Schema, after: Schema): Change[] {
  const [old, now] = [definitionsOf(flatten(before)), definitionsOf(flatten(after))];
  const upgraded = upgradedNames(old, now);
  const identityOf = identities(old, now);
  return (["enum", "record", "union", "layout", "topic", "region"] as const).flatMap((kind) => {
    const ofKind = (definition: Definition): boolean => definition.kind === kind;
    return compareLists(old.filter(ofKind), now.filter(ofKind), {
      subject: ({ name }) => name,
      key: identityOf,
      compare: (one, other) => compareDefinitions(one, other, upgraded.has(other.name)),
      added: ({ name }) => compatible(name, `${kind} added`),
      // An enum has no bytes but those of the fields that use it, which are compared themselves.
      removed: ({ name }) => (kind === "enum" ? compatible : breaking)(name, `${kind} removed`),
    });
  });
}

function compareDefinitions(before: Definition, after: Definition, isUpgraded: boolean): Change[] {
  switch (after.kind) {
    case "layout":
      return compareLayouts(before as LayoutModel, after);
    case "topic":
      return compareTopics(before as TopicModel, after);
    case "region":
      return compareRegions(before as RegionModel, after);
    default:
      return compareModels(before as typeof after, after, isUpgraded);
  }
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
    const [old, now] = [before, after].map(({ header }) => header.find((part) => part.base === base)?.record);
    return compareFields(`${name}.header`, old ? fieldsOf(old) : [], now ? fieldsOf(now) : []);
  });
  changes.push(...compareSettings(name, layoutSettings(before, anonymous), layoutSettings(after, anonymous)));
  if (before.recordHeader && after.recordHeader) {
    changes.push(...compareReferences(name, "record_header", before.recordHeader, after.recordHeader, compareModels));
  }
  return changes;
}

/** Settings that concern one side only, or that a ring tells its readers itself. */
const harmlessTopicSettings = ["on_overflow", "buffer_size", "slot_count", "zero_copy", "servers"];

/** Readers go by the ring's own consumers and producers, so there may be more than before. */
function widenedSettings(before: TransportModel, after: TransportModel): string[] {
  if (before.kind !== "shm_ring" || after.kind !== "shm_ring") return [];
  const keepsConsumers = before.consumers?.every((consumer) => after.consumers?.includes(consumer));
  return [...(keepsConsumers ? ["consumers"] : []), ...(after.producers ? ["producers"] : [])];
}

function compareTopics(before: TopicModel, after: TopicModel): Change[] {
  const { name } = after;
  const { payload: oldPayload, layout: oldLayout, ...oldSettings } = topicSettings(before);
  const { payload, layout, ...settings } = topicSettings(after);
  const changes =
    before.payload.kind === "bytes" || after.payload.kind === "bytes"
      ? changed(breaking, name, "payload", oldPayload, payload)
      : compareReferences(name, "payload", before.payload, after.payload, compareModels);

  const [old, now] = [before.transport, after.transport];
  if (old.kind !== now.kind) return [...changes, ...changed(breaking, name, "transport", old.kind, now.kind)];
  changes.push(
    ...compareSettings(name, oldSettings, settings, [...harmlessTopicSettings, ...widenedSettings(old, now)]),
  );
  if (old.kind === "shm_ring" && now.kind === "shm_ring" && !old.layout.ring.ownFormat && !now.layout.ring.ownFormat) {
    return [...changes, ...compareReferences(name, "layout", old.layout, now.layout, compareLayouts)];
  }
  return [...changes, ...changed(breaking, name, "layout", oldLayout, layout), ...compareCarriedSchemas(before, after)];
}

function compareRegions(before: RegionModel, after: RegionModel): Change[] {
  const { name, lock } = after;
  const [old, now] = [before, after].map((region) => ({ ...regionSettings(region, anonymous), record: "" }));
  const takesAnyCount = before.count === "rest" || after.count === "rest";
  const changes = [
    ...compareReferences(name, "record", before.record, after.record, compareModels),
    ...compareSettings(name, old!, now!, takesAnyCount ? ["count"] : []),
  ];
  if (before.lock.kind === "table" && lock.kind === "table" && before.lock.schema !== lock.schema) {
    changes.push(breaking(name, "the schema that its table carries changed, so each side would refuse the other's"));
  }
  return changes;
}
