import { setImmediate } from "node:timers/promises";
import type { NatsConnection, NodeConnectionOptions } from "@nats-io/transport-node";
import { keepTrying } from "../../calls/keep-trying.js";
import { refuseArgument, type OpenOptions } from "../../calls/options.js";
import { LayoutError } from "../../records/layout-error.js";
import { failure } from "../messages/failure.js";
import type { NatsTopicSpec, TopicTypes } from "../payload.js";
import { type CoreClient, fromEnvironment, loadCoreClient } from "./client.js";
import type { NatsOptions } from "./options.js";

/** The client's own are to give up after ten tries, two seconds apart, and to notice a dead peer after minutes. */
const DEFAULTS: NodeConnectionOptions = {
  maxReconnectAttempts: -1,
  reconnectTimeWait: 250,
  pingInterval: 10_000,
  timeout: 5000,
};

const UNREACHABLE = [
  "ECONNREFUSED",
  "ECONNRESET",
  "EHOSTUNREACH",
  "ENETUNREACH",
  "EPIPE",
  "ETIMEDOUT",
  "ENOTFOUND",
  "EAI_AGAIN",
];

export interface LinkEvents {
  /** The client has thrown away what it had not written, and the server what it had not delivered. */
  down?(): void;
  up?(): void;
  /** The link is of no more use. */
  failed(error: LayoutError): void;
}

/** One reader's or writer's connection, and what happens to it. */
export class Link {
  readonly client: CoreClient;
  readonly connection: NatsConnection;
  /** Where this user may take answers, if not under the usual prefix. */
  readonly inboxPrefix: string | undefined;
  isUp = true;
  private readonly topic: string;
  private events: LinkEvents | undefined;
  private failure: LayoutError | undefined;
  private closed = false;

  private constructor(topic: string, client: CoreClient, connection: NatsConnection, inboxPrefix: string | undefined) {
    this.topic = topic;
    this.client = client;
    this.connection = connection;
    this.inboxPrefix = inboxPrefix;
    void this.followStatus();
  }

  static async open(spec: NatsTopicSpec<TopicTypes>, options: NatsOptions & OpenOptions): Promise<Link> {
    const client = await loadCoreClient(spec.name);
    const given: NodeConnectionOptions = options.connection ?? {};
    const servers = serverList(spec.name, options.servers ?? given.servers ?? spec.servers ?? process.env["NATS_URL"]);
    const what = `cannot connect to ${servers.join(", ") || "the default NATS server"}`;
    return keepTrying(options, async () => {
      try {
        const settings = { ...DEFAULTS, name: `layoutgen ${spec.name}`, ...fromEnvironment(client, given), ...given };
        // The client ignores an address's scheme, and insists on TLS only if this is set.
        if (servers.some((server) => /^tls:/i.test(server))) settings.tls ||= fromEnvironment(client, given).tls ?? {};
        return new Link(spec.name, client, await client.connect({ ...settings, servers }), given.inboxPrefix);
      } catch (error) {
        if (error instanceof client.AuthorizationError) throw failure(spec.name, what, error, "PERMISSION_DENIED");
        throw failure(spec.name, what, error, isUnreachable(client, error) ? "RING_NOT_FOUND" : "TRANSPORT_FAILED");
      }
    });
  }

  /** The largest message that the server takes, headers included. It is unknown while the link is down. */
  get maxPayload(): number | undefined {
    return this.connection.info?.max_payload;
  }

  watch(events: LinkEvents): void {
    this.events = events;
    if (this.failure) events.failed(this.failure);
  }

  /** Resolves once the server has handled all that was sent, and any refusal of it has been told. */
  async roundTrip(): Promise<void> {
    await this.connection.flush();
    // A refusal comes before the answer, but takes more promises to get here.
    await setImmediate();
    this.check();
  }

  check(): void {
    if (this.failure) throw this.failure;
  }

  close(): void {
    this.closed = true;
    void this.connection.close();
  }

  private async followStatus(): Promise<void> {
    for await (const status of this.connection.status()) {
      if (this.closed) continue;
      if (status.type === "disconnect") {
        this.isUp = false;
        this.events?.down?.();
      } else if (status.type === "reconnect") {
        this.isUp = true;
        this.events?.up?.();
      } else if (status.type === "error" && status.error instanceof this.client.PermissionViolationError) {
        // A user who may not delete consumers leaves them for the server to forget.
        if (status.error.subject.startsWith("$JS.API.CONSUMER.DELETE.")) continue;
        this.fail(failure(this.topic, "the server refused", status.error, "PERMISSION_DENIED"));
      }
    }
    this.fail(failure(this.topic, "the connection to NATS has ended", await this.connection.closed()));
  }

  private fail(error: LayoutError): void {
    if (this.closed || this.failure) return;
    this.failure = error;
    this.events?.failed(error);
  }
}

function serverList(topic: string, servers: string | readonly string[] | undefined): string[] {
  const list = [servers ?? []].flat();
  if (list.some((server) => typeof server !== "string")) refuseArgument(topic, "servers", "addresses", servers);
  // The client would ignore them, and they would show in error messages.
  if (list.some((server) => server.includes("@"))) {
    throw new LayoutError(
      "INVALID_ARGUMENT",
      `${topic}: a server's address holds credentials; pass them in the connection option, or in NATS_USER and NATS_PASSWORD`,
    );
  }
  return list.flatMap((server) => server.split(/[\s,]+/)).filter((server) => server !== "");
}

function isUnreachable(client: CoreClient, error: unknown): boolean {
  if (error instanceof client.TimeoutError || error instanceof client.ClosedConnectionError) return true;
  // The client has "an undefined error" for a port that accepts and then closes, as a proxy before no server does.
  if (error instanceof client.ConnectionError && /refused|undefined error/.test(error.message)) return true;
  return UNREACHABLE.includes((error as NodeJS.ErrnoException | undefined)?.code ?? "");
}
