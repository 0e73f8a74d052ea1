// Where `replay` writes when it is given no schema.
import { canonicalSchema } from "../../generator/model/canonical-schema.js";
import type { RingWriterOptions } from "../../runtime/topics/index.js";
import { readStoredRing } from "../internals.js";
import { type Place, unlessMissing } from "../open/address.js";
import { isOwnRing } from "../open/load-topic.js";
import { placed, type PlacedTopic, ringOf } from "../open/place-topic.js";
import { loadOwnTopic, loadStoredTopic } from "../open/stored-schema.js";
import type { RecordedTopic } from "../recording/channels.js";

export interface Target {
  readonly topic: PlacedTopic;
  readonly options?: RingWriterOptions;
}

const LABEL = "the recorded schema";

/** The ring that is there, or else a new one: like the one that was recorded if it can be, and else of our own format. */
export async function ringFor(recorded: RecordedTopic, where: Place): Promise<Target> {
  const { bufferSize, slotCount, slotSize } = recorded.origin;
  const sizes = { bufferSize, slotCount, slotSize };
  const { transport, payload } = recorded.model;
  const canRemake = transport.kind === "shm_ring" && !transport.layout.ring.rules?.readOnly;
  if (canRemake && !isOwnRing(recorded.model)) {
    const exists = await unlessMissing(() => ringOf(recorded)!.inspect(where));
    return { topic: placed(recorded, where), options: exists ? {} : sizes };
  }
  const existing = await unlessMissing(() => loadStoredTopic(where));
  if (existing) return { topic: placed(existing, where) };
  if (canRemake) return { topic: placed(recorded, where), options: sizes };
  return { topic: placed(await loadOwnTopic({ schema: canonicalSchema(payload) }, LABEL), where) };
}

/** The ring that takes over from `current` where the recording's schema changes, as it did when it was recorded. */
export async function successorOf({ where }: PlacedTopic, recorded: RecordedTopic): Promise<Target> {
  const ring = { ...readStoredRing(where), schema: canonicalSchema(recorded.model.payload) };
  return { topic: placed(await loadOwnTopic(ring, LABEL), where), options: { replace: true } };
}
