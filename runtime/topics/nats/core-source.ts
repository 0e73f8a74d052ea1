import { failure } from "../messages/failure.js";
import { Inbox } from "../messages/inbox.js";
import { DEFAULT_LOSSY_BUFFER_SIZE } from "../messages/options.js";
import type { NatsTopicSpec, TopicTypes } from "../payload.js";
import type { Link } from "./link.js";
import type { NatsReaderOptions } from "./options.js";

/** A plain subscription. Nothing holds up its publishers, and nothing is kept for it while it is away. */
export class CoreSource extends Inbox {
  private readonly link: Link;

  constructor(spec: NatsTopicSpec<TopicTypes>, link: Link, options: NatsReaderOptions) {
    super(spec, options, DEFAULT_LOSSY_BUFFER_SIZE);
    this.link = link;
    link.watch({
      down: () => this.lose("reset", 0, "the connection to NATS broke, and what is sent until it is back is missed"),
      failed: (error) => this.fail(error),
    });
    link.connection.subscribe(spec.subject, {
      callback: (error, message) => {
        if (error) this.fail(failure(this.topic, "the server refused", error, "PERMISSION_DENIED"));
        else this.pushOrDrop(message.data);
      },
    });
  }

  /** The number of records that were read. */
  get position(): number {
    return this.nextRecord;
  }

  protected disconnect(): void {
    this.link.close();
  }
}
