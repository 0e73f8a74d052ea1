import { looksNumeric, readCount } from "../../source/integers.js";
import { asMapping, type Entry, type Mapping, type Scalar } from "../../source/nodes.js";
import { allOf, complain, refuse } from "../../source/refusal.js";
import { quote } from "../../source/wording.js";
import { isFlat, refuseFills } from "../members.js";
import type { RecordModel, RegionModel } from "../model.js";
import { named, type Namespace } from "../namespace.js";
import { optionalCount } from "../ring/places.js";
import { checkPackingIsStated } from "../topic/check-packing.js";
import { readLocation } from "../topic/read-location.js";
import { readLock } from "./read-lock.js";
import { checkAtomicsAligned, readRegionWake } from "./read-region-wake.js";

function readRecord(reference: Scalar, names: Namespace): RecordModel {
  const record = names.model(reference, "record");
  const subject = `${quote(record.name)} cannot be a region's record`;
  if (!isFlat(record)) refuse(reference, `${subject}: its size varies; to read such records in a file, use mapFile`);
  if (record.size === 0) refuse(reference, `${subject}: it takes no bytes`);
  refuseFills(record, reference, "a region's record");
  return record;
}

function readRecordCount(body: Mapping): RegionModel["count"] {
  const count = body.scalar("count");
  if (!count) return 1;
  if (count.word === "rest") return "rest";
  if (looksNumeric(count.text)) return readCount(count, "count", 1);
  refuse(count, `a region's count is a number or rest, found ${quote(count.text)}`);
}

export function readRegion({ key, value }: Entry, names: Namespace): RegionModel {
  const body = asMapping(value);
  const [record, location, at, count] = allOf(
    () => readRecord(body.requiredScalar("record"), names),
    () => readLocation(body),
    () => optionalCount(body, "at", 0) ?? 0,
    () => readRecordCount(body),
  );
  const lock = readLock(key, body, { record, at, count });
  if (lock.kind !== "table") checkPackingIsStated(record, body.valueSpan("record"), names);
  if (lock.kind === "table" && at !== 0) {
    const fix = "to put the table inside a larger file, open it with offset";
    complain(body.keySpan("at"), `with seqlock: true, the table's header says where its records are; ${fix}`);
  }
  if (count !== "rest" && !Number.isSafeInteger(at + count * record.size)) {
    complain(body.valueSpan("count"), `${count} records of ${record.size} bytes do not fit in any file`);
  }
  const records = { record, at, count, lock };
  if (lock.kind !== "table") checkAtomicsAligned(body, records);
  const wake = readRegionWake(body, records);
  return { kind: "region", ...named(key, body), ...records, ...(location && { location }), ...(wake && { wake }) };
}
