import { Wakeup } from "../../calls/wakeup.js";
import type { Upgrade } from "../../evolution/upgrade.js";
import type { LayoutError } from "../../records/layout-error.js";
import { Run } from "../../transport/run.js";
import type { Backlog, LossReason, Source } from "../../transport/seam.js";
import { LossLog } from "../loss-log.js";
import type { TopicSpec, TopicTypes } from "../payload.js";
import { capacityOf, Frames, PREFIX } from "./frames.js";
import { DEFAULT_BUFFER_SIZE, DEFAULT_LOSSY_BUFFER_SIZE, type MessageReaderOptions } from "./options.js";

interface Gap {
  /** How many records were received before it. */
  readonly after: number;
  readonly reason: LossReason;
  readonly detail: string;
  lost: number;
  next: Gap | undefined;
}

/** Holds what a transport has received until it is read. Losses and the end are told in their place among the records. */
export abstract class Inbox implements Source {
  readonly run: Run = new Run();
  readonly unit = "records";
  readonly volatile = false;
  readonly losses: LossLog;
  protected readonly topic: string;
  protected readonly bufferSize: number;
  /** It may end in a part of a frame, which `received` does not count. */
  protected readonly frames: Frames = new Frames();
  protected received = 0;
  protected consumed = 0;
  protected closed = false;
  private readonly capacity: number;
  private readonly readable = new Wakeup();
  private horizon = 0;
  private lent = false;
  /** The number of the run's first record. */
  private runStart = 0;
  private firstGap: Gap | undefined;
  private lastGap: Gap | undefined;
  private ended = false;
  private failure: LayoutError | undefined;

  /**
   * It is `lossless` if it can hold its sender up, or catch up later. A loss without `onLoss` throws, unless the transport
   * itself promises only `atMostOnce`.
   */
  constructor(
    spec: TopicSpec<TopicTypes>,
    options: Omit<MessageReaderOptions, "from">,
    { lossless, atMostOnce = false }: { lossless: boolean; atMostOnce?: boolean },
  ) {
    this.topic = spec.name;
    this.bufferSize = options.bufferSize ?? (lossless ? DEFAULT_BUFFER_SIZE : DEFAULT_LOSSY_BUFFER_SIZE);
    this.capacity = capacityOf(this.bufferSize, spec.payload.minSize);
    this.losses = new LossLog({
      topic: spec.name,
      unit: this.unit,
      lossless: !atMostOnce,
      code: "RECORDS_LOST",
      onLoss: options.onLoss,
    });
  }

  begin(): void {
    this.horizon = this.received;
  }

  read(limit: number): boolean {
    while (this.firstGap?.after === this.consumed) {
      const { reason, lost, detail, next } = this.firstGap;
      this.firstGap = next;
      this.losses.report(reason, lost, detail);
      if (this.closed) return false;
    }
    const count = Math.min(limit, Math.min(this.horizon, this.firstGap?.after ?? this.horizon) - this.consumed);
    if (count === 0) {
      if (this.failure && this.consumed === this.received) throw this.failure;
      return false;
    }
    const { run } = this;
    const { bounds } = run;
    const { data } = this.frames;
    let at = this.frames.head;
    let shortest = 2 ** 30;
    for (let record = 0; record < count; record++) {
      const length = data.getUint32(at, true);
      if (length < shortest) shortest = length;
      bounds[2 * record] = at + PREFIX;
      bounds[2 * record + 1] = at += PREFIX + length;
    }
    run.data = data;
    run.count = count;
    run.shortest = shortest;
    this.lent = true;
    this.runStart = this.consumed;
    return true;
  }

  consume(count: number): void {
    const { bounds } = this.run;
    const first = this.consumed - this.runStart;
    if (count === first) return;
    // A distance, because what a handler sent may have come straight back and moved the frames to another block.
    this.frames.head += bounds[2 * count - 1]! - bounds[2 * first]! + PREFIX;
    this.consumed += count - first;
    if (!this.isFull) this.resume?.();
  }

  release(count: number): void {
    this.lent = false;
    this.consume(count);
  }

  extentOf(): number {
    return 1;
  }

  isIntact(): boolean {
    return true;
  }

  isFinished(): boolean {
    return this.ended && !this.hasNews;
  }

  whenReadable(): Promise<void> {
    return this.hasNews || this.ended ? Promise.resolve() : this.readable.next();
  }

  interrupt(): void {
    this.readable.wake();
  }

  backlog(): Backlog {
    return { lag: this.received - this.consumed, capacity: this.capacity };
  }

  close(): void {
    this.closed = true;
    this.disconnect();
  }

  protected abstract disconnect(): void;

  /** Called when reading has left room. */
  protected resume?(): void;

  /** The number of the record that is lent, or else of the next to be. */
  protected get nextRecord(): number {
    return this.lent ? this.runStart + Math.max(0, this.run.next - 1) : this.consumed;
  }

  protected get isFull(): boolean {
    return this.frames.size >= this.bufferSize && this.received > this.consumed;
  }

  protected push(payload: Uint8Array, upgrade?: Upgrade): void {
    if (this.failure) return;
    const { frames } = this;
    const { length } = payload;
    frames.makeRoom(PREFIX + length + (upgrade?.growth ?? 0));
    const at = frames.tail + PREFIX;
    frames.bytes.set(payload, at);
    frames.seal(upgrade?.apply(frames.data, at, length, frames.data, at) ?? length);
    this.arrived(1);
  }

  /** For a sender that cannot be held up. */
  protected pushOrDrop(payload: Uint8Array, upgrade?: Upgrade): void {
    if (this.isFull) this.lose("lapped", 1, "records came faster than they were read, and filled bufferSize");
    else this.push(payload, upgrade);
  }

  protected arrived(records: number): void {
    this.received += records;
    this.readable.wake();
  }

  protected lose(reason: LossReason, lost: number, detail: string): void {
    if (this.failure) return;
    const last = this.firstGap && this.lastGap;
    if (last?.after === this.received && last.reason === reason) last.lost += lost;
    else {
      this.lastGap = { after: this.received, reason, detail, lost, next: undefined };
      if (last) last.next = this.lastGap;
      else this.firstGap = this.lastGap;
    }
    this.readable.wake();
  }

  /** Nothing more will come. */
  protected end(): void {
    this.ended = true;
    this.readable.wake();
  }

  /** Reading throws this once it has delivered what came before, and nothing that comes after is kept. */
  protected fail(error: LayoutError): void {
    this.failure ??= error;
    this.readable.wake();
  }

  private get hasNews(): boolean {
    return this.received > this.consumed || this.firstGap !== undefined || this.failure !== undefined;
  }
}
