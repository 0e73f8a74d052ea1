// That every record of a payload can be written to the ring, as far as the schema gives its sizes.
import type { RingLayout } from "../../../runtime/rings/layout.js";
import { ownersPayloadLimit, payloadLimits } from "../../../runtime/rings/rules.js";
import { complain, forbid } from "../../source/refusal.js";
import type { Span } from "../../source/source-file.js";
import { quote } from "../../source/wording.js";
import type { PayloadModel } from "../model.js";
import { fixedSize } from "../ring/check-placement.js";
import { shapeOf } from "./payload-shape.js";

function sentinelFault({ framing }: RingLayout, size: number): string | undefined {
  if (framing.kind !== "byte_records" || framing.pad?.field !== framing.length) return undefined;
  const stored = size + (framing.lengthIncludesHeader ? framing.headerSize : 0);
  return framing.pad.value === BigInt(stored) ? `its length, ${stored}, is the pad_sentinel` : undefined;
}

function checkSlot(ring: RingLayout, payload: PayloadModel, at: Span): void {
  const { largest, size, variable } = shapeOf(payload);
  if (ring.slotSize === undefined && (payload.kind === "bytes" || variable)) {
    const subject = variable ? quote(variable.name) : "bytes";
    complain(at, `${subject} has no largest size, so the layout ${quote(ring.name)} needs a slot_size`);
  } else if (payload.kind !== "bytes" && !variable && size + ring.framing.headerSize === 0) {
    complain(at, `${quote(largest)} has no bytes, so it cannot fill a slot`);
  }
}

function checkOwnersRules(ring: RingLayout, payload: PayloadModel, bufferSize: number | undefined, at: Span): void {
  const { largest, size, align } = shapeOf(payload);
  const limit = ownersPayloadLimit(ring, bufferSize);
  if (limit && size > limit.most) forbid(at, `${quote(largest)} is too large: ${limit.cause(size)}`);
  const maxAlign = ring.rules?.maxAlign ?? Infinity;
  if (align > maxAlign) {
    const cause = `the owner of ${ring.name} puts a payload aligned above ${maxAlign} elsewhere`;
    forbid(at, `the payload is aligned to ${align}, but ${cause}; copy the layout and change its data_at`);
  }
}

export function checkFit(ring: RingLayout, payload: PayloadModel, bufferSize: number | undefined, at: Span): void {
  const { largest, size, variable } = shapeOf(payload);
  if (ring.framing.kind === "slots" || ring.framing.kind === "split_slots") checkSlot(ring, payload, at);
  const flat = payload.kind === "record" && !variable;
  const shape = { layout: ring, payload: { name: largest, minSize: size, flat } };
  const exceeded = payloadLimits(shape, { bufferSize, slotSize: fixedSize(ring.slotSize) }).find(
    ({ most }) => size > most,
  );
  const fault = exceeded?.cause(size) ?? (flat ? sentinelFault(ring, size) : undefined);
  if (fault === undefined) checkOwnersRules(ring, payload, bufferSize, at);
  else complain(at, `${quote(largest)} can never fit in this ring: ${fault}`);
}
