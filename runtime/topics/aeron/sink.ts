import * as ordering from "../../memory/ordering.js";
import type { Position } from "../../memory/position.js";
import { copy, zero } from "../../records/memory.js";
import { ByteFrames } from "../../rings/framings/byte-frames.js";
import type { ByteFraming } from "../../rings/layout.js";
import { Lifecycle } from "../../rings/lifecycle.js";
import { geometryOf } from "../../rings/open/geometry.js";
import { Ring } from "../../rings/ring.js";
import { RingSink, type SinkOptions } from "../../rings/sink.js";
import { Scratch } from "../../transport/scratch.js";
import type { ReportLoss } from "../../transport/seam.js";
import type { Client } from "./client.js";
import type { Values } from "./fields.js";
import { LOG_LAYOUT } from "./log-layout.js";
import { BEGIN, DATA, END, Log, LONGEST_MESSAGE, PADDING, type Term, WORD } from "./log.js";
import { Frame, LogMetadata, type PublicationReady } from "./structures.js";
import { Subscribers } from "./subscribers.js";

const { storeOrdered } = ordering;
const { kind: KIND, termOffset: TERM_OFFSET, session: SESSION, stream: STREAM, termId: TERM_ID } = WORD;
const HEADER = Frame.size;
const WHOLE = DATA | BEGIN | END;
const LAST_TERM_COUNT = 2 ** 31 - 1;

type Ready = Values<typeof PublicationReady>;
type Options = Pick<SinkOptions, "blockTimeout" | "idle">;

export function openPublication(client: Client, ready: Ready, options: Options, report: ReportLoss): RingSink {
  const { control, registration } = client;
  const limit = control.counters.get(ready.limit_counter);
  if (limit?.key.registration !== registration)
    throw control.damage(`counter ${ready.limit_counter} is no limit of ours`);
  const log = new Log(control.place, ready.file, true);
  try {
    const head = log.positionAt(BigInt(log.activeTermCount) * BigInt(log.termLength));
    head.set(log.positionAt(head.count + BigInt(log.tailAheadOf(head))).count);
    const subscribers = new Subscribers(client, log, limit, head, report);
    return new PublicationSink({ client, log, head, subscribers }, options);
  } catch (error) {
    log.close();
    throw error;
  }
}

interface Parts {
  readonly client: Client;
  readonly log: Log;
  readonly head: Position;
  readonly subscribers: Subscribers;
}

/**
 * Writes a log that has no other publisher. Nobody reads past its tail, so a claim stores nothing. A message that is
 * longer than a frame is written apart, and cut into fragments at its commit.
 */
class PublicationSink extends RingSink {
  declare protected readonly consumers: Subscribers;
  private readonly client: Client;
  private readonly log: Log;
  private readonly metadata: Int32Array;
  private readonly session: number;
  private readonly stream: number;
  private readonly framePayload: number;
  private readonly counters: Int32Array;
  private readonly limitIndex: number;
  /** The limit's low word when the window was found. */
  private seenLimit = 0;
  private term: Term;
  private words: Int32Array;
  private tailIndex = 0;
  private termId = 0;
  /** The longest payload that the window takes. It is more than a frame's if the window is in `draft`. */
  private longest = 0;
  private reserved = 0;
  private readonly draft = new Scratch();

  constructor({ client, log, head, subscribers }: Parts, options: Options) {
    const shape = { layout: LOG_LAYOUT, payload: { name: "message", minSize: 0 } };
    const sizes = { dataAt: 0, bufferSize: log.termLength, slotCount: 0, slotSize: 0 };
    const ring = new Ring(shape, log.storage, geometryOf(shape, sizes));
    const peerOf = () => (client.check(), { ready: subscribers.areConnected });
    const lifecycle = new Lifecycle(ring, "writer", { hasManyProducers: () => false, peerOf }, {});
    const term = log.termAt(head);
    super(
      ring,
      { ...options, blocks: true, lifecycle },
      {
        frames: new ByteFrames(ring, LOG_LAYOUT.framing as ByteFraming),
        data: term.data,
        head,
        consumers: subscribers,
        largestPayload: Math.min(log.termLength / 8, LONGEST_MESSAGE),
      },
    );
    const { cursor, key } = subscribers.limit;
    this.client = client;
    this.log = log;
    this.metadata = log.metadata;
    this.session = key.session | 0;
    this.stream = key.stream | 0;
    this.framePayload = (log.facts.mtu - HEADER) | 0;
    this.counters = cursor.region.words;
    this.limitIndex = cursor.lowAt >> 2;
    this.term = term;
    this.words = term.words;
    client.onFailure = () => this.closeWindow();
    ring.onClose(() => client.close());
  }

