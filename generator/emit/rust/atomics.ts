// The loads and stores of a flat record's atomic fields.
import { isAtomic } from "../../model/atomics.js";
import { isFlat } from "../../model/members.js";
import type { FixedField, RecordModel } from "../../model/model.js";
import { innermost } from "../../model/reprs.js";
import type { Code } from "../shared/code.js";
import type { Identifiers } from "../shared/identifiers.js";
import { dimensionsOf } from "../shared/struct-shape.js";
import type { TypeNames } from "./names.js";
import { inlineFunction } from "./syntax.js";
import { storedType } from "./types.js";

const SAFETY = [
  "///",
  "/// # Safety",
  "/// `record` points to a whole record, in which the field is aligned.",
  "#[allow(unsafe_op_in_unsafe_fn)]",
];

function emitPair({ name, type, offset }: FixedField, scope: Identifiers, names: TypeNames): Code[] {
  const value = storedType(innermost(type), names);
  const arrays = dimensionsOf(type).map((array, depth, all) => ({
    ...array,
    index: `index${all.length > 1 ? depth : ""}`,
  }));
  const indexes = arrays.map(({ index }) => `, ${index}: usize`).join("");
  const steps = arrays.map(({ index, element }) => (element.size === 1 ? index : `${index} * ${element.size}`));
  const distance = [...(offset > 0 ? [offset] : []), ...steps].join(" + ");
  const locate = [
    arrays.map(({ index, length }) => `assert!(${index} < ${length});`),
    `let offset = ${distance || 0};`,
  ];
  return [
    [
      `/// Loads \`${name}\` with acquire.`,
      SAFETY,
      inlineFunction(`pub unsafe fn ${scope.claim(`load_${name}`)}(record: *const Self${indexes}) -> ${value}`, [
        locate,
        "records::acquire_field(record.cast(), offset)",
      ]),
    ],
    [
      `/// Stores \`${name}\` with release.`,
      SAFETY,
      inlineFunction(`pub unsafe fn ${scope.claim(`store_${name}`)}(record: *mut Self${indexes}, value: ${value})`, [
        locate,
        "records::release_field(record.cast(), offset, value);",
      ]),
    ],
  ];
}

export function emitAtomics(record: RecordModel, scope: Identifiers, names: TypeNames): Code[] {
  const fields = isFlat(record) ? record.fields.filter(({ type }) => isAtomic(type)) : [];
  return fields.flatMap((field) => emitPair(field, scope, names));
}
