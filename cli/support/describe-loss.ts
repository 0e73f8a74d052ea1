import { count } from "./wording.js";

const causes: Readonly<Record<string, string>> = {
  lapped: "the producer overwrote them before they were read",
  overrun: "the producer overwrote them while they were read",
  corrupt: "they do not hold a valid record",
  checksum: "the checksum does not match",
  reset: "the ring was reset or replaced",
};

/** What a reader's `onLoss` was told, as a line for standard error. */
export function describeLoss({ reason, lost, unit }: { reason: string; lost: number | bigint; unit: string }): string {
  const amount = lost > 0 ? count(lost, unit.replace(/s$/, "")) : "an unknown amount";
  return `warning: lost ${amount} (${reason}): ${causes[reason] ?? "the transport reported it"}`;
}
