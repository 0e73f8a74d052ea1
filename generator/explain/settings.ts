// A ring layout's, a topic's or a region's settings in the schema language's words, with every default filled in.
import type { CounterField, LayoutModel, LocationModel, RegionModel, TopicModel } from "../model/model.js";
import { COMMITS } from "../model/ring/commits/index.js";
import { spellExpression } from "../source/expression.js";
import type { WakeField, WakeSpec } from "../../runtime/memory/bells/wake.js";
import type {
  CursorSpec,
  Extent,
  FrameField,
  FramingSpec,
  HeaderField,
  HeldSize,
  IntegerSpec,
  Marker,
  OwnerRules,
  Place,
  RingLayout,
} from "../../runtime/rings/layout.js";

export type Settings = Readonly<Record<string, string | number | boolean>>;
type Draft = Record<string, Settings[string] | undefined>;

export const given = (draft: Draft): Settings =>
  Object.fromEntries(Object.entries(draft).filter(([, value]) => value !== undefined)) as Settings;

export function spellInteger({ size, signed, bigEndian }: IntegerSpec): string {
  return `${signed ? "i" : "u"}${size * 8}${size === 1 ? "" : bigEndian ? "_be" : "_le"}`;
}

const spellPlace = ({ base, at }: Place): string => (base === undefined ? String(at) : `${base}+${at}`);

function spellField(spec: HeaderField | FrameField, isNamed: boolean): string {
  const bits = "bits" in spec && spec.bits ? `, bits ${spec.bits.join("-")}` : "";
  const place = `${spellInteger(spec)} at ${spellPlace(spec)}${bits}`;
  return isNamed ? `${spec.name} (${place})` : place;
}

function wakeSettings(prefix: string, wake: WakeSpec | undefined, isNamed: boolean): Draft {
  const spell = (field: WakeField): string => (isNamed ? `${field.name} (at ${spellPlace(field)})` : spellPlace(field));
  const entries = Object.entries({ ...wake }) as [string, WakeField | number | true][];
  return Object.fromEntries(
    entries.map(([key, value]) => [prefix + key, typeof value === "object" ? spell(value) : value]),
  );
}

/** A cursor's role as the schema spells it. */
export const spellRole = (role: string): string => role.replace("Cache", "_cache");

export function cursorsOf(ring: RingLayout): [role: string, cursor: CursorSpec][] {
  return Object.entries(ring.cursors).map(([role, cursor]) => [spellRole(role), cursor]);
}

/** Without `names`, fields are known by their place alone, so that two layouts with the same bytes read the same. */
export function layoutSettings({ ring, recordHeader }: LayoutModel, { names = true } = {}): Settings {
  const field = (spec: HeaderField | FrameField): string => spellField(spec, names);
  const held = (size: HeldSize): string =>
    [size, ...(size.also ?? [])]
      .map((one) => spellExpression(field(one), one.scale ?? 1, one.addend ?? 0))
      .join(" and ");
  const extent = (size: Extent | undefined): Draft[string] => (typeof size === "object" ? held(size) : size);
  const { framing, protocol, lifecycle } = ring;
  const settings: Draft = {
    overflow: ring.overflow,
    in_flight: ring.inFlight,
    data_at: "name" in ring.dataAt ? held(ring.dataAt) : spellPlace(ring.dataAt),
    buffer_size: extent(ring.bufferSize),
    slot_count: extent(ring.slotCount),
    slot_size: extent(ring.slotSize),
    max_records: extent(ring.maxRecords),
    trailer_size: ring.trailerSize,
    "framing.kind": framing.kind === "split_slots" ? "slots" : framing.kind,
    "framing.record_header": names ? recordHeader?.name : undefined,
  };
  const framed = { ...framingSettings(framing, field), ...COMMITS[protocol.kind].spell(protocol, ring, field) };
  for (const [key, value] of Object.entries(framed)) settings[`framing.${key}`] = value;
  for (const { name, file, size } of ring.segments ?? []) {
    settings[`segments.${name}`] = size === undefined ? file : `${file}, ${size} bytes`;
  }
  for (const [role, cursor] of cursorsOf(ring)) {
    const unit = cursor.blockSize ? `, unit ${cursor.blockSize}` : framing.kind === "split_slots" ? ", unit bytes" : "";
    const wraps = cursor.wraps ? `, wraps${cursor.wraps === "twice" ? " twice" : ""}` : "";
    settings[`cursors.${role}`] = `atomic_${spellInteger(cursor)} at ${spellPlace(cursor)}${unit}${wraps}`;
  }
  for (const side of ["producer", "consumer"] as const) {
    for (const [key, spec] of Object.entries<HeaderField>({ ...lifecycle?.[side] })) {
      settings[`lifecycle.${side}.${key}`] = field(spec);
    }
  }
  settings["lifecycle.shutdown"] = lifecycle?.shutdown && field(lifecycle.shutdown);
  Object.assign(
    settings,
    wakeSettings("wake.", ring.wake?.records, names),
    wakeSettings("wake.room.", ring.wake?.room, names),
  );
  // Rules say nothing of the bytes.
  return given(names ? { ...settings, ...ruleSettings(ring.rules ?? {}) } : settings);
}

