/** `"spin"` keeps a core busy for the lowest latency. `"backoff"` spins briefly, then sleeps. */
export type Idle = "spin" | "backoff";

/** About what falling asleep and being woken costs. */
export const SPIN_MS = 0.05;
/** A sleeper looks around this often, for a ring that was replaced or a peer that is gone. */
export const LONGEST_SLEEP_MS = 100;
/** Reading the clock costs as much as several looks at a cursor. */
export const LOOKS_PER_CLOCK = 64;
