import { aDuration, checkArgument, checkOptions, OPEN_OPTIONS } from "../../calls/options.js";
import type { PeerWait } from "../../rings/lifecycle.js";
import type { RingSource } from "../../rings/source.js";
import type { Source } from "../../transport/seam.js";
import type { LossLog } from "../loss-log.js";
import { isCalledByStream } from "../node-stream.js";
import type { RingTopicSpec, TopicTypes } from "../payload.js";
import { Reader } from "../reader.js";
import { HeaderView } from "./header-view.js";

/** Reads a topic on a shared-memory ring. */
export class RingReader<T extends TopicTypes> extends Reader<T> {
  private readonly spec: RingTopicSpec<T>;
  private readonly ringSource: RingSource;
  private headerView: HeaderView;

  /**
   * `front` is what records are read through, if that is not the ring alone.
   * @internal
   */
  constructor(spec: RingTopicSpec<T>, source: RingSource, losses: LossLog, front: Source = source) {
    super(spec, front, losses, spec.recordHeader);
    this.spec = spec;
    this.ringSource = source;
    this.headerView = new HeaderView(source.subscriber.ring, spec.ringHeader, "View");
  }

  /** Yields plain objects. A consumer refuses to be read by a Node stream. */
  override [Symbol.asyncIterator](): AsyncGenerator<T["plain"], void, undefined> {
    // A stream reads ahead of what it has handled, so if it failed, a consumer's records would be gone.
    if (this.ringSource.role === "consumer" && isCalledByStream()) {
      const advice = "read it with `for await`, and await each record's write";
      const predicate = `cannot be consumed by a stream, which would lose what it has buffered if it failed; ${advice}`;
      throw this.ringSource.subscriber.ring.error("UNSUPPORTED", predicate);
    }
    return super[Symbol.asyncIterator]();
  }

  /** A live view of the ring's header. It expires when the reader closes, and after a reset. */
  get header(): T["ringHeader"] {
    const { subscriber, closed } = this.ringSource;
    if (this.headerView.ring !== subscriber.ring) {
      if (closed) throw subscriber.ring.error("CLOSED", "has been closed by this reader");
      this.headerView = new HeaderView(subscriber.ring, this.spec.ringHeader, "View");
    }
    return this.headerView.view;
  }

  /** Where the record being delivered starts, in the cursors' unit. Outside a handler, where the next read starts. */
  get position(): bigint {
    return this.ringSource.position;
  }

  /**
   * The canonical schema of the records as they are lent, on layoutgen's own format.
   * @internal
   */
  get schema(): string | undefined {
    return this.ringSource.schema;
  }

  /** Blocks this thread until a poll has something to do. False at the time-out, or once the producer has finished. */
  wait(timeoutMs: number = Infinity): boolean {
    this.delivery.getReady();
    checkArgument(this.spec.name, "timeoutMs", timeoutMs, aDuration);
    return this.ringSource.waiting.wait(timeoutMs);
  }

  /**
   * With `commit: length` or `stamp`, passes over the claim that holds the consumer up, and tells whether there was one.
   * Call it only when that claim's producer is dead: a live one would go on to write over other records.
   */
  unblock(): boolean {
    this.delivery.getReady();
    const { subscriber, role, isStale } = this.ringSource;
    if (role !== "consumer") throw subscriber.ring.error("UNSUPPORTED", "can be unblocked only by its consumer");
    return !isStale && subscriber.unblock?.() === true;
  }

  /** Whether the producer is ready, and its heartbeat is within `peerTimeout`. */
  isPeerAlive(): boolean {
    return this.ringSource.lifecycle.isPeerAlive();
  }

  /** Resolves once the producer is alive, or has shut down. */
  async waitForPeer(options?: PeerWait): Promise<void> {
    checkOptions(this.spec.name, options, OPEN_OPTIONS);
    await this.ringSource.lifecycle.waitForPeer(options);
  }

  /** Raises the ring's `shutdown`, which the producer can see with `isShutdown()`. */
  shutdown(): void {
    this.ringSource.lifecycle.shutDown();
    this.ringSource.bells?.shutDown();
    this.ringSource.interrupt();
  }

  /** Whether the ring's `shutdown` is raised. */
  isShutdown(): boolean {
    return this.ringSource.lifecycle.isShutdown();
  }
}
