// Where `replay` writes when it is given no schema.
import { canonicalSchema } from "../../generator/model/canonical-schema.js";
import type { RingTopic, RingWriterOptions, TopicTypes } from "../../runtime/topics/index.js";
import { type ChosenTopic, placed, spellPlace, type Where } from "../open/choose-topic.js";
import { unlessMissing, WrongCall } from "../../cli/support/failure.js";
import { isOwnRing } from "../open/load-topic.js";
import { loadOwnTopic, loadStoredTopic, readStored } from "../open/stored-topic.js";
import type { RecordedTopic } from "./channels.js";

export interface Target {
  readonly topic: ChosenTopic;
  readonly options?: RingWriterOptions;
}

const LABEL = "the recorded schema";

/** The ring that is there, or else a new one: like the one that was recorded if it can be, and else of our own format. */
export async function ringFor(recorded: RecordedTopic, given: Where): Promise<Target> {
  const { name, ...sizes } = recorded.origin;
  const { transport, payload } = recorded.model;
  // A path or a server is never taken from a recording, which anyone may have made.
  const where = spellPlace(given) === undefined && name !== undefined ? { ...given, name } : given;
  if (spellPlace(where) === undefined) {
    throw new WrongCall("the recording is not of a named ring; give --name or --path, or a schema and a topic");
  }
  const canRemake = transport.kind === "shm_ring" && !transport.layout.ring.rules?.readOnly;
  if (canRemake && !isOwnRing(recorded.model)) {
    const exists = await unlessMissing((recorded.topic as RingTopic<TopicTypes>).inspect(where));
    return { topic: placed(recorded, where), options: exists ? {} : sizes };
  }
  const existing = await unlessMissing(loadStoredTopic(where));
  if (existing) return { topic: placed(existing, where) };
  if (canRemake) return { topic: placed(recorded, where), options: sizes };
  return { topic: placed(await loadOwnTopic({ schema: canonicalSchema(payload) }, LABEL), where) };
}

/** The ring that takes over from `current` where the recording's schema changes, as it did when it was recorded. */
export async function successorOf({ where }: ChosenTopic, recorded: RecordedTopic): Promise<Target> {
  const ring = { ...(await readStored(where)), schema: canonicalSchema(recorded.model.payload) };
  return { topic: placed(await loadOwnTopic(ring, LABEL), where), options: { replace: true } };
}
