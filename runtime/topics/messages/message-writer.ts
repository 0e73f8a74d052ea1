import type { BytesView } from "../../records/index.js";
import type { TopicSpec, TopicTypes } from "../payload.js";
import { Writer, type WriterStats } from "../writer.js";
import type { MessageWriterOptions } from "./options.js";
import type { Outbox } from "./outbox.js";

/** What a `MessageWriter`'s `stats` gives. */
export interface MessageWriterStats extends WriterStats {
  /** How many times records that were accepted may not have arrived. */
  readonly losses: number;
  /** How many records that was, at most. */
  readonly lost: number;
}

/** Writes a topic whose records leave as messages. `send` resolves when a record is accepted, not when it has arrived. */
export class MessageWriter<T extends TopicTypes> extends Writer<T> {
  private readonly outbox: Outbox;

  /** @internal */
  constructor(spec: TopicSpec<T>, outbox: Outbox, options: MessageWriterOptions) {
    super(spec, outbox, options);
    this.outbox = outbox;
  }

  /** Like `tryPublish`, for a payload that is already encoded. */
  tryPublishBytes(bytes: Uint8Array | BytesView): boolean {
    return this.queue.letPass(false) && this.encoder.putBytes(bytes, undefined, false);
  }

  /** Waits until the transport has confirmed everything sent so far, also after `close`. Rejects if it has failed. */
  async drained(): Promise<void> {
    await this.queue.flushed();
    await this.outbox.drained();
  }

  /**
   * How many records the transport has confirmed. In `onLoss`, those are all from before the records that were lost.
   * @internal
   */
  get confirmed(): number {
    return this.outbox.confirmed;
  }

  override stats(): MessageWriterStats {
    const { losses, lost } = this.outbox.losses;
    return { ...super.stats(), losses, lost };
  }
}
