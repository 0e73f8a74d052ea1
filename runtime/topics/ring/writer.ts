import { checkOptions, OPEN_OPTIONS } from "../../calls/options.js";
import { refusePromise } from "../../calls/refuse-promise.js";
import type { BytesView } from "../../records/index.js";
import type { PeerWait } from "../../rings/lifecycle.js";
import type { RingSink } from "../../rings/sink.js";
import type { WriterOptions } from "../options.js";
import type { NotPromise, RingTopicSpec, TopicTypes } from "../payload.js";
import { Writer } from "../writer.js";
import { RingEncoder } from "./encoder.js";
import { HeaderView } from "./header-view.js";

/** Writes a topic on a shared-memory ring. It also has the payload's `write` and `tryWrite`, or its `cases`. */
export type RingWriter<T extends TopicTypes> = BaseRingWriter<T> & T["inPlace"];

/** The calls that a `RingWriter` has whatever its payload. */
export class BaseRingWriter<T extends TopicTypes> extends Writer<T> {
  /** A live view of the ring's header. It expires when the writer closes. */
  readonly header: T["ringHeaderEditor"];
  /** On a full ring it does what the topic's `on_overflow` says. */
  declare publish: (value: T["input"], header?: T["headerInput"]) => void;
  private readonly topic: string;
  private readonly ringSink: RingSink;

  /** @internal */
  constructor(spec: RingTopicSpec<T>, sink: RingSink, options: WriterOptions) {
    const encoder = new RingEncoder(spec, sink);
    super(spec, sink, options, encoder);
    this.header = new HeaderView(sink.ring, spec.ringHeader, "Editor").view;
    this.topic = spec.name;
    this.ringSink = sink;
    sink.waiting = this.queue;
    // Each topic has calls of its own, because V8 keeps type feedback for each function.
    Object.assign(this, encoder.writing.calls);
  }

  /** Forwards a payload that is already encoded. */
  publishBytes(bytes: Uint8Array | BytesView, header?: T["headerInput"]): void {
    this.encoder.putBytes(bytes, header, true);
  }

  /** False if there is no room now for it and for the sends that are waiting. */
  tryPublishBytes(bytes: Uint8Array | BytesView, header?: T["headerInput"]): boolean {
    return this.encoder.putBytes(bytes, header, false);
  }

  /** Publishes the writes of `body` with as few cursor stores as it can. It is no transaction. */
  batch(body: () => NotPromise): void {
    const result = this.ringSink.batch(body);
    if (result !== undefined) refusePromise(result);
  }

  /** Resolves once the consumer is done with everything written or sent so far. */
  async drained(): Promise<void> {
    await this.queue.flushed();
    await this.ringSink.drained();
  }

  /** Whether the consumer is ready, and its heartbeat is within `peerTimeout`. */
  isPeerAlive(): boolean {
    return this.ringSink.lifecycle.isPeerAlive();
  }

  /** Resolves once the consumer is alive, or has shut the ring down. */
  async waitForPeer(options?: PeerWait): Promise<void> {
    checkOptions(this.topic, options, OPEN_OPTIONS);
    await this.ringSink.lifecycle.waitForPeer(options);
  }

  /** Tells readers that nothing follows, once the sends that are waiting have gone out. Later writes throw. */
  shutdown(): void {
    const sink = this.ringSink;
    sink.checkCanShutDown();
    this.queue.endWith(() => sink.shutDown());
  }

  /** Whether the ring's `shutdown` is raised. */
  isShutdown(): boolean {
    return this.queue.isEnding || this.ringSink.lifecycle.isShutdown();
  }
}
