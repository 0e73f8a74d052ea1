// What is known of a ring, whether it was observed or stated, and the layout and topic that say it.
import { type Assumption, QUESTIONS } from "../../model/ring/assumed.js";
import { spellExpression } from "../../source/expression.js";
import { commented, type Draft, type Keys, type Value } from "../draft.js";
import { Names } from "../names.js";
import type { Member } from "../native/flatten.js";
import { inside, isStruct, type NativeType } from "../native/native-type.js";
import { fieldOf, type Translator } from "../native/translator.js";
import type { Choices } from "../options.js";
import type { Word } from "../watch/trace.js";

export type Role = "published" | "consumed" | "claimed" | "taken" | "newest" | "consumed_cache" | "published_cache";

export interface HeaderMember extends Member {
  readonly expect?: bigint;
}

/** A member from which a size follows, as `scale * member + addend`. */
export interface Holder {
  readonly name: string;
  readonly scale: number;
  readonly addend: number;
}

export interface FrameMember extends Member {
  readonly keys?: Keys;
}

export interface RingDescription {
  readonly cursors: { readonly [Key in Role]?: Word | undefined };
  /** `slots`, `bytes`, or the size of a block. */
  readonly unit: "slots" | "bytes" | number;
  readonly wraps?: boolean | "twice" | undefined;
  readonly dataAt: number;
  /** In slots or bytes, if it is known. */
  readonly capacity?: number | undefined;
  /** Where the ring itself says its capacity, if it does. */
  readonly holders?: readonly Holder[];
  readonly maxRecords?: number | Holder | undefined;
  readonly slotSize?: number | undefined;
  readonly inFlight?: number | undefined;
  /** Where its struct ends. */
  readonly end: number;
  /** The start of its members' paths that all share. */
  readonly scope?: string;
  readonly header?: readonly HeaderMember[];
  readonly recordHeader?: { readonly size: number; readonly members: readonly FrameMember[] } | undefined;
  readonly framing: Keys;
  readonly rules?: Keys;
  readonly overwrites: boolean;
  /** Absent for `bytes`. */
  readonly payload?: NativeType | undefined;
  readonly assumed?: readonly Assumption[];
  readonly notes?: readonly string[];
}

const COMMENT_WIDTH = 110;

export const dataSizeOf = ({ capacity = Infinity, unit, slotSize }: RingDescription): number =>
  capacity * (unit === "slots" ? slotSize! : 1);

const wrapped = (text: string): string[] => text.match(new RegExp(`\\S.{0,${COMMENT_WIDTH}}(?=\\s|$)|\\S+`, "g")) ?? [];

/** A record is made up around a type that is no struct. */
export function definePayload(translator: Translator, payload: NativeType, isWhole: boolean): string {
  const type = inside(payload);
  if (isStruct(type)) return isWhole ? translator.define(type) : translator.spell(type, ["ring", "record"]).base;
  return translator.define({
    kind: "struct",
    name: "RingRecord",
    scope: [],
    size: type.size,
    members: [{ name: "value", type, offset: 0 }],
  });
}

export function writeRing(
  draft: Draft,
  translator: Translator,
  topic: string,
  ring: RingDescription,
  where: Choices,
): void {
  const {
    unit,
    wraps,
    dataAt,
    capacity,
    holders = [],
    maxRecords,
    scope = "",
    header = [],
    recordHeader,
    assumed = [],
  } = ring;
  const layout = draft.names.takeAfter(topic, "Layout");
  const dataEnd = dataAt + dataSizeOf(ring);
  const place = (at: number): Value => (at >= dataEnd ? `trailer+${at - dataEnd}` : at);
  const fieldNames = new Names();
  const fieldName = new Map(
    header.map(({ name }) => [name, fieldNames.take(name.startsWith(scope) ? name.slice(scope.length) : name)]),
  );
  const held = ({ name, scale, addend }: Holder): string => spellExpression(fieldName.get(name)!, scale, addend);
  const capacityKey = unit === "slots" ? "slot_count" : "buffer_size";

  const fields = header.map(({ name, offset, type, expect }) => {
    return [
      fieldName.get(name)!,
      fieldOf(translator.spell(type, [topic, name]), { at: place(offset), expect }),
    ] as const;
  });
  const cursors = Object.entries(ring.cursors).flatMap(([role, word]) => {
    if (!word) return [];
    const order = word.bigEndian === draft.bigEndian ? "" : word.bigEndian ? "_be" : "_le";
    return [
      [
        role,
        commented({ at: place(word.at), repr: `atomic_u${8 * word.size}${order}`, unit, wraps }, word.name),
      ] as const,
    ];
  });
  const payload = ring.payload
    ? definePayload(translator, ring.payload, ring.framing.kind === "byte_records")
    : "bytes";
  const headerName = recordHeader && draft.names.takeAfter(topic, "Frame");
  if (recordHeader) {
    const members = recordHeader.members.map(({ name, offset, type, keys }) => {
      return [name, fieldOf(translator.spell(type, [topic, name]), { at: offset, ...keys })] as const;
    });
    draft.define("records", headerName!, { size: recordHeader.size, fields: new Map(members) });
  }

  const questions = assumed.flatMap((key) => wrapped(`${key}: ${QUESTIONS[key].join(" ")}`));
  const rules = Object.values(ring.rules ?? {}).some((rule) => rule !== undefined) ? ring.rules : undefined;
  const { kind, ...framing } = ring.framing;
  const body = {
    assumed:
      assumed.length > 0 ? commented(assumed, ...questions, "Remove each entry once it is answered.") : undefined,
    endian: draft.bigEndian ? "big" : undefined,
    header: fields.length > 0 ? new Map(fields) : undefined,
    cursors: cursors.length > 0 ? new Map(cursors) : undefined,
    data_at: dataAt,
    [capacityKey]: holders.length > 1 ? holders.map(held) : holders[0] ? held(holders[0]) : (capacity ?? "rest"),
    slot_size: ring.slotSize,
    max_records: typeof maxRecords === "object" ? held(maxRecords) : maxRecords,
    in_flight: ring.inFlight ?? (assumed.includes("in_flight") ? "record" : undefined),
    trailer_size: holders.length === 0 && ring.end > dataEnd ? ring.end - dataEnd : undefined,
    framing: { kind, record_header: headerName, ...framing },
    rules,
  };
  draft.define("ring_layouts", layout, commented(body, ...(ring.notes ?? []).flatMap(wrapped)));
  const size = holders.length > 0 ? { [capacityKey]: capacity } : {};
  const transport = {
    name: where.name,
    path: where.path,
    layout,
    on_overflow: ring.overwrites ? "drop" : "block",
    ...size,
  };
  draft.define("topics", topic, { payload, shm_ring: transport });
}
