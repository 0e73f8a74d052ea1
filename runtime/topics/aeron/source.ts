import { fence } from "../../memory/ordering.js";
import type { Sleeper, Watch } from "../../memory/shared-memory.js";
import { LayoutError } from "../../records/layout-error.js";
import type { Idle } from "../../rings/idle.js";
import { type Waiter, Waiting } from "../../rings/waiting.js";
import { Run } from "../../transport/run.js";
import { Scratch } from "../../transport/scratch.js";
import type { Backlog, ReportLoss, Source } from "../../transport/seam.js";
import type { Client } from "./client.js";
import type { Values } from "./fields.js";
import { FrameBounds } from "./frame-bounds.js";
import { Gaps } from "./gaps.js";
import { Image, type Reading } from "./image.js";
import { Log } from "./log.js";
import { CounterType, ImageAvailable, ImageUnavailable } from "./structures.js";

export interface SubscriptionOptions {
  readonly channel: string;
  readonly maxPayload: number;
  readonly idle: Idle;
}

/** A thread can sleep on one word only, so it looks at the others this often. */
const NAP_MS = 1;

/** Reads a subscription: a run from each of its publishers in turn. */
export class AeronSource implements Source {
  readonly run = new Run();
  readonly unit = "bytes";
  readonly volatile = false;
  readonly waiting: Waiting;
  closed = false;
  /** The image that the run is from, or else the next to be asked. */
  private turn = 0;
  private images: Image[] = [];
  private readonly byLog = new Map<bigint, Image>();
  private readonly client: Client;
  private readonly channel: string;
  private readonly reading: Reading;
  private readonly report: ReportLoss;
  /** They are found in the middle of things, and reported between runs. */
  private readonly losses: Parameters<ReportLoss>[] = [];

  constructor(client: Client, { channel, maxPayload, idle }: SubscriptionOptions, report: ReportLoss) {
    this.client = client;
    this.channel = channel;
    this.report = report;
    this.reading = {
      run: this.run,
      bounds: new FrameBounds(this.run),
      copies: new Scratch(),
      maxPayload,
      report: (...loss) => this.losses.push(loss),
    };
    this.waiting = new Waiting(this.waiter(), idle);
    client.onFailure = () => this.interrupt();
    client.notices.on(ImageAvailable, (notice) => notice.subscription === client.registration && this.add(notice));
    client.notices.on(ImageUnavailable, ({ subscription, log }) => {
      if (subscription !== client.registration || !this.byLog.has(log)) return;
      this.byLog.get(log)!.isGone = true;
      this.byLog.delete(log);
    });
  }

  get session(): number | undefined {
    return this.images[this.turn]?.session;
  }

  get sessions(): number[] {
    if (this.closed) return [];
    this.client.look();
    return this.client.failure ? [] : [...this.byLog.values()].map(({ session }) => session);
  }

  /** What a dead driver left in the logs is read before its death is thrown. */
  begin(): void {
    const { client } = this;
    client.look();
    if (this.images.length > this.byLog.size) this.sweep();
    if (this.losses.length > 0) this.reportLosses();
    if (client.failure && !this.hasFrames()) throw client.failure;
    const { images } = this;
    for (let n = 0; n < images.length; n++) images[n]!.begin();
  }

  read(limit: number): boolean {
    for (let left = this.images.length; left > 0; left--, this.passTurn()) {
      const isFound = this.readFrom(this.images[this.turn]!, limit);
      // They come before the run. If a report throws, the run is found again.
      if (this.losses.length > 0) this.reportLosses();
      if (isFound) return true;
    }
    return false;
  }

  consume(count: number): void {
    this.images[this.turn]!.consume(count);
  }

  /** A record that was left stays the next. */
  release(count: number): void {
    this.consume(count);
    if (count === this.run.count) this.passTurn();
  }

  extentOf(record: number): number {
    return this.images[this.turn]!.extentOf(record);
  }

  isIntact(): boolean {
    return true;
  }

  /** Another publisher may always come. */
  isFinished(): boolean {
    return false;
  }

  whenReadable(afterRecords: boolean): Promise<void> {
    return this.waiting.whenReadable(afterRecords);
  }

  pace(): void {
    this.waiting.pace();
  }

  interrupt(): void {
    this.waiting.interrupt();
  }

  backlog(): Backlog {
    const images = this.closed ? [] : this.images.filter((image) => this.isSound(image));
    return {
      lag: images.reduce((sum, image) => sum + image.unread, 0),
      capacity: images.reduce((sum, { log }) => sum + log.termLength, 0),
    };
  }

