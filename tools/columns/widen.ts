// Rows of one schema in a table of another, which has more columns.
import type { Data, DataType, Field } from "apache-arrow";
import { arrow } from "./arrow.js";

export interface Misfit {
  /** The path of a column. */
  readonly column: string;
  /** Whether the other table lacks it, or else gives it another type. */
  readonly isNew: boolean;
}

const childrenOf = (type: DataType): readonly Field[] => (type.children as Field[] | null) ?? [];

/** The first column of `own` that has no place in `wide`, if there is any. */
export function misfitOf(own: DataType, wide: DataType, column: string): Misfit | undefined {
  const isNested = arrow().DataType.isStruct(own) || arrow().DataType.isList(own);
  if (isNested ? own.typeId !== wide.typeId : String(own) !== String(wide)) return { column, isNew: false };
  const types = new Map(childrenOf(wide).map(({ name, type }) => [name, type as DataType]));
  for (const { name, type } of childrenOf(own)) {
    const path = `${column}.${name}`;
    const misfit = types.has(name) ? misfitOf(type, types.get(name)!, path) : { column: path, isNew: true };
    if (misfit) return misfit;
  }
  return undefined;
}

/** The same values, with nulls in the columns that they lack. */
export function widen(data: Data, type: DataType): Data {
  if (data.type === type || childrenOf(type).length === 0) return data;
  const own = new Map(childrenOf(data.type).map(({ name }, index) => [name, data.children[index]!]));
  const children = childrenOf(type).map((field) =>
    own.has(field.name) ? widen(own.get(field.name)!, field.type) : nulls(field.type, data.length),
  );
  return data.clone(type, data.offset, data.length, data.nullCount, data.buffers, children);
}

function nulls(type: DataType, length: number): Data {
  const { DataType, makeData } = arrow();
  const children = childrenOf(type).map((field) => nulls(field.type, DataType.isList(type) ? 0 : length));
  // Each type takes what it needs. A decimal has four words.
  const Values = type.ArrayType as new (length: number) => unknown;
  const parts = {
    data: new Values(4 * length),
    valueOffsets: new Int32Array(length + 1),
    children,
    child: children[0],
  };
  return makeData({ type, length, nullCount: length, nullBitmap: new Uint8Array((length + 7) >> 3), ...parts });
}
