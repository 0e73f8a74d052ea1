import type { Loss, RingReader as AnyRingReader, TopicTypes } from "../../runtime/topics/index.js";
import { ringOf } from "../open/place-topic.js";
import { carrierFor, type Crossing } from "./route.js";

type RingReader = AnyRingReader<TopicTypes>;

const ignore = (): void => undefined;

/**
 * An observer reads ahead, and the ring's consumer follows by as many records as the destination has confirmed. A loss
 * on either side could put the two out of step, so both start afresh after one. Gives whether the producer has finished.
 */
export async function fromLosslessRing(crossing: Crossing): Promise<boolean> {
  for (let first = true; !crossing.job.signal.aborted; first = false) {
    if (await untilLoss(crossing, first)) return true;
  }
  return false;
}

async function untilLoss(crossing: Crossing, first: boolean): Promise<boolean> {
  const { route, destination, job } = crossing;
  const { signal } = job;
  const { model, where } = route.source;
  const topic = ringOf(route.source)!;
  const trouble = new AbortController();
  const readers: RingReader[] = [];
  let inStep = true;
  let reported = false;

  async function open(observe: boolean): Promise<RingReader> {
    const onLoss = (loss: Loss): void => {
      // The consumer will come to a bad record in its turn, but it may never see a reset.
      if (!reported && (!observe || loss.reason === "reset")) {
        reported = true;
        job.lose(loss);
      }
      if (!observe || loss.reason === "reset") inStep = false;
      reader.close();
      trouble.abort();
    };
    const opening = topic.openReader({
      ...where,
      consumer: route.consumer,
      from: "earliest",
      observe,
      // Nothing is overwritten under the observer, since the consumer never passes it.
      bestEffort: observe,
      timeout: Infinity,
      signal,
      onLoss,
    });
    const reader = await job.waitingFor(model.name, opening);
    readers.push(reader);
    return reader;
  }

  try {
    const consumer = await open(false);
    const observer = await open(true);
    if (first) job.note("forwarding");

    const { inDoubt } = destination;
    let consumed = destination.settled;
    const consume = (): void => {
      if (destination.inDoubt.aborted) return;
      const due = destination.settled - consumed;
      consumed += due;
      if (due > 0 && inStep) consumer.poll(ignore, due);
    };
    let following: Promise<void> | undefined;
    const follow = async (): Promise<void> => {
      try {
        do {
          await destination.confirmed();
          consume();
        } while (destination.unconfirmed > 0);
      } finally {
        following = undefined;
      }
    };
    let failure: unknown;
    const afterWriting = (): void => {
      following ??= follow().catch((error: unknown) => {
        failure ??= error;
        trouble.abort();
      });
    };

    try {
      await carrierFor(crossing, observer).carry(AbortSignal.any([signal, trouble.signal, inDoubt]), afterWriting);
    } catch (error) {
      failure ??= error;
      destination.close();
    }
    afterWriting();
    await following;
    destination.takeBack();
    consume();
    if (failure) throw failure;
    // A batch that is not looped over consumes nothing, but reading up to it passes and reports bad records.
    if (inStep && trouble.signal.aborted) consumer.drain(ignore);
    return !signal.aborted && !trouble.signal.aborted && !inDoubt.aborted;
  } finally {
    for (const reader of readers) reader.close();
  }
}
