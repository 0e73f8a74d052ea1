import type { BytesView } from "../../runtime/records/index.js";
import type {
  MessageWriter,
  NatsTopic,
  RingWriter as AnyRingWriter,
  RingWriterOptions,
  TopicTypes,
  UnixWriter,
} from "../../runtime/topics/index.js";
import { confirmedBy, type RawRun, tryWriteRun } from "../internals.js";
import type { Job, Progress } from "../job.js";
import { hasShutdown } from "../open/load-topic.js";
import { type PlacedTopic, ringOf } from "../open/place-topic.js";

type RingWriter = AnyRingWriter<TopicTypes>;

/** How long a stop waits for the last records to be confirmed. */
const LINGER_MS = 5000;

/** The topic that a bridge or a replay writes. A ring or Aeron's log confirms a record by holding it. */
export class Destination {
  readonly target: PlacedTopic;
  private readonly ring: RingWriter | undefined;
  private readonly messages: MessageWriter<TopicTypes> | undefined;
  private readonly writer: RingWriter | MessageWriter<TopicTypes>;
  private readonly socket: UnixWriter<TopicTypes> | undefined;
  private written = 0;
  private returned = 0;
  /** What had been confirmed when a socket's last reader left records behind. */
  private confirmedAtDoubt: number | undefined;
  private lostBeforeDoubt = 0;
  private doubt = new AbortController();

  private constructor(target: PlacedTopic, writer: RingWriter | MessageWriter<TopicTypes>) {
    const { transport } = target.model;
    this.target = target;
    this.writer = writer;
    if (transport.kind === "shm_ring" || transport.kind === "aeron") this.ring = writer as RingWriter;
    else this.messages = writer as MessageWriter<TopicTypes>;
    if (transport.kind === "unix") this.socket = writer as UnixWriter<TopicTypes>;
  }

  /** It is closed at the job's signal, which is what puts a limit on the wait for the last confirmations. */
  static async open(target: PlacedTopic, job: Job, forRing?: RingWriterOptions): Promise<Destination> {
    const { model, topic, where } = target;
    let destination: Destination | undefined = undefined;
    const opening =
      ringOf(target)?.openWriter({ ...where, ...forRing }) ??
      (topic as NatsTopic<TopicTypes>).openWriter({
        ...where,
        timeout: Infinity,
        signal: job.signal,
        blockTimeout: LINGER_MS,
        onLoss: (loss) => {
          job.loseWritten(loss, model.name);
          if (loss.lost > 0) destination?.noteDoubt();
        },
      });
    destination = new Destination(target, await job.waitingFor<Destination["writer"]>(model.name, opening));
    // Not from inside a write, in which a loss may stop the job.
    job.signal.addEventListener("abort", () => queueMicrotask(() => destination.close()));
    return destination;
  }

  progress(): Progress {
    const { messages } = this;
    return messages ? { records: confirmedBy(messages), unconfirmed: this.unconfirmed } : { records: this.written };
  }

  get unconfirmed(): number {
    return this.messages?.stats().lag ?? 0;
  }

  /** How many records the source may let go of: those that were confirmed, and those that were lost for good. */
  get settled(): number {
    return this.written - this.returned - this.unconfirmed;
  }

  /** Aborts when a socket's last reader leaves records unconfirmed. Call `takeBack` before trusting `settled` again. */
  get inDoubt(): AbortSignal {
    return this.doubt.signal;
  }

  /**
   * Once nothing is unconfirmed, takes those records out of `settled`, so that they go to the next reader. If another
   * reader has had later records meanwhile they stay lost, since they would come out of order.
   */
  takeBack(): void {
    if (this.confirmedAtDoubt === undefined) return;
    const { lost, lag } = this.messages!.stats();
    // A writer that has failed counts its last records as both.
    const abandoned = lost - lag;
    if (confirmedBy(this.messages!) === this.confirmedAtDoubt) this.returned += abandoned - this.lostBeforeDoubt;
    this.lostBeforeDoubt = abandoned;
    this.confirmedAtDoubt = undefined;
    this.doubt = new AbortController();
  }

  batch(body: () => void): void {
    if (this.ring) this.ring.batch(body);
    else body();
  }

  tryWrite(bytes: Uint8Array | BytesView, header: unknown): boolean {
    if (!this.writer.tryPublishBytes(bytes, header)) return false;
    this.written++;
    return true;
  }

  /** Writes the first `size` bytes of each of a run's records, and takes those that had room. */
  tryWriteRun(run: RawRun, size: number): void {
    const first = run.next;
    try {
      tryWriteRun(this.writer, run, size);
    } finally {
      this.written += run.next - first;
    }
  }

  /** Resolves once what was written so far is confirmed. */
  async confirmed(): Promise<void> {
    await this.messages?.drained();
  }

  /** Tells a ring's readers that nothing more will come. */
  finish(): void {
    if (hasShutdown(this.target.model)) this.ring?.shutdown();
  }

  /** `confirmed` then settles within `LINGER_MS`. */
  close(): void {
    this.writer.close();
  }

  private noteDoubt(): void {
    if (!this.socket) return;
    this.confirmedAtDoubt ??= confirmedBy(this.socket);
    this.doubt.abort();
  }
}
