import * as ordering from "../../memory/ordering.js";
import type { Position } from "../../memory/position.js";
import { copy, zero } from "../../records/memory.js";
import { ByteFrames } from "../../rings/framings/byte-frames.js";
import { RUN_BYTES } from "../../rings/framings/framing.js";
import { small } from "../../rings/integers.js";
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
import { BEGIN, DATA, END, Log, LONGEST_MESSAGE, PADDING, tailIndexOf } from "./log.js";
import { Frame, LogMetadata, type PublicationReady } from "./structures.js";
import { Subscribers } from "./subscribers.js";

const { storeOrdered } = ordering;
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
  private readonly words: Int32Array;
  /** Where the term that is being written starts. */
  private termAt = 0;
  private tailIndex = 0;
  private termId = 0;
  /** The longest payload that the window takes. It is more than a frame's if the window is in `draft`. */
  private longest = 0;
  private reserved = 0;
  /** In a batch: the tail, unless nothing is held back, and the first frame's length with the word that it belongs in. */
  private heldTail = 0;
  private heldLength = 0;
  private heldIndex = 0;
  private readonly draft = new Scratch();

  constructor({ client, log, head, subscribers }: Parts, options: Options) {
    const shape = { layout: LOG_LAYOUT, payload: { name: "message", minSize: 0 } };
    const sizes = { dataAt: 0, bufferSize: log.termLength, slotCount: 0, slotSize: 0 };
    const ring = new Ring(shape, log.storage, geometryOf(shape, sizes));
    const peerOf = () => (client.check(), { ready: subscribers.areConnected });
    const lifecycle = new Lifecycle(ring, "writer", { hasManyProducers: () => false, peerOf }, {});
    super(
      ring,
      { ...options, blocks: true, lifecycle },
      {
        frames: new ByteFrames(ring, LOG_LAYOUT.framing as ByteFraming),
        data: log.memory.data,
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
    this.words = log.memory.words;
    client.onFailure = () => this.closeWindow();
    ring.onClose(() => client.close());
  }

  /** The limit moves back when the last subscriber leaves. */
  protected claim(length: number): boolean {
    this.reserved = length;
    return length <= this.longest && this.counters[this.limitIndex] === this.seenLimit;
  }

  protected publish(at: number, length: number): void {
    if (length === this.reserved && length <= this.framePayload) this.commitFrame(at, length, WHOLE);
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
      this.flush();
      const room = consumers.limit.cursor.aheadOf(head);
      this.client.check();
      if (room <= 0) return false;
      consumers.keepInSight();
      this.seenLimit = consumers.limit.cursor.seenWord;
      this.enterTerm();
      const toEnd = log.termLength - log.offsetAt(head);
      if (size > toEnd) {
        this.commitFrame(head.index + HEADER, toEnd - HEADER, PADDING | BEGIN | END);
        this.advance(toEnd);
        continue;
      }
      this.longest = Math.max(length, this.framePayload);
      const data = this.isDrafting ? this.draft.reserve(HEADER + length) : log.memory.data;
      // V8 takes a field that is never stored again for a constant.
      if (data !== this.data) this.data = data;
      if (this.isDrafting) this.openWindow(0, 0);
      else this.openWindow(head.index, Math.min(room, toEnd, this.isBatching ? RUN_BYTES : toEnd));
      return true;
    }
  }

  protected override flush(): void {
    if (this.heldTail === 0) return;
    storeOrdered(this.words, this.heldIndex, this.heldLength);
    storeOrdered(this.metadata, this.tailIndex, this.heldTail);
    this.heldTail = 0;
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
    this.termAt = small(head.index - log.offsetAt(head));
    this.tailIndex = tailIndexOf(count) | 0;
    this.termId = log.termIdAt(head);
    if (count === log.activeTermCount) return;
    metadata[this.tailIndex] = 0;
    metadata[this.tailIndex + 1] = this.termId;
    storeOrdered(metadata, LogMetadata.fields.active_term_count.at / 4, count);
  }

  /**
   * Puts a `Frame` before the payload at `at`. Its offsets are literals, with which this is short enough for V8 to
   * inline. The tail comes last, so that a process which dies here leaves the driver no hole to pad.
   */
  private commitFrame(at: number, length: number, kind: number): void {
    const { words } = this;
    const payload = at >>> 2;
    const offset = (at - this.termAt - 32) | 0;
    words[payload - 7] = kind;
    words[payload - 6] = offset;
    words[payload - 5] = this.session;
    words[payload - 4] = this.stream;
    words[payload - 3] = this.termId;
    const tail = (offset + length + 63) & -32;
    if (this.isBatching) return this.holdBack(payload - 8, (length + 32) | 0, tail);
    storeOrdered(words, payload - 8, (length + 32) | 0);
    storeOrdered(this.metadata, this.tailIndex, tail);
  }

  /** Subscribers wait at the first frame, and so leave the writer the cache lines of those that follow. */
  private holdBack(index: number, length: number, tail: number): void {
    if (this.heldTail === 0) {
      this.heldIndex = index;
      this.heldLength = length;
    } else this.words[index] = length;
    this.heldTail = tail;
  }

  private publishOther(at: number, length: number): void {
    if (this.isDrafting) return this.publishDraft(at, length);
    zero(this.data, at + length, this.reserved - length);
    this.commitFrame(at, length, WHOLE);
  }

  private publishDraft(at: number, length: number): void {
    const { framePayload, draft, log } = this;
    let to = this.head.index + HEADER;
    for (let done = 0, flags = BEGIN; (flags & END) === 0; flags &= ~BEGIN, to += HEADER + framePayload) {
      const size = Math.min(length - done, framePayload);
      copy(draft.data, at + done, log.memory.data, to, size);
      if ((done += size) === length) flags |= END;
      this.commitFrame(to, size, DATA | flags);
    }
    this.at = at + this.sizeOf(length);
    this.closeWindow();
  }
}
