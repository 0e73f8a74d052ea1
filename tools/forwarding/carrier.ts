import { setImmediate, setTimeout } from "node:timers/promises";
import { isFlat } from "../../generator/model/members.js";
import type { BytesView } from "../../runtime/records/index.js";
import { type AnyReader, drainInto, followInto, type Take, takeBytes, takeEach } from "../internals.js";
import { type LoadedTopic, payloadTypeOf } from "../open/load-topic.js";
import type { Destination } from "./destination.js";
import { headerCopier } from "./headers.js";

/** Room usually comes sooner than the shortest timer. */
const EAGER_MS = 1;

export interface Cargo {
  readonly reader: AnyReader;
  /** The topic whose record headers it lends. */
  readonly source: LoadedTopic;
  /** The one whose payload it lends, which has the destination's schema. */
  readonly lentAs: LoadedTopic;
  /** Comes before each batch, and throws if that must not be written. */
  readonly check?: () => void;
}

/** Moves records from a reader to a destination. What has no room there stays unread. */
export class Carrier {
  /** Whether the last record that it came to had no room. */
  isHeldUp = false;
  private readonly reader: AnyReader;
  private readonly forward: Take;

  constructor(cargo: Cargo, destination: Destination) {
    const write = batchWriter(cargo, destination);
    this.reader = cargo.reader;
    this.forward = (batch) => {
      cargo.check?.();
      destination.batch(() => void (this.isHeldUp = !write(batch)));
      return !this.isHeldUp;
    };
  }

  /** Returns when the reader has finished or is closed, or at the signal. */
  async carry(signal: AbortSignal, afterWriting?: () => void): Promise<void> {
    const forward: Take = (batch) => {
      const isAll = this.forward(batch);
      afterWriting?.();
      return isAll;
    };
    while (await followInto(this.reader, forward, signal)) await this.catchUp(signal, afterWriting);
  }

  /** Moves all that the reader has, and waits for room as often as it takes, or until the signal. */
  async catchUp(signal: AbortSignal, afterWriting?: () => void): Promise<void> {
    for (let movedAt = performance.now(); !signal.aborted;) {
      const { count, isHeldUp } = drainInto(this.reader, this.forward);
      if (count > 0) {
        movedAt = performance.now();
        afterWriting?.();
      }
      if (!isHeldUp) return;
      await (performance.now() - movedAt < EAGER_MS ? setImmediate() : setTimeout(1));
    }
  }
}

function batchWriter({ source, lentAs }: Cargo, destination: Destination): Take {
  const headerOf = headerCopier(source, destination.target);
  const { payload } = lentAs.model;
  if (payload.kind === "record" && isFlat(payload) && !headerOf) {
    return takeBytes((run) => destination.tryWriteRun(run, payload.size));
  }
  const type = payloadTypeOf(lentAs);
  return takeEach((view, header) =>
    destination.tryWrite(type?.bytesOf(view) ?? (view as BytesView), headerOf?.(header)),
  );
}
