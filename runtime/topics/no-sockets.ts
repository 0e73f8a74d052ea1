// Stands in for the topics on sockets, NATS and Aeron in a browser, so that a schema's other topics can be used there.
import { LayoutError } from "../records/layout-error.js";
import type * as aeron from "./aeron/topic.js";
import type * as nats from "./nats/topic.js";
import type * as unix from "./unix/topic.js";

function refusingTopic<Spec extends { readonly name: string }>(spec: Spec) {
  const { name } = spec;
  const open = (): Promise<never> =>
    Promise.reject(new LayoutError("UNSUPPORTED", `topic ${name} needs Node: a browser has no sockets for it`));
  return { name, spec, openReader: open, openWriter: open };
}

export const unixTopic: typeof unix.unixTopic = refusingTopic;
export const aeronTopic: typeof aeron.aeronTopic = refusingTopic;
export const natsTopic: typeof nats.natsTopic = refusingTopic;
