import type { ReportLoss } from "../../transport/seam.js";
import { LossLog, type LossPolicy } from "../loss-log.js";

/** Also counts each loss in the ring, so that a reader which has lost records does not look healthy from outside. */
export class SharedLosses extends LossLog {
  declare readonly report: ReportLoss;
  /** Once the ring is open. */
  ring: { shareLoss(lost: number): void } | undefined = undefined;

  constructor(policy: LossPolicy) {
    super(policy);
    const { report } = this;
    this.report = (reason, lost, detail) => {
      this.ring?.shareLoss(lost);
      report(reason, lost, detail);
    };
  }
}
