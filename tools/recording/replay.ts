import { setTimeout } from "node:timers/promises";
import { canonicalSchema } from "../../generator/model/canonical-schema.js";
import type { Reader, TopicTypes } from "../../runtime/topics/index.js";
import { LONGEST_TIMER_MS } from "../../runtime/topics/wakeup.js";
import { Carrier } from "../forwarding/carrier.js";
import { Destination } from "../forwarding/destination.js";
import { checkCanShutDown, type ChosenTopic, spellPlace, type Where } from "../open/choose-topic.js";
import { Failure } from "../../cli/support/failure.js";
import { interruption } from "../../cli/support/interruption.js";
import { isOwnRing, type LoadedTopic } from "../open/load-topic.js";
import { type Progress, Status } from "../../cli/support/status.js";
import { type Feed, Playback } from "./playback.js";
import { ringFor, successorOf, type Target } from "./replay-target.js";

export interface ReplaySettings {
  /** Without it, a ring at `where`. */
  readonly target: ChosenTopic | undefined;
  readonly where: Where;
  readonly speed: number;
  readonly shutdown?: boolean;
  readonly quiet?: boolean;
}

/** A feed on its way to the destination. */
interface Leg {
  readonly feed: Feed;
  readonly reader: Reader<TopicTypes>;
  readonly carrier: Carrier;
}

const NS_PER_MS = 1e6;

const schemaOf = ({ model }: LoadedTopic): string => canonicalSchema(model.payload);

/** Publishes a recording. */
export class Replay {
  private readonly settings: ReplaySettings;
  private readonly signal = interruption();
  private readonly status: Status;
  private readonly playback: Playback;
  private destination: Destination | undefined;
  private leg: Leg | undefined;
  /** What went to rings that have since been replaced. */
  private earlierRecords = 0;
  /** When the first record was recorded, and when it was replayed. */
  private start: { readonly recorded: bigint; readonly replayed: number } | undefined;

  constructor(file: string, settings: ReplaySettings) {
    this.settings = settings;
    this.status = new Status(file, "replayed", settings.quiet);
    this.playback = new Playback(file, (line) => this.status.loss(line), this.signal);
  }

  async run(): Promise<void> {
    const { signal, status } = this;
    // Closing is what puts a limit on the wait for the last confirmations.
    signal.addEventListener("abort", () => this.destination?.close());
    try {
      await this.publishAll();
      await this.destination!.confirmed();
      signal.throwIfAborted();
      if (this.settings.shutdown) this.destination!.finish();
    } catch (error) {
      throw signal.aborted ? new Failure("interrupted") : error;
    } finally {
      this.destination?.close();
      status.end();
    }
  }

  private async publishAll(): Promise<void> {
    const { playback, signal } = this;
    for await (const { feed, time } of playback) {
      const { reader, carrier } = this.leg?.feed === feed ? this.leg : await this.begin(feed);
      for (let early; (early = this.timeUntil(time)) >= 1;) {
        await setTimeout(Math.min(early, LONGEST_TIMER_MS), undefined, { signal });
      }
      await carrier.catchUp(reader, signal);
      signal.throwIfAborted();
      this.start ??= { recorded: time, replayed: performance.now() };
    }
    // A recording with no records still makes its ring, which can then be shut down.
    if (!this.leg) await this.begin(playback.firstFeed!);
  }

  /** In ms. A replay that was held up makes up for it, as each record keeps its distance from the first. */
  private timeUntil(time: bigint): number {
    if (!this.start) return 0;
    const { recorded, replayed } = this.start;
    return replayed + Number(time - recorded) / NS_PER_MS / this.settings.speed - performance.now();
  }

  private async begin(feed: Feed): Promise<Leg> {
    const target = await this.newTargetFor(feed);
    if (target) await this.open(target, feed);
    const destination = this.destination!;
    const reader = feed.openReader(destination.target);
    return (this.leg = { feed, reader, carrier: new Carrier(feed.topic, destination) });
  }

  private async newTargetFor({ topic: recorded }: Feed): Promise<Target | undefined> {
    const { target: given, where } = this.settings;
    if (!this.leg) return given ? { topic: given } : ringFor(recorded, where);
    // A ring that has the recording's schema so far follows it to the next.
    const current = this.destination!.target;
    const follows = !given && isOwnRing(current.model) && schemaOf(current) === schemaOf(this.leg.feed.topic);
    return follows && schemaOf(recorded) !== schemaOf(current) ? successorOf(current, recorded) : undefined;
  }

  private async open({ topic, options }: Target, feed: Feed): Promise<void> {
    const { status, destination: previous } = this;
    // Before a ring is made for nothing.
    feed.upgradeTo(topic);
    if (this.settings.shutdown) checkCanShutDown(topic.model);
    this.earlierRecords += previous?.progress().records ?? 0;
    this.destination = undefined;
    previous?.close();
    this.destination = await Destination.open(topic, status, this.signal, options);
    if (previous) return;
    status.note(`replaying into ${spellPlace(topic.where) ?? topic.model.name}`);
    status.follow(() => this.progress());
  }

  private progress(): Progress {
    const { share } = this.playback.file;
    const records = this.earlierRecords + (this.destination?.progress().records ?? 0);
    const details = [
      share !== undefined && `${Math.floor(100 * share)}% read`,
      this.leg?.carrier.isHeldUp && "waiting for room",
    ];
    return { records, detail: details.filter(Boolean).join(", ") };
  }
}