  close(): void {
    this.closed = true;
    for (const { log } of this.images) log.close();
    this.client.close();
  }

  private waiter(): Waiter {
    const isClosed = (): boolean => this.closed;
    return {
      run: this.run,
      lifecycle: { period: Infinity, watchIfDue: () => undefined },
      watch: (ms) => this.watch(ms),
      isStale: false,
      get closed() {
        return isClosed();
      },
      isFinished: () => false,
      hasNews: () => this.hasNews(),
      checkSoon: () => undefined,
    };
  }

  private hasNews(): boolean {
    if (this.closed) return false;
    this.client.look();
    const hasChanged = this.images.length > this.byLog.size || this.losses.length > 0;
    return hasChanged || this.client.failure !== undefined || this.hasFrames();
  }

  private watch(ms: number): [Sleeper, Watch] | undefined {
    const lengths = this.closed ? [] : this.images.map((image) => image.nextLength());
    if (this.closed || this.hasNews() || lengths.length !== this.images.length) return undefined;
    const watches = this.images.flatMap((image, n) => (this.isSound(image) ? [image.watch(lengths[n]!, ms)] : []));
    watches.push(this.client.notices.watch(ms));
    const sleeper: Sleeper = {
      sleep: (watch) => watches[0]![0].sleep(watch),
      park: () => Promise.race(watches.map(([memory, watch]) => memory.park(watch))),
      unpark: () => watches.forEach(([memory]) => memory.unpark()),
    };
    return [sleeper, { ...watches[0]![1], ms: watches.length > 1 ? Math.min(ms, NAP_MS) : ms }];
  }

  private add(notice: Values<typeof ImageAvailable>): void {
    const { control, registration } = this.client;
    const { counters } = control;
    if (!counters.has(notice.position_counter)) throw control.damage(`it has no counter ${notice.position_counter}`);
    const counter = counters.get(notice.position_counter);
    if (counter?.key.registration !== registration || counter.key.session !== notice.session) return this.miss(notice);
    let log: Log | undefined;
    try {
      log = new Log(control.place, notice.file, false);
      const reach = counters.find(CounterType.receiver_reach, notice.log)?.cursor;
      const image = new Image(this.reading, { log, counter, reach, gaps: Gaps.in(log, this.channel, counters) });
      this.images.push(image);
      this.byLog.set(notice.log, image);
    } catch (error) {
      log?.close();
      if (!counter.isHeld()) return this.miss(notice);
      if (!(error instanceof LayoutError && error.code === "RING_NOT_FOUND")) throw error;
      throw new LayoutError("CORRUPT_RING", `${error.message}, and is the log of session ${notice.session}`);
    }
  }

  /** A publisher came and went while this thread was busy. Had it sent anything, it would have waited for a tether. */
  private miss({ session }: Values<typeof ImageAvailable>): void {
    if (!/[?|]tether=false/.test(this.channel)) return;
    this.reading.report("reset", 0, `session ${session} ended before this reader had come to it`);
  }

  private readFrom(image: Image, limit: number): boolean {
    try {
      const isFound = this.isSound(image) && image.read(limit);
      fence();
      if (image.log.memory.wasTruncated()) throw image.log.damage("it was truncated");
      if (!isFound) return false;
    } catch (error) {
      if (!(error instanceof LayoutError)) throw error;
      // What the driver has taken back may hold anything.
      this.client.look();
      if (!this.isSound(image)) return false;
      image.isDamaged = true;
      throw this.client.fail(error);
    }
    this.client.look();
    return this.isSound(image);
  }

  /** Whether the driver still keeps its log for this reader. */
  private isSound(image: Image): boolean {
    return !image.isGone && !image.isDamaged && (image.counter.isHeld() || this.client.hasOutlivedDriver);
  }

  /** Or a truncation, which reading reports. */
  private hasFrames(): boolean {
    const { images } = this;
    for (let n = 0; n < images.length; n++) {
      const image = images[n]!;
      if ((image.nextLength() > 0 || image.log.memory.wasTruncated()) && this.isSound(image)) return true;
    }
    return false;
  }

  private passTurn(): void {
    if (++this.turn >= this.images.length) this.turn = 0;
  }

  private sweep(): void {
    const next = this.images[this.turn]!;
    for (const image of this.images.filter(({ isGone }) => isGone)) {
      image.reportRest();
      image.log.close();
    }
    this.images = this.images.filter(({ isGone }) => !isGone);
    this.turn = Math.max(0, this.images.indexOf(next));
  }

  private reportLosses(): void {
    for (let loss; (loss = this.losses.shift());) this.report(...loss);
  }
}
