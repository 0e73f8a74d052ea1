import type { Loss, NatsReader, NatsTopic, TopicTypes } from "../../runtime/topics/index.js";
import { ringOf } from "../open/place-topic.js";
import { carrierFor, type Crossing, type Route } from "./route.js";

/** Waits for a source that reading takes nothing from. */
export function openFeed(
  { route, job }: Crossing,
  from: Route["from"],
  onLoss = (loss: Loss): void => job.lose(loss),
): Promise<NatsReader<TopicTypes>> {
  const { model, topic, where } = route.source;
  const opening = (topic as NatsTopic<TopicTypes>).openReader({
    ...where,
    from,
    timeout: Infinity,
    signal: job.signal,
    onLoss,
  });
  return job.waitingFor(model.name, opening);
}

/** From a source that keeps nothing for a later bridge. Gives whether its producer has finished. */
export async function fromFeed(crossing: Crossing): Promise<boolean> {
  const { route, destination, job } = crossing;
  let wasCutOff = false;
  const reader = await openFeed(crossing, route.from, (loss) => {
    // On a socket, a loss without a count ends the connection.
    wasCutOff ||= route.source.model.transport.kind === "unix" && loss.lost === 0;
    job.lose(loss);
  });
  const carrier = carrierFor(crossing, reader);
  job.note("forwarding");
  try {
    await carrier.carry(job.signal);
    const { lag: lost, unit } = reader.stats();
    if (carrier.isHeldUp || (lost > 0 && !ringOf(route.source))) {
      job.lose({ reason: "reset", lost, unit }, "reader", "stopped with records that were read and not forwarded");
    }
  } finally {
    reader.close();
  }
  await destination.confirmed();
  return !job.signal.aborted && !wasCutOff;
}
