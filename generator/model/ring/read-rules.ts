import type { Marker, OwnerRules, RingLayout } from "../../../runtime/rings/layout.js";
import type { Entry, Mapping } from "../../source/nodes.js";
import { asScalar } from "../../source/nodes.js";
import { allOf, forbid, mapAll, refuse } from "../../source/refusal.js";
import { quote } from "../../source/wording.js";
import { findProperty } from "../members.js";
import type { RecordModel } from "../model.js";
import { COMMITS } from "./commits/index.js";
import { optionalCount } from "./places.js";
import { markerOf } from "./record-header.js";

type Ring = Pick<RingLayout, "framing" | "protocol" | "overflow">;

function readShare(body: Mapping, { framing }: Ring): number | undefined {
  const share = body.scalar("max_payload");
  if (!share) return undefined;
  if (framing.kind !== "byte_records" && framing.kind !== "indexed") {
    refuse(body.keySpan("max_payload"), "max_payload is not for slots, which slot_size limits");
  }
  const divisor = /^1 *\/ *([1-9]\d{0,8})$/.exec(share.text)?.[1];
  if (divisor === undefined) refuse(share, `expected a share of buffer_size such as 1/8, found ${quote(share.text)}`);
  return Number(divisor);
}

function readLeast({ key, value }: Entry, recordHeader: RecordModel | undefined): Marker {
  if (!recordHeader) refuse(key, "min names fields of record_header, and there is none");
  const property = findProperty(recordHeader, key);
  const { type } = property.field;
  if (type.kind !== "int" || type.size > 8) refuse(key, `${quote(key.text)} is not an integer of at most 64 bits`);
  return markerOf(property, asScalar(value));
}

function readSpare(body: Mapping, { protocol, overflow }: Ring): number | undefined {
  const spare = optionalCount(body, "spare", 0);
  if (spare === undefined || (COMMITS[protocol.kind].takesSpare && overflow === "backpressure")) return spare;
  refuse(body.keySpan("spare"), "spare is only for commit: cursor with overflow: backpressure");
}

export function readRules(body: Mapping, ring: Ring, recordHeader: RecordModel | undefined): OwnerRules {
  if (body.word("on_breach") === "warn") {
    forbid(
      body.keySpan("on_breach"),
      "what breaks a rule of the ring's owner is always refused; remove on_breach, or the rule",
    );
  }
  const [maxAlign, payloadDivisor, least, spare] = allOf(
    () => optionalCount(body, "max_align", 1),
    () => readShare(body, ring),
    () => mapAll(body.members("min"), (entry) => readLeast(entry, recordHeader)),
    () => readSpare(body, ring),
  );
  return {
    ...(body.flag("power_of_two") && { powerOfTwo: true }),
    ...(maxAlign !== undefined && { maxAlign }),
    ...(payloadDivisor !== undefined && { payloadDivisor }),
    ...(least.length > 0 && { least }),
    ...(spare !== undefined && { spare }),
    ...(body.flag("read_only") && { readOnly: true }),
    ...(body.flag("owner_creates") && { ownerCreates: true }),
    ...(body.flag("sized_by_length") && { sizedByLength: true }),
  };
}
