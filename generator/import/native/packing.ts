// Finds the plainest way to say where a record's fields are.
import { roundUp } from "../../model/bounds.js";
import type { Keys } from "../draft.js";
import type { Extent } from "./bit-fields.js";

export interface Placed extends Extent {
  /** The alignment that `packing: c` gives its repr. */
  readonly naturalAlign: number;
  /** The one that the source asks for. */
  readonly align?: number | undefined;
}

export interface Packing {
  readonly recordKeys: Keys;
  /** For each fixed field. */
  readonly fieldKeys: readonly Keys[];
  /** What a record that contains this one will take its alignment to be. */
  readonly align: number;
}

export interface Shape {
  readonly fields: readonly Placed[];
  /** Where the flexible array starts, if there is one. */
  readonly size: number;
  readonly align: number | undefined;
  readonly isUnion: boolean;
  /** The alignment of a flexible array's elements. */
  readonly flexibleAlign: number | undefined;
}

const largest = (values: readonly number[]): number => values.reduce((a, b) => Math.max(a, b), 1);

/** Each rule, with the largest alignment that it allows. */
const RULES: readonly [limit: number, keys: Keys][] = [
  [Infinity, { packing: "c" }],
  [1, { packing: "packed" }],
  [4, { packing: "c", pack: 4 }],
  [2, { packing: "c", pack: 2 }],
  [8, { packing: "c", pack: 8 }],
];

/** Lays the fields out by one rule, and gives nothing unless that puts them where they are. */
function tryRule(shape: Shape, limit: number, keys: Keys): Packing | undefined {
  const aligns: number[] = [];
  const fieldKeys: Keys[] = [];
  let end = 0;
  for (const { offset, size, naturalAlign, align: asked = 1 } of shape.fields) {
    const natural = Math.min(naturalAlign, limit);
    const isRaised = asked > natural && offset % asked === 0 && !("pack" in keys);
    const align = isRaised ? asked : natural;
    if (offset !== roundUp(end, align)) return undefined;
    aligns.push(align);
    fieldKeys.push({ align: isRaised ? align : undefined });
    end = offset + size;
  }
  const { flexibleAlign } = shape;
  const natural = flexibleAlign !== undefined && limit > 1 ? Math.min(flexibleAlign, limit) : largest(aligns);
  const align = flexibleAlign === undefined ? Math.max(natural, shape.align ?? 1) : natural;
  // Unnamed bit-fields at the end are not described, and show only in the size.
  const isLonger = limit === Infinity && flexibleAlign === undefined && shape.size > roundUp(end, align);
  if (isLonger ? shape.size % align !== 0 : shape.size !== roundUp(end, align)) return undefined;
  const recordKeys = { ...keys, align: align > natural ? align : undefined, size: isLonger ? shape.size : undefined };
  return { recordKeys, fieldKeys, align };
}

function asUnion({ fields, size, align: asked = 1, isUnion }: Shape): Packing | undefined {
  const natural = largest(fields.map(({ naturalAlign }) => naturalAlign));
  const align = Math.max(natural, asked, largest(fields.map(({ align = 1 }) => (size % align === 0 ? align : 1))));
  if (!isUnion || fields.length === 0 || fields.some(({ offset }) => offset > 0) || size % align !== 0)
    return undefined;
  const needed = roundUp(largest(fields.map((field) => field.size)), align);
  const recordKeys = {
    packing: "union",
    align: align > natural ? align : undefined,
    size: size > needed ? size : undefined,
  };
  return { recordKeys, fieldKeys: fields.map(() => ({})), align };
}

function overlapping(fields: readonly Placed[]): Set<Placed> {
  const found = new Set<Placed>();
  let furthest: Placed | undefined;
  for (const field of fields.toSorted((a, b) => a.offset - b.offset)) {
    const end = furthest ? furthest.offset + furthest.size : 0;
    if (field.offset < end) found.add(field).add(furthest!);
    if (field.offset + field.size > end) furthest = field;
  }
  return found;
}

function pinned({ fields, size, align: asked, flexibleAlign }: Shape): Packing {
  const shared = overlapping(fields);
  const fieldKeys = fields.map((field) => ({ at: field.offset, overlaps: shared.has(field) || undefined }));
  // Alignment no longer moves these fields, but it lets a record that contains this one be `packing: c`.
  const align = Math.max(
    asked ?? 1,
    largest(fields.flatMap(({ naturalAlign, align = 1 }) => [naturalAlign, size % align === 0 ? align : 1])),
  );
  const isAligned = size % align === 0 && fields.every(({ offset, naturalAlign }) => offset % naturalAlign === 0);
  const kept = isAligned && flexibleAlign === undefined ? align : 1;
  return { recordKeys: { align: kept > 1 ? kept : undefined, size }, fieldKeys, align: kept };
}

export function choosePacking(shape: Shape): Packing {
  let packing = asUnion(shape);
  for (const [limit, keys] of RULES) packing ??= tryRule(shape, limit, keys);
  return packing ?? pinned(shape);
}
