import { aDuration, checkArgument } from "../../calls/options.js";
import type { LossLog } from "../loss-log.js";
import type { TopicSpec, TopicTypes } from "../payload.js";
import { Reader } from "../reader.js";
import type { AeronSource } from "./source.js";

/** Subscribes to an Aeron stream. Each publisher's records come in order, and those of several are interleaved. */
export class AeronReader<T extends TopicTypes> extends Reader<T> {
  private readonly spec: TopicSpec<T>;
  private readonly subscription: AeronSource;

  /** @internal */
  constructor(spec: TopicSpec<T>, source: AeronSource, losses: LossLog) {
    super(spec, source, losses);
    this.spec = spec;
    this.subscription = source;
  }

  /** The session ids of the publishers that it has now. */
  get sessions(): number[] {
    return this.subscription.sessions;
  }

  /** In a handler, or the body of `for await`: the session id of the record's publisher. */
  get session(): number | undefined {
    return this.subscription.session;
  }

  /** Blocks this thread until a poll has something to do. False at the time-out. */
  wait(timeoutMs: number = Infinity): boolean {
    this.delivery.getReady();
    checkArgument(this.spec.name, "timeoutMs", timeoutMs, aDuration);
    return this.subscription.waiting.wait(timeoutMs);
  }
}
