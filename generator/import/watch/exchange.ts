// Marked records going through one ring, in at the owner's end or ours and out at either.
import type { LayoutModel } from "../../model/model.js";
import { dice } from "./marks.js";
import { type Owner, PATIENCE } from "./owner.js";
import { fill } from "./walk.js";

/** What a trial uses of a generated topic of `bytes`. */
export interface Topic {
  openReader(options: object): Promise<Reader>;
  openWriter(options: object): Promise<Writer>;
  inspect(options: object): Promise<{ capacity: number; unit: string; slotSize?: number }>;
}

interface Reader {
  poll(handler: (bytes: { toBytes(): Uint8Array }) => void, limit: number): number;
  close(): void;
}

interface Writer {
  tryPublish(bytes: Uint8Array): boolean;
  close(): void;
}

export type Side = "owner" | "ours";

export interface Plan {
  readonly lap: number;
  /** How many whole records the owner puts into an empty ring. */
  readonly held: number | undefined;
  readonly isLossless: boolean;
  readonly lengthsVary: boolean;
  /** Whether a record must have just its length, and not only start right. */
  readonly isExact: boolean;
}

/** The layout does not describe the ring. */
export class TrialFault extends Error {}

const LEAST_ROUNDS = 16;
const SMALL_BATCH = 40;

export class Exchange {
  written = 0;
  readonly #owner: Owner;
  readonly #topic: Topic;
  readonly #plan: Plan;
  /** How many fewer records may fit than in a new ring, because of a pad. */
  readonly #slack: number;
  readonly #roll = dice();
  #read = 0;
  /** On an overwriting ring each side reads every record. */
  #popped = 0;
  #reader: Reader | undefined;
  #writer: Writer | undefined;
  /** Whether our reader may have passed over records, and whether that is allowed now. */
  #hasSkipped = false;
  #maySkip = false;

  private constructor(owner: Owner, topic: Topic, { ring }: LayoutModel, plan: Plan) {
    this.#owner = owner;
    this.#topic = topic;
    this.#plan = plan;
    this.#slack = ring.framing.kind === "byte_records" ? 2 : 0;
  }

  static async begin(owner: Owner, topic: Topic, layout: LayoutModel, plan: Plan): Promise<Exchange> {
    const exchange = new Exchange(owner, topic, layout, plan);
    if (!plan.isLossless) await exchange.#openReader("latest");
    return exchange;
  }

