// A ring's struct as a ring layout and a topic. The struct gives places and not the protocol, so the rest is assumed,
// and each assumption is written beside the key that it led to.
import { quote } from "../../source/wording.js";
import { commented, type Draft, type Keys, type Value } from "../draft.js";
import { ImportError } from "../import-error.js";
import { Names } from "../names.js";
import type { Member } from "./flatten.js";
import { endOf, inside, isPowerOfTwo, isStruct, type NativeStruct, type NativeType } from "./native-type.js";
import { findMembers, holdsBytes, isInteger, splitSlot } from "./ring-members.js";
import type { MemberPaths, RingData, RingMembers } from "./ring-members.js";
import { fieldOf, type Translator } from "./translator.js";

export interface RingRequest extends MemberPaths {
  readonly type: string;
  /** A member of each slot. */
  readonly stamp?: string | undefined;
  /** The type of the records, if the array does not say. */
  readonly payload?: string | undefined;
  readonly topic: string;
  /** The ring's name in shared memory, or its path. */
  readonly location: Keys;
}

interface RingTypes {
  readonly ring: NativeType;
  readonly payload: NativeType | undefined;
}

/** The keys of a layout that say how its data is cut into records, and the name of their type. */
interface Records {
  readonly keys: Keys;
  readonly payload: string;
}

const CAPACITY_NAME = /(^|[._])(capacity|cap|size|slot_count|n(um)?_?slots|depth|mask)_?$/i;

const assumed = (value: Value, ...[first, ...more]: readonly string[]): Value =>
  commented(value, `Assumed: ${first}`, ...more);

function stampKeys(field: string, isLossless: boolean): Value {
  if (!isLossless) {
    return assumed(
      { field, ready: "n + 1", busy: 0 },
      "record n is whole when its stamp is n + 1, and the stamp is 0 while it is being written.",
      'For a seqlock they are "ready: 2 * lap + 2" and "busy: 2 * lap + 1".',
    );
  }
  if (/turn/i.test(field)) {
    return assumed(
      { field, ready: "2 * lap + 1", free: "2 * lap" },
      "the stamps of rigtorp's queue, which are odd when a slot is whole and even when it may be written.",
      'In Vyukov\'s they are "ready: n + 1" and "free: n".',
    );
  }
  return assumed(
    { field, ready: "n + 1", free: "n" },
    "the stamps of Vyukov's queue. Record n is whole at n + 1, and may be written at n.",
    'In rigtorp\'s they are "ready: 2 * lap + 1" and "free: 2 * lap".',
  );
}

class RingWriter {
  readonly #translator: Translator;
  readonly #request: RingRequest;
  readonly #ring: NativeStruct;
  readonly #payloadType: NativeType | undefined;
  readonly #cursors: RingMembers["cursors"];
  readonly #data: RingData;
  /** By their names in the schema. */
  readonly #header: ReadonlyMap<string, Member>;
  readonly #unit: "bytes" | "slots";

  constructor(translator: Translator, request: RingRequest, { ring, payload }: RingTypes) {
    if (ring.kind !== "struct") throw new ImportError(`--ring: ${quote(request.type)} is not a struct`);
    const { cursors, data, header } = findMembers(ring, request, payload);
    const names = new Names();
    this.#translator = translator;
    this.#request = request;
    this.#ring = ring;
    this.#payloadType = payload;
    this.#cursors = cursors;
    this.#data = data;
    this.#header = new Map(header.map((member) => [names.take(member.name), member]));
    this.#unit = holdsBytes(data.type) ? "bytes" : "slots";
  }

