import { setTimeout as sleep } from "node:timers/promises";
import type { Address } from "../open/address.js";
import { topicOrRegionAt } from "../open/place-region.js";
import { lookAtRegion, type RegionReport } from "./region.js";
import { lookAtRing, type RingReport } from "./ring.js";

/** What `layoutgen inspect --json` prints. */
export type Report = RingReport | RegionReport;

/** A rate takes two looks. This is the time between the first two. */
const FIRST_INTERVAL_MS = 200;

/** Gives a function that reports a ring or a region, with its rates since the last report. It writes to neither. */
export async function inspector(address: Address): Promise<() => Promise<Report>> {
  const placed = await topicOrRegionAt(address);
  const look = await ("region" in placed ? lookAtRegion(placed) : lookAtRing(placed));
  await sleep(FIRST_INTERVAL_MS);
  return look;
}

/** One report on a ring or a region, with its rates. It writes to neither. */
export async function inspect(address: Address): Promise<Report> {
  return (await inspector(address))();
}
