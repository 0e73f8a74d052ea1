import type {
  FrameField,
  FramingSpec,
  IndexedFraming,
  Marker,
  ProtocolSpec,
  SlotFraming,
  SplitSlotFraming,
} from "../../../runtime/rings/layout.js";
import { asMapping, type Mapping } from "../../source/nodes.js";
import { allOf, complain, giveUp, mapAll, refuse } from "../../source/refusal.js";
import { quote } from "../../source/wording.js";
import type { TypeContext } from "../field-type.js";
import { LEGAL_COMBINATIONS } from "../legal-combinations.js";
import type { LayoutModel } from "../model.js";
import { COMMITS } from "./commits/index.js";
import { optionalCount, readPlace, TRAILER, type Bases } from "./places.js";
import { readByteFraming } from "./read-byte-framing.js";
import { type Cursors, statedUnit } from "./read-cursors.js";
import { fillsOf, frameField, RecordHeader, widthOf } from "./record-header.js";

type FramingKind = FramingSpec["kind"];

export interface Framing extends Pick<LayoutModel, "recordHeader" | "recheck"> {
  readonly spec: FramingSpec;
  readonly protocol: ProtocolSpec;
}

/** The keys that not every kind has. */
const KINDS_BY_KEY: Readonly<Record<string, readonly FramingKind[]>> = {
  first_slot: ["slots"],
  stamp: ["slots"],
  flag: ["slots"],
  skip: ["slots", "byte_records"],
  len_prefix: ["byte_records"],
  length_includes_header: ["byte_records"],
  align: ["byte_records"],
  wrap: ["byte_records"],
  pad_sentinel: ["byte_records"],
  pad_field: ["byte_records"],
  busy: ["byte_records"],
  clear: ["byte_records"],
  offset: ["indexed"],
  payload_at: ["indexed"],
};

export const spellKind = (kind: FramingKind): string => (kind === "split_slots" ? "slots with unit: bytes" : kind);

const commitOf = (body: Mapping): ProtocolSpec["kind"] => body.word<ProtocolSpec["kind"]>("commit") ?? "cursor";

const kindsFor = (commit: ProtocolSpec["kind"]): FramingKind[] => [
  ...new Set(LEGAL_COMBINATIONS.filter((legal) => legal.commit === commit).map(({ framing }) => framing)),
];

export function framingKindOf(body: Mapping, cursors: Cursors): FramingKind {
  const kind = body.word<FramingKind>("kind") ?? giveUp();
  const countsBytes = cursors.size > 0 && [...cursors.values()].every((cursor) => statedUnit(cursor) === "bytes");
  return kind === "slots" && countsBytes && kindsFor(commitOf(body)).includes("split_slots") ? "split_slots" : kind;
}

function checkKeys(body: Mapping, kind: FramingKind): void {
  for (const [key, kinds] of Object.entries(KINDS_BY_KEY)) {
    if (kinds.includes(kind) || !body.entries.has(key)) continue;
    const owners = kind === "split_slots" && kinds.includes("slots") ? "cursors that count slots" : kinds.join(" or ");
    complain(body.keySpan(key), `${key} is for ${owners}, not ${spellKind(kind)}`);
  }
}

function readCommit(body: Mapping, kind: FramingKind, header: RecordHeader | undefined): ProtocolSpec {
  const commit = commitOf(body);
  const kinds = kindsFor(commit);
  if (kinds.includes(kind)) return COMMITS[commit].read(body, kind, header);
  refuse(body.valueSpan("commit"), `commit: ${commit} is for ${kinds.join(" or ")}, not ${spellKind(kind)}`);
}

function readSkips(body: Mapping, header: RecordHeader | undefined): Marker[] {
  return mapAll(body.items("skip"), (item) => {
    if (!header) refuse(item, "skip names a field of record_header, and there is none");
    return header.marker(asMapping(item), "a marker to skip");
  });
}

function readFlag(body: Mapping, header: RecordHeader | undefined): FrameField | undefined {
  const name = body.scalar("flag");
  if (!name) return undefined;
  if (!header) refuse(body.keySpan("flag"), "flag names a field of record_header, and there is none");
  const field = frameField(header.assign(name, "the flag", "marker"));
  return field.bits ? refuse(name, "a flag is a whole field, because both sides store it") : field;
}

function readSlotFraming(
  body: Mapping,
  kind: "slots" | "split_slots",
  header: RecordHeader | undefined,
): SlotFraming | SplitSlotFraming {
  const firstSlot = optionalCount(body, "first_slot", 0);
  const flag = readFlag(body, header);
  const length = body.scalar("length");
  if (length && !header) refuse(body.keySpan("length"), "length names a field of record_header, and there is none");
  return {
    kind,
    headerSize: header?.record.size ?? 0,
    ...(firstSlot ? { firstSlot } : {}),
    ...(flag && { flag }),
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

export function readFraming(body: Mapping, cursors: Cursors, bases: Bases, { names, endian }: TypeContext): Framing {
  const kind = framingKindOf(body, cursors);
  checkKeys(body, kind);
  const reference = body.scalar("record_header");
  const header = reference && new RecordHeader(reference, names);
  const [blockSize = 1] = [...cursors.values()].map(({ spec }) => spec.blockSize);
  const readSpec = (): FramingSpec => {
    if (kind === "indexed") return readIndexedFraming(body, header, bases);
    if (kind === "byte_records") return readByteFraming(body, header, endian, blockSize);
    return readSlotFraming(body, kind, header);
  };
  const [spec, protocol, checksum, skip] = allOf(
    () => {
      const spec = readSpec();
      COMMITS[commitOf(body)].checkFraming?.(body, spec);
      return spec;
    },
    () => readCommit(body, kind, header),
    () => readChecksum(body, header),
    () => readSkips(body, header),
  );
  const fills = header ? fillsOf(header.record) : [];
  return {
    spec: {
      ...spec,
      ...(fills.length > 0 && { fills }),
      ...(checksum && { checksum }),
      ...(skip.length > 0 && { skip }),
    },
    protocol,
    ...(header && { recordHeader: header.record }),
    ...(body.has("recheck") && { recheck: "post_copy" }),
  };
}
