import { loadAcquire } from "../../memory/ordering.js";
import type { WatchedWord } from "../../rings/protocols/subscriber.js";
import { RingSource } from "../../rings/source.js";
import { MAX_RUN_RECORDS } from "../../transport/run.js";
import type { ReportLoss } from "../../transport/seam.js";
import type { ControlFile } from "./control-file.js";
import { decode, type Message, type Values } from "./fields.js";
import { ToClients } from "./structures.js";

const { headerSize, pad } = ToClients.framing;
/** From a notice's start. */
const TYPE_AT = pad.field.at - headerSize;

/** What the driver broadcasts to all of its clients, from now on. */
export class Notices {
  private readonly control: ControlFile;
  private readonly source: RingSource;
  private readonly listeners = new Map<number, (data: DataView, at: number, end: number) => void>();
  private readonly tailAt: number;
  private seenTail = 0;

  constructor(control: ControlFile) {
    const { shape, location } = control.toClients;
    const refuseLoss: ReportLoss = (reason, _lost, detail) => {
      const missed = "sent more notices than it keeps while this thread was busy, so a publisher may have been missed";
      throw control.fault() ?? (reason === "lapped" ? control.error("EVICTED", missed) : control.damage(detail));
    };
    const options = { role: "listener", from: "latest", live: false, idle: "backoff", prefault: false } as const;
    this.control = control;
    this.source = new RingSource(shape, location, options, refuseLoss);
    this.tailAt = location.offset! + location.length! - ToClients.trailerSize + ToClients.cursors.published.at;
  }

  on<M extends Message>(message: M, listener: (notice: Values<M>) => void): void {
    this.listeners.set(message.type, (data, at, end) => {
      const notice = decode(message, data, at, end);
      if (!notice) throw this.control.damage(`a notice of type 0x${message.type.toString(16)} is cut short`);
      listener(notice);
    });
  }

  /** Calls the listeners with what is new. If nothing is, it takes one load. */
  take(): void {
    const tail = loadAcquire(this.control.memory.words, this.tailAt >> 2);
    if (tail !== this.seenTail) this.takeUpTo(tail);
  }

  watch(ms: number): WatchedWord {
    return [this.control.memory, { wordAt: this.tailAt, seen: this.seenTail, flagAt: -1, ms }];
  }

  close(): void {
    this.source.close();
  }

  private takeUpTo(tail: number): void {
    const { source } = this;
    this.seenTail = tail;
    for (source.begin(); source.read(MAX_RUN_RECORDS); source.release(source.run.count)) {
      const { data, origin, bounds, count } = source.run;
      for (let n = 0; n < count; n++) {
        const at = origin + bounds[2 * n]!;
        this.listeners.get(data.getInt32(at + TYPE_AT, true))?.(data, at, origin + bounds[2 * n + 1]!);
      }
    }
  }
}
