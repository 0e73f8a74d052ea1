import type { FrameField, FramingSpec, IndexedFraming, SlotFraming } from "../../../runtime/rings/layout.js";
import type { Mapping } from "../../source/nodes.js";
import { allOf, complain, giveUp, mapAll, refuse } from "../../source/refusal.js";
import { quote } from "../../source/wording.js";
import type { TypeContext } from "../field-type.js";
import type { LayoutModel } from "../model.js";
import { optionalCount, readPlace, TRAILER, type Bases } from "./places.js";
import { readByteFraming } from "./read-byte-framing.js";
import { fillsOf, frameField, RecordHeader, widthOf } from "./record-header.js";

type FramingKind = FramingSpec["kind"];

export interface Framing extends Pick<LayoutModel, "recordHeader" | "recheck"> {
  readonly spec: FramingSpec;
}

const KEYS_OF_ONE_KIND: Record<FramingKind, readonly string[]> = {
  slots: ["first_slot"],
  byte_records: [
    "len_prefix",
    "length_includes_header",
    "align",
    "wrap",
    "pad_sentinel",
    "pad_field",
    "commit",
    "clear",
    "producers",
  ],
  indexed: ["offset", "payload_at"],
};

function checkKeys(body: Mapping, kind: FramingKind): void {
  for (const [owner, keys] of Object.entries(KEYS_OF_ONE_KIND)) {
    for (const key of keys) {
      if (owner !== kind && body.entries.has(key)) complain(body.keySpan(key), `${key} is for ${owner}, not ${kind}`);
    }
  }
}

function readSlotFraming(body: Mapping, header: RecordHeader | undefined): SlotFraming {
  const firstSlot = optionalCount(body, "first_slot", 0);
  const length = body.scalar("length");
  if (length && !header) refuse(body.keySpan("length"), "length names a field of record_header, and there is none");
  return {
    kind: "slots",
    headerSize: header?.record.size ?? 0,
    ...(firstSlot ? { firstSlot } : {}),
    ...(length && header && { length: frameField(header.assign(length, "the length")) }),
  };
}

function readIndexedFraming(body: Mapping, header: RecordHeader | undefined, bases: Bases): IndexedFraming {
  mapAll(["record_header", "offset", "length", "payload_at"], (key) => {
    if (!body.has(key)) refuse(body, `indexed framing needs the key "${key}"`);
  });
  const entry = header ?? giveUp();
  const [offset, length, payloadAt] = allOf(
    () => frameField(entry.assign(body.requiredScalar("offset"), "the offset")),
    () => frameField(entry.assign(body.requiredScalar("length"), "the length")),
    () => readPlace(body.requiredScalar("payload_at"), bases),
  );
  if (payloadAt.base === TRAILER) refuse(body.valueSpan("payload_at"), "payloads cannot be in the trailer");
  return { kind: "indexed", headerSize: entry.record.size, offset, length, payloadAt };
}

function readChecksum(body: Mapping, header: RecordHeader | undefined): FrameField | undefined {
  const checksum = body.mapping("checksum");
  if (!checksum) return undefined;
  if (!header) refuse(checksum, "checksum names a field of record_header, and there is none");
  const name = checksum.requiredScalar("field");
  const field = frameField(header.assign(name, "the checksum"));
  if (widthOf(field) < 32) refuse(name, `a crc32 needs 32 bits, and ${quote(name.text)} has ${widthOf(field)}`);
  return field;
}

export function readFraming(body: Mapping, bases: Bases, { names, endian }: TypeContext): Framing {
  const kind = body.word<FramingKind>("kind") ?? giveUp();
  checkKeys(body, kind);
  const reference = body.scalar("record_header");
  const header = reference && new RecordHeader(reference, names);
  const [spec, checksum] = allOf(
    (): FramingSpec => {
      if (kind === "slots") return readSlotFraming(body, header);
      return kind === "indexed" ? readIndexedFraming(body, header, bases) : readByteFraming(body, header, endian);
    },
    () => readChecksum(body, header),
  );
  const fills = header ? fillsOf(header.record) : [];
  return {
    spec: { ...spec, ...(fills.length > 0 && { fills }), ...(checksum && { checksum }) },
    ...(header && { recordHeader: header.record }),
    ...(body.has("recheck") && { recheck: "post_copy" }),
  };
}
