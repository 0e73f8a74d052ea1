// Reading a topic without consuming anything.
import { OptionError } from "../../generator/common/failure.js";
import type { RingReader, RingTopic, TopicTypes } from "../../runtime/topics/index.js";
import type { Job, JobOptions } from "../job.js";
import { assumptionsOf } from "./load-topic.js";
import { type PlacedTopic, ringOf } from "./place-topic.js";

export type Observer = RingReader<TopicTypes>;

const BEST_EFFORT =
  "observing this ring is best effort: its memory may be reused unnoticed, so records may be missed or torn";

/** What `tail` takes. */
export interface TailOptions extends JobOptions {
  /** Default: `"latest"` when following an overwriting ring or NATS, and `"earliest"` otherwise. */
  readonly from?: "earliest" | "latest" | undefined;
  /** Start at the first record that this consumer has not read. */
  readonly consumer?: string | undefined;
  /** Stop after this many records. */
  readonly limit?: number | undefined;
  /** With `false`, stop at what had been published at the start. */
  readonly follow?: boolean | undefined;
  /** Add each record's header as `$header`. */
  readonly headers?: boolean | undefined;
}

export const TAIL_KEYS = ["from", "consumer", "limit", "follow", "headers"];

/** Warns of whatever may make what it reads wrong. */
export async function observe(placed: PlacedTopic, options: TailOptions, job: Job): Promise<Observer> {
  const { model, where } = placed;
  const { consumer, follow = true, from = follow ? undefined : "earliest" } = options;
  const ring = ringOf(placed);
  if (!ring && (consumer !== undefined || !follow)) {
    throw new OptionError(
      (option) =>
        `${option(consumer === undefined ? "follow" : "consumer")} is only for a ring, and ${model.name} is a ${model.transport.kind} topic`,
    );
  }
  const assumed = assumptionsOf(model);
  if (assumed) job.warn(`the layout only assumes ${assumed.join(", ")}, so what is shown may be wrong`);
  const reader = await (placed.topic as RingTopic<TopicTypes>).openReader({
    ...where,
    from,
    ...(ring && { observe: true, bestEffort: true, consumer }),
    onLoss: (loss) => job.lose(loss),
  });
  try {
    if ((await ring?.inspect(where))?.bestEffort) job.warn(BEST_EFFORT);
    return reader;
  } catch (error) {
    reader.close();
    throw error;
  }
}

/** Gives a test of whether the record that is lent was published after now. */
export function endOfBacklog(reader: Observer): () => boolean {
  const backlogEnd = (): bigint => reader.position + BigInt(reader.stats().lag);
  let end = backlogEnd();
  let last = -1n;
  return () => {
    const { position } = reader;
    // It has gone on into the ring that replaced the first.
    if (position <= last) end = backlogEnd();
    last = position;
    return position >= end;
  };
}
