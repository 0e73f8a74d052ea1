import { OptionError } from "../../generator/common/failure.js";
import { Destination } from "../forwarding/destination.js";
import { Job, type Progress, type ProgressOptions } from "../job.js";
import type { Address } from "../open/address.js";
import { isLosslessRing, isStream } from "../open/load-topic.js";
import { keepingEveryField, type PlacedTopic, topicAt } from "../open/place-topic.js";
import { fromFeed } from "./from-feed.js";
import { fromLosslessRing } from "./from-lossless-ring.js";
import { fromStream, positionFileFor } from "./from-stream.js";
import { checkRoute } from "./route.js";

/** What `bridge` takes. */
export interface BridgeOptions extends ProgressOptions {
  /** Where to start. Default: `"earliest"` for a stream or a lossless ring, and else `"latest"`. */
  readonly from?: "earliest" | "latest" | bigint | undefined;
  /** Which of the source ring's consumers the bridge is. */
  readonly consumer?: string | undefined;
  /** The file in which a bridge from a stream keeps its position. Default: one beside the destination's ring. */
  readonly position?: string | undefined;
  /** Go ahead although the target has no place for what the source's record headers say. */
  readonly dropHeaders?: boolean | undefined;
}

/** Forwards encoded payloads until the signal, or until the producer has finished. */
export function bridge(source: Address, target: Address, options: BridgeOptions = {}): Promise<Progress> {
  return Job.run("bridge", options, ["from", "consumer", "position", "dropHeaders"], async (job) => {
    const route = {
      ...options,
      source: keepingEveryField(await endAt(source, "from")),
      target: await endAt(target, "to"),
    };
    checkRoute(route);
    const { model } = route.source;
    const positionFile = isStream(model) ? await positionFileFor(route) : undefined;
    let destination: Destination | undefined;
    try {
      const crossing = { route, job, destination: (destination = await Destination.open(route.target, job)) };
      job.follow(() => crossing.destination.progress());
      if (isStream(model)) await fromStream(crossing, positionFile);
      else if (await (isLosslessRing(model) ? fromLosslessRing : fromFeed)(crossing)) destination.finish();
    } catch (error) {
      if (!job.signal.aborted || error !== job.signal.reason) throw error;
    } finally {
      destination?.close();
    }
  });
}

/** Its errors say which end a key belongs to. */
async function endAt(address: Address, end: "from" | "to"): Promise<PlacedTopic> {
  try {
    return await topicAt(address);
  } catch (error) {
    if (!(error instanceof OptionError)) throw error;
    throw new OptionError((option) => error.explain((key) => option(key, end)), error.code);
  }
}
