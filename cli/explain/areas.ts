import type { FixedField, LayoutModel, RecordModel } from "../../generator/model/model.js";
import { cursorsOf, spellInteger } from "../support/settings.js";
import { spellConstant, spellCount, spellType, spellVariableType } from "../support/spell-type.js";
import type { Area, Field, Hole } from "./explanation.js";

export function recordArea(record: RecordModel): Area {
  const variable = record.variableFields.map((field, index): Field => ({
    name: field.name,
    type: spellVariableType(field),
    offset: index === 0 ? record.size : null,
    size: null,
    length: spellCount(field),
    ...(field.doc && { doc: field.doc }),
  }));
  return area(record.name, [...record.fields.map(fixedField), ...variable], record.size);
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

function fixedField({ name, type, offset, expect, fill, bits, doc }: FixedField): Field {
  return {
    name,
    type: spellType(type),
    offset,
    size: type.size,
    ...(expect !== undefined && { expect: spellConstant(expect) }),
    ...(fill && { fill }),
    ...(bits.length > 0 && { bits }),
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

/** What there is to say of a field beyond its place and type. */
export function notesOn(field: Field): string[] {
  return [
    field.length && `length: ${field.length}`,
    field.expect && `expect ${field.expect}`,
    field.fill && `fill ${field.fill}`,
    ...(field.bits ?? []).map(
      ({ name, low, high }) => `${name}: ${low === high ? `bit ${low}` : `bits ${low}-${high}`}`,
    ),
  ].filter((note): note is string => Boolean(note));
}
