import type { MsgHdrs } from "@nats-io/transport-node";
import { failure } from "../messages/failure.js";
import { Outbox, type PayloadLimit } from "../messages/outbox.js";
import type { NatsTopicSpec, TopicTypes } from "../payload.js";
import { FingerprintBlock, headersWith } from "./fingerprint-block.js";
import type { Link } from "./link.js";
import type { NatsWriterOptions } from "./options.js";
import { WriterSchema } from "./schemas.js";

/** A reader with another schema can read nothing until it has seen the writer's. */
const RESTATE_SCHEMA_MS = 100;
/** No less than a header block with a fingerprint. */
const HEADER_BYTES = 48;

/**
 * Publishes each record at most once. The client buffers without limit and empties its buffer at each try to reconnect,
 * so records wait here while the link is down, and are confirmed by a round trip.
 */
export class CoreSink extends Outbox {
  protected readonly limit: PayloadLimit;
  private readonly link: Link;
  private readonly subject: string;
  private readonly schema: WriterSchema | undefined;
  private readonly headers: MsgHdrs | undefined;
  private schemaStatedAt = -Infinity;

  constructor(spec: NatsTopicSpec<TopicTypes>, link: Link, options: NatsWriterOptions) {
    super(spec, options);
    this.link = link;
    this.subject = spec.subject;
    this.schema = link.connection.info?.headers ? WriterSchema.of(spec) : undefined;
    this.headers = this.schema && new FingerprintBlock(link.client, this.schema.fingerprint).headers;
    this.limit = { bytes: link.maxPayload ?? Infinity, source: "the server's max_payload" };
    link.watch({ up: () => this.flush(), failed: (error) => this.fail(error) });
  }

  protected transmit(): void {
    const { link, subject, unsent } = this;
    if (!link.isUp) return;
    const bytes = unsent.size;
    let records = 0;
    try {
      for (; unsent.size > 0; records++) {
        const payload = unsent.shift();
        const headers = this.headersFor(payload, records === 0);
        link.connection.publish(subject, payload, headers && { headers });
      }
    } catch (error) {
      return this.fail(failure(this.topic, "cannot publish", error));
    }
    link.roundTrip().then(
      () => this.confirm(records, bytes),
      () => this.abandon(records, bytes, "the connection to NATS broke before the server confirmed some records"),
    );
  }

  protected disconnect(): void {
    this.link.close();
  }

  /** A payload at the server's limit leaves no room for any. */
  private headersFor(payload: Uint8Array, isFirstOfBurst: boolean): MsgHdrs | undefined {
    const room = this.limit.bytes - payload.length - HEADER_BYTES;
    if (!this.schema || room < 0) return undefined;
    if (!isFirstOfBurst || performance.now() - this.schemaStatedAt < RESTATE_SCHEMA_MS) return this.headers;
    const headers = headersWith(this.link.client, this.schema.fingerprint);
    if (this.schema.addTo(headers, room)) this.schemaStatedAt = performance.now();
    return headers;
  }
}
