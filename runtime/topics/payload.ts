// What generated code gives the runtime.
import type { Fallback } from "../evolution/upgrade.js";
import type { Lease } from "../records/lease.js";
import type { RingLayout } from "../rings/layout.js";
import type { Run } from "../transport/run.js";
import type { RingOutlet } from "../transport/seam.js";

/** Anything but a promise: a view is only lent until its handler returns. */
// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- a handler usually returns nothing
export type NotPromise = void | null | boolean | number | bigint | string | symbol | (object & { then?: never });

/** The types that one topic's reader and writer deal in. Those that it lacks are `undefined`. */
export interface TopicTypes {
  /** What handlers are lent. */
  view: unknown;
  /** What iteration yields. */
  plain: unknown;
  /** What `publish` takes. */
  input: unknown;
  /** The writer's `write` and `tryWrite`, or its `cases`. */
  inPlace: object;
  header: unknown;
  headerEditor: unknown;
  /** What `publish` takes as a record header: some of its fields, or a view of one. */
  headerInput: unknown;
  ringHeader: unknown;
  ringHeaderEditor: unknown;
}

export type Handler<T extends TopicTypes> = (record: T["view"], header: T["header"]) => NotPromise;

/** A generated view or editor. Moving it is assigning these two. */
export interface Movable {
  $at: number;
  $end: number;
}

/**
 * Lends a run's records from `run.next` to `run.stop`, moving the record header's view along. It is generated for each
 * payload because V8 keeps type feedback for each function.
 */
export interface Lender<T extends TopicTypes> extends Iterator<T["view"], undefined> {
  lend(handler: Handler<T>): void;
}

export interface Payload<T extends TopicTypes> {
  readonly name: string;
  /** A shorter payload is corrupt. */
  readonly minSize: number;
  /** Only if it is bounded: a flat record, or a union of them. */
  readonly maxSize?: number;
  /** Whether it is one flat record. */
  readonly flat?: boolean;
  /** Whether a payload of at least `minSize` is whole and has its constants. Absent if every such payload is. */
  fits?(data: DataView, start: number, end: number, header: T["header"]): boolean;
  lender(run: Run, header: T["header"]): Lender<T>;
  toObject(view: T["view"]): T["plain"];
  sizeOf(value: T["input"]): number;
  /** Writes every one of the `sizeOf(value)` bytes, padding included. */
  store(lease: Lease, at: number, size: number, value: T["input"]): void;
  /** For a union tagged in the record header: the header's property, and a value's tag as that property takes it. */
  readonly headerTag?: { readonly field: string; of(value: T["input"], given?: unknown): unknown };
  inPlace(outlet: RingOutlet, header: T["headerEditor"]): T["inPlace"];
}

/** A flat record that the runtime places itself: a record header, or part of a ring's header. */
export interface HeaderRecord {
  readonly size: number;
  readonly View: new (lease: Lease, at: number, end: number) => Movable;
  readonly Editor: new (lease: Lease, at: number, end: number) => Movable;
  toObject(view: never): object;
  /** Writes its `expect` constants into zeroed memory. Absent if it has none. */
  prepare?(data: DataView, at: number): void;
  /** Whether those constants are there. */
  fits?(data: DataView, start: number, end: number): boolean;
}

export interface TopicSpec<T extends TopicTypes> {
  readonly name: string;
  readonly payload: Payload<T>;
}

/** A topic whose ends tell each other what they carry. Of rings, only layoutgen's own format does. */
interface DescribedTopicSpec<T extends TopicTypes> extends TopicSpec<T> {
  /** The payload's canonical schema. */
  readonly schema?: string;
  /** What the payload's fields read as when the writer is too old to have them. */
  readonly fallbacks?: readonly Fallback[];
}

export interface RingTopicSpec<T extends TopicTypes> extends DescribedTopicSpec<T> {
  readonly layout: RingLayout;
  readonly recordHeader?: HeaderRecord;
  /** One record for each base that has header fields. */
  readonly ringHeader?: readonly { readonly base?: string; readonly record: HeaderRecord }[];
  readonly location?: { readonly name: string } | { readonly path: string } | { readonly sysv: number };
  readonly onOverflow: "block" | "fail" | "drop";
  readonly bufferSize?: number;
  readonly slotCount?: number;
  readonly zeroCopy?: boolean;
}

export interface UnixTopicSpec<T extends TopicTypes> extends DescribedTopicSpec<T> {
  readonly path?: string;
}

export interface NatsTopicSpec<T extends TopicTypes> extends DescribedTopicSpec<T> {
  readonly servers?: readonly string[];
  readonly subject: string;
  readonly stream?: string;
}

export interface AdapterTopicSpec<T extends TopicTypes> extends TopicSpec<T> {
  readonly subject: string;
}
