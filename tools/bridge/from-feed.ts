import type { NatsTopic, TopicTypes } from "../../runtime/topics/index.js";
import { Carrier } from "../forwarding/carrier.js";
import { describeLoss } from "../../cli/support/describe-loss.js";
import { type Crossing, isStream } from "./route.js";

/** Reads a source that reading takes nothing from. Gives whether its producer has finished. */
export async function fromFeed({ route, destination, status, noteSchema, signal }: Crossing): Promise<boolean> {
  const { model, topic, where } = route.source;
  const opening = (topic as NatsTopic<TopicTypes>).openReader({
    ...where,
    from: route.start ?? (isStream(model) ? "earliest" : "latest"),
    timeout: Infinity,
    signal,
    onLoss: (loss) => status.loss(describeLoss(loss)),
  });
  const reader = await status.waitingFor(model.name, opening);
  status.note("forwarding");
  const carrier = new Carrier(route.source, destination);
  try {
    await carrier.carry(reader, signal, () => noteSchema(reader));
  } finally {
    reader.close();
  }
  await destination.confirmed();
  if (isStream(model)) status.tell(`to go on from here, add --from ${reader.position}`);
  else if (carrier.isHeldUp)
    status.loss("warning: stopped with records that were read and had no room in the destination");
  return !signal.aborted;
}
