import type { BytesView } from "../../runtime/records/index.js";
import { copy } from "../../runtime/records/memory.js";
import type {
  MessageWriter,
  NatsTopic,
  RingTopic,
  RingWriter as AnyRingWriter,
  RingWriterOptions,
  TopicTypes,
  UnixWriter,
} from "../../runtime/topics/index.js";
import type { Run } from "../../runtime/transport/run.js";
import { type ChosenTopic, hasShutdown } from "../open/choose-topic.js";
import type { Progress, Status } from "../../cli/support/status.js";
import { count } from "../../cli/support/wording.js";

type RingWriter = AnyRingWriter<TopicTypes>;

/** How long a stop waits for the last records to be confirmed. */
const LINGER_MS = 5000;

/** The topic that a bridge or a replay writes. A ring confirms a record by holding it, and others by their own means. */
export class Destination {
  readonly target: ChosenTopic;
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

  private constructor(target: ChosenTopic, writer: RingWriter | MessageWriter<TopicTypes>) {
    const { transport } = target.model;
    this.target = target;
    this.writer = writer;
    if (transport.kind === "shm_ring") this.ring = writer as RingWriter;
    else this.messages = writer as MessageWriter<TopicTypes>;
    if (transport.kind === "unix") this.socket = writer as UnixWriter<TopicTypes>;
  }

  static async open(
    target: ChosenTopic,
    status: Status,
    signal: AbortSignal,
    forRing?: RingWriterOptions,
  ): Promise<Destination> {
    const { model, topic, where } = target;
    if (model.transport.kind === "shm_ring") {
      return new Destination(target, await (topic as RingTopic<TopicTypes>).openWriter({ ...where, ...forRing }));
    }
    let destination: Destination | undefined;
    const opening = (topic as NatsTopic<TopicTypes>).openWriter({
      ...where,
      timeout: Infinity,
      signal,
      blockTimeout: LINGER_MS,
      onLoss: ({ lost }) => {
        status.loss(`warning: ${lost > 0 ? count(lost, "record") : "some records"} may not have reached ${model.name}`);
        if (lost > 0) destination?.noteDoubt();
      },
    });
    return (destination = new Destination(target, await status.waitingFor(model.name, opening)));
  }

  progress(): Progress {
    const { unconfirmed } = this;
    const detail = unconfirmed > 0 ? `${unconfirmed.toLocaleString("en-US")} unconfirmed` : undefined;
    return { records: this.messages?.confirmed ?? this.written, detail };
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
    if (this.messages!.confirmed === this.confirmedAtDoubt) this.returned += abandoned - this.lostBeforeDoubt;
    this.lostBeforeDoubt = abandoned;
    this.confirmedAtDoubt = undefined;
    this.doubt = new AbortController();
  }

  batch(body: () => void): void {
    if (this.ring) this.ring.batch(body);
    else body();
  }

  /** A socket that nobody reads has no room, since what is written to it goes nowhere. */
  tryWrite(bytes: Uint8Array | BytesView, header: unknown): boolean {
    if (this.socket?.readers === 0 || !this.writer.tryPublishBytes(bytes, header)) return false;
    this.written++;
    return true;
  }

  /** Writes the first `size` bytes of each of a run's records, and moves `run.next` past those that had room. */
  tryWriteRun(run: Run, size: number): void {
    if (this.socket?.readers === 0) return;
    const { outlet } = this.writer;
    const { data, origin, bounds, next: first, stop } = run;
    try {
      for (let at; run.next < stop && (at = outlet.reserve(size, false)) >= 0; run.next++) {
        copy(data, origin + bounds[2 * run.next]!, outlet.lease.data, at, size);
        if (outlet.commit(size) === false) break;
      }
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
    this.confirmedAtDoubt ??= this.socket.confirmed;
    this.doubt.abort();
  }
}
