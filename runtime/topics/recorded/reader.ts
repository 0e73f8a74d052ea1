import { LayoutError } from "../../records/layout-error.js";
import type { Source } from "../../transport/seam.js";
import type { LossLog } from "../loss-log.js";
import type { TopicSpec, TopicTypes } from "../payload.js";
import { Reader } from "../reader.js";

type PlacedSource = Source & { readonly position: bigint };

/** Reads a recording or a journal. It has the calls of a ring's reader, as on a feed whose producer has finished. */
export class RecordedReader<T extends TopicTypes> extends Reader<T> {
  private readonly placed: PlacedSource;
  private readonly name: string;

  /** @internal */
  constructor(spec: TopicSpec<T>, source: PlacedSource, losses: LossLog) {
    super(spec, source, losses, spec.recordHeader);
    this.placed = source;
    this.name = spec.name;
  }

  /** That of the record being delivered. Outside a handler, the `from` with which a new reader would go on. */
  get position(): bigint {
    return this.placed.position;
  }

  /** Whether a poll has something to do. It never has to wait. */
  wait(): boolean {
    this.delivery.getReady();
    return !this.finished;
  }

  isPeerAlive(): boolean {
    return false;
  }

  isShutdown(): boolean {
    return true;
  }

  async waitForPeer(): Promise<void> {}

  get header(): never {
    return this.refuse("header");
  }

  unblock(): never {
    return this.refuse("unblock");
  }

  shutdown(): never {
    return this.refuse("shutdown");
  }

  private refuse(member: string): never {
    throw new LayoutError("UNSUPPORTED", `${this.name}: ${member} needs a ring, and this reads a recording`);
  }
}
