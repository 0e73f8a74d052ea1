// Tries a layout against the owner's code. Our side is the runtime itself, through the code that a user would generate.
import { readFileSync, rmSync } from "node:fs";
import type { RingLayout } from "../../../runtime/rings/layout.js";
import type { LayoutModel, RingTransport, Schema, TopicModel } from "../../model/model.js";
import { flatten } from "../../model/scope.js";
import { Exchange, type Side, type Topic, TrialFault } from "./exchange.js";
import { FILLER } from "./observation.js";
import { isOwnersFault, type Owner } from "./owner.js";
import {
  bytesOf,
  changedBy,
  firstStoreTo,
  lastLoadFrom,
  lastStoreTo,
  type Span,
  type Trace,
  valueIn,
  type Word,
} from "./trace.js";
import { fill } from "./walk.js";

export interface TrialOptions {
  /** Whether to try records of several lengths too, and whether `pop` can take them. */
  readonly lengthsVary: boolean;
  readonly isBytes: boolean;
  /** Members to give other values than `--init` did. */
  readonly changes?: ReadonlyMap<Word, bigint>;
  /** Whether the source declares the integer at this offset as signed. */
  readonly isSigned: (at: number) => boolean;
}

/** Each fault completes a sentence about the layout. */
export interface Verdict {
  readonly readingFault?: string;
  readonly writingFault?: string;
  /** Whether it passed everything but the trial with large counts, which only a layout that can be written gets. */
  readonly isLate?: boolean;
  /** How many records the owner's `push` put into an empty ring. */
  readonly held?: number | undefined;
}

/** More than one run takes. */
const SPARE_LAPS = 32;
/** Enough to carry into a count's second byte, which shows its byte order. */
const LEAST_RECORDS = 300;
/** Of a push's stores, how many at each end are tried as the last one. */
const STOPS = 6;

/** The topic with a payload of plain bytes, so that one judge does for every type. */
async function generateTopic(schema: Schema, topic: TopicModel, transport: RingTransport): Promise<Topic> {
  const { ring } = transport.layout;
  const { framing, protocol } = ring;
  const align = protocol.kind === "stamp" ? protocol.field.size : 1;
  const frame =
    topic.payload.kind === "record" ? Math.ceil((framing.headerSize + topic.payload.size) / align) * align : undefined;
  const slotSize = framing.kind === "slots" || framing.kind === "split_slots" ? (ring.slotSize ?? frame) : undefined;
  const layout: LayoutModel = { ...transport.layout, ring: { ...ring, ...(slotSize !== undefined && { slotSize }) } };
  const topics: TopicModel[] = [{ ...topic, payload: { kind: "bytes" }, transport: { ...transport, layout } }];
  const { toExecutable } = await import("../../emit/ts/executable.js");
  const code = toExecutable({ ...flatten(schema), layouts: [layout], topics, regions: [] });
  const exports = (await import(`data:text/javascript;base64,${Buffer.from(code).toString("base64")}`)) as Record<
    string,
    Topic
  >;
  return exports[topic.name]!;
}

export class Judge {
  readonly #owner: Owner;
  readonly #topic: Topic;
  readonly #layout: LayoutModel;
  readonly #ring: RingLayout;
  readonly #options: TrialOptions;
  #exchange: Exchange | undefined;
  #capacity = 0;
  #data: Span = { at: 0, size: 0 };
  /** No fewer than the whole records of a lap. */
  #lap = 0;
  #held: number | undefined;

  private constructor(owner: Owner, topic: Topic, layout: LayoutModel, options: TrialOptions) {
    this.#owner = owner;
    this.#topic = topic;
    this.#layout = layout;
    this.#ring = layout.ring;
    this.#options = options;
  }

  static async of(owner: Owner, schema: Schema, topic: TopicModel, options: TrialOptions): Promise<Judge> {
    const transport = topic.transport as RingTransport;
    return new Judge(owner, await generateTopic(schema, topic, transport), transport.layout, options);
  }

