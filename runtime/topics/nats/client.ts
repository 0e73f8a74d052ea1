import { LayoutError } from "../../records/layout-error.js";

export type CoreClient = typeof import("@nats-io/transport-node");
export type StreamClient = typeof import("@nats-io/jetstream");

async function load<Client>(topic: string, loading: Promise<Client>, packages: string): Promise<Client> {
  try {
    return await loading;
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw cause;
    throw new LayoutError("UNSUPPORTED", `${topic}: the NATS client is missing; run: npm install ${packages}`, {
      cause,
    });
  }
}

export function loadCoreClient(topic: string): Promise<CoreClient> {
  return load(topic, import("@nats-io/transport-node"), "@nats-io/transport-node@3.3.1");
}

export function loadStreamClient(topic: string): Promise<StreamClient> {
  return load(topic, import("@nats-io/jetstream"), "@nats-io/transport-node@3.3.1 @nats-io/jetstream@3.3.1");
}
