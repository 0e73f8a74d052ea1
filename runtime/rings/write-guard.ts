import { loadAcquire } from "../memory/ordering.js";
import type { LayoutError } from "../records/layout-error.js";
import type { Lifecycle } from "./lifecycle.js";
import type { Ring } from "./ring.js";

/** Tells a writer that what it writes can no longer reach a reader. */
export class WriteGuard {
  /** What it threw, if it has. */
  failure: LayoutError | undefined = undefined;
  /** The value of `attention` at which it last found all well. */
  seen: number;
  private readonly ring: Ring;
  private readonly lifecycle: Lifecycle;
  private readonly attention: Int32Array;

  constructor(ring: Ring, lifecycle: Lifecycle) {
    this.ring = ring;
    this.lifecycle = lifecycle;
    this.attention = ring.data.attention;
    this.seen = loadAcquire(this.attention, 0);
    ring.data.keepAttentive();
  }

  /** One load, but for twice a second and after a truncation. */
  check(): void {
    if (loadAcquire(this.attention, 0) !== this.seen) this.lookAround();
  }

  /** Gives what it would throw now. It makes a system call. */
  findFault(): LayoutError | undefined {
    const { ring } = this;
    const consequence = "so what was just written is lost; open the writer again";
    if (ring.wasTruncated()) return ring.error("CORRUPT_RING", `was truncated, ${consequence}`);
    const fate = ring.storage.fate();
    if (fate === "replaced") return ring.error("RING_RESET", `was replaced by another ring, ${consequence}`);
    // Whoever lent a descriptor may close it, and still pass the memory on.
    const isDeserted = fate === "removed" && ring.storage.location.fd === undefined && this.lifecycle.isAlone();
    return isDeserted ? ring.error("RING_RESET", `was removed and lacks a consumer, ${consequence}`) : undefined;
  }

  private lookAround(): void {
    const seen = loadAcquire(this.attention, 0);
    this.failure ??= this.findFault();
    if (this.failure) throw this.failure;
    this.seen = seen;
  }
}
