import type { Destination } from "./destination.js";
import type { Route } from "./route.js";
import type { Status } from "./status.js";

/** What a running bridge works with. */
export interface Crossing {
  readonly route: Route;
  readonly destination: Destination;
  readonly status: Status;
  /** Aborts when the user stops the bridge. */
  readonly signal: AbortSignal;
}
