import type { HeaderConstant, HeaderField, IntegerSpec, Place } from "../../../runtime/rings/layout.js";
import { MAX_RECORD_BYTES, MAX_TEXT_CONSTANT_BYTES } from "../../source/limits.js";
import type { Entry, Mapping, Scalar } from "../../source/nodes.js";
import { attempt, giveUp, refuse } from "../../source/refusal.js";
import type { Span } from "../../source/source-file.js";
import { didYouMean } from "../../source/suggest.js";
import { quote } from "../../source/wording.js";
import type { TypeContext } from "../field-type.js";
import { flatRecord, leafTypesOf, memoize } from "../members.js";
import type { FixedField, FixedType, LayoutModel, RecordModel } from "../model.js";
import { checkFieldNames, placeField, readField } from "../read-field.js";
import { innermost, spellType, storedAs } from "../reprs.js";
import { inBase, readPlace, spellPlace, type Bases } from "./places.js";

export interface PlacedField {
  readonly field: FixedField;
  readonly place: Place;
  /** Its `at`. */
  readonly span: Span;
}

export function integerSpec(type: FixedType): IntegerSpec {
  const stored = storedAs(type);
  if (stored.kind !== "int") return { size: stored.size };
  return {
    size: stored.size,
    ...(stored.signed && { signed: true }),
    ...(stored.endian === "big" && { bigEndian: true }),
  };
}

/** Unlike the emitters' `hasConstants`, it looks into overlapping fields, and does not count a checksum. */
const holdsExpect: (record: RecordModel) => boolean = memoize(
  (record) =>
    record.fields.some(({ expect }) => expect !== undefined) ||
    leafTypesOf(record).some((leaf) => leaf.kind === "record" && holdsExpect(leaf.record)),
);

function readHeaderField(entry: Entry, bases: Bases, context: TypeContext): PlacedField {
  const draft = readField(entry, context);
  const { key, at, options } = draft;
  const name = quote(key.text);
  if (!("field" in draft)) refuse(key, `the header field ${name} must have a fixed size`);
  const { type, fill, expect } = draft.field;
  if (!at) refuse(key, `the header field ${name} needs at, its position`);
  if (fill) refuse(options.keySpan("fill"), "fill works only in a record header, not in the ring's own");
  const leaf = innermost(type);
  if (leaf.kind === "record" && holdsExpect(leaf.record)) {
    refuse(
      key,
      `attaching would not check the expect inside ${quote(leaf.record.name)}; list its fields in the header`,
    );
  }
  if (expect !== undefined && type.size > MAX_TEXT_CONSTANT_BYTES) {
    refuse(key, `the constant ${name} is larger than the limit of ${MAX_TEXT_CONSTANT_BYTES} bytes in a ring's header`);
  }
  const place = readPlace(at, bases);
  if (place.at + type.size > MAX_RECORD_BYTES) refuse(at, `${name} ends past the limit of 1 GiB for a record`);
  return { field: placeField(draft, place.at, spellPlace(place)), place, span: at };
}

export const asHeaderField = ({ field, place }: Omit<PlacedField, "span">): HeaderField => ({
  name: field.name,
  ...place,
  ...integerSpec(field.type),
});

function asConstant(placed: PlacedField): HeaderConstant[] {
  const { type, expect } = placed.field;
  if (expect === undefined) return [];
  if (typeof expect !== "string") return [{ ...asHeaderField(placed), value: expect }];
  const bytes = Buffer.alloc(type.size, type.kind === "string" && type.pad === "space" ? " " : 0);
  bytes.write(expect);
  return [{ ...asHeaderField(placed), value: BigInt(`0x${bytes.reverse().toString("hex")}`), text: expect }];
}

/** The fields of a ring's own header, and the jobs that the rest of the layout gives them. */
export class RingHeader {
  /** Less any that were given up. */
  readonly fields = new Map<string, PlacedField>();
  readonly #written: Mapping | undefined;
  readonly #jobs = new Map<string, string>();

  constructor(layout: Mapping, bases: Bases, context: TypeContext) {
    this.#written = layout.mapping("header");
    if (this.#written) checkFieldNames(this.#written);
    for (const entry of layout.members("header")) {
      const placed = attempt(() => readHeaderField(entry, bases, context));
      if (placed) this.fields.set(entry.key.text, placed);
    }
  }

  get isWhole(): boolean {
    return !this.#written || (!this.#written.incomplete && this.#written.entries.size === this.fields.size);
  }

  keyOf(name: string): Scalar | undefined {
    return this.#written?.entries.get(name)?.key;
  }

  /** The integer field that holds `job`, a key of the layout. `hint` says what else might stand there. */
  assign(name: Scalar, job: string, hint?: string): PlacedField {
    const type = this.fields.get(name.text)?.field.type;
    if (type && (type.kind !== "int" || type.size > 8)) {
      refuse(
        name,
        `${quote(name.text)} cannot hold ${job}: it is ${spellType(type)}, not an integer of at most 64 bits`,
      );
    }
    return this.assignAny(name, job, hint);
  }

  /** The same for a field of any type. */
  assignAny(name: Scalar, job: string, hint?: string): PlacedField {
    const placed = this.fields.get(name.text);
    if (!placed) {
      if (this.keyOf(name.text) || this.#written?.incomplete) giveUp();
      refuse(name, `unknown header field ${quote(name.text)}${didYouMean(name, this.fields.keys(), hint)}`);
    }
    const other = this.#jobs.get(name.text);
    if (other !== undefined) refuse(name, `${quote(name.text)} cannot hold ${job}: it already holds ${other}`);
    this.#jobs.set(name.text, job);
    return placed;
  }

  constants(): HeaderConstant[] {
    return [...this.fields.values()].flatMap(asConstant);
  }

  /** One for each base, in the order of the fields. */
  records(layoutName: string): LayoutModel["header"] {
    const byBase = new Map<string | undefined, FixedField[]>();
    for (const { field, place } of this.fields.values()) {
      if (!byBase.has(place.base)) byBase.set(place.base, []);
      byBase.get(place.base)!.push(field);
    }
    return [...byBase].map(([base, fields], index) => {
      const name = `${layoutName}$Header${index === 0 ? "" : index + 1}`;
      const size = Math.max(...fields.map(({ offset, type }) => offset + type.size));
      return { ...inBase(base), record: flatRecord(name, size, fields) };
    });
  }
}
