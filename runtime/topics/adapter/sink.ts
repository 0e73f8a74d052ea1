import { failure } from "../messages/failure.js";
import { PREFIX } from "../messages/frames.js";
import type { MessageWriterOptions } from "../messages/options.js";
import { Outbox, type PayloadLimit } from "../messages/outbox.js";
import type { AdapterTopicSpec, TopicTypes } from "../payload.js";
import type { Adapter } from "./adapter.js";

const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === "function";

/** Gives the adapter one record at a time, which keeps their order whatever it does with them. */
export class AdapterSink extends Outbox {
  protected readonly limit: PayloadLimit = { bytes: 2 ** 30, source: "any record" };
  private readonly adapter: Pick<Adapter, "send">;
  private readonly subject: string;
  private sending = false;

  constructor(spec: AdapterTopicSpec<TopicTypes>, adapter: Pick<Adapter, "send">, options: MessageWriterOptions) {
    super(spec, options);
    this.adapter = adapter;
    this.subject = spec.subject;
  }

  protected transmit(): void {
    while (!this.sending && !this.stopped && this.unsent.size > 0) {
      // A copy, because adapters keep, clone and transfer the whole buffer behind what they are given.
      const payload = this.unsent.shift().slice();
      const size = PREFIX + payload.length;
      this.sending = true;
      let result: unknown;
      try {
        result = this.adapter.send(this.subject, payload);
      } catch (error) {
        return this.refused(error);
      }
      if (isThenable(result)) void this.waitFor(result, size);
      else this.sent(size);
    }
  }

  protected disconnect(): void {
    // The adapter is the application's to close.
  }

  private async waitFor(result: PromiseLike<unknown>, size: number): Promise<void> {
    try {
      await result;
    } catch (error) {
      return this.refused(error);
    }
    this.sent(size);
    this.flush();
  }

  private sent(size: number): void {
    this.sending = false;
    this.confirm(1, size);
  }

  private refused(error: unknown): void {
    this.fail(failure(this.topic, "the adapter could not send", error));
  }
}