  write(draft: Draft): void {
    const { topic, location, stamp } = this.#request;
    const layout = draft.names.takeAfter(topic, "Layout");
    const { keys, payload } =
      stamp !== undefined ? this.#stampedSlots(stamp) : this.#unit === "slots" ? this.#slots() : this.#byteRecords();
    const { name, offset } = this.#data;
    const hasTrailer = [...this.#header.values(), ...this.#cursors.values()].some((it) => this.#isInTrailer(it));
    draft.define("ring_layouts", layout, {
      endian: draft.bigEndian ? "big" : undefined,
      header: this.#headerFields(),
      cursors: this.#cursors.size > 0 ? this.#cursorKeys() : {},
      data_at: name ? commented(offset, name) : assumed(offset, "the slots start where the struct ends."),
      ...keys,
      trailer_size: hasTrailer ? this.#ring.size - endOf(this.#data) : undefined,
    });
    draft.define("topics", topic, { payload, shm_ring: { ...location, layout, on_overflow: this.#onOverflow() } });
  }

  #isInTrailer({ offset }: Member): boolean {
    return offset >= endOf(this.#data);
  }

  #place(member: Member): string | number {
    return this.#isInTrailer(member) ? `trailer+${member.offset - endOf(this.#data)}` : member.offset;
  }

  #headerFields(): Value | undefined {
    const fields = [...this.#header].map(([name, member]) => {
      const spelling = this.#translator.spell(member.type, [this.#ring.name ?? "ring", name]);
      return [name, fieldOf(spelling, { at: this.#place(member) })] as const;
    });
    return fields.length > 0 ? new Map(fields) : undefined;
  }

  /** Whether the cursors are more likely to be indexes than counters. */
  #wraps(): boolean {
    const { length } = this.#data.type;
    if (length === 0 || isPowerOfTwo(length) || !this.#cursors.has("consumed")) return false;
    // A counter of 32 bits would jump in such a ring when it overflows, and only indexes need a spare slot.
    return [...this.#cursors.values()].some(({ type }) => type.size === 4) || isPowerOfTwo(length - 1);
  }

  #cursorKeys(): Value {
    const unit = this.#unit;
    const wraps = (this.#request.stamp === undefined && this.#wraps()) || undefined;
    const cursors = [...this.#cursors].map(([role, member]) => {
      const keys = { at: this.#place(member), repr: `atomic_u${member.type.size * 8}`, unit, wraps };
      return [role, commented(keys, member.name)] as const;
    });
    const assumption = wraps
      ? `each cursor is an index of ${unit}, which goes back to 0 at the end. If it only counts up, remove "wraps".`
      : `each cursor counts ${unit} from 0 and only grows. If it goes back to 0 at the end, add "wraps: true".`;
    return assumed(new Map(cursors), assumption);
  }

  #capacity(): Value {
    const { length } = this.#data.type;
    if (length > 0) return length;
    const unit = this.#unit;
    const [name] = [...this.#header].find(([, member]) => isInteger(member) && CAPACITY_NAME.test(member.name)) ?? [];
    if (!name) return assumed("rest", `the ${unit} fill the file. If a header field counts them, name it.`);
    if (/mask/i.test(name)) return assumed(`${name} + 1`, `${name} is one less than the number of ${unit}.`);
    return assumed(name, `${name} is the number of ${unit}.`);
  }

  /** A record for a type, which is made up around it if it is no struct. */
  #asStruct(type: NativeType): NativeStruct {
    const inner = inside(type);
    if (isStruct(inner)) return inner;
    const members = [{ name: "value", type: inner, offset: 0 }];
    return { kind: "struct", name: `${this.#request.topic}Record`, scope: [], size: inner.size, members };
  }

  #fixedRecord(type: NativeType): string {
    return this.#translator.spell(this.#asStruct(type), [this.#request.topic, "record"]).base;
  }

  #byteRecords(): Records {
    const framing = assumed(
      { kind: "byte_records", len_prefix: "u32", align: 8, pad_sentinel: "0xFFFFFFFF" },
      "each record is behind a 32-bit length and is rounded up to 8 bytes, and a length of all ones",
      `marks the unused end of the buffer. ${this.#data.name} is only bytes, so compare this with the code that fills it.`,
    );
    const payload = this.#payloadType ? this.#translator.define(this.#asStruct(this.#payloadType)) : "bytes";
    return { keys: { buffer_size: this.#capacity(), framing }, payload };
  }

  #slotKeys(framing: Keys): Keys {
    const { type, isStorage } = this.#data;
    const { size } = type.element;
    const slotSize = isStorage
      ? assumed(size, "the array's bytes are slots. If each record has a length before it, import without --payload.")
      : size;
    return { slot_count: this.#capacity(), slot_size: slotSize, framing: { kind: "slots", ...framing } };
  }

  #slots(): Records {
    return { keys: this.#slotKeys({}), payload: this.#fixedRecord(this.#payloadType ?? this.#data.type.element) };
  }

  #stampedSlots(stampPath: string): Records {
    const { header, stamp, record } = splitSlot(this.#data, stampPath);
    const isLossless = this.#cursors.has("consumed");
    const keys = this.#slotKeys({
      record_header: this.#fixedRecord(header),
      commit: "stamp",
      stamp: stampKeys(new Names().take(stamp.name), isLossless),
      producers:
        isLossless && this.#cursors.has("claimed")
          ? assumed("many", "producers take their tickets from the claimed cursor, and may be several.")
          : undefined,
    });
    // Where the struct does not declare its slots, `--payload` has named the whole slot.
    const named = this.#payloadType === this.#data.type.element ? undefined : this.#payloadType;
    return { keys, payload: this.#fixedRecord(named ?? record) };
  }

  #onOverflow(): Value {
    if (this.#cursors.has("consumed")) return assumed("block", "the producer never passes the consumer's cursor.");
    const overwrites = "the producer overwrites the oldest records, since it has no consumer's cursor to look at.";
    if (this.#cursors.has("claimed") || this.#request.stamp !== undefined) return assumed("drop", overwrites);
    const inFlight = 'It publishes each record before it writes the next. If not, set the layout\'s "in_flight".';
    return assumed("drop", overwrites, inFlight);
  }
}

export function writeRing(draft: Draft, translator: Translator, request: RingRequest, types: RingTypes): void {
  new RingWriter(translator, request, types).write(draft);
}
