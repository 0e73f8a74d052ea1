import { Wakeup } from "../calls/wakeup.js";
import { warn } from "../host/host.js";
import { LiveData } from "../memory/live-data.js";
import { loadAcquire } from "../memory/ordering.js";
import { LayoutError } from "../records/layout-error.js";
import { Lease } from "../records/lease.js";
import type { Loss } from "../transport/seam.js";
import { Records } from "./records.js";

/** Keeps an open region's records current: a reader follows its name to a new file, and a writer is told to stop. */
export class Link {
  records: Records;
  closed = false;
  /** Wakes at `close`. */
  readonly closing = new Wakeup();
  private readonly onLoss: ((loss: Loss) => void) | undefined;
  private readonly attention: Int32Array;
  private seen: number;
  private damage: ReturnType<Records["damage"]>;
  private hasWarned = false;
  private live: Lease | undefined;

  constructor(records: Records, onLoss?: (loss: Loss) => void) {
    this.records = records;
    this.onLoss = onLoss;
    this.attention = records.memory.attention;
    // The word only goes up, so with this the next call looks around.
    this.seen = (loadAcquire(this.attention, 0) - 1) | 0;
    records.memory.keepAttentive();
  }

  /** One load. It is false twice a second, after any truncation, and once this end cannot go on as it is. */
  isQuiet(): boolean {
    return this.attention[0] === this.seen;
  }

  /** The records, or the reason why there are none. */
  current(): Records {
    if (!this.isQuiet()) this.lookAround();
    return this.records;
  }

  /** For views of the shared memory itself. They go on in a new file that has its records in the same places. */
  liveLease(): Lease {
    return (this.live ??= new Lease(this.liveData()));
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.seen = (this.seen - 1) | 0;
    this.live?.revoke();
    this.records.close();
    this.closing.wake();
  }

  private lookAround(): void {
    const { location, write } = this.records.plan;
    if (this.closed) throw new LayoutError("CLOSED", `${location.subject} has been closed`);
    const seen = loadAcquire(this.attention, 0);
    if (this.damage === undefined) {
      this.damage = this.records.damage();
      if (this.damage !== undefined && !write) {
        this.reportReset();
        return this.lookAround();
      }
    }
    if (this.damage !== undefined && write) {
      const message = `${location.subject} was ${this.damage}, so its updates reach no reader; open it again`;
      throw new LayoutError(this.damage === "truncated" ? "CORRUPT_RING" : "RING_RESET", message);
    }
    if (this.damage !== undefined) this.follow();
    this.seen = seen;
  }

  private reportReset(): void {
    if (this.onLoss) return this.onLoss({ reason: "reset", lost: 0, unit: "records" });
    if (this.hasWarned) return;
    this.hasWarned = true;
    const message = `${this.records.plan.location.subject} was ${this.damage}, and is read from what takes its place`;
    warn(`${message}. Pass onLoss to be told each time`, { code: "LAYOUTGEN_LOSS" });
  }

  private follow(): void {
    const old = this.records;
    if (old.plan.location.fd !== undefined && old.attachment.fate() === "removed") {
      throw new LayoutError("CLOSED", `${old.plan.location.subject} was closed, so it cannot be attached again`);
    }
    try {
      this.records = new Records(old.plan);
    } catch (error) {
      throw error instanceof LayoutError && error.code === "RING_NOT_FOUND" ? this.reset(error) : error;
    }
    this.damage = undefined;
    this.records.memory.keepAttentive();
    if (this.records.count < old.count) {
      this.live?.revoke();
      this.live = undefined;
    } else if (this.live) this.live.moveTo(this.liveData());
    old.close();
  }

  private reset(cause?: LayoutError): LayoutError {
    const { subject } = this.records.plan.location;
    const message = `${subject} was ${this.damage ?? "truncated"}, and nothing whole has taken its place yet`;
    return new LayoutError("RING_RESET", message, cause && { cause });
  }

  private liveData(): LiveData {
    const refuse = (): never => {
      throw this.reset();
    };
    return new LiveData(this.records.memory, refuse);
  }
}
