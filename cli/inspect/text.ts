import type { LayoutModel } from "../../generator/model/model.js";
import { spellConstant } from "../support/spell-type.js";
import { table } from "../support/table.js";
import { count } from "../support/wording.js";
import type { PeerReport, RingReport } from "./ring-report.js";

const barWidth = 30;

export function toText(report: RingReport, layout: LayoutModel): string[] {
  const { capacity, used, lag, rate, slotSize, producer, consumer, shutdown } = report;
  const amount = (value: number): string => count(value, report.unit.replace(/s$/, ""));
  const filled = Math.ceil((used / capacity) * barWidth);
  const bar = `[${"#".repeat(filled)}${".".repeat(barWidth - filled)}] ${Math.floor((used / capacity) * 100)}%`;
  const consumed = rate.consumed === undefined ? "" : `, ${amount(rate.consumed)}/s consumed`;
  const state = [
    ["capacity", amount(capacity) + (slotSize ? ` of ${count(slotSize, "byte")}` : "")],
    ["fill", bar],
    ...(lag === undefined ? [] : [["lag", amount(lag)]]),
    ["rate", `${amount(rate.published)}/s published${consumed}`],
    ...(producer ? [["producer", describePeer(producer)]] : []),
    ...(consumer ? [["consumer", describePeer(consumer)]] : []),
    ...(shutdown === undefined ? [] : [["shutdown", shutdown ? "yes" : "no"]]),
  ];

  const constants = new Map(layout.ring.constants?.map(({ name, value, text }) => [name, text ?? value]));
  const header = Object.entries(report.header).map(([name, value]) => {
    const constant = constants.get(name);
    // The ring opened, so it has its constants.
    if (constant !== undefined) return [name, spellConstant(constant)];
    return [name, typeof value === "string" ? value : JSON.stringify(value)];
  });

  return [
    `${report.ring}: ${report.payload} in ${report.layout}, ${report.overflow}`,
    ...table(state),
    "",
    "cursors",
    ...table(Object.entries(report.cursors)),
    ...(header.length > 0 ? ["", "header", ...table(header)] : []),
  ];
}

function describePeer({ state, heartbeatAgeMs }: PeerReport): string {
  return heartbeatAgeMs === undefined ? state : `${state}, last heartbeat ${(heartbeatAgeMs / 1000).toFixed(1)} s ago`;
}
