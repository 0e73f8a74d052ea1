import { OptionError } from "../../generator/common/failure.js";
import { blindSpotOf } from "../internals.js";
import { spellPlace } from "../open/address.js";
import { isLosslessRing } from "../open/load-topic.js";
import type { PlacedTopic } from "../open/place-topic.js";

/** How a recorder reads its topic. */
export interface RoleOptions {
  /** Read a lossless ring as this consumer, or with `true` as the one of a ring that names none, and so lose nothing. */
  readonly consumer?: string | true | undefined;
  /** Or read it beside its consumers, and lose what they let the producer overwrite first. */
  readonly observe?: boolean | undefined;
  /** Default: `"earliest"` on a lossless ring, and `"latest"` on any other topic. A journal that exists goes on. */
  readonly from?: "earliest" | "latest" | undefined;
}

export function checkRole({ model, where }: PlacedTopic, { consumer, observe, from }: RoleOptions): void {
  const name = spellPlace(where) ?? model.name;
  if (consumer && observe)
    throw new OptionError((option) => `give ${option("consumer")} or ${option("observe")}, not both`);
  if (consumer && !isLosslessRing(model)) {
    throw new OptionError((option) => `${option("consumer")} needs a lossless ring, and ${name} is not one`);
  }
  if (consumer && from === "latest") {
    throw new OptionError((option) => `${option("from")} latest would discard what waits for the consumer`);
  }
  const blindSpot = !consumer && model.transport.kind === "shm_ring" && blindSpotOf(model.transport.layout.ring);
  if (blindSpot) {
    const cause = `an observer of ${name} could miss or tear records unnoticed: ${blindSpot}`;
    throw new OptionError((option) => `${cause}; give ${option("consumer")}`);
  }
  if (!consumer && !observe && isLosslessRing(model)) {
    throw new OptionError(
      (option) =>
        `${name} is a lossless ring; give ${option("consumer")} to take every record from it, ` +
        `or ${option("observe")} to leave them to its consumers, at the risk of missing some`,
    );
  }
}
