import { aDuration, checkArgument } from "../../calls/options.js";
import type { LossLog } from "../loss-log.js";
import type { RingTopicSpec, TopicTypes } from "../payload.js";
import { RingReader } from "../ring/reader.js";
import type { HistorySource } from "./history-source.js";

/** A ring's reader, whose positions are those of its journal. */
export class HistoryReader<T extends TopicTypes> extends RingReader<T> {
  private readonly history: HistorySource;
  private readonly name: string;

  constructor(spec: RingTopicSpec<T>, source: HistorySource, losses: LossLog) {
    super(spec, source.own.source, losses, source);
    this.history = source;
    this.name = spec.name;
  }

  override get position(): bigint {
    return this.history.position;
  }

  override wait(timeoutMs: number = Infinity): boolean {
    this.delivery.getReady();
    checkArgument(this.name, "timeoutMs", timeoutMs, aDuration);
    return this.history.wait(timeoutMs);
  }
}
