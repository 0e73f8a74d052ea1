// A protocol is one way to commit records. It has both sides, and nothing outside its folder asks which one it is.
import type { CursorRole } from "../layout.js";
import type { Peers } from "../lifecycle.js";
import type { Ring } from "../ring.js";
import type { PeerState } from "../signals.js";
import type { RingSink, SinkOptions } from "../sink.js";
import type { Subscriber, SubscriberOptions } from "./subscriber.js";

export interface Protocol extends Peers {
  /** Gives the zeroed data of a new ring its first state, unless zeros will do. */
  prepare?(ring: Ring): void;
  subscribe(ring: Ring, options: SubscriberOptions): Subscriber;
  publish(ring: Ring, options: SinkOptions): RingSink;
  progressOf(ring: Ring): Progress;
  /** Ends what dead writers left open in a ring that will get no more. The caller holds every writer's lock. */
  retire?(ring: Ring): void;
}

export interface ConsumerState extends PeerState {
  readonly name: string;
  /** Its stored position. */
  readonly consumed: bigint;
  readonly lag: number;
  readonly evicted: boolean;
}

export interface ProducerState {
  readonly seat: number;
  /** As its own namespace has it. */
  readonly pid: number;
  /** The size of its open claim, which holds every reader up. */
  readonly claimed: number;
}

export interface Progress {
  /** The number of the first record that has not been written, where no cursor has to say it. */
  readonly next?: bigint;
  /** Written and not yet consumed, on a backpressure ring. */
  readonly lag?: number;
  /** Whether an observer of this ring may miss that a record was overwritten. */
  readonly bestEffort: boolean;
  /** Where the layout's own words do not hold them as they are. */
  readonly cursors?: { readonly [Role in CursorRole]?: bigint };
  /** With `consumers`. */
  readonly consumers?: readonly ConsumerState[];
  /** With `producers: many`, on layoutgen's own format. */
  readonly producers?: readonly ProducerState[];
}
