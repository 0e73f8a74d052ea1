// A ring layout's or a topic's settings in the schema language's words, with every default filled in.
import type { LayoutModel, TopicModel } from "../../generator/model/model.js";
import type {
  CursorSpec,
  Extent,
  FrameField,
  FramingSpec,
  HeaderField,
  IntegerSpec,
  Place,
  RingLayout,
} from "../../runtime/rings/layout.js";

export type Settings = Readonly<Record<string, string | number | boolean>>;
type Draft = Record<string, Settings[string] | undefined>;

const given = (draft: Draft): Settings =>
  Object.fromEntries(Object.entries(draft).filter(([, value]) => value !== undefined)) as Settings;

export function spellInteger({ size, signed, bigEndian }: IntegerSpec): string {
  return `${signed ? "i" : "u"}${size * 8}${size === 1 ? "" : bigEndian ? "_be" : "_le"}`;
}

const spellPlace = ({ base, at }: Place): string => (base === undefined ? String(at) : `${base}+${at}`);

/** A cursor's role as the schema spells it. */
export const spellRole = (role: string): string => (role === "consumedCache" ? "consumed_cache" : role);

export function cursorsOf(ring: RingLayout): [role: string, cursor: CursorSpec][] {
  return Object.entries(ring.cursors).map(([role, cursor]) => [spellRole(role), cursor]);
}

/** Without `names`, fields are known by their place alone, so that two layouts with the same bytes read the same. */
export function layoutSettings({ ring, recordHeader }: LayoutModel, { names = true } = {}): Settings {
  const field = (spec: HeaderField | FrameField): string => {
    const bits = "bits" in spec && spec.bits ? `, bits ${spec.bits.join("-")}` : "";
    const place = `${spellInteger(spec)} at ${spellPlace(spec)}${bits}`;
    return names ? `${spec.name} (${place})` : place;
  };
  const extent = (size: Extent | undefined): Draft[string] => (typeof size === "object" ? field(size) : size);
  const { framing, lifecycle } = ring;
  const settings: Draft = {
    overflow: ring.overflow,
    in_flight: ring.inFlight,
    data_at: "name" in ring.dataAt ? field(ring.dataAt) : spellPlace(ring.dataAt),
    buffer_size: extent(ring.bufferSize),
    slot_count: extent(ring.slotCount),
    slot_size: extent(ring.slotSize),
    trailer_size: ring.trailerSize,
    "framing.kind": framing.kind,
    "framing.record_header": names ? recordHeader?.name : undefined,
  };
  for (const [key, value] of Object.entries(framingSettings(framing, field))) settings[`framing.${key}`] = value;
  for (const { name, file, size } of ring.segments ?? []) {
    settings[`segments.${name}`] = size === undefined ? file : `${file}, ${size} bytes`;
  }
  for (const [role, cursor] of cursorsOf(ring)) {
    const wraps = cursor.wraps ? ", wraps" : "";
    settings[`cursors.${role}`] = `atomic_${spellInteger(cursor)} at ${spellPlace(cursor)}${wraps}`;
  }
  for (const side of ["producer", "consumer"] as const) {
    for (const [key, spec] of Object.entries<HeaderField>({ ...lifecycle?.[side] })) {
      settings[`lifecycle.${side}.${key}`] = field(spec);
    }
  }
  settings["lifecycle.shutdown"] = lifecycle?.shutdown && field(lifecycle.shutdown);
  return given(settings);
}

function framingSettings(framing: FramingSpec, field: (spec: FrameField) => string): Draft {
  const common = {
    header_size: framing.headerSize || undefined,
    length: framing.length && field(framing.length),
    checksum: framing.checksum && `crc32 in ${field(framing.checksum)}`,
  };
  switch (framing.kind) {
    case "slots":
      return { ...common, first_slot: framing.firstSlot ?? 0 };
    case "indexed":
      return { ...common, offset: field(framing.offset), payload_at: spellPlace(framing.payloadAt) };
    case "byte_records": {
      const { pad, commitByLength } = framing;
      const padValue = pad && (pad.value > 0xffff ? `0x${pad.value.toString(16).toUpperCase()}` : pad.value);
      return {
        ...common,
        length_includes_header: framing.lengthIncludesHeader ?? false,
        align: framing.align,
        wrap: framing.wrap,
        pad: pad && `${padValue} in ${field(pad.field)}, to ${pad.extent === "end" ? "the end" : "its length"}`,
        commit: commitByLength ? "length" : "cursor",
        ...commitByLength,
      };
    }
  }
}

export function topicSettings({ payload, transport }: TopicModel): Settings {
  const common = { payload: payload.kind === "bytes" ? "bytes" : payload.name, transport: transport.kind };
  switch (transport.kind) {
    case "shm_ring":
      return given({
        ...common,
        ...transport.location,
        layout: transport.layout.name,
        on_overflow: transport.onOverflow,
        buffer_size: transport.bufferSize,
        slot_count: transport.slotCount,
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
    case "adapter":
      return { ...common, subject: transport.subject };
  }
}
