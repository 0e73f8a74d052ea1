// All that the tools need of the runtime beyond its entry points. No other file of tools/ may import those parts, or
// touch a member that is marked internal.
import type { Playhead } from "../runtime/journal/playhead.js";
import { RunSource } from "../runtime/journal/source.js";
import type { RecordShape, UnionShape } from "../runtime/records/codec.js";
import { copy } from "../runtime/records/memory.js";
import { cuttable } from "../runtime/records/record.js";
import { type Cuttable, Cutter } from "../runtime/records/stream.js";
import { UnionCodec } from "../runtime/records/union-codec.js";
import { RingSource } from "../runtime/rings/source.js";
import { Tap } from "../runtime/rings/tap.js";
import { LentBatch } from "../runtime/topics/batch.js";
import type { Batch, Loss, MessageWriter, NatsReader, TopicTypes, Writer } from "../runtime/topics/index.js";
import { LossLog } from "../runtime/topics/loss-log.js";
import { natsTopic } from "../runtime/topics/nats/topic.js";
import type { NatsTopicSpec } from "../runtime/topics/payload.js";
import type { Reader } from "../runtime/topics/reader.js";
import { RecordedReader } from "../runtime/topics/recorded/reader.js";
import { TimeSlice } from "../runtime/topics/time-slice.js";
import { unixTopic } from "../runtime/topics/unix/topic.js";
import type { Source } from "../runtime/transport/seam.js";

export { largeBytes } from "../runtime/memory/large-bytes.js";
export { endOf, limitOf, type Shape } from "../runtime/records/codec.js";
export { exactly, fromFloat, spellDecimal } from "../runtime/records/fractions.js";
export { toJson } from "../runtime/records/json.js";
export { Lease } from "../runtime/records/lease.js";
export type * from "../runtime/records/reprs.js";
export { aligned } from "../runtime/records/tail.js";
export { getPaddedText } from "../runtime/records/text.js";
export { readStoredTable } from "../runtime/regions/table-format.js";
export { blindSpotOf } from "../runtime/rings/open/cursors.js";
export { readStoredRing, type StoredRing } from "../runtime/rings/own/stored-ring.js";
export { isHungUp } from "../runtime/storage/system.js";
export { refuseDropping } from "../runtime/topics/messages/peer-schema.js";
export { Run } from "../runtime/transport/run.js";
export { Scratch } from "../runtime/transport/scratch.js";
export { copy, type Cuttable, Cutter, type RecordShape, type Tap, UnionCodec, type UnionShape };

export type AnyReader = Reader<TopicTypes>;

/** Record i's payload lies in `data` from `origin + bounds[2 * i]` to `origin + bounds[2 * i + 1]`, after its header. */
export interface RawRun {
  readonly data: DataView;
  readonly origin: number;
  readonly bounds: ArrayLike<number>;
  /** The first record that has not been taken. Whoever takes records moves it. */
  next: number;
  readonly stop: number;
}

/** Takes a batch's first records, and tells whether that was all. Just those are consumed, even if it then throws. */
export type Take = (batch: Batch<TopicTypes>) => boolean;

export const takeBytes =
  (take: (run: RawRun) => void): Take =>
  ({ run }) => {
    const { stop } = run;
    take(run);
    return run.next >= stop;
  };

/** Takes records until `accept` gives false or throws. `bytes` gives a payload whole, with what its view does not know. */
export const takeEach =
  (accept: (view: unknown, header: unknown, bytes: () => Uint8Array) => boolean): Take =>
  (batch) => {
    const { run } = batch;
    const bytes = (): Uint8Array => {
      const [start, end] = [run.bounds[2 * run.next - 2]!, run.bounds[2 * run.next - 1]!];
      return new Uint8Array(run.data.buffer, run.data.byteOffset + run.origin + start, end - start);
    };
    for (const view of batch) {
      let isTaken = false;
      try {
        isTaken = accept(view, batch.header, bytes);
      } finally {
        if (!isTaken) run.next--;
      }
      if (!isTaken) return false;
    }
    return true;
  };

/** Offers `take` the records before the first at which `test` gives false. */
export const takeWhile =
  (test: () => boolean, take: Take): Take =>
  (batch) => {
    const { run } = batch;
    const { next, stop } = run;
    takeEach(test)(batch);
    [run.next, run.stop] = [next, run.next];
    try {
      return take(batch) && run.next === stop;
    } finally {
      run.stop = stop;
    }
  };

export const isBatch = (value: unknown): value is Batch<TopicTypes> => value instanceof LentBatch;

/** The name of a batch's payload, and the codec of its next record if that has one. It takes nothing. */
export function peekAt(batch: Batch<TopicTypes>): { name: string; record: RecordShape | undefined } {
  const { run } = batch;
  const { next } = run;
  const [view] = batch as Iterable<{ readonly $codec?: RecordShape }>;
  run.next = next;
  return { name: (batch as LentBatch<TopicTypes>)["batching"].payload.name, record: view?.$codec };
}

/** Keeps a failure from the reader, which would otherwise leave unread what had been taken before it. */
class Taking {
  isHeldUp = false;
  private failure: { readonly error: unknown } | undefined;

