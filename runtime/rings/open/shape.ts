// What is known of a ring before its sizes are.
import type { Fallback, Upgrade } from "../../evolution/upgrade.js";
import type { ByteLocks } from "../../storage/provider.js";
import type { HeaderField, RingLayout } from "../layout.js";

/** A ring's sizes, in place of those that its schema gives. */
export interface Sizes {
  /** Bytes of data, or of payloads on an indexed ring. */
  readonly bufferSize?: number | undefined;
  readonly slotCount?: number | undefined;
  /** Only for creating a ring whose header holds it. Default: the record header and the largest payload. */
  readonly slotSize?: number | undefined;
}

/** The named consumers and the producers' seats of one ring, and which of them one end is. */
export interface Bus {
  /** The one consumer of a ring that names none has an empty name. */
  readonly names: readonly string[];
  /** It is 0 with one producer. */
  readonly seatCount: number;
  /** Of the seat whose lock this end holds, and of the consumer that it is or follows. */
  readonly seatIndex?: number | undefined;
  readonly consumerIndex?: number | undefined;
}

/** A layout with what its format adds when a ring is made or opened. The schema language has no words for these. */
export interface OpenLayout extends RingLayout {
  /** Users did not write it, so no message tells them to check its keys. */
  readonly isBuiltIn?: true;
  /** The word on which readers sleep, and by which writers wake them. */
  readonly doorbellAt?: number;
  /** The writer moves `claimed` ahead even where it waits for a consumer. */
  readonly claimsAhead?: true;
  /** A text in the header, and the field that holds its length. */
  readonly text?: { readonly at: number; readonly bytes: Uint8Array; readonly length: HeaderField };
  readonly bus?: Bus | undefined;
}

/** A consumer that has yet to finish the rings before the present one. */
export interface Straggler {
  readonly name: string;
  readonly lag: number;
  readonly isEvicted: boolean;
  /** If it has one of them open. */
  readonly peer?: { readonly ready: boolean; readonly heartbeat: number };
}

/** Since the ring was made, and through its replacements. */
export interface ConsumerRecord {
  /** How many times it lost something, and how much in all. */
  readonly losses: number;
  readonly lost: number;
  readonly evictions: number;
}

/** One ring's place among those that have had its name. Amounts are in the cursors' unit. */
export interface Lineage {
  /** How many had the name before it. */
  readonly generation: number;
  /** With these two, a count says its place among all the records that have had the name. `created` is 0 if it is not known. */
  readonly created: bigint;
  readonly origin: bigint;
  /** Whether it was opened by the name that it got when it was replaced. */
  readonly isRetired: boolean;
  /** Whether this reader has come before the ring that will list it, and so has nothing to read in this one. */
  readonly isEarly: boolean;
  /** Whether a newer ring is to take its place. It has once the name leads there too. */
  isBeingReplaced(): boolean;
  stragglers(): readonly Straggler[];
  /** The most that a straggler which is not evicted has yet to read before this ring. */
  unreadBefore(): number;
  /** What this reader has yet to read after this ring. */
  unreadAfter(): number;
  /** Ends this consumer's eviction from the rings after this one. */
  comeBack(): void;
  /** What is counted of each consumer. The readers of an overwriting ring count as one. */
  records(): readonly ConsumerRecord[];
  /** For a reader that may write: counts a loss where others can see it. */
  countLoss(lost: number): void;
  /** For one that has come from another ring: brings along what it had lost there. */
  carryLosses(from: Lineage): void;
  /** Whether a writer, or this consumer, holds its lock. Where there are no locks, one may. */
  mayHave(end: "writer" | number, locks: ByteLocks | undefined): boolean;
}

/** What a topic's schema says of its ring, and once that is open, what its format has found in it. */
export interface RingShape extends Sizes {
  readonly layout: OpenLayout;
  readonly payload: {
    readonly name: string;
    readonly minSize: number;
    readonly maxSize?: number;
    readonly flat?: boolean;
  };
  /** For a format that stores it: the payload's canonical schema. */
  readonly schema?: string;
  readonly fallbacks?: readonly Fallback[];
  /** If the ring's records lack fields. */
  readonly upgrade?: Upgrade | undefined;
  readonly lineage?: Lineage;
}
