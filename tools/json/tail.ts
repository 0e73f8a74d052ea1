import { OptionError } from "../../generator/common/failure.js";
import { drainInto, followInto, schemaLentBy, takeEach } from "../internals.js";
import { checkCount, Job } from "../job.js";
import type { Address } from "../open/address.js";
import { carriedSchemaOf, payloadTypeOf } from "../open/load-topic.js";
import { endOfBacklog, observe, type Observer, TAIL_KEYS, type TailOptions } from "../open/observe.js";
import { type PlacedRegion, topicOrRegionAt } from "../open/place-region.js";
import type { PlacedTopic } from "../open/place-topic.js";
import type { GeneratedType } from "../open/run-generated.js";
import { loadOwnTopic } from "../open/stored-schema.js";
import { inSteps, JSON_STEP, JsonCodec } from "./json-codec.js";

type Steps = AsyncGenerator<unknown[], void>;

/**
 * Gives a topic's records, or a region's changes, as JSON values, some at a time. It consumes nothing, and reads only
 * when it is asked for more, so a slow caller costs a reported loss rather than memory.
 */
export async function* tail(address: Address, options: TailOptions = {}): Steps {
  const job = new Job("tail", options, TAIL_KEYS);
  try {
    checkCount("limit", options.limit);
    const placed = await topicOrRegionAt(address, { consumer: options.consumer });
    yield* "region" in placed ? tailRegion(placed, options, job) : tailTopic(placed, options, job);
  } finally {
    job.end();
  }
}

/** A change that the caller has no time for is passed over, as a later one has replaced it. */
async function* tailRegion({ model, region, record, where }: PlacedRegion, options: TailOptions, job: Job): Steps {
  const misplaced = (["headers", "consumer"] as const).find((key) => options[key]);
  if (misplaced) {
    throw new OptionError((option) => `${option(misplaced)} does not apply to ${model.name}, which is a region`);
  }
  const { from, follow, limit = Infinity } = options;
  const reader = await region.open({
    ...where,
    observe: true,
    onLoss: (loss) => job.lose(loss, "reader", "the region was truncated or replaced"),
  });
  try {
    let left = limit;
    for await (const { index, value } of left > 0 ? reader.changes({ from, follow, signal: job.signal }) : []) {
      yield [{ ...(reader.count > 1 && { $index: index }), ...record.toJSON(value) }];
      if (--left === 0) break;
    }
  } finally {
    reader.close();
  }
}

async function* tailTopic(placed: PlacedTopic, options: TailOptions, job: Job): Steps {
  const reader = await observe(placed, options, job);
  try {
    yield* records(reader, placed, options, job);
  } finally {
    reader.close();
  }
}

async function* records(reader: Observer, placed: PlacedTopic, options: TailOptions, job: Job): Steps {
  const { limit = Infinity, follow = true, headers } = options;
  const codec = new JsonCodec(placed);
  const own = carriedSchemaOf(placed.model);
  const isPastEnd = follow ? () => false : endOfBacklog(reader);
  /** A ring with a newer schema is read by that, so that no field is missing. */
  let lent: { readonly schema: string | undefined; readonly type?: GeneratedType | undefined } = { schema: own };
  let left = limit;
  let wanted = own;

  const fill = (step: unknown[]): void => {
    const add = takeEach((view, header, bytes) => {
      if (own !== undefined && (wanted = schemaLentBy(reader)) !== lent.schema) return false;
      if (isPastEnd()) left = 0;
      if (left === 0 || job.signal.aborted) return false;
      step.push(
        lent.type ? lent.type.toJSON(lent.type.view(bytes())) : codec.toJSON(view, headers ? header : undefined),
      );
      left--;
      return true;
    });
    drainInto(reader, add, Math.min(left, JSON_STEP));
  };

  while (left > 0 && !job.signal.aborted) {
    const count = yield* inSteps(fill);
    if (wanted !== lent.schema) {
      const newer = wanted === own ? undefined : await loadOwnTopic({ schema: wanted! }, "the ring's schema");
      lent = { schema: wanted, type: newer && payloadTypeOf(newer) };
    } else if (count === 0 && left > 0 && !(follow && (await followInto(reader, () => false, job.signal)))) break;
  }
  if (follow && left > 0 && reader.finished) job.note("the producer has finished");
}
