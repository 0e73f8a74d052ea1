import { keepTrying } from "../../calls/keep-trying.js";
import { checkOptions } from "../../calls/options.js";
import { formatOf } from "../../rings/formats.js";
import { openSink } from "../../rings/open-sink.js";
import { attachReader, attachWriter, createUnlessPresent } from "../../rings/open/attach.js";
import { refuseBlindObserver } from "../../rings/open/cursors.js";
import { removeRing } from "../../rings/open/files.js";
import { basesOf, sizeOfBase, type Sizes, unitOf } from "../../rings/open/geometry.js";
import { locate, type Where } from "../../rings/open/location.js";
import { planGeometry } from "../../rings/open/plan.js";
import { evictConsumer } from "../../rings/own/stored-ring.js";
import type { From } from "../../rings/protocols/subscriber.js";
import { RingSource } from "../../rings/source.js";
import { stateOf } from "../../rings/state.js";
import { LossLog } from "../loss-log.js";
import type { RingTopicSpec, TopicTypes } from "../payload.js";
import { loadReaders } from "../recorded/load.js";
import { HeaderView } from "./header-view.js";
import {
  ANY_RING_OPTIONS,
  HISTORY_OPTIONS,
  RING_READER_OPTIONS,
  RING_OPTIONS,
  RING_WRITER_OPTIONS,
  type RingOptions,
  type RingReaderOptions,
  type RingWriterOptions,
} from "./options.js";
import { RingReader } from "./reader.js";
import { type JudgedState, Verdicts } from "./verdicts.js";
import { BaseRingWriter, type RingWriter } from "./writer.js";

/** What a ring's `inspect` gives. Amounts are in `unit`. */
export interface RingSnapshot extends JudgedState {
  /** The fields of the ring's header, as a plain object. */
  readonly header: Readonly<Record<string, unknown>>;
}

/** A topic on a shared-memory ring. */
export interface RingTopic<T extends TopicTypes> {
  readonly name: string;
  /** @internal */
  readonly spec: RingTopicSpec<T>;
  /** Attaches to the ring, as a consumer or an observer. */
  openReader(options?: RingReaderOptions): Promise<RingReader<T>>;
  /** Creates the ring, or resumes one that exists and matches. It never wipes one. */
  openWriter(options?: RingWriterOptions): Promise<RingWriter<T>>;
  /** One look at the ring, which writes nothing. */
  inspect(options?: RingOptions): Promise<RingSnapshot>;
  /** Stops a consumer from holding writers up. When it reads again, it is told what it lost. */
  evict(consumer: string, where?: Where): void;
  /** How many bytes a new ring takes, as for a `SharedArrayBuffer`. */
  byteLength(sizes?: Sizes): number;
  /** Deletes the ring if it is there. Ends that have it open keep its memory. */
  remove(where?: Where): void;
}

export function ringTopic<T extends TopicTypes>(spec: RingTopicSpec<T>): RingTopic<T> {
  const { name, layout } = spec;
  const isLossless = layout.overflow === "backpressure";
  const format = formatOf(layout);
  const verdicts = new Verdicts();
  return {
    name,
    spec,

    async openReader(options = {}) {
      checkOptions(name, options, options?.history === undefined ? RING_READER_OPTIONS : HISTORY_OPTIONS);
      const { consumer, history, observe = false, onLoss, idle = "backoff" } = options;
      if (consumer) format.require(name, "consumer");
      if (history !== undefined) format.require(name, "history");
      if (observe && !options.bestEffort) refuseBlindObserver(name, layout);
      const location = locate(name, options, spec.location);
      const role = observe ? "observer" : isLossless ? "consumer" : "listener";
      const prepare = async (): Promise<void> => {
        if (options.create) await createUnlessPresent(spec, location, options);
        await format.refuseRival?.(location, { role, consumer });
      };
      if (history !== undefined)
        return (await loadReaders()).openHistory(spec, location, { ...options, history, role, idle }, prepare);
      const from = (options.from as From | undefined) ?? (isLossless ? "earliest" : "latest");
      // Nothing holds the producer back for an observer, or for a consumer that is evicted, so they get no live views.
      const live = spec.zeroCopy === true && !(observe && isLossless) && consumer === undefined;
      const unit = unitOf(layout);
      const losses = new LossLog({ topic: name, unit, lossless: role === "consumer", onLoss });
      const source = await keepTrying(options, async (isNew) => {
        await prepare();
        return new RingSource(spec, location, { ...options, role, from, live, idle, isNew }, losses.report);
      });
      losses.ring = source;
      await source.subscriber.ring.storage.prefaulted();
      return new RingReader(spec, source, losses);
    },

    async openWriter(options = {}) {
      checkOptions(name, options, RING_WRITER_OPTIONS);
      if (options.replace) format.require(name, "replace");
      const { blockTimeout = Infinity, idle = "backoff" } = options;
      const location = locate(name, options, spec.location);
      await format.refuseRival?.(location, { role: "writer" });
      const ring = await keepTrying(options, () => attachWriter(spec, location, options));
      await ring.storage.prefaulted();
      const blocks = spec.onOverflow === "block";
      const sink = openSink(ring, { ...options, blocks, blockTimeout, idle });
      return new BaseRingWriter(spec, sink, options) as RingWriter<T>;
    },

    async inspect(options = {}) {
      checkOptions(name, options, RING_OPTIONS);
      const location = locate(name, options, spec.location);
      const look = { ...options, prefault: false };
      const ring = await keepTrying(options, async () => attachReader(spec, location, "observer", look));
      try {
        const state = await verdicts.judge(location.subject, () => stateOf(ring), options.peerTimeout);
        return { ...state, header: new HeaderView(ring, spec.ringHeader, "View").toObject() };
      } finally {
        ring.close();
      }
    },

    evict(consumer, where = {}) {
      checkOptions(name, where, ANY_RING_OPTIONS);
      format.require(name, "evict");
      evictConsumer(locate(name, where, spec.location), consumer);
    },

    byteLength(sizes = {}) {
      checkOptions(name, sizes, ANY_RING_OPTIONS);
      const shape = format.shapeToCreate(spec, false);
      const geometry = planGeometry(name, shape, sizes);
      return basesOf(layout).reduce((sum, base) => sum + sizeOfBase(shape.layout, geometry, base), 0);
    },

    remove(where = {}) {
      checkOptions(name, where, ANY_RING_OPTIONS);
      const location = locate(name, where, spec.location);
      removeRing(layout, location);
      format.removeLeftovers?.(location);
    },
  };
}
