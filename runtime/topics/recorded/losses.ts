import { warn } from "../../host/host.js";
import { LayoutError } from "../../records/layout-error.js";
import type { Loss, Unit } from "../../transport/seam.js";
import { LossLog } from "../loss-log.js";

/** Whoever reads from a recording needs all of it, so on every kind of topic a loss that nobody handles is an error. */
export class RecordedLosses extends LossLog {
  constructor(topic: string, unit: Unit, onLoss: ((loss: Loss) => void) | undefined) {
    super({ topic, unit, lossless: true, onLoss });
  }

  /** Without a message, it is one that the recorder met. */
  reportRecorded(loss: Loss, message?: string): void {
    const { reason, lost, unit } = loss;
    const { topic, onLoss } = this.policy;
    this.count(lost);
    if (onLoss) return onLoss(loss);
    const amount = lost > 0 ? `, lost ${lost} ${unit}` : "";
    const text = `${topic}: ${message ?? "the recorder lost records"} (${reason}${amount})`;
    // A claim that was abandoned held nothing that had been committed.
    if (reason === "abandoned") return this.losses === 1 ? warn(text, { code: "LAYOUTGEN_LOSS" }) : undefined;
    throw new LayoutError(reason === "corrupt" && message ? "CORRUPT_RECORDING" : "RECORDS_LOST", text);
  }
}
