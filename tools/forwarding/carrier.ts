import { setImmediate, setTimeout } from "node:timers/promises";
import { canonicalSchema } from "../../generator/model/canonical-schema.js";
import type { BytesView } from "../../runtime/records/index.js";
import type { Batch, Reader, TopicTypes } from "../../runtime/topics/index.js";
import { type LoadedTopic, recordHeaderOf, specOf } from "../open/load-topic.js";
import type { GeneratedType } from "../open/run-generated.js";
import type { Destination } from "./destination.js";

type Fields = Record<string, unknown>;

/** Room usually comes sooner than the shortest timer. */
const EAGER_MS = 1;

/** Moves records from a reader to a destination. The reader lends the destination's payload, and what has no room there stays unread. */
export class Carrier {
  /** Whether the last record that it came to had no room. */
  isHeldUp = false;
  private readonly destination: Destination;
  private readonly write: (batch: Batch<TopicTypes>) => void;

  constructor(source: LoadedTopic, destination: Destination) {
    this.destination = destination;
    this.write = batchWriter(source, destination);
  }

  /** Returns when the reader has finished or is closed, or at the signal. */
  async carry(reader: Reader<TopicTypes>, signal: AbortSignal, afterWriting?: () => void): Promise<void> {
    while (!signal.aborted) {
      const pause = new AbortController();
      const stop = (): void => pause.abort();
      const forward = (batch: Batch<TopicTypes>): void => {
        this.forward(batch);
        afterWriting?.();
        if (this.isHeldUp) stop();
      };
      signal.addEventListener("abort", stop);
      await reader
        .subscribeBatches(forward, { signal: pause.signal })
        .finally(() => signal.removeEventListener("abort", stop));
      if (!this.isHeldUp) return;
      await this.catchUp(reader, signal, afterWriting);
    }
  }

  /** Moves all that the reader has, and waits for room as often as it takes, or until the signal. */
  async catchUp(reader: Reader<TopicTypes>, signal: AbortSignal, afterWriting?: () => void): Promise<void> {
    for (let movedAt = performance.now(); !signal.aborted;) {
      this.isHeldUp = false;
      if (reader.drain(this.forward) > 0) {
        movedAt = performance.now();
        afterWriting?.();
      }
      if (!this.isHeldUp) return;
      await (performance.now() - movedAt < EAGER_MS ? setImmediate() : setTimeout(1));
    }
  }

  private readonly forward = (batch: Batch<TopicTypes>): void => {
    const { run } = batch;
    const { stop } = run;
    this.destination.batch(() => this.write(batch));
    this.isHeldUp = run.next < stop;
  };
}

function batchWriter(source: LoadedTopic, destination: Destination): (batch: Batch<TopicTypes>) => void {
  const { target } = destination;
  const headerOf = headerCopier(source, target);
  const { flat, minSize } = specOf(target).payload;
  if (flat && !headerOf) return ({ run }) => destination.tryWriteRun(run, minSize);

  const { payload } = target.model;
  const type = payload.kind === "bytes" ? undefined : (target.generated[payload.name] as GeneratedType);
  return (batch) => {
    for (const view of batch) {
      let isWritten = false;
      try {
        isWritten = destination.tryWrite(type?.bytesOf(view) ?? (view as BytesView), headerOf?.(batch.header));
      } finally {
        if (!isWritten) batch.run.next--;
      }
      if (!isWritten) return;
    }
  };
}

/** Between rings with the same record header, all of it is kept. Otherwise only a union's tag is. */
function headerCopier(source: LoadedTopic, target: LoadedTopic): ((header: unknown) => Fields) | undefined {
  const [from, to] = [recordHeaderOf(source.model), recordHeaderOf(target.model)];
  if (from && to && canonicalSchema(from) === canonicalSchema(to)) {
    const type = source.generated[from.name] as { toObject(view: unknown): Fields };
    return (header) => type.toObject(header);
  }
  const { payload } = source.model;
  if (payload.kind !== "union" || payload.tag.in !== "header") return undefined;
  const { name } = payload.tag;
  return (header) => ({ [name]: (header as Fields)[name] });
}