  async verdict(): Promise<Verdict> {
    const readingFault = await this.#attempt(() => this.#tryReading());
    if (readingFault !== undefined) return { readingFault };
    const writingFault = this.#ring.rules?.readOnly ? undefined : await this.#attempt(() => this.#tryWriting());
    if (writingFault !== undefined) return { writingFault, held: this.#held };
    const farFault = this.#ring.rules?.readOnly ? undefined : await this.#attempt(() => this.#tryLargeCounts());
    return farFault === undefined
      ? { held: this.#held }
      : { readingFault: `once its cursors are large, ${farFault}`, isLate: true };
  }

  /** Whether a ring that our writer creates has the bytes that `--init` gives it, and is no shorter than its struct. */
  async canCreate(structSize: number): Promise<boolean> {
    const path = `${this.#owner.path}-created`;
    const fault = await this.#attempt(async () => {
      await this.#owner.restart();
      (await this.#topic.openWriter({ path, timeout: 0, prefault: false })).close();
      const created = readFileSync(path);
      if (created.length < structSize || !created.equals(this.#owner.read(0, created.length)))
        throw new TrialFault("they differ");
    });
    rmSync(path, { force: true });
    return fault === undefined;
  }

  async #attempt(trial: () => Promise<void>): Promise<string | undefined> {
    try {
      await trial();
      return undefined;
    } catch (error) {
      this.#owner.setting.signal?.throwIfAborted();
      const isFault = error instanceof TrialFault || isOwnersFault(error) || (error as Error).name === "LayoutError";
      if (!isFault) throw error;
      return (error as Error).message.replace(`: ${this.#owner.path}`, "");
    } finally {
      this.#exchange?.close();
    }
  }

  get #isLossless(): boolean {
    return this.#ring.overflow === "backpressure";
  }

  get #consumers(): Side[] {
    return this.#owner.setting.hasPop ? ["ours", "owner"] : ["ours"];
  }

