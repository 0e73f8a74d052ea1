import { setTimeout } from "node:timers/promises";
import { OptionError } from "../../generator/common/failure.js";
import { canonicalSchema } from "../../generator/model/canonical-schema.js";
import { Carrier } from "../forwarding/carrier.js";
import { Destination } from "../forwarding/destination.js";
import { Job, type Progress, type ProgressOptions } from "../job.js";
import { type Address, type Place, placeIn, spellPlace } from "../open/address.js";
import type { Input } from "../open/input.js";
import { isOwnRing, type LoadedTopic } from "../open/load-topic.js";
import { checkCanShutDown, type PlacedTopic, topicAt } from "../open/place-topic.js";
import type { Feed, Playback } from "../recording/playback.js";
import { checkRange, type Range } from "../recording/range.js";
import { ringFor, successorOf, type Target } from "./target.js";

/** What `replay` takes. */
export interface ReplayOptions extends ProgressOptions, Range {
  /** How many times as fast as the original. With `Infinity` it waits only for room. Default: 1. */
  readonly speed?: number | undefined;
  /** Afterwards, tell readers that the producer has finished. */
  readonly shutdown?: boolean | undefined;
}

/** Publishes a recording or a journal. Given only a place, it writes a ring like the one that was recorded. */
export function replay(input: Input, address: Address, options: ReplayOptions = {}): Promise<Progress> {
  return Job.run("replay", options, ["speed", "shutdown", "from", "to"], async (job) => {
    const { speed = 1 } = options;
    if (!(typeof speed === "number" && speed > 0)) {
      throw new OptionError((option) => `expected ${option("speed")} to be a factor above 0, found ${String(speed)}`);
    }
    checkRange(options);
    const where = placeIn(address);
    // The recorded ring may be the live one, whose consumers would take old records for new.
    if (address.schema === undefined && spellPlace(where) === undefined) {
      throw new OptionError(
        (option) =>
          `say where to replay: give a ring's ${option("name")} or ${option("path")}, or a schema and a topic`,
      );
    }
    const given = address.schema === undefined ? undefined : await topicAt(address);
    const { Playback } = await import("../recording/playback.js");
    await new Replay(new Playback(input, job, options), given, where, options, job).run();
  });
}

/** A feed on its way to the destination. */
interface Leg {
  readonly feed: Feed;
  readonly carrier: Carrier;
}

const NS_PER_MS = 1e6;
/** Node fires a timer of more than 24 days at once. */
const LONGEST_SLEEP_MS = 3_600_000;

const schemaOf = ({ model }: LoadedTopic): string => canonicalSchema(model.payload);

class Replay {
  private readonly playback: Playback;
  /** Without it, a ring at `where`. */
  private readonly given: PlacedTopic | undefined;
  private readonly where: Place;
  private readonly options: ReplayOptions;
  private readonly job: Job;
  private destination: Destination | undefined;
  private leg: Leg | undefined;
  /** What went to rings that have since been replaced. */
  private earlierRecords = 0;
  /** When the first record was recorded, and when it was replayed. */
  private start: { readonly recorded: bigint; readonly replayed: number } | undefined;

  constructor(playback: Playback, given: PlacedTopic | undefined, where: Place, options: ReplayOptions, job: Job) {
    this.playback = playback;
    this.given = given;
    this.where = where;
    this.options = options;
    this.job = job;
  }

  async run(): Promise<void> {
    const { signal } = this.job;
    try {
      await this.publishAll();
      await this.destination!.confirmed();
      signal.throwIfAborted();
      if (this.options.shutdown) this.destination!.finish();
    } catch (error) {
      throw signal.aborted ? this.job.interruption() : error;
    } finally {
      this.destination?.close();
    }
  }

  private async publishAll(): Promise<void> {
    const { playback } = this;
    const { signal } = this.job;
    for await (const { feed, time } of playback) {
      const { carrier } = this.leg?.feed === feed ? this.leg : await this.begin(feed);
      for (let early; (early = this.timeUntil(time)) >= 1;) {
        await setTimeout(Math.min(early, LONGEST_SLEEP_MS), undefined, { signal });
      }
      await carrier.catchUp(signal);
      this.start ??= { recorded: time, replayed: performance.now() };
    }
    signal.throwIfAborted();
    // A recording with no records still makes its ring, which can then be shut down.
    if (!this.leg) await this.begin(await playback.lastFeed());
  }

  /** In ms. A replay that was held up makes up for it, as each record keeps its distance from the first. */
  private timeUntil(time: bigint): number {
    if (!this.start) return 0;
    const { recorded, replayed } = this.start;
    return replayed + Number(time - recorded) / NS_PER_MS / (this.options.speed ?? 1) - performance.now();
  }

  private async begin(feed: Feed): Promise<Leg> {
    const target = await this.newTargetFor(feed);
    if (target) await this.open(target, feed);
    const destination = this.destination!;
    const lentAs = destination.target;
    const carrier = new Carrier({ reader: feed.openReader(lentAs), source: feed.topic, lentAs }, destination);
    return (this.leg = { feed, carrier });
  }

  private async newTargetFor({ topic: recorded }: Feed): Promise<Target | undefined> {
    const { given, where } = this;
    if (!this.leg) return given ? { topic: given } : ringFor(recorded, where);
    // A ring that has the recording's schema so far follows it to the next.
    const current = this.destination!.target;
    const follows = !given && isOwnRing(current.model) && schemaOf(current) === schemaOf(this.leg.feed.topic);
    return follows && schemaOf(recorded) !== schemaOf(current) ? successorOf(current, recorded) : undefined;
  }

  private async open({ topic, options }: Target, feed: Feed): Promise<void> {
    const { job, destination: previous } = this;
    // Before a ring is made for nothing.
    feed.openReader(topic);
    if (this.options.shutdown) checkCanShutDown(topic.model);
    this.earlierRecords += previous?.progress().records ?? 0;
    this.destination = undefined;
    previous?.close();
    this.destination = await Destination.open(topic, job, options);
    if (previous) return;
    job.note(`replaying into ${spellPlace(topic.where) ?? topic.model.name}`);
    job.follow(() => this.progress());
  }

  private progress(): Progress {
    const { share } = this.playback;
    const records = this.earlierRecords + (this.destination?.progress().records ?? 0);
    return { records, share, isHeldUp: this.leg?.carrier.isHeldUp ?? false };
  }
}
