// About how many bytes of heap a plain value takes, without the arrays of varying length in it.
import { memoize } from "../../model/members.js";
import type { RecordModel, Type } from "../../model/model.js";
import { heldIn } from "../shared/type-shape.js";
import { typedElement } from "./numbers.js";
import { primitiveOf } from "./scalars.js";

/** A slot of an array, which grows by half. */
const SLOT = 12;
const SMALL_OBJECT = 24;
const TYPED_ARRAY = 200;

const recordWeight: (record: RecordModel) => number = memoize(({ fields, constants, tail }) =>
  [...fields, ...tail].reduce(
    (sum, { type, bits }) => sum + weightOf(type) + SLOT * bits.length,
    SMALL_OBJECT + SLOT * constants.length,
  ),
);

export function weightOf(whole: Type): number {
  const type = heldIn(whole);
  switch (type.kind) {
    case "record":
    case "nested":
      return SLOT + recordWeight(type.record);
    case "choice":
      return SLOT + type.union.cases.reduce((most, { record }) => Math.max(most, recordWeight(record)), 0);
    case "array":
      return typedElement(type.element) ? TYPED_ARRAY : SMALL_OBJECT + type.length * weightOf(type.element);
    case "varint":
      return weightOf(type.value);
    case "bytes":
      return TYPED_ARRAY;
    case "sequence":
      return type.content.kind === "bytes" ? TYPED_ARRAY : SLOT + SMALL_OBJECT;
    case "string":
      return SLOT + SMALL_OBJECT + type.size;
    default:
      return primitiveOf(type) === "bigint" ? SLOT + SMALL_OBJECT : SLOT;
  }
}