type SpellField = (spec: FrameField) => string;

const spellMarker = ({ field, value }: Marker, spell: SpellField): string =>
  `${value > 0xffff ? `0x${value.toString(16).toUpperCase()}` : value} in ${spell(field)}`;

function ruleSettings(rules: OwnerRules): Draft {
  return {
    "rules.power_of_two": rules.powerOfTwo,
    "rules.max_align": rules.maxAlign,
    "rules.max_payload": rules.payloadDivisor && `1/${rules.payloadDivisor}`,
    ...Object.fromEntries(rules.least?.map(({ field, value }) => [`rules.min.${field.name}`, String(value)]) ?? []),
    "rules.spare": rules.spare,
    "rules.read_only": rules.readOnly,
    "rules.owner_creates": rules.ownerCreates,
    "rules.sized_by_length": rules.sizedByLength,
  };
}

function framingSettings(framing: FramingSpec, field: SpellField): Draft {
  const common = {
    header_size: framing.headerSize || undefined,
    length: framing.length && field(framing.length),
    checksum: framing.checksum && `crc32 in ${field(framing.checksum)}`,
    skip: framing.skip?.map((marker) => spellMarker(marker, field)).join("; "),
  };
  switch (framing.kind) {
    case "slots":
      return { ...common, first_slot: framing.firstSlot ?? 0, flag: framing.flag && field(framing.flag) };
    case "split_slots":
      return common;
    case "indexed":
      return { ...common, offset: field(framing.offset), payload_at: spellPlace(framing.payloadAt) };
    case "byte_records": {
      const { pad, busy } = framing;
      return {
        ...common,
        length_includes_header: framing.lengthIncludesHeader ?? false,
        align: framing.align,
        wrap: framing.wrap,
        pad: pad && `${spellMarker(pad, field)}, to ${pad.extent === "end" ? "the end" : "its length"}`,
        busy: busy && spellMarker(busy, field),
      };
    }
  }
}

/** A System V key is shown as `ipcs` prints it. */
const locationSettings = (location: LocationModel | undefined): Draft =>
  location && "sysv" in location
    ? { sysv: `0x${(location.sysv >>> 0).toString(16).padStart(8, "0")}` }
    : { ...location };

/** Without `names`, counters are known by their place alone. */
export function regionSettings(
  { record, location, at, count, lock, wake }: RegionModel,
  { names = true } = {},
): Settings {
  const counter = (spec: CounterField): string => spellField(spec, names);
  return given({
    record: record.name,
    ...locationSettings(location),
    at: lock.kind === "table" ? undefined : at,
    count,
    seqlock: lock.kind === "counter" ? counter(lock.counter) : lock.kind === "pair" ? undefined : lock.kind === "table",
    ...(lock.kind === "pair" && { "seqlock.begin": counter(lock.begin), "seqlock.end": counter(lock.end) }),
    ...wakeSettings("wake.", wake, names),
  });
}

export function topicSettings({ payload, transport }: TopicModel): Settings {
  const common = { payload: payload.kind === "bytes" ? "bytes" : payload.name, transport: transport.kind };
  switch (transport.kind) {
    case "shm_ring":
      return given({
        ...common,
        ...locationSettings(transport.location),
        layout: transport.layout.name,
        on_overflow: transport.onOverflow,
        buffer_size: transport.bufferSize,
        slot_count: transport.slotCount,
        consumers: transport.consumers?.join(", "),
        producers: transport.producers,
        zero_copy: transport.zeroCopy,
      });
    case "unix":
      return given({ ...common, path: transport.path });
    case "nats":
      return given({
        ...common,
        servers: transport.servers?.join(", "),
        subject: transport.subject,
        stream: transport.stream,
      });
    case "aeron":
      return { ...common, channel: transport.channel, stream: transport.stream };
    case "adapter":
      return { ...common, subject: transport.subject };
  }
}
