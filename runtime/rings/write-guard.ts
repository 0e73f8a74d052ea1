import { loadAcquire } from "../memory/ordering.js";
import type { LayoutError } from "../records/layout-error.js";
import type { Ring } from "./ring.js";

/** Tells a writer that what it writes can no longer reach a reader. */
export class WriteGuard {
  /** What it threw, if it has. */
  failure: LayoutError | undefined = undefined;
  /** The value of `attention` at which it last found all well. */
  seen: number;
  private readonly ring: Ring;
  private readonly attention: Int32Array;

  constructor(ring: Ring) {
    this.ring = ring;
    this.attention = ring.data.attention;
    this.seen = loadAcquire(this.attention, 0);
    ring.data.keepAttentive();
  }

  /** One load, but for twice a second and after a truncation. */
  check(): void {
    if (loadAcquire(this.attention, 0) !== this.seen) this.lookAround();
  }

  private lookAround(): void {
    const { ring } = this;
    const seen = loadAcquire(this.attention, 0);
    const consequence = "so what was just written is lost; open the writer again";
    if (ring.wasTruncated()) this.failure ??= ring.error("CORRUPT_RING", `was truncated, ${consequence}`);
    else if (ring.storage.wasReplaced()) {
      this.failure ??= ring.error("RING_RESET", `was replaced by another ring, ${consequence}`);
    }
    if (this.failure) throw this.failure;
    this.seen = seen;
  }
}
