import { failure } from "../messages/failure.js";
import { Outbox, type PayloadLimit } from "../messages/outbox.js";
import type { NatsTopicSpec, TopicTypes } from "../payload.js";
import type { Link } from "./link.js";
import type { NatsWriterOptions } from "./options.js";

/**
 * Publishes each record at most once. The client buffers without limit and empties its buffer at each try to reconnect,
 * so records wait here while the link is down, and are confirmed by a round trip.
 */
export class CoreSink extends Outbox {
  protected readonly limit: PayloadLimit;
  private readonly link: Link;
  private readonly subject: string;

  constructor(spec: NatsTopicSpec<TopicTypes>, link: Link, options: NatsWriterOptions) {
    super(spec, options);
    this.link = link;
    this.subject = spec.subject;
    this.limit = { bytes: link.maxPayload ?? Infinity, source: "the server's max_payload" };
    link.watch({ up: () => this.flush(), failed: (error) => this.fail(error) });
  }

  protected transmit(): void {
    const { link, subject, unsent } = this;
    if (!link.isUp) return;
    const bytes = unsent.size;
    let records = 0;
    try {
      for (; unsent.size > 0; records++) link.connection.publish(subject, unsent.shift());
    } catch (error) {
      return this.fail(failure(this.topic, "cannot publish", error));
    }
    link.roundTrip().then(
      () => this.confirm(records, bytes),
      () => {
        if (this.stopped) return;
        this.confirm(records, bytes);
        this.losses.report("reset", records, "the connection to NATS broke before the server confirmed some records");
      },
    );
  }

  protected disconnect(): void {
    this.link.close();
  }
}
