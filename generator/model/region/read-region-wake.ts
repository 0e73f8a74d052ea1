// A region's `wake`, and where its atomic fields may lie.
import type { WakeSpec } from "../../../runtime/memory/bells/wake.js";
import type { Mapping } from "../../source/nodes.js";
import { refuse } from "../../source/refusal.js";
import type { Span } from "../../source/source-file.js";
import { quote } from "../../source/wording.js";
import { atomicAlignOf, findAskew, isAtomic } from "../atomics.js";
import type { RegionModel } from "../model.js";
import { readWake } from "../read-wake.js";
import { fixedPartOf, leafFieldOf } from "../references.js";
import { countersOf } from "./read-lock.js";

type Records = Pick<RegionModel, "record" | "at" | "count" | "lock">;

function checkEachAligned(span: Span, subject: string, offset: number, align: number, records: Records): void {
  const { record, at, count } = records;
  const rule = `${subject} must lie at a multiple of ${align}`;
  if ((at + offset) % align !== 0) refuse(span, `${rule}, and it is at byte ${at + offset}`);
  if (count !== 1 && record.size % align !== 0) {
    refuse(span, `${rule}, and in the second record it is at byte ${at + record.size + offset}`);
  }
}

export function checkAtomicsAligned(body: Mapping, records: Records): void {
  const { record } = records;
  const [span, align, askew] = [body.valueSpan("record"), atomicAlignOf(record), findAskew(record)];
  if (askew !== undefined) refuse(span, `${quote(askew)} has an atomic field that lies at no multiple of its size`);
  if (align > 0) checkEachAligned(span, `${quote(record.name)} has atomic fields, so it`, 0, align, records);
}

export function readRegionWake(region: Mapping, records: Records): WakeSpec | undefined {
  const body = region.mapping("wake");
  if (!body) return undefined;
  if (records.lock.kind === "table") refuse(region.keySpan("wake"), "a table has no wake; open it with an eventfd");
  let isStoredInOrder = true;
  const wake = readWake(body, {
    counts: false,
    find(name, job) {
      const reference = fixedPartOf(records.record)(name);
      const { type, range, path, offset } = reference;
      const at = ("offset" in path[0] ? path[0].offset : 0) + offset;
      const moves = countersOf(records.lock).some((counter) => counter.at === at);
      if (range || leafFieldOf(reference).expect !== undefined || (moves && job !== "the futex")) {
        refuse(name, `${quote(name.text)} cannot be ${job}: it is a bit range, a constant or a seqlock's counter`);
      }
      if (job === "the futex") isStoredInOrder = moves || isAtomic(type);
      return { field: { name: reference.name, at, size: type.size }, type, moves };
    },
    checkAligned: (name, { at }, align) => checkEachAligned(name, quote(name.text), at, align, records),
  });
  if (!wake) refuse(body, "wake needs a futex, a semaphore or waiters");
  if (wake.futex && !wake.counts && wake.asleep === undefined && !(isStoredInOrder as boolean)) {
    const fixes = "give it atomic: true if your updates set it, or give counts: true to have each update add 1";
    refuse(body.valueSpan("futex"), `nothing changes ${quote(wake.futex.name)} after the other fields; ${fixes}`);
  }
  return wake;
}
