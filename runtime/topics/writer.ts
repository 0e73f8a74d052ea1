import type { Sink, Unit } from "../transport/seam.js";
import { Encoder } from "./encoder.js";
import type { WriterOptions } from "./options.js";
import type { TopicSpec, TopicTypes } from "./payload.js";
import { SendQueue } from "./send-queue.js";

/** What a writer's `stats` gives. Amounts are in `unit`. */
export interface WriterStats {
  /** Written by this writer. */
  readonly records: number;
  /** Written and not yet consumed. */
  readonly lag: number;
  readonly capacity: number;
  readonly unit: Unit;
  /** How many sends are waiting for room. */
  readonly waiting: number;
  /** What they count against `maxWaitingBytes`. */
  readonly waitingBytes: number;
}

/** Writes a topic, whatever its transport. */
export class Writer<T extends TopicTypes> implements Disposable {
  protected readonly encoder: Encoder<T>;
  protected readonly queue: SendQueue<T>;
  private readonly sink: Sink;

  /** @internal */
  constructor(spec: TopicSpec<T>, sink: Sink, options: WriterOptions, encoder = new Encoder(spec, sink)) {
    this.sink = sink;
    this.encoder = encoder;
    this.queue = new SendQueue(spec.name, sink, this.encoder, options);
  }

  /** Waits for room without blocking the event loop. Records go out in call order, as they were at the call. */
  send(value: T["input"], header?: T["headerInput"]): Promise<void> {
    return this.queue.send(value, header);
  }

  /** False if there is no room now for it and for the sends that are waiting. */
  tryPublish(value: T["input"], header?: T["headerInput"]): boolean {
    return this.queue.letPass(false) && this.encoder.put(value, header, false);
  }

  /**
   * For a command that copies records in bulk, and so has no sends that wait.
   * @internal
   */
  tryPublishFrom(data: DataView, at: number, size: number): boolean {
    return this.encoder.putCopy(data, at, size, undefined, false);
  }

  /** How much it has written, and how much is unread or waiting. */
  stats(): WriterStats {
    const { sink, queue } = this;
    return {
      records: sink.records,
      ...sink.backlog(),
      unit: sink.unit,
      waiting: queue.count,
      waitingBytes: queue.bytes,
    };
  }

  /** May be called twice, and from a fill. A `send` that is still waiting is rejected. */
  close(): void {
    this.queue.close();
    this.sink.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