  /** Batches of all sizes for more than two laps, with each end handed from side to side. */
  async run(producers: readonly Side[], consumers: readonly Side[]): Promise<void> {
    const { lap, isLossless } = this.#plan;
    const end = this.written + 2 * lap + 2;
    let [producer, consumer] = [producers[0]!, consumers[0]!];
    for (let round = 0; round < LEAST_ROUNDS || this.written < end; round++) {
      const wanted =
        (round % 3 === 0 || round >= LEAST_ROUNDS) && this.written < end
          ? lap
          : 1 + this.#roll(Math.min(lap, SMALL_BATCH));
      await this.produce(producer, Math.min(wanted, this.#room()));
      const unread = this.written - this.#read;
      if (isLossless) await this.#consume(consumer, round % 2 === 0 ? unread : this.#roll(unread + 1));
      else for (const side of consumers) await this.#consume(side, unread);
      if (round < LEAST_ROUNDS)
        [producer, consumer] = [producers[this.#roll(producers.length)]!, consumers[this.#roll(consumers.length)]!];
    }
    if (isLossless) await this.#consume(consumer, this.written - this.#read);
  }

  /** Goes on until the ring is full, which must be when the owner takes it to be. Our reader then empties it. */
  async fillBy(side: Side): Promise<void> {
    const { held, lap } = this.#plan;
    const start = this.written;
    if (side === "ours") await this.#write(lap + 2);
    const ours = this.written - start;
    if (side === "ours" && (ours > held! || ours < held! - this.#slack)) {
      throw new TrialFault(`our writer puts ${ours} records into an empty ring, and --push ${held}`);
    }
    this.#closeWriter();
    const full = await fill(this.#owner, this.written, lap + 2);
    this.written += full?.count ?? Infinity;
    if (this.written - start > held! + this.#slack / 2)
      throw new TrialFault("--push takes more records than the ring has room for");
    if (this.written - start < held! - this.#slack) throw new TrialFault("--push does not get the room that was freed");
    await this.#take(this.written - this.#read);
    if (!full!.isWaiting) return;
    if (!(await this.#owner.finish()))
      throw new TrialFault("a --push that waits for room is not woken when our reader frees it");
    this.written++;
    await this.#consume("ours", 1);
  }

  /** The ring is empty. */
  async wakePop(): Promise<void> {
    this.#closeReader();
    await this.#owner.pop(this.#read, 1, { patience: PATIENCE.brief });
    await this.produce("ours", 1);
    if (!(await this.#owner.finish())) throw new TrialFault("a --pop that waits for a record is not woken");
    this.#read++;
  }

  /** Leaves our reader behind. It must say so, and go on with the right records. */
  async lapReader(): Promise<void> {
    await this.produce("owner", 2 * this.#plan.lap + 1);
    this.#maySkip = true;
    await this.peek("after it was lapped");
    await this.produce("owner", 1);
    await this.peek("after it was lapped");
    if (this.#read < this.written) throw new TrialFault("our reader does not go on after it was lapped");
  }

  async skipTo(n: number): Promise<void> {
    while (this.written < n) {
      await this.produce("owner", Math.min(n - this.written, this.#room()));
      await this.#consume("ours", this.written - this.#read);
    }
  }

  /** The last record that was written is only about to be. */
  async startAnew(from: "earliest" | "latest"): Promise<void> {
    await this.#openReader(from);
    this.#read = Math.max(0, this.written - (from === "latest" ? 1 : this.#plan.lap + 2));
    this.#hasSkipped = this.#maySkip = true;
  }

  /** Reads a few of whatever is there. */
  async peek(when: string): Promise<void> {
    const reader = this.#reader ?? (await this.#openReader("earliest"));
    for (let turn = 0; turn < 3; turn++) reader.poll((bytes) => this.#receive(bytes.toBytes(), ` ${when}`), 2);
  }

  /** There is room for them. */
  async produce(side: Side, count: number): Promise<void> {
    const start = this.written;
    if (side === "ours") await this.#write(count);
    else {
      this.#closeWriter();
      this.written += (await this.#owner.push(start, count, this.#lengthOption)).count;
    }
    if (this.written === start + count) return;
    throw new TrialFault(
      `${side === "ours" ? "our writer" : "--push"} finds no room for record ${this.written}, with ${this.written - this.#read} unread`,
    );
  }

  close(): void {
    this.#closeWriter();
    this.#closeReader();
  }

  get #lengthOption(): { length?: number } {
    return this.#plan.lengthsVary ? { length: 0 } : {};
  }

  #lengthOf(n: number): number {
    const { marks } = this.#owner;
    return this.#plan.lengthsVary ? marks.lengthOf(n) : marks.size;
  }

  /** For whole records, at the least. */
  #room(): number {
    const { held, lap } = this.#plan;
    return held === undefined
      ? Math.max(1, Math.floor(lap / 4))
      : Math.max(0, Math.max(1, held - this.#slack) - (this.written - this.#read));
  }

  async #write(most: number): Promise<void> {
    const { marks, path } = this.#owner;
    const writer = (this.#writer ??= await this.#topic.openWriter({ path, timeout: 0, prefault: false }));
    const end = this.written + most;
    while (this.written < end && writer.tryPublish(marks.record(this.written, this.#lengthOf(this.written))))
      this.written++;
  }

  async #consume(side: Side, count: number): Promise<void> {
    const { isLossless } = this.#plan;
    if (side === "ours") {
      await this.#take(count);
      if (this.#read === this.written) await this.peek("when the ring is empty");
      return;
    }
    if (isLossless) this.#closeReader();
    const first = isLossless ? this.#read : this.#popped;
    const outcome = await this.#owner.pop(first, count, this.#lengthOption);
    const next = (this.#popped = first + outcome.count);
    if (outcome.end !== "done")
      throw new TrialFault(
        `--pop ${outcome.end === "wrong" ? "gives other bytes for" : "does not find"} record ${next}`,
      );
    if (isLossless) this.#read = next;
    else if (this.#read < this.written) await this.#take(this.written - this.#read);
    if (next < this.written || this.#owner.popOnEmpty !== "refused") return;
    if ((await this.#owner.pop(next, 1, this.#lengthOption)).end !== "refused")
      throw new TrialFault("--pop finds a record in an empty ring");
  }

  async #take(count: number): Promise<void> {
    const reader = this.#reader ?? (await this.#openReader("earliest"));
    for (const end = this.#read + count; this.#read < end;) {
      if (reader.poll((bytes) => this.#receive(bytes.toBytes(), ""), end - this.#read) > 0) continue;
      throw new TrialFault(`our reader does not find record ${this.#read}`);
    }
  }

  #receive(bytes: Uint8Array, when: string): void {
    const isRecord = (n: number): boolean => {
      const length = this.#lengthOf(n);
      return this.#owner.marks.isAt(n, length, bytes) && (!this.#plan.isExact || bytes.length === length);
    };
    while (this.#hasSkipped && this.#read < this.written && !isRecord(this.#read)) this.#read++;
    this.#hasSkipped = false;
    if (this.#read >= this.written) throw new TrialFault(`our reader gives a record that was never pushed${when}`);
    if (!isRecord(this.#read)) throw new TrialFault(`our reader gives other bytes for record ${this.#read}${when}`);
    this.#read++;
  }

  async #openReader(from: "earliest" | "latest"): Promise<Reader> {
    const onLoss = ({ reason }: { reason: string }): void => {
      if (!this.#maySkip || reason !== "lapped")
        throw new TrialFault(`our reader reports a loss (${reason}) at record ${this.#read}`);
      this.#hasSkipped = true;
    };
    this.#closeReader();
    return (this.#reader = await this.#topic.openReader({
      path: this.#owner.path,
      timeout: 0,
      prefault: false,
      from,
      onLoss,
    }));
  }

  #closeReader(): void {
    this.#reader?.close();
    this.#reader = undefined;
  }

  #closeWriter(): void {
    this.#writer?.close();
    this.#writer = undefined;
  }
}
