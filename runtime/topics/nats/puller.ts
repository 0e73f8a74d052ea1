import type { Msg, Subscription } from "@nats-io/transport-node";
import { Wakeup } from "../../calls/wakeup.js";
import { LayoutError } from "../../records/layout-error.js";
import { idOf, type MessageId } from "./message-id.js";
import type { Consumer, Stream } from "./stream.js";

const NANOS_PER_MS = 1e6;
const PULL_MESSAGES = 8192;
const PULL_EXPIRES_MS = 2000;
/** The server answers a pull when it expires, so a longer silence means that the consumer is gone. */
const SILENCE_MS = 5000;
/** Room for a message's subject and reply subject, which a pull's `max_bytes` counts. */
const ENVELOPE_BYTES = 8192;
const MARKER_HEADER = "Nats-Marker-Reason";

export interface Stored {
  readonly sequence: number;
  /** When it was stored, in Unix milliseconds. */
  readonly time: number;
  /** How many more the stream had for the subject when it sent this one. */
  readonly pending: number;
  readonly id: MessageId | undefined;
  /** Whether the server put it there, to say that it has removed the subject's last message. */
  readonly isMarker: boolean;
  readonly message: Msg;
}

/**
 * Pulls a stream's messages in order through one short-lived consumer. The client's own consumers limit a pull by count
 * or by size, but bounded memory for messages of any size takes both.
 */
export class Puller {
  private readonly stream: Stream;
  private readonly pullSubject: string;
  private readonly batch: number;
  private maxBytes: number;
  private readonly subscription: Subscription;
  private readonly news = new Wakeup();
  private arrived: Stored[] = [];
  private delivered = 0;
  private messagesLeft = 0;
  private bytesLeft = 0;
  private heardAt = 0;
  private broken = false;
  private refusal: LayoutError | undefined;

  private constructor(stream: Stream, { pullSubject, maxBatch }: Consumer, bufferSize: number) {
    const { link } = stream;
    this.stream = stream;
    this.pullSubject = pullSubject;
    this.batch = Math.min(PULL_MESSAGES, maxBatch);
    this.maxBytes = Math.max(bufferSize, (link.maxPayload ?? 0) + ENVELOPE_BYTES);
    this.subscription = link.connection.subscribe(link.client.createInbox(link.inboxPrefix), {
      callback: (error, message) => (error ? this.stop() : this.receive(message)),
    });
  }

  static async start(stream: Stream, sequence: number, bufferSize: number): Promise<Puller> {
    return new Puller(stream, await stream.replaceConsumer(sequence), bufferSize);
  }

  /** Waits for the next messages. It gives none once this consumer cannot be trusted to have missed nothing. */
  async next(): Promise<Stored[]> {
    while (this.arrived.length === 0 && !this.broken) {
      if (this.messagesLeft <= 0 || this.bytesLeft <= 0) this.pull();
      await this.news.within(SILENCE_MS);
      if (this.arrived.length === 0 && performance.now() - this.heardAt >= SILENCE_MS) this.stop();
    }
    const { arrived } = this;
    if (this.refusal && arrived.length === 0) throw this.refusal;
    this.arrived = [];
    this.heardAt = performance.now();
    return arrived;
  }

  stop(): void {
    this.broken = true;
    this.subscription.unsubscribe();
    this.news.wake();
  }

  private pull(): void {
    this.messagesLeft = this.batch;
    this.bytesLeft = this.maxBytes;
    this.heardAt = performance.now();
    const request = { batch: this.batch, max_bytes: this.maxBytes, expires: PULL_EXPIRES_MS * NANOS_PER_MS };
    const reply = this.subscription.getSubject();
    this.stream.link.connection.publish(this.pullSubject, JSON.stringify(request), { reply });
  }

  private receive(message: Msg): void {
    if (!message.reply) return this.receiveStatus(message);
    // $JS.ACK.[domain.account.]stream.consumer.deliveries.sequence.delivery.time.pending[.token]
    const tokens = message.reply.split(".");
    const at = tokens.length === 9 ? 5 : 7;
    if (Number(tokens[at + 1]) !== ++this.delivered) return this.stop();
    this.arrived.push({
      sequence: Number(tokens[at]),
      time: Number(tokens[at + 2]) / NANOS_PER_MS,
      pending: Number(tokens[at + 3]),
      id: idOf(message),
      isMarker: message.data.length === 0 && message.headers?.has(MARKER_HEADER) === true,
      message,
    });
    this.messagesLeft--;
    this.bytesLeft -= (message as Msg & { size(): number }).size();
    this.news.wake();
  }

  private receiveStatus({ headers }: Msg): void {
    const expired = headers?.code === 408;
    const filled = headers?.code === 409 && /exceeds maxbytes|batch completed/i.test(headers.description);
    // A new consumer would be refused in the same way.
    if (headers?.code === 400 || (headers?.code === 409 && /^exceeded maxrequest/i.test(headers.description))) {
      this.refusal = this.stream.refusal("TRANSPORT_FAILED", `refused to be read: ${headers.description}`);
    }
    if (!expired && !filled) return this.stop();
    // A message that was stored under a higher max_payload than today's.
    if (filled && this.messagesLeft === this.batch) this.maxBytes *= 2;
    this.messagesLeft = 0;
    this.heardAt = performance.now();
    this.news.wake();
  }
}
