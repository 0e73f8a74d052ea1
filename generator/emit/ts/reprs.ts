// The runtime's `Repr` for each property whose `Shape` does not say enough for a column.
import type { Repr } from "../../../runtime/records/reprs.js";
import { isFlag, leafOf } from "../../model/members.js";
import type { BitRange, Field, RecordModel, Type } from "../../model/model.js";
import { widthOf } from "../shared/scalars.js";
import { isInherited } from "./member.js";
import { literal, object } from "./syntax.js";

/** A member that is undefined is left out. */
type Loose<T> = T extends unknown ? { readonly [Key in keyof T]: T[Key] | undefined } : never;

/** `at` is given if every record has the value there. */
function describeType(type: Type, at?: number): Loose<Repr> | undefined {
  const leaf = leafOf(type);
  if (leaf !== type) return describeType(leaf);
  switch (leaf.kind) {
    case "int": {
      const { size, signed, time, nullValue, alsoNull, endian } = leaf;
      const place = size === 8 && at !== undefined && { at, isBigEndian: endian === "big" || undefined };
      const nulls = nullValue === undefined ? undefined : alsoNull === undefined ? [nullValue] : [nullValue, alsoNull];
      return { kind: "int", bits: 8 * size, signed: signed || undefined, time, nulls, ...place };
    }
    case "varint":
      return describeType(leaf.value);
    case "float":
      return { kind: "float", bits: 8 * leaf.size, hasNulls: leaf.nullValue !== undefined || undefined };
    case "bool":
      return { kind: "bool" };
    case "char":
      return { kind: "text" };
    case "string":
      return at === undefined || leaf.encoding
        ? { kind: "text" }
        : { kind: "padded", at, size: leaf.size, pad: leaf.pad };
    case "sequence":
      return leaf.content.kind === "string" ? { kind: "text" } : undefined;
    case "array":
    case "bytes":
    case "choice":
    case "enum":
    case "nested":
    case "record":
    case "sized":
      return undefined;
  }
}

function describeRange(range: BitRange): Loose<Repr> | undefined {
  if (range.enum) return undefined;
  return isFlag(range) ? { kind: "bool" } : { kind: "int", bits: widthOf(range), signed: range.signed };
}

/** TypeScript widens a literal whose key is also a method of every object. */
const entry = (name: string, repr: Loose<Repr> | undefined): string | undefined =>
  repr && `${name}: ${literal(repr)}${isInherited(name) ? " as const" : ""}`;

const entriesOf = ({ name, type, bits }: Field, at?: number): (string | undefined)[] => [
  entry(name, describeType(type, at)),
  ...bits.map((range) => entry(range.name, describeRange(range))),
];

export const describeReprs = ({ fields, constants, tail, block }: RecordModel): string =>
  object([
    ...fields.flatMap((field) => entriesOf(field, field.optional || block?.cut === "zeros" ? undefined : field.offset)),
    ...constants.map(({ name, type }) => entry(name, describeType(type))),
    ...tail.flatMap((field) => entriesOf(field)),
  ]);
