// What `inspect` shows of a ring or a region.
import { count, table } from "layoutgen/internal/common";
import type { ConsumerReport, PeerReport, RegionReport, Report, RingReport } from "layoutgen/tools";

const BAR_WIDTH = 30;
const MOST_LISTED = 10;
const LOCKS = {
  none: "with no lock",
  counter: "under a seqlock",
  pair: "under a pair of counters",
  table: "in a table",
} as const;

export const describeReport = (report: Report): string[] =>
  "region" in report ? describeRegion(report) : describeRing(report);

function describeRegion(report: RegionReport): string[] {
  const { count: records, recordSize, inferred = [], written, rate, writer, updating } = report;
  const listed = updating.slice(0, MOST_LISTED).join(", ") + (updating.length > MOST_LISTED ? ", …" : "");
  const rows = [
    ["size", `${count(records, "record")} of ${count(recordSize, "byte")}`],
    ...inferred.map((key) => ["", `${key} was inferred from the length of the memory`]),
    ...(written === undefined ? [] : [["written", count(written, "record")]]),
    ...(rate === undefined ? [] : [["rate", `${count(rate, "update")}/s`]]),
    ...(writer === undefined ? [] : [["writer", writer ? "present" : "absent"]]),
    ...(updating.length > 0 ? [["updating", `${listed} (at both of two looks)`]] : []),
  ];
  return [`${report.region}: ${report.record} ${LOCKS[report.lock]}`, ...table(rows)];
}

function describeRing(report: RingReport): string[] {
  const { capacity, used, lag, rate, slotSize, producer, consumer, shutdown } = report;
  const { assumed, consumers = [], producers = [] } = report;
  const amount = (value: number): string => count(value, report.unit.replace(/s$/, ""));
  const filled = Math.ceil((used / capacity) * BAR_WIDTH);
  const bar = `[${"#".repeat(filled)}${".".repeat(BAR_WIDTH - filled)}] ${Math.floor((used / capacity) * 100)}%`;
  const consumed = rate.consumed === undefined ? "" : `, ${amount(rate.consumed)}/s consumed`;
  const state = [
    ...(assumed ? [["assuming", `${assumed.join(", ")}, so what is shown may be wrong`]] : []),
    ["capacity", amount(capacity) + (slotSize ? ` of ${count(slotSize, "byte")}` : "")],
    ["fill", bar],
    ...(lag === undefined ? [] : [["lag", amount(lag)]]),
    ["rate", `${amount(rate.published)}/s published${consumed}`],
    ...(producer ? [["producer", describePeer(producer)]] : []),
    ...(consumer ? [["consumer", describeConsumer(consumer, amount)]] : []),
    ...(shutdown === undefined ? [] : [["shutdown", shutdown ? "yes" : "no"]]),
  ];

  const header = Object.entries({ ...report.header, ...report.constants }).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);

  const sections = {
    consumers: consumers.map((each) => [
      each.name,
      `lag ${amount(each.lag)}`,
      `${amount(each.rate)}/s`,
      describeConsumer(each, amount),
    ]),
    producers: producers.map(({ pid, claimed }) => [
      `process ${pid}`,
      claimed > 0 ? `writing ${amount(claimed)}` : "idle",
    ]),
    cursors: Object.entries(report.cursors),
    header,
  };
  return [
    `${report.ring}: ${report.payload} in ${report.layout}, ${report.overflow}`,
    ...table(state),
    ...Object.entries(sections).flatMap(([title, rows]) => (rows.length > 0 ? ["", title, ...table(rows)] : [])),
  ];
}

function describeConsumer(consumer: ConsumerReport, amount: (value: number) => string): string {
  const { losses, lost = 0, evictions } = consumer;
  const parts = [
    describePeer(consumer),
    losses && `lost ${lost > 0 ? amount(lost) : "an unknown amount"} in ${count(losses, "gap")}`,
    evictions && count(evictions, "eviction"),
  ];
  return parts.filter(Boolean).join(", ");
}

function describePeer({ state, heartbeatAgeMs }: PeerReport): string {
  return heartbeatAgeMs === undefined ? state : `${state}, last heartbeat ${(heartbeatAgeMs / 1000).toFixed(1)} s ago`;
}
