// A report as Prometheus's samples. docs/metrics.md lists them, and users' alerts depend on their names.
import type { Report } from "../inspect/inspect.js";
import type { RegionReport } from "../inspect/region.js";
import type { PeerReport, RingReport } from "../inspect/ring.js";

/** Each name follows `layoutgen_`. One that ends with `_total` is a counter. */
export const HELP = {
  up: "Whether the ring or table could be read.",
  problems: "How many things inspect --check would fail for.",
  ring_info: "What the ring carries, and the unit of its amounts.",
  ring_capacity: "How much the ring holds.",
  ring_fill_ratio: "The share of the ring that is unread, or that was ever written if it overwrites.",
  ring_lag: "How much the slowest consumer has yet to read.",
  ring_published_total: "How much has been written.",
  ring_publish_rate: "How much was written each second since the last scrape.",
  ring_shutdown: "Whether the feed has finished.",
  producer_alive: "Whether a writer has the ring open, and its heartbeat goes on.",
  consumer_alive: "Whether the consumer has the ring open, and its heartbeat goes on.",
  consumer_lag: "How much the consumer has yet to read.",
  consumer_read_rate: "How much the consumer read each second since the last scrape.",
  consumer_losses_total: "How many times the consumer has lost something.",
  consumer_lost_total: "How much the consumer has lost, where that was known.",
  consumer_evicted: "Whether writers have stopped waiting for the consumer.",
  consumer_evictions_total: "How many times the consumer has been evicted.",
  table_records: "How many records the table has room for.",
  table_fill_ratio: "The share of its records that was ever written.",
  table_update_rate: "How many updates there were each second since the last scrape.",
  table_writer_alive: "Whether a writer has the table open.",
  table_stuck_records: "How many records were in an update at this scrape and the last.",
} as const;

export type Labels = Readonly<Record<string, string>>;
export type Sample = readonly [metric: keyof typeof HELP, labels: Labels, value: number];

/** What a layout cannot show is left out. */
const known = (
  labels: Labels,
  values: { readonly [Metric in keyof typeof HELP]?: number | boolean | undefined },
): Sample[] =>
  Object.entries(values).flatMap(([metric, value]) =>
    value === undefined ? [] : [[metric as keyof typeof HELP, labels, Number(value)]],
  );

const isAlive = (peer: PeerReport | undefined): boolean | undefined => peer && ["alive", "ready"].includes(peer.state);

export function samplesOf(name: string, report: Report | undefined): Sample[] {
  const own = !report ? [] : "region" in report ? ofRegion({ name }, report) : ofRing({ name }, report);
  return [...known({ name }, { up: report !== undefined, problems: report?.problems.length }), ...own];
}

function ofRing(labels: Labels, report: RingReport): Sample[] {
  const { payload, layout, overflow, unit, capacity, used, lag, rate, consumer } = report;
  const consumers = report.consumers ?? (consumer ? [{ ...consumer, name: "", lag, rate: rate.consumed }] : []);
  return [
    ...known({ ...labels, payload, layout, overflow, unit }, { ring_info: 1 }),
    ...known(labels, {
      ring_capacity: capacity,
      ring_fill_ratio: used / capacity,
      ring_lag: lag,
      ring_published_total: report.published,
      ring_publish_rate: rate.published,
      ring_shutdown: report.shutdown,
      producer_alive: isAlive(report.producer),
    }),
    ...consumers.flatMap((each) =>
      known(
        { ...labels, consumer: each.name },
        {
          consumer_alive: isAlive(each),
          consumer_lag: each.lag,
          consumer_read_rate: each.rate,
          consumer_losses_total: each.losses,
          consumer_lost_total: each.lost,
          ...(each.name && { consumer_evicted: each.state === "evicted", consumer_evictions_total: each.evictions }),
        },
      ),
    ),
  ];
}

const ofRegion = (labels: Labels, { count, written, rate, writer, updating }: RegionReport): Sample[] =>
  known(labels, {
    table_records: count,
    table_fill_ratio: written && written / count,
    table_update_rate: rate,
    table_writer_alive: writer,
    table_stuck_records: updating.length,
  });