  offer(batch: Batch<TopicTypes>, take: Take): void {
    try {
      this.isHeldUp ||= !take(batch);
    } catch (error) {
      this.isHeldUp = true;
      this.failure = { error };
    }
  }

  outcome(): boolean {
    if (this.failure) throw this.failure.error;
    return this.isHeldUp;
  }
}

/** Offers the records that are there now. It is held up if one of them was not taken. */
export function drainInto(reader: AnyReader, take: Take, limit?: number): { count: number; isHeldUp: boolean } {
  const taking = new Taking();
  const count = reader.drain((batch) => taking.offer(batch, take), limit);
  return { count, isHeldUp: taking.outcome() };
}

/** Offers records as they come. True once one was not taken, and false at the signal or the reader's end. */
export async function followInto(reader: AnyReader, take: Take, signal: AbortSignal): Promise<boolean> {
  if (signal.aborted) return false;
  const taking = new Taking();
  const pause = new AbortController();
  const stop = (): void => pause.abort();
  const offer = (batch: Batch<TopicTypes>): void => {
    taking.offer(batch, take);
    if (taking.isHeldUp) stop();
  };
  signal.addEventListener("abort", stop);
  await reader
    .subscribeBatches(offer, { signal: pause.signal })
    .finally(() => signal.removeEventListener("abort", stop));
  return taking.outcome();
}

/** A pump looks at the clock after this many records at most. */
const PUMP_STEP = 16_384;

/**
 * Offers records as they come, in runs as long as the transport has them, until the signal or until `goesOn` gives false.
 * That is asked before each step, and is told whether the last found nothing. A feed that has finished does not end it.
 */
export async function pump(
  reader: AnyReader,
  take: Take,
  signal: AbortSignal,
  goesOn: (isIdle: boolean) => boolean,
): Promise<void> {
  const source = sourceOf(reader);
  const slice = new TimeSlice();
  const stop = (): void => source.interrupt();
  signal.addEventListener("abort", stop);
  try {
    for (let count = 1, last = 0; !signal.aborted && goesOn(count === 0);) {
      if (count === 0) await source.whenReadable(last > 0);
      else if (count < PUMP_STEP) source.pace?.();
      if (slice.isOver()) await slice.yield();
      [last, count] = [count, signal.aborted ? 0 : drainInto(reader, take, PUMP_STEP).count];
    }
  } finally {
    signal.removeEventListener("abort", stop);
  }
}

/** Writes the first `size` bytes of each of a run's records, and takes those that had room. */
export function tryWriteRun(writer: Writer<TopicTypes>, run: RawRun, size: number): void {
  const { data, origin, bounds, stop } = run;
  while (run.next < stop && writer.tryPublishFrom(data, origin + bounds[2 * run.next]!, size)) run.next++;
}

/** A reader of a playhead's current run. It lends the payload of one generated topic, with the record header of another. */
export function readerOfRuns(
  playhead: Playhead,
  topic: unknown,
  headerOf: unknown,
  onLoss: (loss: Loss) => void,
): RecordedReader<TopicTypes> {
  const { recordHeader, headerSchema } = specOf(headerOf);
  const spec = { ...specOf(topic), recordHeader, headerSchema };
  const source = new RunSource(playhead, spec);
  return new RecordedReader(
    spec,
    source,
    new LossLog({ topic: spec.name, unit: source.unit, lossless: false, onLoss }),
  );
}

const specOf = (topic: unknown): NatsTopicSpec<TopicTypes> => (topic as { spec: NatsTopicSpec<TopicTypes> }).spec;

/** The same generated topic, whose readers refuse a writer with fields that they do not know. */
export function needingEveryField(topic: unknown, kind: "unix" | "nats"): unknown {
  const spec = { ...specOf(topic), needsEveryField: true };
  return kind === "unix" ? unixTopic(spec) : natsTopic(spec);
}

const sourceOf = (reader: AnyReader): Source => Reflect.get(reader, "source") as Source;

/** For a ring's reader. Whoever has the tap knows better what is a loss, and so counts those in the ring. */
export function tapOf(reader: AnyReader): Tap | undefined {
  const source = sourceOf(reader);
  if (!(source instanceof RingSource)) return undefined;
  (Reflect.get(reader, "losses") as LossLog).ring = undefined;
  return new Tap(source);
}

/** On a ring of layoutgen's own format: the canonical schema of the records as they are lent. */
export const schemaLentBy = (reader: AnyReader): string | undefined => (reader as { schema?: string }).schema;

/** How many records the transport has confirmed. */
export const confirmedBy = (writer: MessageWriter<TopicTypes>): number => writer.confirmed;

export const datesOf = (reader: NatsReader<TopicTypes>): NonNullable<NatsReader<TopicTypes>["dates"]> => reader.dates!;

export type Codec = RecordShape | UnionCodec;

/** Of a generated record or union. */
export const codecIn = (type: object): Codec => Reflect.get(type, "$codec") as Codec;

export const casesOf = (union: UnionShape): RecordShape[] => (union as UnionCodec).records;

export const cuttableOf = (codec: Codec): Cuttable => (codec instanceof UnionCodec ? codec : cuttable(codec));

/** Finds the records of a generated record or union in chunks of bytes. */
export const cutterOf = (type: object): Cutter => new Cutter(cuttableOf(codecIn(type)));
