import type { Msg } from "@nats-io/transport-node";
import type { Upgrade } from "../../evolution/upgrade.js";
import { failure } from "../messages/failure.js";
import { Inbox } from "../messages/inbox.js";
import type { NatsTopicSpec, TopicTypes } from "../payload.js";
import { FingerprintBlock } from "./fingerprint-block.js";
import type { Link } from "./link.js";
import type { NatsReaderOptions } from "./options.js";
import { FINGERPRINT_HEADER, KnownSchemas } from "./schemas.js";

const MOST_USUAL = 8;

/** A plain subscription. Nothing holds up its publishers, and nothing is kept for it while it is away. */
export class CoreSource extends Inbox {
  private readonly link: Link;
  private readonly schemas: KnownSchemas;
  /** The headers of the first few schemas that were found readable, and what their records need. */
  private readonly usual: { readonly block: FingerprintBlock; readonly upgrade: Upgrade | undefined }[] = [];

  constructor(spec: NatsTopicSpec<TopicTypes>, link: Link, options: NatsReaderOptions) {
    super(spec, options, { lossless: false, atMostOnce: true });
    this.link = link;
    this.schemas = new KnownSchemas(spec);
    link.watch({
      down: () => this.lose("reset", 0, "the connection to NATS broke, and what is sent until it is back is missed"),
      failed: (error) => this.fail(error),
    });
    link.connection.subscribe(spec.subject, {
      callback: (error, message) => {
        if (error) this.fail(failure(this.topic, "the server refused", error, "PERMISSION_DENIED"));
        else this.receive(message);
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

  private receive(message: Msg): void {
    const { data } = message;
    const { schemas, usual } = this;
    for (const { block, upgrade } of usual) if (block.precedes(data)) return this.pushOrDrop(data, upgrade);
    const fingerprint = message.headers?.get(FINGERPRINT_HEADER);
    try {
      if (schemas.admits(fingerprint) || schemas.learn(fingerprint!, message, `a writer of ${message.subject}`)) {
        const upgrade = schemas.upgradeFor(fingerprint);
        if (fingerprint && usual.length < MOST_USUAL && !usual.some(({ block }) => block.fingerprint === fingerprint)) {
          usual.push({ block: new FingerprintBlock(this.link.client, fingerprint), upgrade });
        }
        this.pushOrDrop(data, upgrade);
      } else this.lose("corrupt", 1, "records came from a writer with another schema before it had stated that schema");
    } catch (error) {
      this.fail(failure(this.topic, "cannot check a writer's schema", error));
    }
  }
}