  /** The limit moves back when the last subscriber leaves. */
  protected claim(length: number): boolean {
    this.reserved = length;
    return length <= this.longest && this.counters[this.limitIndex] === this.seenLimit;
  }

  protected publish(at: number, length: number): void {
    if (length === this.reserved && length <= this.framePayload) this.commitFrame(at - HEADER, HEADER + length, WHOLE);
    else this.publishOther(at, length);
  }

  /** Later frames will lie there, and each one's length must read as 0 until it is whole. */
  protected cancel(): void {
    if (!this.isDrafting) zero(this.data, this.at, this.reserved);
  }

  /** As in Aeron's own clients, a message has only to start before the limit. */
  protected findWindow(length: number): boolean {
    const { log, head, consumers } = this;
    const size = this.sizeOf(length);
    for (;;) {
      const room = consumers.limit.cursor.aheadOf(head);
      this.client.check();
      if (room <= 0) return false;
      consumers.keepInSight();
      this.seenLimit = consumers.limit.cursor.seenWord;
      this.enterTerm();
      const offset = log.offsetAt(head);
      const toEnd = log.termLength - offset;
      if (size > toEnd) {
        this.commitFrame(offset, toEnd, PADDING | BEGIN | END);
        this.advance(toEnd);
        continue;
      }
      this.longest = Math.max(length, this.framePayload);
      this.data = this.isDrafting ? this.draft.reserve(HEADER + length) : this.term.data;
      if (this.isDrafting) this.openWindow(0, 0);
      else this.openWindow(offset, Math.min(room, toEnd));
      return true;
    }
  }

  /** So that a writer which never yields learns of a dead driver too. */
  protected override attend(): void {
    this.closeWindow();
    super.attend();
  }

  private get isDrafting(): boolean {
    return this.longest > this.framePayload;
  }

  /** How much of a term a message takes. */
  private sizeOf(length: number): number {
    const { framePayload, frames } = this;
    const fullFrames = length <= framePayload ? 0 : Math.ceil(length / framePayload) - 1;
    return fullFrames * (HEADER + framePayload) + frames.strideOf(length - fullFrames * framePayload);
  }

  private enterTerm(): void {
    const { log, head, metadata } = this;
    const count = log.termCountAt(head);
    if (count >= LAST_TERM_COUNT || count < 0) this.refuse("the publication has used all of its terms; open another");
    const term = log.termAt(head);
    this.term = term;
    this.words = term.words;
    this.tailIndex = term.tailIndex;
    this.termId = log.termIdAt(head);
    if (count === log.activeTermCount) return;
    metadata[term.tailIndex] = 0;
    metadata[term.tailIndex + 1] = this.termId;
    storeOrdered(metadata, LogMetadata.fields.active_term_count.at / 4, count);
  }

  /** If the process dies after it has moved the tail, the negative length tells the driver how much to pad. */
  private commitFrame(offset: number, length: number, kind: number): void {
    const { words } = this;
    const index = offset >> 2;
    words[index] = -length;
    words[index + KIND] = kind;
    words[index + TERM_OFFSET] = offset;
    words[index + SESSION] = this.session;
    words[index + STREAM] = this.stream;
    words[index + TERM_ID] = this.termId;
    storeOrdered(this.metadata, this.tailIndex, offset + ((length + HEADER - 1) & -HEADER));
    storeOrdered(words, index, length);
  }

  private publishOther(at: number, length: number): void {
    if (this.isDrafting) return this.publishDraft(at, length);
    zero(this.data, at + length, this.reserved - length);
    this.commitFrame(at - HEADER, HEADER + length, WHOLE);
  }

  private publishDraft(at: number, length: number): void {
    const { framePayload, draft, term } = this;
    let offset = this.log.offsetAt(this.head);
    for (let done = 0, flags = BEGIN; (flags & END) === 0; flags &= ~BEGIN, offset += HEADER + framePayload) {
      const size = Math.min(length - done, framePayload);
      copy(draft.data, at + done, term.data, offset + HEADER, size);
      if ((done += size) === length) flags |= END;
      this.commitFrame(offset, HEADER + size, DATA | flags);
    }
    this.at = at + this.sizeOf(length);
    this.closeWindow();
  }
}
