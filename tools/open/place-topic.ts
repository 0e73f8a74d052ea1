import { OptionError } from "../../generator/common/failure.js";
import { findDefinition } from "../../generator/definitions.js";
import { schemaFrom } from "../../generator/load-schema.js";
import type { TopicModel } from "../../generator/model/model.js";
import type { RingTopic, TopicTypes } from "../../runtime/topics/index.js";
import { needingEveryField } from "../internals.js";
import { type Address, type Place, PLACE_KEYS, placeIn, spellPlace } from "./address.js";
import { hasShutdown, type LoadedTopic, loadTopic } from "./load-topic.js";
import { loadStoredTopic, type Reading } from "./stored-schema.js";

export interface PlacedTopic extends LoadedTopic {
  readonly where: Place;
}

/** `reading` is for one who will read it. */
export async function topicAt(address: Address, reading?: Reading): Promise<PlacedTopic> {
  const where = placeIn(address);
  if (address.schema !== undefined) {
    const schema = schemaFrom(address.schema);
    return placed(await loadTopic(schema, findDefinition(schema, address.topic!, ["topic"])), where);
  }
  if (spellPlace(where) !== undefined)
    return placed(await loadStoredTopic(onlyFor("shm_ring", "a ring", where), reading), where);
  throw new OptionError(
    (option) =>
      `give a schema and a topic, or the ${option("name")} or ${option("path")} of a ring in layoutgen's own format`,
  );
}

/** Refuses a key that does not place such a thing. */
export function onlyFor(kind: keyof typeof PLACE_KEYS, what: string, where: Place): Place {
  const allowed: readonly string[] = PLACE_KEYS[kind];
  const misplaced = Object.keys(where).find((key) => !allowed.includes(key));
  if (misplaced) throw new OptionError((option) => `${option(misplaced)} does not apply to ${what}`);
  return where;
}

/** The topic at `where`. A ring is at its schema's location unless that gives another. */
export function placed(loaded: LoadedTopic, where: Place): PlacedTopic {
  const { name, transport } = loaded.model;
  if (transport.kind === "adapter") {
    throw new OptionError(() => `${name} is an adapter topic, which only an application can open`);
  }
  onlyFor(transport.kind, `${name}, which is a ${transport.kind} topic`, where);
  if (transport.kind !== "shm_ring" || spellPlace(where) !== undefined) return { ...loaded, where };
  if (transport.location) return { ...loaded, where: { ...where, ...transport.location } };
  throw new OptionError(
    (option) =>
      `${loaded.schema.path} does not say where ${name}'s ring is; give ${option("name")} or ${option("path")}`,
  );
}

/** For one who keeps or passes on a socket's or a subject's records under its own schema. */
export function keepingEveryField(placedTopic: PlacedTopic): PlacedTopic {
  const { kind } = placedTopic.model.transport;
  if (kind !== "unix" && kind !== "nats") return placedTopic;
  return { ...placedTopic, topic: needingEveryField(placedTopic.topic, kind) };
}

/** Its generated constant, if it is a ring. */
export const ringOf = ({ model, topic }: LoadedTopic): RingTopic<TopicTypes> | undefined =>
  model.transport.kind === "shm_ring" ? (topic as RingTopic<TopicTypes>) : undefined;

export function checkCanShutDown(model: TopicModel): void {
  if (hasShutdown(model)) return;
  throw new OptionError(
    (option) => `${option("shutdown")} needs a ring whose lifecycle has a shutdown field, and ${model.name} has none`,
  );
}
