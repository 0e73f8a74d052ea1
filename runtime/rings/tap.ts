import { readFileSync, statSync } from "node:fs";
import type { Ring } from "./ring.js";
import { Flag } from "./signals.js";
import type { RingSource } from "./source.js";

/** What a recorder and a reader of history need of a ring's source, to match it against a journal. */
export class Tap {
  readonly source: RingSource;
  private known: { readonly ring: Ring; readonly identity: bigint } | undefined = undefined;

  constructor(source: RingSource) {
    this.source = source;
  }

  get ring(): Ring {
    return this.source.subscriber.ring;
  }

  /** Tells the ring from every other that has had its name, but for those that it replaced. It is 0 if nothing does. */
  get identity(): bigint {
    const { ring } = this;
    if (this.known?.ring !== ring) this.known = { ring, identity: ring.shape.lineage?.created || birthOf(ring) };
    return this.known.identity;
  }

  /** Whether the source can be moved, and its ring counts from 0. */
  get isOwnFormat(): boolean {
    return this.ring.shape.lineage !== undefined;
  }

  /** The count at which this ring starts. */
  get origin(): bigint {
    return this.ring.shape.lineage?.origin ?? 0n;
  }

  /** That of the first record which has not been lent. */
  get next(): bigint {
    return this.source.positionOf(this.source.run.next);
  }

  /** That of the end of this ring's records. */
  get end(): bigint {
    const { position } = this.source.subscriber;
    return this.origin + position.count + BigInt(this.source.subscriber.lag());
  }

  /** How far a count is ahead of the source. Cursors that are narrow tell only its remainder. */
  leadOf(count: bigint): bigint {
    const { layout, geometry, frontierRole } = this.ring;
    const cursor = layout.cursors[this.source.role === "consumer" ? "consumed" : frontierRole];
    const { size = 8, wraps = false, blockSize = 1 } = cursor ?? {};
    const lead = count - this.next;
    if (!wraps) return BigInt.asIntN(8 * size + Math.log2(blockSize), lead);
    const span = BigInt(geometry.capacity * (wraps === "twice" ? 2 : 1));
    return ((lead % span) + span) % span;
  }

  /**
   * Goes as near to the start of a record as this ring allows, before any of a run has been lent. A consumer does not go
   * back, and nobody else to what has been overwritten.
   */
  moveTo(count: bigint): void {
    const { subscriber, role } = this.source;
    const { origin, end } = this;
    const [was, wanted] = [subscriber.position.count, (count < origin ? origin : count > end ? end : count) - origin];
    if (wanted === was || (wanted < was && role === "consumer")) return;
    subscriber.position.set(wanted);
    if (wanted < was && !subscriber.isIntact(0)) subscriber.position.set(was);
    subscriber.release(0);
  }

  /** Whether the producer has shut down and all is read, even if that was so before the source was opened. */
  get hasEnded(): boolean {
    const { ring, source } = this;
    const flag = ring.layout.lifecycle?.shutdown;
    return flag !== undefined && !source.isStale && new Flag(ring, flag).isSet() && source.backlog().lag === 0;
  }

  /** After a reset: whether another ring only took the name of one that had been read to its end, and has no writer. */
  get wasReadOut(): boolean {
    const { subscriber, lifecycle } = this.source;
    const { storage, shape } = this.ring;
    if (!storage.wasReplaced() || subscriber.resetCause() !== undefined) return false;
    return (
      (shape.lineage?.mayHave("writer", storage.locks) === false || lifecycle.isShutdown()) && subscriber.lag() === 0
    );
  }
}

/** For a ring that does not say when it was made: when its file was, in µs since 1970, with the inode added since that clock is coarse. */
function birthOf({ storage }: Ring): bigint {
  const { path, fd, offset = 0 } = storage.location;
  const file = fd === undefined ? path : `/proc/self/fd/${fd}`;
  const status = file === undefined ? undefined : statSync(file, { bigint: true, throwIfNoEntry: false });
  if (storage.fate() !== "same") return BigInt(Date.now()) * 1000n;
  if (!status) return 0n;
  // Before Linux 5.18 tmpfs keeps no such time, and numbers its inodes anew at each boot.
  const boot = (): bigint => BigInt(`0x${readFileSync("/proc/sys/kernel/random/boot_id", "latin1").slice(0, 8)}0000`);
  return status.birthtimeNs > 0n
    ? status.birthtimeNs / 1000n + ((status.ino + BigInt(offset)) % 1000n)
    : boot() + status.ino;
}
