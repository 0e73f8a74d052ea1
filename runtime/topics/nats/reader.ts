import { LayoutError } from "../../records/layout-error.js";
import type { Inbox } from "../messages/inbox.js";
import { isCalledByStream } from "../node-stream.js";
import type { TopicSpec, TopicTypes } from "../payload.js";
import { Reader } from "../reader.js";

/** By the server's clock, in Unix milliseconds. They tell a stream from an earlier one of its name. */
export interface StreamDates {
  readonly firstSequence: number;
  readonly first: number;
  /** Of the latest message that the reader knows of. */
  readonly latest: number;
}

type NumberedInbox = Inbox & { readonly position: number; readonly dates?: StreamDates };

/** Reads a NATS subject, or the JetStream stream that keeps it. */
export class NatsReader<T extends TopicTypes> extends Reader<T> {
  private readonly name: string;
  private readonly inbox: NumberedInbox;
  private isPiped = false;

  /** @internal */
  constructor(spec: TopicSpec<T>, inbox: NumberedInbox) {
    super(spec, inbox, inbox.losses);
    this.name = spec.name;
    this.inbox = inbox;
  }

  override [Symbol.asyncIterator](): AsyncGenerator<T["plain"], void, undefined> {
    this.isPiped ||= isCalledByStream();
    return super[Symbol.asyncIterator]();
  }

  /**
   * In a handler, the stream sequence of the record that is lent. Elsewhere, the `from` with which a new reader would go
   * on. Without a stream, it counts this reader's messages from 0.
   */
  get position(): bigint {
    if (!this.isPiped) return BigInt(this.inbox.position);
    const cause = "a Node stream has read ahead of what it has handled, so going on from here could skip records";
    throw new LayoutError("UNSUPPORTED", `${this.name}: ${cause}; read with \`for await\` to have a position`);
  }

  /** @internal */
  get dates(): StreamDates | undefined {
    return this.inbox.dates;
  }
}