  #wordAt({
    base,
    at,
    size,
    bigEndian = false,
  }: {
    base?: string;
    at: number;
    size: number;
    bigEndian?: boolean;
  }): Word {
    return {
      name: "",
      at: base === undefined ? at : this.#data.at + this.#data.size + at,
      size,
      bigEndian,
      signed: false,
    };
  }

  /** On a new ring. */
  async #begin({ lengthsVary = false, prepare = async () => {} } = {}): Promise<Exchange> {
    const owner = this.#owner;
    const { framing, protocol, dataAt } = this.#ring;
    this.#exchange?.close();
    await owner.restart();
    for (const [word, value] of this.#options.changes ?? []) owner.set(word, value);
    const { capacity, unit, slotSize = 0 } = await this.#topic.inspect({ path: owner.path, timeout: 0 });
    const at =
      "name" in dataAt
        ? Number(owner.get(this.#wordAt(dataAt))) * (dataAt.scale ?? 1) + (dataAt.addend ?? 0)
        : dataAt.at;
    this.#capacity = capacity;
    this.#data = { at, size: unit === "slots" ? capacity * slotSize : capacity };
    const align = framing.kind === "byte_records" ? framing.align : 1;
    this.#lap = Math.ceil(
      this.#data.size / (slotSize || Math.ceil((framing.headerSize + owner.marks.size) / align) * align),
    );
    // Such frames land on old bytes sooner or later, so a length that only seems wide enough is found out now.
    if (framing.kind === "byte_records" && protocol.kind === "cursor") owner.write(at, Buffer.alloc(capacity, FILLER));
    await prepare();
    const plan = {
      lap: this.#lap,
      held: this.#held,
      isLossless: this.#isLossless,
      lengthsVary,
      isExact: this.#options.isBytes,
    };
    return (this.#exchange = await Exchange.begin(owner, this.#topic, this.#layout, plan));
  }

  async #tryReading(): Promise<void> {
    const { lengthsVary, isBytes } = this.#options;
    await this.#begin();
    this.#held = (await fill(this.#owner, 0, this.#lap + 2))?.count;
    if (this.#isLossless !== (this.#held !== undefined)) {
      throw new TrialFault(
        this.#isLossless ? "--push takes more records than the ring has room for" : "--push does not overwrite",
      );
    }
    const exchange = await this.#begin();
    await exchange.run(["owner"], this.#consumers);
    await exchange.skipTo(LEAST_RECORDS);
    await (this.#isLossless ? exchange.fillBy("owner") : exchange.lapReader());
    if (lengthsVary) await (await this.#begin({ lengthsVary })).run(["owner"], isBytes ? this.#consumers : ["ours"]);
    if (this.#owner.canStep) await this.#tryEachStore();
  }

  async #tryWriting(): Promise<void> {
    const exchange = await this.#begin();
    await exchange.run(["ours"], this.#consumers.slice(-1));
    await exchange.run(["ours", "owner"], this.#consumers);
    if (this.#isLossless) for (const side of ["ours", "owner"] as const) await exchange.fillBy(side);
    if (this.#isLossless && this.#owner.popOnEmpty === "waiting") await exchange.wakePop();
    if (this.#options.isBytes) await (await this.#begin({ lengthsVary: true })).run(["ours", "owner"], this.#consumers);
    if (!this.#isLossless || !this.#owner.setting.hasPop || this.#ring.protocol.kind === "stamp") return;
    await (await this.#begin()).produce("owner", 1);
    const { trace } = await this.#owner.pop(0, 1, { isWatched: true });
    const lastUse = Math.max(lastLoadFrom(trace, this.#data), lastStoreTo(trace, this.#data));
    if (lastStoreTo(trace, this.#wordAt(this.#ring.cursors.consumed!)) < lastUse) {
      throw new TrialFault(
        "--pop moves consumed before it is done with the record, which our writer could then overwrite",
      );
    }
  }

  /** A count may go back to 0 long after the end of the ring, or pass through fewer bits than it is stored in. */
  async #tryLargeCounts(): Promise<void> {
    const owner = this.#owner;
    const { cursors, protocol } = this.#ring;
    const specs = Object.values(cursors);
    if (specs[0]?.wraps) return;
    const units = this.#capacity / (specs[0]?.blockSize ?? 1);
    const counters = specs.map((spec) => ({ word: this.#wordAt(spec), perLap: units, count: 1 }));
    if (protocol.kind === "stamp") {
      const { field, counts, scale } = protocol;
      const word = this.#wordAt({ ...field, at: this.#data.at + field.at });
      counters.push({ word, perLap: scale * (counts === "laps" ? 1 : units), count: units });
    }
    // Wide counts pass 2^32. Narrow ones stop short of overflowing, which is the owner's own affair.
    const lapsFor = ({ word, perLap }: (typeof counters)[number]): number =>
      word.size === 8
        ? 2 ** 32 / units - 1
        : 2 ** (8 * word.size - Number(this.#options.isSigned(word.at))) / perLap - SPARE_LAPS;
    const laps = BigInt(Math.floor(Math.min(...counters.map(lapsFor))));
    const prepare = async (): Promise<void> => {
      // So that every slot has a stamp of its own.
      if (!this.#isLossless) await owner.push(0, 2 * this.#lap);
      for (const { word, perLap, count } of counters) {
        const step = this.#data.size / units;
        const bytes = owner.read(word.at, (count - 1) * step + word.size);
        for (let at = 0; at < count * step; at += step)
          bytes.set(bytesOf(word, valueIn(bytes, { ...word, at }) + laps * BigInt(perLap)), at);
        owner.write(word.at, bytes);
      }
    };
    if (laps > 0n) await (await this.#begin({ prepare })).run(["owner"], this.#isLossless ? this.#consumers : ["ours"]);
  }

  /** Stops pushes after each of their stores, around the end of the data. Whatever is then read must be right. */
  async #tryEachStore(): Promise<void> {
    const owner = this.#owner;
    const exchange = await this.#begin();
    await exchange.skipTo(2 * this.#lap - 3);
    for (let turn = 0; turn < 4; turn++) {
      const { trace } = await owner.push(exchange.written, 1, { isWatched: true });
      this.#checkClaim(trace);
      const stores = trace.filter((access) => changedBy(access).length > 0);
      exchange.written++;
      let done = stores.length;
      const stops = [...stores.keys(), stores.length].filter((stop) => stop <= STOPS || stop > stores.length - STOPS);
      // A consumer goes on from stop to stop. A reader that nobody waits for starts anew, at the oldest record or the newest.
      const starts = this.#isLossless ? [undefined] : (["earliest", "latest"] as const);
      for (const [stop, from] of stops.flatMap((stop) => starts.map((from) => [stop, from] as const))) {
        if (stop === 0 || from) {
          this.#apply(stores.slice(0, done).reverse(), "before");
          done = 0;
          if (from) await exchange.startAnew(from);
        }
        this.#apply(stores.slice(done, stop), "after");
        done = stop;
        await exchange.peek("in the middle of a push");
      }
    }
  }

  /** Only the bytes that were changed, since our reader may have stored others of the same word. */
  #apply(stores: Trace, side: "before" | "after"): void {
    for (const change of stores.flatMap(({ changes }) => changes!)) {
      const bytes = this.#owner.read(change.at, 8);
      for (const at of changedBy({ at: change.at, changes: [change] }))
        bytes[at - change.at] = change[side][at - change.at]!;
      this.#owner.write(change.at, bytes.subarray(0, this.#owner.setting.size - change.at));
    }
  }

  #checkClaim(trace: Trace): void {
    const { cursors, protocol } = this.#ring;
    if (this.#isLossless || !cursors.claimed || (protocol.kind === "stamp" && !protocol.unmarked)) return;
    if (firstStoreTo(trace, this.#wordAt(cursors.claimed)) > firstStoreTo(trace, this.#data)) {
      throw new TrialFault("--push starts on a record before it moves claimed, so a torn record could be read");
    }
  }
}
