import { warn } from "../host/host.js";
import { LayoutError, type ErrorCode } from "../records/layout-error.js";
import type { Loss, LossReason, ReportLoss, Unit } from "../transport/seam.js";

/** A claim that was abandoned held nothing that had been committed, so even a lossless reader goes on. */
const errorCodes: Record<LossReason, ErrorCode | undefined> = {
  abandoned: undefined,
  checksum: "CHECKSUM_MISMATCH",
  corrupt: "CORRUPT_RING",
  evicted: "EVICTED",
  lapped: "CORRUPT_RING",
  missing: "RECORDS_LOST",
  overrun: "CORRUPT_RING",
  pruned: "RECORDS_LOST",
  reset: "RING_RESET",
};

export interface LossPolicy {
  readonly topic: string;
  readonly unit: Unit;
  /** Whether a loss that nobody handles is an error, rather than a warning. */
  readonly lossless: boolean;
  /** For that error, where the codes of rings would mislead. */
  readonly code?: ErrorCode;
  readonly onLoss: ((loss: Loss) => void) | undefined;
}

/** Counts a reader's losses, and sees to it that none goes unnoticed. */
export class LossLog {
  losses = 0;
  lost = 0;
  /** A ring that counts them too, so that a reader which has lost records does not look healthy from outside. */
  ring: { shareLoss(lost: number): void } | undefined = undefined;
  protected readonly policy: LossPolicy;

  constructor(policy: LossPolicy) {
    this.policy = policy;
  }

  readonly report: ReportLoss = (reason, lost, detail) => {
    const { topic, unit, lossless, onLoss } = this.policy;
    this.count(lost);
    if (onLoss) return onLoss({ reason, lost, unit });
    const message = `${topic}: ${detail} (${reason}${lost > 0 ? `, lost ${lost} ${unit}` : ""})`;
    const code = errorCodes[reason];
    if (lossless && code) throw new LayoutError(this.policy.code ?? code, message);
    if (this.losses === 1) {
      warn(`${message}. Later losses are only counted in stats(); pass onLoss to see each`, {
        code: "LAYOUTGEN_LOSS",
      });
    }
  };

  protected count(lost: number): void {
    this.losses++;
    this.lost += lost;
    this.ring?.shareLoss(lost);
  }
}
