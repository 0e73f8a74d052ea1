// A region's `seqlock`.
import { asScalar, Mapping, type Scalar } from "../../source/nodes.js";
import { allOf, forbid, refuse } from "../../source/refusal.js";
import { quote } from "../../source/wording.js";
import { canonicalSchema } from "../canonical-schema.js";
import type { CounterField, RegionLock, RegionModel } from "../model.js";
import { checkPlain, fixedPartOf, leafFieldOf } from "../references.js";
import { spellType } from "../reprs.js";

type Records = Pick<RegionModel, "record" | "at" | "count">;

export const countersOf = (lock: RegionLock): CounterField[] =>
  lock.kind === "pair" ? [lock.begin, lock.end] : lock.kind === "counter" ? [lock.counter] : [];

function readCounter(written: Scalar, records: Records): CounterField {
  const reference = fixedPartOf(records.record)(written);
  const { name, type, range, path, offset } = reference;
  const subject = `${quote(name)} cannot hold a seqlock`;
  if (range) refuse(written, `${subject}: it is a bit range, and a counter is a whole field`);
  if (type.kind !== "int" || (type.size !== 2 && type.size !== 4 && type.size !== 8)) {
    refuse(written, `${subject}: it is ${spellType(type)}, not an integer of 16, 32 or 64 bits`);
  }
  const { expect, bits } = leafFieldOf(reference);
  if (expect !== undefined || bits.length > 0) refuse(written, `${subject}: a counter takes no expect or bits`);
  checkPlain(reference, written, "a seqlock");
  const at = ("offset" in path[0] ? path[0].offset : 0) + offset;
  const counter: CounterField = { name, at, size: type.size, ...(type.endian === "big" && { bigEndian: true }) };
  checkAligned(written, counter, records);
  return counter;
}

/** Only the low 32 bits of a wider counter are read at once. */
function checkAligned(written: Scalar, counter: CounterField, { record, at, count }: Records): void {
  const alignment = Math.min(counter.size, 4);
  const rule = `${quote(counter.name)} must lie at a multiple of ${alignment} to be read atomically`;
  if ((at + counter.at) % alignment !== 0) refuse(written, `${rule}, and it is at byte ${at + counter.at}`);
  if (count !== 1 && record.size % alignment !== 0) {
    refuse(written, `${rule}, and in the second record it is at byte ${at + record.size + counter.at}`);
  }
}

function readPair(pair: Mapping, records: Records): RegionLock {
  const [begin, end] = allOf(
    () => readCounter(pair.requiredScalar("begin"), records),
    () => readCounter(pair.requiredScalar("end"), records),
  );
  if (begin.at === end.at) {
    const fix = `for one counter that is odd during a write, give seqlock: ${begin.name}`;
    refuse(pair.valueSpan("end"), `begin and end are the same field; ${fix}`);
  }
  if (begin.size !== end.size || begin.bigEndian !== end.bigEndian) {
    const cause = "are compared with each other, so they need the same size and byte order";
    refuse(pair.valueSpan("end"), `${quote(begin.name)} and ${quote(end.name)} ${cause}`);
  }
  return { kind: "pair", begin, end };
}

export function readLock(region: Scalar, body: Mapping, records: Records): RegionLock {
  const node = body.get("seqlock");
  if (!node) {
    const choices = "true for a table, the other program's counter, or false if a reader may see half an update";
    forbid(region, `the region ${quote(region.text)} must say its seqlock: ${choices}`);
    return { kind: "none" };
  }
  if (node instanceof Mapping) return readPair(body.requiredMapping("seqlock"), records);
  const written = asScalar(node);
  if (written.word === "false") return { kind: "none" };
  if (written.word !== "true") return { kind: "counter", counter: readCounter(written, records) };
  return {
    kind: "table",
    // Many tables may hold the same large record, so spelling them all out could dwarf the schema.
    get schema() {
      return canonicalSchema(records.record);
    },
  };
}
