import { roundUp } from "../model/bounds.js";
import { isFixed } from "../model/members.js";
import type { BitRange as RangeModel, FixedField, LayoutModel, RecordModel } from "../model/model.js";
import { cursorsOf, spellInteger } from "./settings.js";
import { type AnyField, fieldSettings, spellConstant, spellCount, spellFieldType } from "./spell-type.js";
import type { Area, BitRange, Field, Hole } from "./explanation.js";

export function recordArea({ name, fields, tail, size, block }: RecordModel): Area {
  // Offsets stay known up to the first field whose size or presence depends on the data.
  let next = block ? null : size;
  const following = tail.map((field) => {
    const offset = next === null ? null : roundUp(next, field.align);
    next = offset !== null && isFixed(field.type) && !field.condition ? offset + field.type.size : null;
    return explainField(field, offset);
  });
  return area(name, [...fields.map(fixedField), ...following], size);
}

/** The start of the ring, its trailer and each segment, with the header fields, cursors and data that lie there. */
export function layoutAreas({ ring, header }: LayoutModel): Area[] {
  const placed = new Map<string | undefined, Field[]>(
    ring.segments?.map(({ name }) => [name, []]) ?? [[undefined, []]],
  );
  const place = (base: string | undefined, field: Field): void => {
    if (!placed.has(base)) placed.set(base, []);
    placed.get(base)!.push(field);
  };

  for (const { base, record } of header) for (const field of record.fields) place(base, fixedField(field));
  for (const [role, cursor] of cursorsOf(ring)) {
    const type = `atomic_${spellInteger(cursor)}`;
    place(cursor.base, { name: role, type, offset: cursor.at, size: cursor.size, doc: "cursor" });
  }
  const { dataAt, framing } = ring;
  place(dataAt.base, {
    name: "(data)",
    type: framing.kind === "indexed" ? "entries" : framing.kind,
    size: null,
    ...("name" in dataAt ? { offset: null, doc: `starts at the offset in ${dataAt.name}` } : { offset: dataAt.at }),
  });
  if (framing.kind === "indexed") {
    place(framing.payloadAt.base, { name: "(payloads)", type: "bytes", offset: framing.payloadAt.at, size: null });
  }

  return [...placed].map(([base, fields]) => {
    const size = base === "trailer" ? ring.trailerSize : ring.segments?.find(({ name }) => name === base)?.size;
    const holdsData = fields.some((field) => field.size === null);
    return area(base ?? "start", fields, holdsData ? 0 : (size ?? 0));
  });
}

const fixedField = (field: FixedField): Field => explainField(field, field.offset);

const explainRange = ({ enum: named, ...range }: RangeModel): BitRange => ({
  ...range,
  ...(named && { enum: named.name }),
});

export function explainField(field: AnyField, offset: number | null): Field {
  const { name, type, doc } = field;
  const { expect, fill, bits = [] }: Partial<Omit<FixedField, "type">> = field;
  const [length, settings] = [spellCount(type), fieldSettings(field)];
  return {
    name,
    type: spellFieldType(type),
    offset,
    size: "value" in field ? 0 : isFixed(type) ? type.size : null,
    ...(length && { length }),
    ...(expect !== undefined && { expect: spellConstant(expect) }),
    ...(fill && { fill }),
    ...(bits.length > 0 && { bits: bits.map(explainRange) }),
    ...(Object.keys(settings).length > 0 && { settings }),
    ...(("optional" in field || "condition" in field) && { optional: true }),
    ...(doc && { doc }),
  };
}

const byOffset = (a: Field | Hole, b: Field | Hole): number =>
  (a.offset ?? Number.MAX_SAFE_INTEGER) - (b.offset ?? Number.MAX_SAFE_INTEGER);

function area(name: string, unsorted: readonly Field[], size: number): Area {
  const fields = unsorted.toSorted(byOffset);
  const holes: Hole[] = [];
  let end = 0;
  for (const field of [...fields, { offset: size, size: 0 }]) {
    if (field.offset === null) continue;
    if (field.offset > end) holes.push({ offset: end, size: field.offset - end });
    end = field.size === null ? Infinity : Math.max(end, field.offset + field.size);
  }
  return { name, fields, holes };
}

/** Fields and holes in the order of their bytes. */
export function partsOf({ fields, holes }: Area): (Field | Hole)[] {
  return [...fields, ...holes].sort(byOffset);
}

function noteOnRange({ name, low, high, signed, enum: named }: BitRange): string {
  const place = low === high ? `bit ${low}` : `bits ${low}-${high}`;
  return `${name}: ${signed ? "signed " : ""}${place}${named ? ` as ${named}` : ""}`;
}

/** What there is to say of a field beyond its place and type. */
export function notesOn({ length, expect, fill, settings = {}, optional, bits = [] }: Field): string[] {
  return [
    length && `length: ${length}`,
    expect && `expect ${expect}`,
    fill && `fill ${fill}`,
    ...Object.entries(settings).map(([key, value]) => `${key} ${value}`),
    optional && !("if" in settings) && "absent from a shorter block",
    ...bits.map(noteOnRange),
  ].filter((note): note is string => Boolean(note));
}
