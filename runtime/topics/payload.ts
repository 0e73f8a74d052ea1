// What generated code gives the runtime.
import type { NotPromise } from "../calls/refuse-promise.js";
import type { Fallback } from "../evolution/upgrade.js";
import type { Lease } from "../records/lease.js";
import type { RingLayout } from "../rings/layout.js";
import type { RingSink } from "../rings/sink.js";
import type { Run } from "../transport/run.js";

export type { NotPromise };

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

/** Called with each record that a reader lends. It must not be `async`, since the view expires when it returns. */
export type Handler<T extends TopicTypes> = (record: T["view"], header: T["header"]) => NotPromise;

/** A batch, as its generated iterator sees it. */
export interface LentRun {
  readonly run: Run;
  readonly lease: Lease;
}

/** The loops are generated for each topic, because V8 keeps type feedback for each function. */
export interface Payload<T extends TopicTypes> {
  readonly name: string;
  /** A shorter payload is corrupt. */
  readonly minSize: number;
  /** Only if it is bounded: a flat record, or a union of them. */
  readonly maxSize?: number;
  /** Whether it is one flat record. */
  readonly flat?: boolean;
  /** Whether a payload of at least `minSize` is whole and has its constants. Absent if every such payload is. */
  fits?(data: DataView, start: number, end: number, headers: DataView, headerAt: number): boolean;
  /** Lends the records from `run.next` to `run.stop`. */
  readonly lend: (run: Run, handler: Handler<T>) => void;
  iterate(batch: LentRun): Iterator<T["view"], undefined>;
  /** A plain object. Its record header, if it has one, ends at `start`. */
  copy(data: DataView, start: number, end: number): T["plain"];
  sizeOf(value: T["input"]): number;
  /** Writes every one of the `sizeOf(value)` bytes, padding included. */
  store(data: DataView, at: number, size: number, value: T["input"]): void;
}

/** How one topic's records are written to one sink. Each `at` is that of a payload which has been reserved. */
export interface Writing<T extends TopicTypes> {
  /** Starts the record header, with the fields that are given. Absent if the layout has none. */
  begin?(sink: RingSink, at: number, header: T["headerInput"] | undefined): void;
  /** Completes the frame, or throws if the ring must not have it. */
  seal?(sink: RingSink, at: number, length: number): void;
  /** For a union that is tagged in the record header: the field that holds this value's tag. */
  headerOf?(value: T["input"], header: T["headerInput"] | undefined): object;
  put(value: T["input"], header: T["headerInput"] | undefined, insist: boolean): boolean;
  /** The writer's own methods. */
  readonly calls: T["inPlace"] & {
    publish(value: T["input"], header?: T["headerInput"]): void;
    tryPublish(value: T["input"], header?: T["headerInput"]): boolean;
  };
}

/** A flat record that the runtime places itself: a record header, or part of a ring's header. */
export interface HeaderRecord {
  readonly size: number;
  readonly View: new (lease: Lease, at: number, end: number) => object;
  readonly Editor: new (lease: Lease, at: number, end: number) => object;
  toObject(view: never): object;
  /** Writes its `expect` constants into zeroed memory. Absent if it has none. */
  prepare?(data: DataView, at: number): void;
  /** Whether those constants are there. */
  fits?(data: DataView, start: number, end: number): boolean;
}

export interface TopicSpec<T extends TopicTypes> {
  readonly name: string;
  readonly payload: Payload<T>;
  /** The payload's canonical schema, which is compared with that of a recording, and of a peer that states one. */
  readonly schema: string;
  /** What the payload's fields read as when the writer is too old to have them. */
  readonly fallbacks?: readonly Fallback[];
  /** Only a ring's layout has one. */
  readonly recordHeader?: HeaderRecord | undefined;
  readonly headerSchema?: string | undefined;
}

export interface RingTopicSpec<T extends TopicTypes> extends TopicSpec<T> {
  readonly layout: RingLayout;
  writing(sink: RingSink): Writing<T>;
  /** One record for each base that has header fields. */
  readonly ringHeader?: readonly { readonly base?: string; readonly record: HeaderRecord }[];
  readonly location?: { readonly name: string } | { readonly path: string } | { readonly sysv: number };
  readonly onOverflow: "block" | "fail" | "drop";
  readonly bufferSize?: number;
  readonly slotCount?: number;
  readonly zeroCopy?: boolean;
}

export interface UnixTopicSpec<T extends TopicTypes> extends TopicSpec<T> {
  readonly path?: string;
}

export interface NatsTopicSpec<T extends TopicTypes> extends TopicSpec<T> {
  readonly servers?: readonly string[];
  readonly subject: string;
  readonly stream?: string;
}

export interface AdapterTopicSpec<T extends TopicTypes> extends TopicSpec<T> {
  readonly subject: string;
}
